"""Numbers as people type and typeset them in a table."""

import re
from collections.abc import Iterable
from decimal import Decimal

from derive import limits
from derive.derivation.table import Printed
from derive.errors import InputError, LimitError
from derive.syntax.names import GREEK

_MARKUP = re.compile(
    r"\\(text(bf|it|rm|normal)|math(bf|rm|it)|boldsymbol|bm|emph|underline|num|bfseries|bf|it)\b"
    r"|\\(phantom|cellcolor|color|textcolor)(\[\w+\])?\{[^{}]*\}|^\s*\*\*|\*\*\s*$|\\[()]|\$"
)
_NOTE = r"\\(?:cite[pt]?|tnote|footnote)(?:\[[^\]]*\])?\{[^{}]*\}|\\footnotemark(?:\[\d+\])?"
_NOTE_MARK = re.compile(rf"(?:\^\{{?(?:\\d?dagger|\\ast|\\star|\*)+\}}?|[*†‡]+|~?(?:{_NOTE}))\s*$")
_LETTERS = {name: letter for letter, name in GREEK.items()}
_THIN_SPACE = re.compile(r"(?<=\d)(\\[,; ]|[ ~'’_\u00a0\u2009\u202f])(?=\d{3}(?!\d))")
_NUMBER = re.compile(
    r"""(?P<sign>[-+]?)(?P<digits>[0-9.,]*[0-9][0-9.,]*)
    (?:(?:[eE]|(?:\\times|\\cdot|[×·x*])10(?:\^|\*\*))\(?(?P<exponent>[-+]?[0-9]+)\)?)?
    (?P<percent>\\?%)?""",
    re.VERBOSE,
)
_PLAIN = str.maketrans("−–⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "---+0123456789", "{}")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


def _number_match(cell: str) -> re.Match[str] | None:
    text = _THIN_SPACE.sub("", _NOTE_MARK.sub("", _MARKUP.sub("", cell))).replace(r"\,", "")
    text = re.sub("10(?=[⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹])", "10^", text).translate(_PLAIN)
    if re.search(r"\d\s+\d|^\s*10\^", text):
        return None
    return _NUMBER.fullmatch(re.sub(r"\s", "", text))


def printed_cell(cell: str, mark: str) -> Printed | None:
    """As `printed_number`, with the style in which the number was printed."""
    match, value = _number_match(cell), printed_number(cell, mark)
    if match is None or value is None:
        return None
    return Printed(
        value, "scientific" if match["exponent"] else "percent" if match["percent"] else "fixed"
    )


def is_number(cell: str) -> bool:
    return _number_match(cell) is not None


def without_markup(cell: str) -> str:
    text = re.sub(r"\\(?=[%&_#])", "", _MARKUP.sub("", cell))
    return text.translate(str.maketrans("", "", "{}")).strip()


def label(cell: str) -> str:
    """The words of a cell that may be LaTeX, as plain text."""
    if "\\" not in cell:
        return cell
    words = without_markup(re.sub(_NOTE, "", cell).replace("~", " "))
    return re.sub(r"\\(?:var)?([A-Za-z]+)", lambda name: _LETTERS.get(name[1], name[0]), words)


def decimal_mark(cells: Iterable[str], default: str = ".") -> str:
    """The mark that the cells themselves settle, as `0,5` and `1,000.25` do, or else `default`.

    The result is empty if the table leaves it open.
    """
    marks = set()
    for match in filter(None, map(_number_match, cells)):
        fits = [mark for mark in ".," if _ungrouped(match["digits"], mark)]
        if len(fits) == 1:
            marks.add(fits[0])
    return marks.pop() if len(marks) == 1 else "" if marks else default


def printed_number(cell: str, mark: str = ".") -> Decimal | None:
    """The cell's number, whose exponent is the place of its last digit; None if it is no number.

    `mark` is the table's decimal mark, or empty if that is not known.
    """
    if not (match := _number_match(cell)):
        return None
    readings = {each: text for each in ".," if (text := _ungrouped(match["digits"], each))}
    if not readings:
        raise InputError(f"'{cell.strip()}' is not a number")
    if len(set(readings.values())) > 1 and not mark:
        raise InputError(
            f"'{cell.strip()}' is ambiguous: it may be {readings['.']} or {readings[',']}"
        )
    digits = readings.get(mark) or next(iter(readings.values()))
    if len(digits) > limits.DIGITS or len(match["exponent"] or "") > 12:
        raise LimitError(f"a cell has more than {limits.DIGITS:,} digits, or too large an exponent")
    exponent = int(match["exponent"] or 0) - 2 * bool(match["percent"])
    return Decimal(f"{match['sign']}{digits}e{exponent}")


def _ungrouped(digits: str, mark: str) -> str:
    """`digits` with a point for `mark` and no group separators; empty if it cannot be read so."""
    whole, _, fraction = digits.partition(mark)
    group = "," if mark == "." else "."
    if (fraction and not fraction.isdigit()) or (
        group in whole and not _GROUPED[group].fullmatch(whole)
    ):
        return ""
    return whole.replace(group, "") + "." * bool(fraction) + fraction
