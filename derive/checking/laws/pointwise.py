"""Functions of one outcome whose expectation is the gap of the claim."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from derive.algebra import proposals
from derive.algebra.derivative import NotSmooth, derivative
from derive.algebra.translate import from_sympy
from derive.checking.goal import Goal
from derive.checking.laws.problem import Problem
from derive.language.formula import Formula


def certificates(problem: Problem) -> Iterator[Formula]:
    """The gap plus multiples of g - E[g]. Any multiples will do, so those chosen need no proof.

    The first candidate is the gap's tangent plane in the moments. The second is also level where
    the variables are at their means, which makes it Jensen's tangent.
    """
    moments, gap = problem.moments, Goal(problem.relation).gap
    h = problem.function(gap)
    for g, m in list(moments.named.items()):
        h += _slope(gap, m, problem) * (g - m)
    candidates = [h]
    touch = {x: point for x in moments.variables if (point := _typical(x, problem)) is not None}
    tilt = sum(
        _slope(from_sympy(h), x, problem).subs(touch, simultaneous=True) * (x - moments.named[x])
        for x in moments.variables
        if x in moments.named
    )
    if not sympy.S(tilt).has(sympy.nan, sympy.zoo) and len(touch) == len(moments.variables):
        candidates.append(h - tilt)
    for each in dict.fromkeys(map(sympy.expand_mul, candidates)):
        if each.has(*moments.variables):
            yield from_sympy(each)


def _slope(f: Formula, x: sympy.Symbol, problem: Problem) -> Expr:
    try:
        return problem.function(derivative(f, x.name))
    except NotSmooth:
        return sympy.S.Zero


def _typical(x: sympy.Symbol, problem: Problem) -> Expr | None:
    """The mean of `x`, or else a value at which a function of `x` equals its expectation."""
    named, others = problem.moments.named, set(problem.moments.variables) - {x}
    if x in named:
        return named[x]
    for g, m in named.items():
        if g.has(x) and not g.free_symbols & others:
            for root in proposals.roots(g - m, x)[-1:]:
                return problem.function(root)
    return None
