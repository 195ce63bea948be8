"""Each reader as a function of text. It may raise InputError, and nothing else.

For a long coverage-guided run, install atheris and name a reader:

    python tests/fuzz/readers.py latex -max_total_time=900 -timeout=10
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

if __name__ == "__main__":
    import atheris

    atheris.instrument_imports(include=["derive"]).__enter__()

from derive.checking.result import Result, Verdict
from derive.documents.claim_file import ClaimFile
from derive.documents.manuscript import check_manuscript
from derive.documents.proof_cell import Proofs
from derive.errors import InputError
from derive.language.formula import Formula
from derive.syntax.context import Context
from derive.syntax.latex import latex
from derive.syntax.plain import plain

TABLE = '[[table]]\ncolumns = ["x", "y"]\ncomputes = {y = "2*x"}\nfile = "%s"\n'
WORDS = {
    "plain": (
        "x y n 1 0.5 1e-9 e pi oo + - * / ** ^ ! ( ) [ ] , | < <= == != <~ ~~ ~ in and True "
        "log( max( Integral( Sum( Limit( Derivative( Piecewise( E[ P[ Cov[ Normal( Integers "
        "(x,0,1) ² √ α ≤ ½ ⌊ ⌋ _ ' \\"
    ),
    "latex": (
        r"x y n d e 1 0.5 + - / ^ _ ! { } ( ) [ ] , | < = & \\ \le \frac \tfrac12 \sqrt \left( "
        r"\right) \bigl| \log \max \int \sum \lim \sup \to \infty \vee \cdot \in \sim \mathbb{E} "
        r"\Pr \operatorname{ \text{ \begin{cases} \end{cases} \lceil \rceil \binom \hat \alpha \,"
    ),
    "directives": (
        'assume let fixed use with cite skip "a": lemma x f(u) u = >= < , 1 + ( ) $ # \n \n% '
        r"derive: \[ \] \begin{align} \end{align} \newcommand{\a}[1]{ \def\b{ \a \b #1 } \input{"
    ),
    "cells": (
        r'x y 1 0 000 . , ; " e - % $ { } & \\ \times 10^ \textbf{ \multicolumn{2}{c}{ \midrule '
        r"\multirow{2}{*}{ \begin{tabular}{cc} \end{tabular} ⁻² n/a" + " \n \t"
    ),
}


def _undecided(claims, repair=True):
    return [Result(claim, Verdict.UNKNOWN, reason="not checked") for claim in claims]


def _formula(text):
    with suppress(InputError):
        read = Context().read(text)
        for part in [read] if isinstance(read, Formula) else read:
            plain(part), latex(part)
        Context().assume(text).claim(text)


def _directives(text, folder):
    proofs = Proofs()
    proofs.run("lemma", "let f(u) = u*x\nassume x > 0\nf(x) > 0", _undecided)
    with suppress(InputError):
        proofs.run("", text, _undecided)
    for name in ("paper.tex", "paper.md"):
        (folder / name).write_text(text)
        with suppress(InputError):
            list(check_manuscript(folder / name, Context(), _undecided))


def _cells(text, folder):
    for name, content in (
        ("a.csv", f"x,y\n1,{text}"),
        ("b.csv", text),
        ("a.tex", rf"\begin{{tabular}}{{cc}} x & y \\ 1 & {text} \end{{tabular}}"),
    ):
        (folder / name).write_text(content)
        (folder / "t.toml").write_text(TABLE % name)
        for table in ClaimFile.read(folder / "t.toml", Context()).tables():
            for cell in [] if isinstance(table, Result) else table.cells():
                if not isinstance(cell, Result):
                    cell.claim()


READERS = {
    "plain": lambda text, folder: _formula(text),
    "latex": lambda text, folder: _formula(f"${text}$"),
    "directives": _directives,
    "cells": _cells,
}


def as_text(data, reader):
    """A byte above 127 stands for one of the reader's words, so mutations reach the grammar."""
    words = WORDS[reader].split(" ")
    return "".join(chr(b) if b < 128 else words[(b - 128) % len(words)] + " " for b in data)


if __name__ == "__main__":
    chosen = sys.argv.pop(1)
    with tempfile.TemporaryDirectory() as scratch:
        atheris.Setup(sys.argv, lambda data: READERS[chosen](as_text(data, chosen), Path(scratch)))
        atheris.Fuzz()
