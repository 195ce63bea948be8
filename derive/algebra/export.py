"""Formulas as the SymPy expressions that a user would have typed."""

import sympy

from derive.algebra.translate import natively, to_sympy
from derive.language.formula import Formula


def for_user(formula: Formula) -> sympy.Expr:
    """Its symbols carry no assumptions, so that `subs("d", 3)` and `Symbol("d")` find them."""
    expr = to_sympy(formula)
    return natively(expr.xreplace({each: sympy.Symbol(each.name) for each in expr.free_symbols}))
