"""What the theorems ask of a function of one named variable, enclosed at the ambient precision."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

from flint import arb, ctx

from derive.algebra.asymptotics import eventual_sign, limit_at_infinity
from derive.language.formula import (
    INFINITY,
    Formula,
    Moment,
    Ranged,
    call,
    exp,
    formula,
    log,
    symbols,
)
from derive.language.laws import Law
from derive.language.traversal import substitute
from derive.numerics.balls import bounds, infinite_sign
from derive.numerics.exact import exact
from derive.numerics.failures import Divergent, NoEnclosure, Unknown
from derive.numerics.intervals import INF, ZERO, Interval
from derive.numerics.roots import root
from derive.syntax.plain import plain

# No text can spell these names, so they cannot clash with the user's.
MEAN, VARIANCE, _RATE, _FAR = symbols("_mean _variance _rate _far")


class NotMet(Exception):
    """A hypothesis certainly fails. The message says which."""


@dataclass(frozen=True)
class Variable:
    f: Formula
    name: str
    law: Law

    def expectation(self, g: Formula, **at: Interval | arb) -> Interval:
        """`g` may mention MEAN and VARIANCE."""
        return self._enclosed(Moment("E", (g,)), _mean=self.mean, _variance=self.variance, **at)

    def _enclosed(self, g: Formula, **at: Interval | arb) -> Interval:
        return bounds(g, at, {self.name: self.law}, seconds=20)

    @cached_property
    def mean(self) -> Interval:
        try:
            return self._enclosed(Moment("E", (self.f,)))
        except Divergent:
            raise NotMet("f has no mean") from None

    @cached_property
    def variance(self) -> Interval:
        try:
            return abs(self._enclosed(Moment("E", ((self.f - MEAN) ** 2,)), _mean=self.mean))
        except Divergent:
            raise NotMet("the variance of f is infinite") from None

    @cached_property
    def highest(self) -> Interval:
        """The supremum of f on the support. Of infinitely many atoms, on the line through them."""
        if any(_limit(f) == INFINITY for f, _ in self._ends(self.f)):
            raise NotMet("f is not bounded above")
        low, high = self.law.support
        if self.law.family.discrete and (last := exact(high)) is not None:
            atoms = map(formula, range(int(exact(low) or 0), int(last) + 1))
            charged = [k for k in atoms if exact(self.law.density(k)) != 0]
            values = [substitute(self.f, {self.name: k}) for k in charged]
            return self._enclosed(reduce(lambda a, b: call("max", a, b), values))
        try:
            return self._enclosed(Ranged("Sup", self.f, self.name, low, high))
        except Divergent:
            raise NotMet("f is not bounded above") from None

    def _ends(self, g: Formula) -> Iterator[tuple[Formula, Formula]]:
        """`g`, and the density, toward each end of the support as _FAR tends to infinity."""
        for inward, end in zip((1, -1), self.law.support, strict=True):
            if way := infinite_sign(end):
                point, stretch = way * _FAR, formula(1)
            elif self.law.family.discrete:
                continue
            else:
                point, stretch = end + inward / _FAR, _FAR**2
            yield substitute(g, {self.name: point}), self.law.density(point) / stretch

    def abscissa(self, growth: Formula, words: str) -> arb:
        """A t beyond which E[exp(t*growth)] is infinite, for `growth` >= 0; it may be infinite."""
        steepest = ZERO
        for g, density in self._ends(growth):
            if eventual_sign(g, _FAR.name) == 0 or (ratio := _limit(g / -log(density))) is None:
                continue
            if ratio == INFINITY:
                raise NotMet(f"{words} is not exponentially integrable")
            steepest = max(steepest, self._enclosed(ratio).high)
        return (1 / steepest).lower() if steepest > 0 else INF

    def psi1(self, g: Formula, abscissa: arb) -> Interval:
        """The least C with E[exp(|g|/C)] <= 2."""
        size = self.expectation(abs(g))
        if not size.low > 0:  # g vanishes, or nearly: bound the norm if a small C will do
            small = arb(2) ** -(ctx.prec // 2 if size.high > 0 else ctx.prec)
            if size.high == 0 or self.expectation(exp(abs(g) * _RATE), _rate=1 / small).high < 2:
                return Interval(ZERO, small if size.high > 0 else ZERO)
            raise Unknown(f"cannot tell whether {plain(g)} vanishes")
        known = {ZERO.str(): -arb.const_log2()}

        def excess(t: arb) -> arb:
            if (key := t.str(ctx.prec) if t else ZERO.str()) not in known:
                known[key] = (self.expectation(exp(abs(g) * _RATE), _rate=t).ball / 2).log()
            return known[key]

        low, high = ZERO, min(1 / self.variance.high.sqrt(), 1 / size.high, abscissa / 2).mid()
        for _ in range(ctx.prec):
            if excess(high) > 0:
                return root(excess, low, high).reciprocal()
            if excess(high) < 0:
                low = high
            high = min(2 * high, (high + abscissa) / 2).mid()
        raise NoEnclosure("the psi1 norm could not be bracketed")


def _limit(g: Formula) -> Formula | None:
    return limit_at_infinity(g, _FAR.name)


def above(g: Formula, level: Formula | Fraction) -> Formula:
    return call("max", g - level, 0)
