"""One column of a spreadsheet, counted and added up exactly without being held in memory."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, Inexact, InvalidOperation
from fractions import Fraction
from itertools import islice
from pathlib import Path

from derive import limits
from derive.documents.cells import decimal_mark, printed_number
from derive.documents.spreadsheet import Sheet, columns_named, heading, read_sheet
from derive.errors import InputError, located, unknown

_ROWS_THAT_SETTLE_THE_MARK = 1000
# A mark that may separate thousands is spoilt, so that the cell gets a closer look.
_TO_POINTS = {",": str.maketrans(".,", "?."), "": str.maketrans(".", "?")}


def count_and_total(
    path: Path, column: str | None, low: Fraction, high: Fraction
) -> tuple[int, Fraction]:
    sheet = read_sheet(path, [column] if column else [])
    with located(str(path)):
        index = _chosen(sheet, column)
    sample = (cells[index] for _, cells in islice(sheet.rows(), _ROWS_THAT_SETTLE_THE_MARK))
    mark = decimal_mark(sample, "," if sheet.separator == ";" else ".")
    exactly = Context(prec=limits.DIGITS, Emin=-limits.DIGITS, traps=[Inexact])
    # Decimals compare faster than fractions. Between these two, a value is surely in the range.
    least = Context(40, ROUND_CEILING).divide(low.numerator, low.denominator)
    most = Context(40, ROUND_FLOOR).divide(high.numerator, high.denominator)
    name, alone = sheet.header[index], len(sheet.header) == 1

    def place(line: int) -> str:
        return f"{path}:{line}: row {line}" + (f", column '{name}'" if name else "")

    n, total, previous = 0, Decimal(0), sheet.header_line
    for line, cells in sheet.rows():
        if alone and line > previous + 1 and previous:  # in one column, an empty cell is a line
            raise InputError(f"{place(previous + 1)}: the value is missing")
        cell, n, previous = cells[index], n + 1, line
        try:
            value = Decimal(cell if mark == "." else cell.translate(_TO_POINTS[mark]))
            plainly_fine = least <= value <= most
        except InvalidOperation:
            plainly_fine = False
        if not plainly_fine:
            with located(place(line)):
                value = _checked(cell, mark, low, high)
        try:
            total = exactly.add(total, value)
        except Inexact:
            raise InputError(
                f"{place(line)}: the sum needs over {limits.DIGITS:,} digits"
            ) from None
    if not n:
        raise InputError(f"{path}: there are no losses below the header")
    if summary := sorted({*map(heading, cells)} & {"total", "sum", "mean", "average"}):
        raise InputError(f"{place(previous)}: this is the {summary[0]}, not a loss; delete the row")
    return n, Fraction(total)


def _chosen(sheet: Sheet, column: str | None) -> int:
    header = sheet.header
    if column is None:
        if len(header) == 1:
            return 0
        names = ", ".join(filter(None, header)) or "they have no header; give a number from 1"
        raise InputError(f"there are {len(header)} columns ({names}); choose one with --column")
    found = columns_named(column, header)
    if len(found) > 1:
        raise InputError(f"column '{column}' is ambiguous: {len(found)} columns have that name")
    if found:
        return found[0]
    if column in (numbers := [str(i + 1) for i in range(len(header))]):
        return numbers.index(column)
    raise unknown("column", column, filter(None, header))


def _checked(cell: str, mark: str, low: Fraction, high: Fraction) -> Decimal:
    if not cell.strip():
        raise InputError("the value is missing")
    if (value := printed_number(cell, mark)) is None:
        raise InputError(f"'{cell.strip()[:40]}' is not a number; is the value missing?")
    if not low <= value <= high:
        raise InputError(f"{cell.strip()[:40]} is outside the range from {low} to {high}")
    return value
