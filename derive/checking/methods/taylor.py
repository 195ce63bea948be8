"""One variable, by Taylor forms on balls.

Where the sides touch, the first derivative that does not vanish gives the sign nearby. A tail, or
an end at which the function is singular, is cut off and left to the other methods.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx

from derive.algebra.normal import simplified
from derive.algebra.ranges import Ranges
from derive.algebra.zeros import zeros
from derive.checking.boxes import Program
from derive.checking.goal import Budget, Goal, Prover, Reduction
from derive.checking.lines import DOWN, UP, Line, beyond
from derive.checking.methods.bisection import has_sign, middle
from derive.checking.setting import Setting, of_inequalities
from derive.checking.smt.facts import rounded
from derive.language.derivative import NotSmooth, derivative
from derive.language.formula import Formula, Symbol, formula, unequal
from derive.language.traversal import free_symbols, substitute
from derive.numerics.balls import Box, bounds, enclose
from derive.numerics.failures import NoEnclosure
from derive.numerics.intervals import Interval
from derive.numerics.taylor import compiled_series
from derive.syntax.plain import plain

_PRECISION, _PIECES, _ORDER, _CONTACT = 192, 600, 6, 16
_REACHES = (2**24, 32, 4)  # how far into a tail, or how near to a singular end, to go


@dataclass(frozen=True, slots=True)
class _Contact:
    """f(x) is (x - at)**order times a Taylor coefficient, which should have the sign `wanted`."""

    at: Formula
    ball: arb
    order: int
    wanted: int


class _Curve:
    def __init__(self, f: Formula, name: str) -> None:
        self._program, self._series = Program([name], f), compiled_series(f, name, Box({}))

    def values(self, x: Interval) -> Interval | None:
        found = self._program.ranges([x], lenient=True)
        return found[0] if found else None

    def series(self, x: arb, length: int) -> list[arb] | None:
        """Balls that hold the coefficients at each point of `x`, if it is analytic there."""
        with suppress(NoEnclosure):
            return self._series(x, length)
        return None


@of_inequalities
def by_taylor_forms(goal: Goal, here: Setting, prover: Prover) -> Iterator[Reduction]:
    forms, core = here.core(goal)
    f = forms.expanded(core)
    if len(names := free_symbols(f)) != 1:
        return
    line = Line(here, Symbol(min(names)))
    guesses = (
        *line.ends[DOWN],
        *line.ends[UP],
        formula(0),
        formula(1),
        *zeros(forms, core, min(names)),
    )
    found = None
    with suppress(NoEnclosure, NotSmooth), ctx.workprec(_PRECISION):
        found = _reduction(goal, line, f, guesses, prover.budget)
    if found:
        yield found


def _reduction(
    goal: Goal, line: Line, f: Formula, guesses: tuple[Formula, ...], budget: Budget
) -> Reduction | None:
    x, curve = line.x, _Curve(f, line.x.name)
    whole = Interval(*line.here.ranges(x)[:2])
    constants = (at for at in dict.fromkeys(guesses) if not free_symbols(at))
    contacts = [c for at in constants if (c := _contact(line, curve, f, at, goal.is_strict))]
    for reach in _REACHES:
        cuts = {
            side: cut
            for side in (DOWN, UP)
            if (cut := _cut(curve, whole, side, reach, contacts)) is not None
        }
        low, high = (bounds(formula(cuts[side])) if side in cuts else whole for side in (DOWN, UP))
        if not low.low < high.high:
            continue
        if pieces := _pieces(curve, Interval(low.low, high.high), contacts, goal.is_strict, budget):
            rest = (
                line.here.goal(goal.relation, beyond(x, formula(c), side))
                for side, c in cuts.items()
            )
            touching = "".join(
                f"; it vanishes to order {c.order} at {plain(c.at)}" for c in contacts
            )
            apart = ", and on the rest as follows" * bool(cuts)
            text = f"By Taylor forms of {plain(f)}, with certified remainders on {pieces} intervals"
            return Reduction("branch and bound", text + apart + touching, tuple(rest))
        if not cuts:
            break
    return None


def _contact(line: Line, curve: _Curve, f: Formula, at: Formula, strict: bool) -> _Contact | None:
    ball = enclose(at)
    if not ball.is_finite() or not (series := curve.series(ball, _CONTACT)):
        return None
    order = next((k for k, coefficient in enumerate(series) if coefficient != 0), 0)
    if not order or (strict and not line.here.known(unequal(line.x, at))):
        return None
    for k in range(order):  # a ball cannot show that a coefficient is 0, unless it is exact
        if all(each.is_zero() for each in series[k:order]):
            break
        if simplified(substitute(f, {line.x.name: at}), Ranges().shows) != formula(0):
            return None
        f = simplified(derivative(f, line.x.name))
    if order % 2 == 0 or line.stops_at(at, DOWN):
        return _Contact(at, ball, order, 1)
    return _Contact(at, ball, order, -1) if line.stops_at(at, UP) else None


def _cut(
    curve: _Curve, whole: Interval, side: int, reach: int, contacts: list[_Contact]
) -> Fraction | None:
    """Where to stop short of an end; None if the end can be reached."""
    end, other = (whole.high, whole.low) if side == UP else (whole.low, whole.high)
    if not end.is_finite():
        return rounded(side * reach * (abs(other) + 1 if other.is_finite() else arb(1)), 1, side)
    sliver = Interval.of(arb(end, (abs(end) + 1) / 2**40))
    values = curve.values(sliver.meet(whole))
    if (values and values.low > 0) or curve.series(sliver.ball, 2):
        return None
    span = min(whole.width, abs(end) + 1)
    return rounded(end - side * span / reach, 12, -side)


def _pieces(
    curve: _Curve, whole: Interval, contacts: list[_Contact], strict: bool, budget: Budget
) -> int | None:
    order = _ORDER + max((each.order for each in contacts), default=0)
    waiting, done = [whole], 0
    for _ in range(_PIECES):
        budget.check()
        x = waiting.pop()
        centre, values = middle(x), curve.values(x)
        there = curve.series(centre, order)
        if (values and has_sign(values, strict)) or _is_positive(curve, x, centre, there, contacts):
            done += 1
        elif there and not there[0] > 0 and not any(c.ball.overlaps(centre) for c in contacts):
            return None
        else:
            waiting += [Interval(x.low, centre), Interval(centre, x.high)]
        if not waiting:
            return done
    return None


def _is_positive(
    curve: _Curve, x: Interval, centre: arb, there: list[arb] | None, contacts: list[_Contact]
) -> bool:
    """But for the points of contact."""
    for contact in contacts:
        near = curve.series(x.ball.union(contact.ball), contact.order + 1)
        if near and contact.wanted * near[-1] > 0:
            return True
    if not there or not (across := curve.series(x.ball, len(there) + 1)):
        return False
    total, step = across[-1], x.ball - centre
    for coefficient in reversed(there):
        total = total * step + coefficient
    return bool(total > 0)
