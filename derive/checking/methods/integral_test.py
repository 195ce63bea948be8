"""A sum of monotone or convex terms is bounded by an integral, after its first few terms."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive.checking.calculus.bounds import bounded, directions, outermost
from derive.checking.calculus.closed import closed_form
from derive.checking.calculus.scope import Scope, between, is_infinite
from derive.checking.folding import ZERO, fold
from derive.checking.goal import Goal, Prover, Reduction
from derive.checking.result import Step
from derive.language.derivative import NotSmooth, derivative
from derive.language.formula import Formula, Ranged
from derive.language.traversal import substitute

_HALF = Fraction(1, 2)


def integral_test(goal: Goal, prover: Prover) -> Iterator[Reduction]:
    scope = Scope.of(goal, prover)
    for part in outermost(goal.relation) if goal.is_inequality else ():
        if not isinstance(part, Ranged) or part.operator != "Sum" or is_infinite(part.low):
            continue
        for above in directions(goal, part, scope):
            with suppress(NotSmooth):
                for text, bound, steps in _bounds(part, above, scope):
                    shown = Step(text, part <= bound if above else part >= bound, steps)
                    smaller = bounded(goal, part, bound, above, scope)
                    yield Reduction("integral test", "bound the sum", (smaller,), (shown,))


def _bounds(
    part: Ranged, above: bool, scope: Scope
) -> Iterator[tuple[str, Formula, tuple[Step, ...]]]:
    x = scope.fresh("x", part)
    f, low, high = substitute(part.body, {part.variable: x}), part.low, part.high
    endless = is_infinite(high)

    def at(point: Formula) -> Formula:
        return substitute(f, {x.name: point})

    slope = derivative(f, x.name)
    bend = derivative(slope, x.name)
    # Each rule: the terms kept as they are, the range of the integral, and what f must do there.
    side = 1 if above else -1
    beyond = high if endless else high + _HALF
    last = ZERO if endless else at(high)
    rules = [
        ("the midpoint rule", ZERO, low - _HALF, beyond, side * bend >= 0),
        ("the midpoint rule", at(low), low + _HALF, beyond, side * bend >= 0),
        ("the trapezoid rule", (at(low) + last) / 2, low, high, side * bend <= 0),
        ("monotone terms", at(low), low, high, side * slope <= 0),
        ("monotone terms", last, low, high, side * slope >= 0),
    ]
    if not (endless or scope.holds(low <= high)):
        return
    for text, kept, start, stop, needed in rules:
        own, start = scope.aside(), fold(start)
        inside = own.given(*between(x, start, stop))
        if not (inside.smooth(f, x) and inside.holds(needed, depth=1)):
            continue
        if area := closed_form(Ranged("Integral", f, x.name, start, stop), own):
            yield f"compare with an integral: {text}", fold(kept + area), tuple(own.steps)
