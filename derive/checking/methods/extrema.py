"""A supremum is bounded above at every point, and below by one point. Likewise an infimum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from derive.algebra import proposals
from derive.checking.calculus.bounds import bounded, directions, outermost, replaced, rewritten
from derive.checking.calculus.closed import closed_form
from derive.checking.calculus.kinks import kinks
from derive.checking.calculus.scope import Scope, between, has_operator, is_infinite
from derive.checking.folding import fold
from derive.checking.goal import Goal, Prover, Reduction
from derive.checking.result import Step
from derive.language.derivative import NotSmooth, derivative
from derive.language.formula import Formula, Limit, Ranged, Symbol
from derive.language.traversal import substitute


def extrema(goal: Goal, prover: Prover) -> Iterator[Reduction]:
    parts = (part for part in outermost(goal.relation) if isinstance(part, Ranged))
    if not (part := next((each for each in parts if each.operator in ("Sup", "Inf")), None)):
        return
    scope, is_sup = Scope.of(goal, prover), part.operator == "Sup"
    x = scope.fresh(part.variable, goal.relation)
    f = substitute(part.body, {part.variable: x})
    in_range = between(x, part.low, part.high)
    wanted = directions(goal, part, scope)
    if wanted == (is_sup,) and not goal.is_strict:
        everywhere = goal.then(replaced(goal.relation, {part: f}), *in_range)
        yield Reduction("extremum", f"at every {x.name} of the range", (everywhere,))
        return
    for value, steps in _values(f, x, part, scope):
        reached = Step(
            "a value that is taken or approached", part >= value if is_sup else part <= value, steps
        )
        if wanted == (not is_sup,):
            smaller = bounded(goal, part, value, not is_sup, scope)
            yield Reduction("extremum", "bound the extremum by one value", (smaller,), (reached,))
        else:
            best = goal.then(f <= value if is_sup else f >= value, *in_range)
            goals = rewritten(goal, {part: value}), best
            yield Reduction("extremum", "the extremum is this value", goals, (reached,))


def _values(
    f: Formula, x: Symbol, part: Ranged, scope: Scope
) -> Iterator[tuple[Formula, tuple[Step, ...]]]:
    """Values of `f` at its critical points, kinks and ends, or its limits at the ends."""
    if has_operator(f):  # it could not be shown to be defined at a point
        return
    inside = scope.given(*between(x, part.low, part.high))
    switches = kinks(f, x)
    with suppress(NotSmooth):
        switches.append(derivative(f, x.name))
    y = inside.symbol(x.name)
    roots = (root for each in switches for root in proposals.roots(inside.to_sympy(each), y))
    for point in chain(roots, (part.low, part.high)):
        own, value = scope.aside(), substitute(f, {x.name: point})
        if is_infinite(point) or not (own.defined(point) and own.defined(value)):
            continue
        if own.holds(*between(point, part.low, part.high), depth=1):
            yield fold(value), tuple(own.steps)
    if is_infinite(part.low) or is_infinite(part.high) or scope.holds(part.low < part.high):
        for end in (part.low, part.high):
            own = scope.aside()
            if is_infinite(end) or not own.defined(substitute(f, {x.name: end})):
                limit = closed_form(Limit(f, x.name, end, "+" if end == part.low else "-"), own)
                if limit and not is_infinite(limit):
                    yield limit, tuple(own.steps)
