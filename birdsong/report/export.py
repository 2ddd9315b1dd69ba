"""A figure as SVG, as PDF, as the numbers that it shows, and in words."""

from __future__ import annotations

import base64
import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from birdsong.files import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_DPI = 130
_MOST_DOTS = 2_000  # A browser is slow to draw more as shapes, so they become a picture.
_MOST_CELLS = 12_000  # Of a figure's images, in its table: a spectrogram has a million.
_STYLE: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "birdsong"}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_ATTACHED: WeakKeyDictionary[Axes, pd.DataFrame] = WeakKeyDictionary()


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def csv_url(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> str:
    """A table as a link's address. No text in it can run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in (header, *rows))
    return data_url("text/csv", text.getvalue().encode(errors="replace"))


def drawings(figure: Figure) -> dict[str, str]:
    """The addresses of a figure as `svg` and `pdf`, with text that can be edited."""
    import matplotlib

    for ax in figure.axes:
        for dots in ax.collections:
            if np.size(dots.get_offsets()) > 2 * _MOST_DOTS:
                dots.set_rasterized(True)
    urls, layout = {}, figure.get_layout_engine()
    with warnings.catch_warnings(), matplotlib.rc_context(_STYLE):
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for suffix, kind in (("svg", "image/svg+xml"), ("pdf", "application/pdf")):
            file = io.BytesIO()
            figure.savefig(
                file, format=suffix, dpi=_DPI, facecolor="white", metadata=_UNDATED[suffix]
            )
            # XML forbids control characters, which a label may hold.
            unfit = bytes({*range(32)} - {9, 10, 13}) if suffix == "svg" else b""
            urls[suffix] = data_url(kind, file.getvalue().translate(None, unfit))
            figure.set_layout_engine(None)  # Laying it out again would double the time.
    figure.set_layout_engine(layout)
    return urls


def attach_numbers(ax: Axes, table: pd.DataFrame) -> Axes:
    """Have a report offer `table` as the numbers of `ax`, in place of its bare coordinates."""
    _ATTACHED[ax] = table
    return ax


def numbers_url(figure: Figure) -> str:
    """The numbers of every panel of a figure, as CSV."""
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    n_images = sum(len(ax.images) for ax in panels) or 1
    rows: list[dict[str, Any]] = []
    for number, ax in enumerate(panels, 1):
        panel = {"panel": _title(ax) or _text(ax.get_ylabel()) or number} if panels[1:] else {}
        table = _ATTACHED.get(ax)
        found = _drawn(ax, _MOST_CELLS // n_images) if table is None else table.to_dict("records")
        rows += [panel | row for row in found]
    header = list(dict.fromkeys(name for row in rows for name in row))
    return csv_url(header, ([row.get(name) for name in header] for row in rows))


def describe(figure: Figure) -> str:
    """What each panel plots against what, for a reader who cannot see it."""
    panels = []
    for ax in figure.axes:
        axes = " against ".join(filter(None, map(_text, (ax.get_ylabel(), ax.get_xlabel()))))
        panels.append(": ".join(filter(None, (_title(ax), axes))))
    named = "; ".join(dict.fromkeys(filter(None, panels)))
    return f"Plot of {named}." if named else "A plot."


def _drawn(ax: Axes, most_cells: int) -> Iterator[dict[str, Any]]:
    """The coordinates of every line, dot, band, bar and image cell."""
    from matplotlib.collections import PathCollection, QuadMesh
    from matplotlib.container import BarContainer
    from matplotlib.patches import Polygon, StepPatch

    x, y = _text(ax.get_xlabel()) or "x", _text(ax.get_ylabel()) or "y"
    y += " (y)" * (x == y)
    x_names, y_names = _tick_names(ax.xaxis), _tick_names(ax.yaxis)

    def rows(artist: Any, kind: str, points: Any, values: Any = None) -> Iterator[dict[str, Any]]:
        label = _text(artist.get_label() or "_")
        series = kind if label.startswith("_") else label
        for i, (across, up) in enumerate(np.ma.filled(points, np.nan).tolist()):
            row = {"series": series, x: x_names.get(across, across), y: y_names.get(up, up)}
            yield row if values is None else row | {"value": values[i]}

    for n, line in enumerate(ax.lines, 1):
        if line.get_transform() == ax.transData:
            yield from rows(line, f"line {n}", line.get_xydata())
    for n, group in enumerate(ax.collections, 1):
        values = group.get_array()
        if isinstance(group, PathCollection):
            yield from rows(group, f"points {n}", group.get_offsets(), values)
        elif isinstance(group, QuadMesh):
            corners = np.asarray(group.get_coordinates())
            centres = ((corners[:-1, :-1] + corners[1:, 1:]) / 2).reshape(-1, 2)
            step = 1 + len(centres) // most_cells
            yield from rows(group, "cells", centres[::step], np.ravel(np.array(values))[::step])
        else:
            for path in group.get_paths():
                yield from rows(group, f"outline {n}", path.vertices)
    for n, patch in enumerate(ax.patches, 1):
        if isinstance(patch, Polygon | StepPatch) and patch.get_data_transform() == ax.transData:
            yield from rows(patch, f"steps {n}", patch.get_path().vertices)
    for n, bars in enumerate(ax.containers, 1):
        if isinstance(bars, BarContainer):
            centres = np.reshape([bar.get_center() for bar in bars], (-1, 2)).round(9)
            centres[:, int(bars.orientation == "vertical")] = bars.datavalues
            yield from rows(bars, f"bars {n}", centres)
    for image in ax.images:
        cells: np.ndarray = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan)
        cells = cells if image.origin == "lower" else cells[::-1]
        cells = cells.mean(axis=2) if cells.ndim == 3 else cells
        step = int(np.ceil(np.sqrt(cells.size / most_cells)))
        row, column = np.mgrid[: cells.shape[0] : step, : cells.shape[1] : step].reshape(2, -1)
        left, right, bottom, top = image.get_extent()
        shares = (np.c_[column, row] + 0.5) / cells.shape[::-1]
        centres = (shares * (right - left, top - bottom) + (left, bottom)).round(5)
        yield from rows(image, "cells", centres, cells[row, column].tolist())


def _tick_names(axis: Axis) -> dict[float, str]:
    """The names along an axis of categories."""
    names = [_text(label.get_text()) for label in axis.get_ticklabels()]
    named = any(name[:1].isalpha() for name in names)
    return dict(zip(map(float, axis.get_ticklocs()), names, strict=False)) if named else {}


def _title(ax: Axes) -> str:
    return _text(ax.get_title() or ax.get_title("left"))


def _text(label: object) -> str:
    return " ".join(str(label).replace(r"\$", "$").split())


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.7g}"
    return spreadsheet_text(value)
