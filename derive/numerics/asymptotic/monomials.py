"""The scale on which functions are expanded as x → ∞: products such as x**p·log(x)**q·exp(-x²)."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flint import acb, arb, ctx, fmpq

from derive.numerics.constants import Exact, enclosure, sign
from derive.numerics.failures import Unknown
from derive.numerics.intervals import ONE, ZERO, above, fmpq_of, fraction_of

# (r, s) stands for x**r·log(x)**s, and sorts by growth. Two more continue the order downwards.
Basis: TypeAlias = tuple[Fraction | int, Fraction | int]
LINEAR: Basis = (1, 0)
LOG: Basis = (0, 1)
LOG_LOG: Basis = (0, 0)
LOG_LOG_LOG: Basis = (0, -1)
Combination: TypeAlias = frozenset[tuple[Basis, Exact]]


class Monomial(NamedTuple):
    """exp(growth + i·phase), for x >= 16."""

    growth: Combination = frozenset()
    phase: Combination = frozenset()

    @property
    def size(self) -> Monomial:
        return Monomial(self.growth) if self.phase else self

    @property
    def power_and_log(self) -> tuple[Exact, Exact] | None:
        """p and q, if the size is x**p·log(x)**q."""
        parts = dict(self.growth)
        found = parts.pop(LOG, fmpq(0)), parts.pop(LOG_LOG, fmpq(0))
        return None if parts else found

    def raised(self, p: Exact | int) -> Monomial:
        return _raised(self, p)

    def at(self, x: arb) -> acb:
        return acb(*(sum((ball(c) * _value(b, x) for b, c in part), ZERO) for part in self)).exp()


UNIT, _X = Monomial(), Monomial(frozenset({(LOG, fmpq(1))}))


def ball(c: Exact) -> arb:
    return arb(c) if isinstance(c, fmpq) else enclosure(c).ball


def power_of_x(p: Exact | int) -> Monomial:
    return _X.raised(p)


def falls_fast(m: Monomial) -> bool:
    """Faster than any power of x."""
    return any(basis > LOG for basis, _ in m.growth) and compare(m, UNIT) < 0


@lru_cache(maxsize=256)
def of_basis(basis: Basis) -> Monomial | None:
    if basis == LOG_LOG_LOG:
        return None
    powers = [(LOG_LOG_LOG, 1)] if basis == LOG_LOG else zip((LOG, LOG_LOG), basis, strict=True)
    return Monomial(frozenset((b, fmpq_of(c)) for b, c in powers if c))


@lru_cache(maxsize=256)
def as_basis(growing: Monomial) -> Basis | None:
    if growing == of_basis(LOG_LOG):
        return LOG_LOG
    powers = None if growing.phase else growing.power_and_log
    if powers is None or not all(isinstance(c, fmpq) for c in powers):
        return None
    r, s = (int(c.p) if c.q == 1 else fraction_of(c) for c in powers)  # type: ignore[union-attr]
    return r, s


@lru_cache(maxsize=2**12)
def _raised(m: Monomial, p: Exact | int) -> Monomial:
    return Monomial(*(frozenset((b, c * p) for b, c in part if p != 0) for part in m))


@lru_cache(maxsize=2**14)
def times(a: Monomial, b: Monomial) -> Monomial:
    return Monomial(_added(a.growth, b.growth), _added(a.phase, b.phase))


@lru_cache(maxsize=2**14)
def over(a: Monomial, b: Monomial) -> Monomial:
    return times(a, b.raised(-1))


def _added(a: Combination, b: Combination) -> Combination:
    if not a or not b:
        return a or b
    total = dict(a)
    for basis, c in b:
        total[basis] = total.get(basis, 0) + c
    return frozenset(each for each in total.items() if each[1] != 0)


@lru_cache(maxsize=2**14)
def compare(a: Monomial, b: Monomial) -> int:
    """1 if |a/b| → ∞, -1 if it → 0, and 0 if it is 1."""
    growth = dict(over(a, b).growth)
    return sign(growth[max(growth)]) if growth else 0


def _value(basis: Basis, x: arb) -> arb:
    if basis <= LOG_LOG:
        return x.log().log() if basis == LOG_LOG else x.log().log().log()
    r, s = (fmpq_of(c) for c in basis)
    return x**r * x.log() ** s


def supremum(m: Monomial, start: int) -> arb:
    """An upper bound on |m| for x >= start."""
    return _supremum(m.size, start, ctx.prec)


@lru_cache(maxsize=2**12)
def _supremum(m: Monomial, start: int, _: int) -> arb:
    if not m.growth:
        return ONE
    if compare(m, UNIT) > 0:
        raise Unknown("a function could not be bounded")
    x, parts = arb(start), dict(m.growth)
    if (powers := m.power_and_log) and LOG in parts:
        p, q = map(ball, powers)
        peak = x.log().max(-q / p)
        return above((p * peak + q * peak.log()).exp())
    # Each rising part is charged to the leading one, which falls.
    lead = max(parts)
    rate, rest = ball(parts.pop(lead)), ZERO
    for basis, c in parts.items():
        if ball(c) <= 0:
            rest += ball(c) * _least(basis, start)
        else:
            rate += ball(c).upper() * _ratio(basis, lead, start)
    if not rate < 0:
        raise Unknown("the expansion does not hold this early")
    return above((rate * _least(lead, start) + rest).exp())


def _least(basis: Basis, start: int) -> arb:
    if basis[0] == 0 or basis[1] >= 0:
        return _value(basis, arb(start))
    return 1 / _ratio(None, basis, start)


def _ratio(smaller: Basis | None, larger: Basis, start: int) -> arb:
    """The supremum of their quotient, where None stands for 1."""
    if smaller == LOG_LOG_LOG:  # log(y) <= y/2
        return (ONE if larger == LOG_LOG else _ratio(LOG_LOG, larger, start)) / 2
    if smaller == LOG_LOG:  # log(y) <= y**s·log(Y)/Y**s for y >= Y, if s·log(Y) >= 1
        s = Fraction(larger[1]) / 2 if larger[0] == 0 and larger[1] <= 1 else 1
        exponent = fmpq_of(s)
        peak = arb(start).log().log().max(1 / arb(exponent))
        return peak / (exponent * peak).exp() * _ratio((0, s), larger, start)
    return supremum(over((smaller and of_basis(smaller)) or UNIT, of_basis(larger) or UNIT), start)
