"""The one builder of reports: a single HTML file that works offline."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import jinja2

from birdsong.files import replacing
from birdsong.report import export
from birdsong.report.glossary import TERMS, take_terms
from birdsong.report.methods import methods_paragraph
from birdsong.report.player import make_player
from birdsong.report.spectrogram import as_song

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from birdsong.song import Song
    from synth import Sound

MOST_ROWS = 500

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("birdsong.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_CSS_PIXELS_PER_INCH = 100


class Page:
    """A report, built from top to bottom. All that it is given shows as text, never as markup.

    Each figure, table and player can be saved from the page, and the field's words are explained
    where they first appear.

    `title` and `subtitle` head it. Each method that adds something returns the page.

    Examples
    --------
    >>> page = Page("A pupil", "Tutored for 60 days")
    >>> page.section("Song").players({"Tutor": tutor_song, "Pupil": pupil_song})
    >>> page.write("report.html")
    """

    def __init__(self, title: str = "", subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self._blocks: list[dict[str, Any]] = []
        self._summary = ""
        self._terms = dict(TERMS)

    def summary(self, sentence: str) -> Page:
        """Open the page with a `sentence` that gives its finding, whatever has been added."""
        self._summary = sentence
        return self

    def define(self, meanings: Mapping[str, str]) -> Page:
        """Explain more terms, each where the page first uses it, from their `meanings`."""
        self._terms |= meanings
        return self

    def methods(self, record: Mapping[str, Any]) -> Page:
        """Add a section of methods, from the `record` that the run writes as `run.json`."""
        return self.section("Methods", methods_paragraph(record))

    def section(self, title: str, text: str = "") -> Page:
        """Start a section, whose `title` the contents list, with an opening paragraph of `text`."""
        self._add("section", title=title)
        return self.text(text) if text else self

    def heading(self, title: str) -> Page:
        """Add a heading within a section, with this `title`."""
        return self._add("heading", title=title)

    def text(self, text: str) -> Page:
        """Add a paragraph of `text`."""
        return self._add("text", text=text)

    def note(self, text: str) -> Page:
        """Add a paragraph of `text` that stands out, such as a warning."""
        return self._add("note", text=text)

    def notes(self, texts: Sequence[str]) -> Page:
        """List `texts` on what was skipped, if there are any, and say so at the top."""
        if not texts:
            return self
        self.note("Some input was skipped or altered. The Notes below say which, and why.")
        self._blocks.insert(0, self._blocks.pop())
        return self.section("Notes").table([{"Note": text} for text in texts])

    def highlights(self, values: Mapping[str, object]) -> Page:
        """Add a row of headline `values`, each over its name."""
        return self._add("highlights", cells={name: _cell(v) for name, v in values.items()})

    def table(self, table: pd.DataFrame | Sequence[Mapping[str, Any]], caption: str = "") -> Page:
        """Show the first `MOST_ROWS` rows of `table`, over its `caption`.

        It is a data frame, whose index is left out, or a list of dicts.
        """
        if isinstance(table, Sequence):
            header = list(dict.fromkeys(name for row in table for name in row))
            rows = [[row.get(name) for name in header] for row in table]
        else:
            header = list(table.columns)
            rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        csv, rows = export.csv_url(header, rows), rows[:MOST_ROWS]
        if len(table) > MOST_ROWS:
            caption = f"{caption} The first {MOST_ROWS} of {len(table):,} rows.".strip()
        numeric = [
            any(isinstance(row[i], numbers.Real) for row in rows) for i in range(len(header))
        ]
        cells = [[_cell(value) for value in row] for row in rows]
        return self._add(
            "table", header=header, rows=cells, numeric=numeric, caption=caption, csv=csv
        )

    def figure(self, figure: Figure, caption: str = "", alt: str = "") -> Page:
        """Add a matplotlib `figure` over its `caption`. Those up to 5 inches wide share a row.

        `alt` describes it to a reader who cannot see it; by default, its titles and axes do. Its
        CSV holds what was drawn, or what `attach_numbers` gave.
        """
        return self._add(
            "figure",
            **export.drawings(figure),
            csv=export.numbers_url(figure),
            width=round(figure.get_figwidth() * _CSS_PIXELS_PER_INCH),
            caption=caption,
            alt=alt or export.describe(figure),
        )

    def player(self, source: Sound | Song, title: str = "") -> Page:
        """Add a playable spectrogram of `source`, under `title` or else the song's name."""
        return self.players({title or as_song(source).name: source})

    def players(
        self,
        sources: Mapping[str, Sound | Song] | Iterable[tuple[str, Sound | Song]],
        side_by_side: bool = False,
    ) -> Page:
        """Add a player for each of the titled `sources`, on one time scale.

        They stand one above the other or, with `side_by_side`, two to a row.
        """
        pairs = sources.items() if isinstance(sources, Mapping) else sources
        songs = [(title, as_song(source)) for title, source in pairs]
        span_s = max((song.sound.duration_s for _, song in songs), default=0)
        players = [
            make_player(song, title, span_s, 4 if side_by_side else 8) for title, song in songs
        ]
        return self._add("row" if side_by_side else "players", players=players)

    def html(self) -> str:
        """The whole document."""
        return self._render("page.html")

    def fragment(self) -> str:
        """The page as one element to put in another page, such as a notebook."""
        return self._render("fragment.html")

    _repr_html_ = fragment

    def write(self, path: str | PathLike[str]) -> None:
        """Write the page to `path`, as one HTML file."""
        with replacing(path) as draft:
            draft.write_text(self.html(), encoding="utf-8", errors="replace")

    def _add(self, kind: str, **content: Any) -> Page:
        self._blocks.append({"kind": kind, **content})
        return self

    def _render(self, template: str) -> str:
        unexplained = dict(self._terms) if self.title else {}  # A lone player needs no glossary.
        opening = take_terms(f"{self.subtitle} {self._summary}", unexplained)
        blocks = [b | {"terms": take_terms(_wording(b), unexplained)} for b in self._blocks]
        return _TEMPLATES.get_template(template).render(
            title=self.title,
            subtitle=self.subtitle,
            summary=self._summary,
            opening=opening,
            blocks=blocks,
        )


def _wording(block: Mapping[str, Any]) -> str:
    """The words of a block that may need explaining. A heading's wait for what follows it."""
    parts = [block.get(key, "") for key in ("text", "alt", "caption")]
    parts += [*block.get("cells", ()), *block.get("header", ())]
    parts += [row[0] for row in block.get("rows", ()) if row]
    parts += [player.title for player in block.get("players", ())]
    return "\n".join(map(str, parts))


def _cell(value: Any) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:.3g}"
    return str(value)
