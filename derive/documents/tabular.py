"""The rows of a LaTeX `tabular`, with their lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from derive.documents.cells import is_number
from derive.documents.files import text_of
from derive.errors import InputError

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_COMMENT = re.compile(r"(\\.)|%.*")
_TABULAR = re.compile(
    rf"\\begin\{{(tabular|longtable|array|(tabular\*|tabularx))\}}(?(2)\s*{_GROUP})"
    rf"\s*(?:\[\w\])?\s*{_GROUP}(?P<body>.*?)\\end\{{\1\}}",
    re.DOTALL,
)
_BREAK = re.compile(r"(?P<row>\\\\\*?(?:\[[^]]*\])?|\\tabularnewline)|\\.|[{}&]")
_RULE = re.compile(
    r"\\(?:toprule|midrule|bottomrule|hline|addlinespace|endhead|endfirsthead)\b(?:\[[^]]*\])?"
    rf"|\\(?:cmidrule|cline|rowcolor|noalign|caption|label)(?:\[[^]]*\])?(?:\([^)]*\))?{_GROUP}"
)
_SPAN = re.compile(rf"\\multi(column|row)\{{(\d{{1,3}})\}}{_GROUP}\{{(.*)\}}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Tabular:
    header: tuple[str, ...]
    rows: tuple[tuple[int, list[str]], ...]


def read_tabulars(path: Path) -> list[Tabular]:
    source = _COMMENT.sub(lambda match: match[1] or "", text_of(path))
    found = [_tabular(source, *match.span("body")) for match in _TABULAR.finditer(source)]
    if not found:
        raise InputError(f"{path}: there is no \\begin{{tabular}} ... \\end{{tabular}}")
    return found


def _tabular(source: str, start: int, end: int) -> Tabular:
    rows: list[tuple[int, list[str]]] = []
    below_header = 0
    spanning: dict[int, tuple[str, int]] = {}  # by column: a \multirow's text and its last row
    line = source.count("\n", 0, start) + 1
    for raw in _rows(source[start:end]):
        if not below_header and re.search(r"\\midrule", raw[0]):
            below_header = len(rows)
        text = _RULE.sub(lambda rule: "\n" * rule[0].count("\n"), "&".join(raw))
        first_line = line + text[: len(text) - len(text.lstrip())].count("\n")
        line += text.count("\n")
        cells: list[str] = []
        for cell in (_RULE.sub("", each).strip() for each in raw):
            carried, last = spanning.get(len(cells), ("", -1))
            if not (span := _SPAN.fullmatch(cell)):
                cells.append(cell or carried * (len(rows) <= last))
            elif span[1] == "row":
                spanning[len(cells)] = span[3], len(rows) + int(span[2]) - 1
                cells.append(span[3])
            else:
                cells += [span[3], *[""] * (int(span[2]) - 1)]
        is_title = len(raw) == 1 and len(cells) > 1
        if any(cells) and not is_title:
            rows.append((first_line, cells))
    numeric = (i for i, (_, cells) in enumerate(rows) if any(map(is_number, cells)))
    first = below_header or next(numeric, 1)
    width = max((len(cells) for _, cells in rows), default=0)
    padded = [(at, cells + [""] * (width - len(cells))) for at, cells in rows]
    header = padded[first - 1][1] if first and rows else [""] * width
    return Tabular(tuple(header), tuple(padded[first:]))


def _rows(body: str) -> Iterator[list[str]]:
    """Split at `&` and `\\\\` outside braces."""
    cells, start, depth = [], 0, 0
    for mark in _BREAK.finditer(body):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0 and (mark[0] == "&" or mark["row"]):
            cells.append(body[start : mark.start()])
            start = mark.end()
            if mark["row"]:
                yield cells
                cells = []
    yield [*cells, body[start:]]
