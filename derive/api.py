"""The public functions. Each takes plain text, LaTeX between dollar signs, or SymPy."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from derive.checking.result import Result, Verdict
from derive.checking.workers import check_all, shared_pool
from derive.derivation import requests
from derive.derivation.audit import Audit, entries_of, examine_all
from derive.derivation.paper import paper_named
from derive.derivation.quantity import Quantity
from derive.derivation.table import CheckedTable
from derive.documents.checker import Checker
from derive.documents.claim_file import ClaimFile
from derive.errors import InputError, unknown
from derive.language.claim import Claim, Membership, Statement
from derive.language.formula import Condition, Formula, formula
from derive.language.traversal import free_symbols
from derive.syntax import latex as typesetting
from derive.syntax.context import Context

Names = str | Iterable[str]


def claim(states: Any, *assume: Any, let: Names = (), fixed: Names = ()) -> Claim:
    """A claim that is not checked yet, as an `Entry` of a paper holds it."""
    context = _context(states, assume, let, fixed)
    return context.claim(states if isinstance(states, str) else _relations(states))


def check(
    states: Any, *assume: Any, let: Names = (), fixed: Names = (), timeout: float = 10.0
) -> Result:
    """Prove or refute a claim. The result is true only if the claim is proved.

    >>> print(check("log(1 + x) >= x/(1 + x)", "x > -1").verdict)
    proved
    """
    (result,) = check_all([claim(states, *assume, let=let, fixed=fixed)], timeout)
    if result.verdict is Verdict.INVALID:
        raise InputError(result.reason)
    return result


def evaluate(
    expression: Any, *assume: Any, let: Names = (), digits: int = 15, timeout: float = 30.0
) -> Quantity:
    """A value with every digit certified. `assume` gives the laws of random variables."""
    context = _context(expression, assume, let)
    return requests.value_of(_formula(expression, context), context, digits, timeout, shared_pool())


def solve(
    states: Any,
    *assume: Any,
    for_: Any,
    let: Names = (),
    fixed: Names = (),
    digits: int = 15,
    timeout: float = 30.0,
) -> Quantity:
    """A threshold on the symbol `for_` that is proved to imply the claim."""
    stated = claim(states, *assume, let=let, fixed=fixed)
    return requests.threshold_of(stated, str(for_), digits, timeout, shared_pool())


def order(
    expression: Any, *assume: Any, let: Names = (), fixed: Names = (), timeout: float = 30.0
) -> Quantity:
    """The simplest expression of the same order, with both directions proved."""
    context = _context(expression, assume, let, fixed)
    return requests.order_of(_formula(expression, context), context, timeout, shared_pool())


def latex(expression: Any, *, let: Names = (), notation: dict[str, str] | None = None) -> str:
    """A formula or relation as LaTeX, with its terms in the order written."""
    context = _context(expression, (), let)
    if isinstance(expression, str):
        return typesetting.latex(requests.as_written(expression, context), notation)
    is_relation = getattr(expression, "is_Relational", False)
    read = _relations(expression) if is_relation else _formula(expression, context)
    return typesetting.latex(read, notation)


def audit(paper: str, *ids: str) -> Audit:
    """Check a paper's printed claims: all of them, or those whose ids start with one of `ids`."""
    chosen = paper_named(paper)
    entries = entries_of(chosen)
    for each in ids:
        if not any(entry.id.startswith(each) for entry in entries):
            raise unknown("id", each, (entry.id for entry in entries))
    entries = [entry for entry in entries if entry.id.startswith(ids or "")]
    return Audit(chosen, tuple(examine_all(entries, shared_pool())))


def table(path: str | Path, id: str | None = None, *, timeout: float = 10.0) -> CheckedTable:
    """Check the table of a claim file that has this `id`, or else its first."""
    for found in ClaimFile.read(Path(path), Context()).tables():
        if id in (None, found.id):
            if isinstance(found, Result):
                raise InputError(f"{found.where}: {found.reason}")
            return Checker(shared_pool(), timeout).table(found)
    raise InputError(f"{path}: there is no such table")


def _context(subject: Any, assume: Iterable[Any], let: Names, fixed: Names = ()) -> Context:
    context = Context().let(*_listed(let)).fix(*_listed(fixed)).assume(*_declarations(subject))
    for each in (one for given in assume for one in _listed(given)):
        said = (each,) if isinstance(each, str) else (*_declarations(each), *_relations(each))
        context = context.assume(*said)
    return context


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _formula(expression: Any, context: Context) -> Formula:
    if isinstance(expression, str):
        return context.formula(expression)
    if isinstance(expression, int | Fraction):
        return formula(expression)
    from derive.algebra.translate import from_sympy

    return context.expand(from_sympy(expression))


def _relations(statement: Any) -> Condition:
    from derive.algebra.translate import relations_from_sympy

    return relations_from_sympy(statement)


def _declarations(expression: Any) -> list[Statement]:
    """What SymPy symbols such as `Symbol("n", integer=True, positive=True)` say of themselves."""
    said: list[Statement] = []
    for symbol in sorted(getattr(expression, "free_symbols", ()), key=str):
        x = _formula(symbol, Context())
        facts = {
            "positive": x > 0, "negative": x < 0, "nonnegative": x >= 0, "nonpositive": x <= 0,
        }  # fmt: skip
        said += [fact for name, fact in facts.items() if getattr(symbol, f"is_{name}")][:1]
        if symbol.is_integer:
            said += [Membership(name, "Integers") for name in free_symbols(x)]
    return said
