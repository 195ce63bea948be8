"""CSV and TSV files as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from derive import limits
from derive.documents.cells import without_markup
from derive.documents.files import opened
from derive.errors import InputError
from derive.syntax.names import GREEK

SEPARATORS = "\t;|,"  # in a tie the comma loses, since it may be a decimal mark
_DATUM = re.compile(
    r"[\s$(]*[-+−]?[.,]?\d[\d\s.,'’e+\-−%$)]*|#?n/?a|#\S+[!?]|nan|null|none|-?inf|-", re.I
)


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    separator: str
    header: tuple[str, ...]  # empty strings if the file has none
    header_line: int  # the last line before the data

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header with its line, as wide as the header, one at a time.

        Lines with nothing on them are passed over, and so are rows of empty cells.
        """
        width = len(self.header)
        for line, cells in _records(self.path, self.separator):
            if line <= self.header_line:
                continue
            if len(cells) != width:
                if any(cell.strip() for cell in cells[width:]):
                    raise InputError(
                        f"{self.path}:{line}: {len(cells)} cells under {width} columns; "
                        f"put quotes around a value that contains '{self.separator}'"
                    )
                cells = (cells + [""] * width)[:width]
            yield line, cells


def read_sheet(path: Path, columns: Sequence[str] = ()) -> Sheet:
    """Find the separator and the header, below any title. `columns` are names to look for."""
    layouts = {each: list(islice(_records(path, each), 60)) for each in SEPARATORS}
    separator = max(layouts, key=lambda each: _fit(layouts[each]))
    records = layouts[separator]
    if not records:
        raise InputError(f"{path}: the file has no rows")
    if separator == "," and _is_one_column(records):
        separator, records = ";", layouts[";"]
    wanted = {heading(name) for name in columns}
    named = [(line, row) for line, row in records if wanted and wanted <= {*map(heading, row)}]
    data = _first_data_row(records)
    if not named and data == 0:
        return Sheet(path, separator, ("",) * _filled(records[0][1]), 0)
    line, header = named[0] if named else _header(records[:data])
    return Sheet(path, separator, tuple(cell.strip() for cell in header[: _filled(header)]), line)


def heading(name: str) -> str:
    """A column's name without what differs from one spelling of it to the next."""
    return _letters(name).casefold()


def _letters(name: str) -> str:
    spelled = "".join(GREEK.get(c, c) for c in without_markup(name))
    return re.sub(r"[\W_]|var(?=epsilon|phi|theta|rho)", "", spelled)


def columns_named(name: str, header: Sequence[str]) -> list[int]:
    """Where `name` stands in `header`. Letter case tells n from N, and is otherwise ignored."""
    for spelling in (str, _letters, heading):
        if found := [i for i, each in enumerate(header) if spelling(each) == spelling(name) != ""]:
            return found
    return []


def _records(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    with opened(path, limits.DATA_BYTES) as stream:
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:  # less comments, Excel's hint and a Markdown fence
                if "".join(cells).strip() and not cells[0].startswith(("# ", "sep=", "```")):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"{path}:{reader.line_num}: {error}") from None


def _header(above: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """Of the rows above the numbers, the fullest; a title is set off from it or has fewer cells.

    Of such rows in a run it is the first, so that a row of bad values is reported, not dropped.
    """
    width = max(_filled(row) for _, row in above)
    fullest = {line: row for line, row in above if _filled(row) == width}
    line = max(line for line in fullest if line - 1 not in fullest)
    return line, fullest[line]


def _fit(records: list[tuple[int, list[str]]]) -> int:
    """How many rows the separator splits into one same number of cells."""
    widths = [len(cells) for _, cells in records]
    return max((widths.count(width) for width in set(widths) - {1}), default=0)


def _is_one_column(records: list[tuple[int, list[str]]]) -> bool:
    """One heading over numbers with decimal commas, which the comma would cut in two."""
    data = _first_data_row(records)
    numbers = (re.fullmatch(r"\s*-?\d+(,\d\S*)?\s*", ",".join(row)) for _, row in records[data:])
    return data > 0 and len(records[data - 1][1]) == 1 and all(numbers)


def _first_data_row(records: list[tuple[int, list[str]]]) -> int:
    """A missing value counts as data, or one in the first row would be taken for the header."""
    rows = (i for i, (_, row) in enumerate(records) if any(map(_DATUM.fullmatch, row)))
    return next(rows, 1)


def _filled(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)
