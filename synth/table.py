"""Tables as spreadsheets save them. pandas reads them, once told how they are laid out."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

LARGEST_BYTES = 2_000_000_000

_SAMPLE_LINES = 300  # The layout is read from this many lines.
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null"]
_NUMBER = re.compile(r"[+−-]?[.,]?\d[\d.,'’\u00a0\u202f]*(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_FOOTER = re.compile(r"(grand )?totals?:?|sum|mean|average|```", re.IGNORECASE)
_GROUPED = r"[+−-]?[1-9]\d{{0,2}}(?:[{} '’\u00a0\u202f]\d{{3}})+(?:[.,]\d*)?"


def read_table(path: str | PathLike[str], keep_blank: bool = False) -> pd.DataFrame:
    """Read the UTF-8 table at `path` into a data frame.

    It may have commas, semicolons, tabs or spaces, and decimal points or commas.
    A title above the header, blank rows, empty unnamed columns and an unnamed first column of
    row numbers are left out. Empty cells are NaN, and text columns stay text. Without a header,
    the columns are named "column 1", "column 2" and so on; a table of text alone needs a header.

    With `keep_blank`, blank rows stay, and the index tells each row's kind: "filled" (if only
    with NA), "blank" for empty cells, or "bare" for a line without even its separators.
    """
    if Path(path).stat().st_size > LARGEST_BYTES:
        raise ValueError(f"{path}: the table is over {LARGEST_BYTES / 1e9:g} GB; use fewer rows.")
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        if "\0" in text:
            raise UnicodeError
        table = _parse(text.removesuffix("\n"))
    except UnicodeError:
        raise ValueError(f"{path}: its encoding is not UTF-8; save it as 'CSV UTF-8'.") from None
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).split("error: ")[-1].strip()
        raise ValueError(f"{path}: {cause}; check its quotes and separators.") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return table if keep_blank else table[table.index == "filled"].reset_index(drop=True)


def _parse(text: str) -> pd.DataFrame:
    lines = text.split("\n", _SAMPLE_LINES)
    separator = _separator(lines[:_SAMPLE_LINES])
    rows = [_cells(line, separator) for line in lines[:_SAMPLE_LINES]]
    start, header = _start(rows)
    if not (widths := {len(row) for row in rows[start:] if any(row)}):
        raise ValueError("the table is empty or has no rows under its header; add its data.")
    width, mark = max(len(header), *widths), _decimal_mark(rows[start:], separator)
    if separator == " " and len(header) == width - 1 and lines[start].startswith('"'):
        header = ["", *header]  # R gives no name to its row names.
    if separator == " " and widths | {len(header) or width} != {width}:
        raise ValueError("spaces part its rows into unequal numbers of cells; use commas or tabs.")

    def labelled(blank: re.Match[str]) -> str:
        """A blank row's kind goes in one more column, or pandas would read it as a row of NA."""
        kind = "blank" if width == 1 or blank[0].strip("\n ") else "bare"
        return "\n" + f'""{separator}' * width + kind

    filler = f' "{separator}' if width > 1 else " "  # In one column, "" is how pandas writes NA.
    body = re.sub(rf"\n[{filler}]*(?![^\n])", labelled, "\n".join(["", *lines[start:]]))
    table = pd.read_csv(
        io.BytesIO(body.encode()),
        sep=separator,
        names=range(width + 1),
        dtype={width: "category"},
        decimal=mark,
        na_values=_MISSING,
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    )
    kinds = pd.CategoricalIndex(table.pop(width), name="kind")
    if not set(kinds.categories) <= {"blank", "bare"}:
        raise ValueError("a row has more cells than the rows above it; check its separators.")
    table.index = kinds.set_categories(["filled", "blank", "bare"]).fillna("filled")
    firsts = table[0][table.index == "filled"]
    if _FOOTER.fullmatch(str(firsts.iloc[-1])) and (firsts == firsts.iloc[-1]).sum() == 1:
        raise ValueError(f"the last row, {firsts.iloc[-1]!r}, is no event; remove it.")
    columns = {}
    for index, column in table.items():
        name = header[index] if index < len(header) else ""
        counts = header and index == 0 and column.dtype.kind in "if"
        if not name and (column.isna().all() or (counts and (np.diff(column.dropna()) == 1).all())):
            continue
        if header and not any(header[index:]):
            raise ValueError(
                f"column {index + 1} has values but no name; "
                "name it, or check the separators and decimal marks."
            )
        if (name := name or f"column {index + 1}") in columns:
            raise ValueError(f"two columns are named {name!r}; rename one.")
        columns[name] = column if column.dtype.kind in "iuf" else _typed(column, name, mark)
    return pd.DataFrame(columns, copy=False)


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _separator(lines: list[str]) -> str:
    """The first of tab, semicolon, comma and space that parts most lines. One column gets ";"."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    words = [_cells(line, " ") for line in lines]
    commas = [[word for word in row if "," in word] for row in words]
    decimal = all(re.fullmatch(r"[^,]?\d+,\d+([eE].*)?", word) for row in commas for word in row)
    for separator in "\t;" if decimal and set(map(len, commas)) != {1} else "\t;,":
        if 2 * sum(len(_cells(line, separator)) > 1 for line in lines) > len(lines):
            return separator
    # Spaces also stand within one column of names, such as "type 2", under a shorter header.
    lower = words[len(words) // 2 :]
    needed = 1 if len(set(map(len, words))) == 1 else 2
    parted = sum(len(row) > 1 and sum(map(_is_number, row)) >= needed for row in lower)
    return " " if 2 * parted > len(lower) else ";" if any(commas) else ","


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _start(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The first row of data, below any title, and the header, which is empty if there is none."""
    filled = [row for row in rows if any(row)]
    lower = filled[len(filled) // 2 :][-20:]
    used = Counter(i for row in lower for i, cell in enumerate(row) if cell not in _MISSING)
    numbers = Counter(i for row in lower for i, cell in enumerate(row) if _is_number(cell))
    numeric = [i for i in numbers if 2 * numbers[i] > used[i]]
    header, first, most = None, None, int(len(used) > 2)
    for index, row in enumerate(rows):
        cells = [row[i] for i in numeric or used if i < len(row) and row[i] not in _MISSING]
        if numeric and cells and all(map(_is_number, cells)):
            first = index if first is None else first
            if len(cells) == len(numeric):
                break
        elif header is not None and numeric and any(map(_is_number, cells)):
            break  # This is data, with a slip in it.
        elif cells and not row[0].startswith("sep="):
            # Of two rows that are as full, the upper is a title only if it is set apart.
            size, above = sum(map(bool, row)), "".join(rows[index - 1])
            apart = above.startswith("#") or (numeric and not above)
            if size > most or (size == most and header is not None and apart):
                header, most = index, size if len(row) <= max(map(len, lower)) else 1
            if not numeric and most >= len(used) and not row[0].startswith("#"):
                break
    if header is not None:
        return header + 1, [cell.removeprefix("# ") for cell in rows[header] if cell != "#"]
    row = rows[first or 0]
    fractions = all(re.search("[.,]", other[-1]) for other in lower if other[-1])
    counted = [cell for cell in row if cell] == [str(i) for i in range(sum(map(bool, row)))]
    return ((first or 0) + 1, row) if counted and fractions else (first or 0, [])  # As pandas does.


def _decimal_mark(rows: list[list[str]], separator: str) -> str:
    """The mark that most numbers show. One such as 1.234 could be grouping thousands."""
    marked = [cell for row in rows for cell in row if _is_number(cell) and re.search("[.,]", cell)]
    unsure = [cell for cell in marked if re.fullmatch(r"[+−-]?[1-9]\d{0,2}[.,]\d{3}", cell)]
    marks = Counter(re.findall("[.,]", cell)[-1] for cell in set(marked) - set(unsure))
    if not marks and (doubtful := [cell for cell in unsure if separator == ";" or "," in cell]):
        raise ValueError(
            f"{doubtful[0]!r} is ambiguous: its mark may set off decimals or thousands; "
            "save the table with commas between cells, decimal points and no thousands separator."
        )
    return "," if marks[","] > marks["."] else "."


def _typed(column: pd.Series, name: str, mark: str) -> pd.Series:
    """A column that pandas left as text: either words, or numbers as people type them."""
    cells = column.dropna().unique()
    words = pd.Series([str(cell).strip() for cell in cells], cells, object)
    words, other = words[~words.isin(_MISSING)], ".,".replace(mark, "")
    ungrouped = words.str.replace(rf"[{other} '’\u00a0\u202f]", "", regex=True)
    digits = ungrouped.where(words.str.fullmatch(_GROUPED.format(other)), words)
    digits = digits.str.translate(str.maketrans(f"−{mark}{other}", "-.,"))
    numbers = pd.to_numeric(digits, errors="coerce")
    if numbers.notna().all():
        return column.map(numbers).astype(float)
    # Labels may be numerals with a letter among them. Measurements are many, or have fractions.
    measures = words[words.str.fullmatch(r"[+−-]?[\d.,]*\d\s?[^\d\s.,]{0,4}") | numbers.notna()]
    if 2 * len(measures) > len(words) and (
        numbers.count() > 20 or measures.str.contains(r"\d[.,]\d").any()
    ):
        stray = numbers.index[numbers.isna()][0]
        row = np.argmax(column[column.index == "filled"] == stray) + 1
        raise ValueError(
            f"column {name!r} holds numbers, but {stray!r} in data row {row}; put a number there, "
            "with no unit and the decimal mark of the others, or leave the cell empty."
        )
    return column.map(words.to_dict())
