"""Tables whose rows go together: which rows pair up, and which columns are measurements."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from synth.table import read_table
from xmc.sample import independent_events

EMPTY_ROWS_ADVICE = "delete those that are no events, and write NA in the cells of the others."
_TEXT = "is text"
_EVENTS_PER_CODE = 5  # A code, or a word, that has fewer events than this names them.
_SAME_CODE = 0.9  # Two columns of one name that agree this often differ only by slips.
_SURELY_NUMBERED = 30  # So many measurements never fill half of their range without a tie.


@dataclass(frozen=True, eq=False)
class Paired:
    """The `modes` to cluster, a row for each event, and `remarks` on the columns left out.

    `empty` has each table's rows of empty cells, shape (n_tables, n), taken for missing events.
    `doubts` name each table whose words were left out in favour of numbers that may be codes.
    """

    modes: list[pd.DataFrame]
    empty: np.ndarray
    remarks: list[str]
    doubts: list[str]


def read_paired(paths: Sequence[Path], fewest_rows: int) -> Paired:
    """Read a table for each mode. Raises ValueError if their rows cannot be paired."""
    tables = _aligned(paths, [read_table(path, keep_blank=True) for path in paths])
    empty = np.array([table.index != "filled" for table in tables])
    tables = [table.reset_index(drop=True) for table in tables]
    if len(tables[0]) < fewest_rows:
        raise ValueError(f"{paths[0]}: {len(tables[0])} rows are too few; give {fewest_rows}.")
    n_events, modes, remarks, doubts = _n_events(tables), [], [], []
    for path, table in zip(paths, tables, strict=True):
        others = [other for other in tables if other is not table]
        try:
            reasons = _no_measures(table, others, n_events)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        modes.append(table.drop(columns=list(reasons)))
        remarks += [f"{path}: left out column {n!r}, which {why}." for n, why in reasons.items()]
        words = [name for name, why in reasons.items() if why == _TEXT]
        if words and all(_is_code(column) for _, column in modes[-1].items()):
            doubts.append(
                f"{path}: its words in {words[0]!r} were left out for the whole numbers in "
                f"{modes[-1].columns[0]!r}, which show no categories; remove whichever is no "
                "measurement."
            )
    return Paired(modes, empty, remarks, doubts)


def _aligned(paths: Sequence[Path], tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """The tables without their spacers. A blank row may be one, or may be a missing event."""
    blanks = [_places(table, ["bare", "blank"]) for table in tables]
    # Take for spacers the bare lines, no rows, or all blank rows, if the lengths then fit. That
    # could be chance, unless spacers lie at the same places, or a table has no blank row to doubt.
    sure = {_end(table) for table, rows in zip(tables, blanks, strict=True) if not rows}
    for spacers in (["bare"], [], ["bare", "blank"]):
        rest = [table[~table.index.isin(spacers)] for table in tables]
        n_rows = max(map(_end, rest))
        fits = all(len(table) >= n_rows and table.index[n_rows - 1] != "bare" for table in rest)
        alike = spacers and len({_places(table, spacers) for table in tables}) == 1
        if fits and (alike or n_rows in sure):
            events = np.any([table.index[:n_rows] == "filled" for table in rest], axis=0)
            return [table[:n_rows][events] for table in rest]
    if any(blanks):
        lines = (
            f"{p} (data row {rows[0] + 1})" for p, rows in zip(paths, blanks, strict=True) if rows
        )
        raise ValueError(
            f"{', '.join(lines)}: empty rows lie at different places in these tables, so the "
            f"pairs are in doubt; {EMPTY_ROWS_ADVICE}"
        )
    sizes = (f"{path} has {_end(table)} rows" for path, table in zip(paths, tables, strict=True))
    raise ValueError(
        f"{' and '.join(sizes)}; each table needs one row for every event, in the same order."
    )


def _end(table: pd.DataFrame) -> int:
    return int(np.flatnonzero(table.index == "filled")[-1]) + 1


def _places(table: pd.DataFrame, kinds: list[str]) -> tuple[int, ...]:
    """Where the rows of these kinds lie, above the last row that is filled."""
    return tuple(np.flatnonzero(table.index[: _end(table)].isin(kinds)))


def _n_events(tables: list[pd.DataFrame]) -> int:
    """The number of rows, less those that are copies."""
    numbers = [table.select_dtypes("number").fillna(0).to_numpy(float) for table in tables]
    words = [
        pd.factorize(c)[0] for t in tables for _, c in t.select_dtypes(exclude="number").items()
    ]
    return len(independent_events(numbers + words, np.random.default_rng(0)))


def _no_measures(table: pd.DataFrame, others: list[pd.DataFrame], n_events: int) -> dict[str, str]:
    """The columns that measure nothing in their own mode, each with the reason."""
    rows, columns = np.nonzero(np.isinf(numbers := table.select_dtypes("number")).to_numpy())
    if len(rows):
        raise ValueError(
            f"column {numbers.columns[columns[0]]!r} is infinite in data row {rows[0] + 1}; "
            "put a finite number there, or leave the cell empty."
        )
    theirs = [other[name] for other in others for name in other]
    namesakes = defaultdict(list)
    for column in theirs:
        namesakes[_plain(column.name)].append(column)
    whys = {name: _no_measure(table[name], namesakes[_plain(name)], n_events) for name in table}
    reasons = {name: why for name, why in whys.items() if why}
    codes = {} if table.shape[1] - len(reasons) < 2 else _recoded(table, theirs, n_events)
    if len(codes | reasons) < table.shape[1]:
        reasons = codes | reasons
    words = [name for name in table if name not in reasons and name not in numbers]
    if len(words) + len(reasons) < table.shape[1]:
        return reasons | dict.fromkeys(words, _TEXT)
    words.sort(key=lambda name: table[name].nunique())
    while words and (n_symbols := len(table[words].drop_duplicates())) > 1:
        if n_symbols * (_EVENTS_PER_CODE if len(words) > 1 else 1.5) <= n_events:
            break
        reasons[words.pop()] = "names the events, or a few of them at a time"
    if not words:
        name, why = next(iter(reasons.items()))
        raise ValueError(
            f"no column is left to cluster ({name!r} {why}); give each table its own measurements."
        )
    return reasons


def _no_measure(column: pd.Series, namesakes: list[pd.Series], n_events: int) -> str:
    if column.isna().all():
        return "is empty"
    for twin in namesakes:
        both = column.notna() & twin.notna()
        if both.any() and _agree(column[both], twin[both]):
            return "is the same in another table"
        if column.is_unique and twin.is_unique and twin.isin(column).all():
            raise ValueError(
                f"column {column.name!r} lists the events in another order than the other "
                "table does; sort the tables alike."
            )
    if column.dtype.kind in "iuf" and _is_code(column):
        size, span = column.nunique(), column.max() - column.min() + 1
        dense = span <= size * (2 if size >= _SURELY_NUMBERED else 1)
        if dense and size > 1 and size in (n_events, column.count()):
            return "only counts the rows"
    return ""


def _agree(one: pd.Series, other: pd.Series) -> bool:
    """Whether two columns are equal but for slips. Agreeing on a usual value, as 0, is too easy."""
    same = one.to_numpy() == other.to_numpy()
    if same.all() or same.mean() < _SAME_CODE:
        return bool(same.all())
    unusual = one != one.mode()[0]
    return _is_code(one) and same[unusual].sum() > _SAME_CODE * unusual.sum()


def _recoded(table: pd.DataFrame, theirs: list[pd.Series], n_events: int) -> dict[str, str]:
    """The columns that group the events just as a column of another table does, by any name."""

    def pattern(column: pd.Series) -> bytes | None:
        if column.dtype.kind in "iuf" and not _is_code(column):
            return column.to_numpy().tobytes()
        codes, values = pd.factorize(column)
        if 1 < len(values) <= n_events / _EVENTS_PER_CODE:
            return codes.tobytes()
        return column.to_numpy(float).tobytes() if column.dtype.kind in "iuf" else None

    names = {hash(found): other.name for other in theirs if (found := pattern(other))}
    return {
        name: f"repeats column {names[key]!r} of another table"
        for name in table
        if (key := hash(pattern(table[name]))) in names
    }


def _is_code(column: pd.Series) -> bool:
    """Whether a column holds only words or whole numbers."""
    return column.dtype.kind != "f" or not (column.to_numpy() % 1 > 0).any()


def _plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())
