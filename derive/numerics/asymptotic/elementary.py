"""Powers, exponentials, logarithms, waves and kinks of an expansion."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from flint import acb, arb, fmpq

from derive.numerics import constants
from derive.numerics.asymptotic.expansions import (
    Coefficient,
    Expansion,
    as_ball,
    as_interval,
    multiply,
)
from derive.numerics.asymptotic.monomials import (
    LINEAR,
    LOG,
    Combination,
    Monomial,
    as_basis,
    compare,
    of_basis,
    over,
    supremum,
)
from derive.numerics.asymptotic.monomials import UNIT as CONSTANT
from derive.numerics.constants import Closed, Exact
from derive.numerics.failures import OutOfReach, Undefined, Unknown
from derive.numerics.identities import HALF, is_integer, value_of
from derive.numerics.images import apply
from derive.numerics.intervals import INF, LINE, UNIT, ZERO, Interval, above

_ONE = fmpq(1)


def span(f: Expansion) -> Interval:
    if f.trend <= 0:
        return f.values()
    assert f.lead is not None
    least = 1 / supremum(f.lead.raised(-1), f.regime.start)
    return f.relative() * Interval(least.lower(), INF) if least.is_finite() else LINE


def constant_value(name: str, *args: Coefficient) -> Coefficient:
    if any(isinstance(c, acb) for c in args):
        return acb(apply(name, list(map(as_interval, args))).ball)
    return value_of(name, *args)


def settles(f: Expansion) -> bool:
    """Whether it has a finite limit."""
    return f.without([CONSTANT]).trend < 0


def _recurrence(
    first: Coefficient, ratio: Callable[[int], Coefficient], u: Expansion
) -> list[Coefficient]:
    found = [first]
    for k in range(1, u.regime.length):
        c = multiply(found[-1], ratio(k))
        found.append(as_ball(c) if isinstance(c, Closed) and k >= u.regime.exact else c)
    return found


def _factored(f: Expansion) -> tuple[Coefficient, Monomial, Expansion] | None:
    """c, m and u → 0 such that f = c·m·(1 + u), if the leading term stands alone."""
    if f.lead not in f.terms:
        return None
    c, relative = f.terms[f.lead], f.scaled(_ONE, f.lead.raised(-1))
    if not settles(relative):
        return None
    return c, f.lead, relative.without([CONSTANT]).scaled(constant_value("/", _ONE, c))


def power(f: Expansion, p: Exact) -> Expansion:
    if is_integer(p) and 0 <= p <= 8:
        return reduce(Expansion.__mul__, [f] * int(p.p), f.regime.term(1))
    if f.lead is None:
        return f.regime.term(constants.power(fmpq(0), p))
    if not (parts := _factored(f)):
        values = apply("**", [f.relative(), constants.enclosure(p)])
        return f.regime.within(values, f.lead.raised(p))
    c, m, u = parts
    if u.lead is None:
        return f.regime.term(constant_value("**", c, p), m.raised(p))
    if not (reach := u.values().hull(Interval.of(0)) + Interval.of(1)).low > 0:
        raise Unknown("the expansion does not hold this early")
    binomials = _recurrence(_ONE, lambda k: (p - k + 1) * fmpq(1, k), u)
    n = len(binomials)
    last = as_ball(binomials[-1]) * as_ball((p - n + 1) * fmpq(1, n))
    remainder = abs(last) * apply("**", [reach, constants.enclosure(p - n)]).high
    return u.polynomial(binomials, remainder).scaled(constant_value("**", c, p), m.raised(p))


def log(f: Expansion) -> Expansion:
    if f.sign() <= 0:
        raise Undefined("log is undefined at a number that is not positive")
    assert f.lead is not None
    growing = [(of_basis(basis), c) for basis, c in f.lead.growth]
    if any(m is None for m, _ in growing):
        raise OutOfReach("logarithms are nested too deeply")
    order = f.regime.expansion((m, c) for m, c in growing if m)
    if not (parts := _factored(f)):
        return order + f.regime.within(apply("log", [f.relative()]))
    c, _, u = parts
    known: list[Coefficient] = [fmpq(k and (-1) ** (k + 1), k or 1) for k in range(f.regime.length)]
    if not (least := 1 + min(u.values().low, ZERO)) > 0:
        raise Unknown("the expansion does not hold this early")
    return order + u.polynomial(
        [constant_value("log", c), *known[1:]], 1 / (len(known) * least ** len(known))
    )


def _growing_part(f: Expansion) -> tuple[Combination, Expansion] | None:
    """The unbounded terms as a combination of the basis, and the bounded rest."""
    growing = {m: c for m, c in f.terms.items() if compare(m, CONSTANT) > 0}
    rest = f.without(growing)
    if rest.trend > 0 or None in map(as_basis, growing):
        return None
    exactly = {
        basis: constants.some(as_interval(c)) if isinstance(c, acb) else c
        for m, c in growing.items()
        if (basis := as_basis(m))
    }
    return frozenset(exactly.items()), rest


def exp(f: Expansion) -> Expansion:
    if not (parts := _growing_part(f)):
        return _vanishing_exp(f)
    growth, rest = parts
    c, u = rest.terms.get(CONSTANT, fmpq(0)), rest.without([CONSTANT])
    if u.lead is None:
        bounded = f.regime.term(1)
    elif u.trend < 0:
        known = _recurrence(_ONE, lambda k: fmpq(1, k), u)
        remainder = max(u.values().high, ZERO).exp() / arb.fac_ui(len(known))
        bounded = u.polynomial(known, remainder)
    else:
        bounded = f.regime.within(apply("exp", [u.values()]))
    return bounded.scaled(
        constant_value("exp", c if f.regime.exact else as_ball(c)), Monomial(growth)
    )


def _vanishing_exp(f: Expansion) -> Expansion:
    """A mere bound, for an exponent that is off the scale, such as -exp(x)."""
    assert f.lead is not None
    if f.sign() < 0:
        for basis in ((2, 0), LINEAR, (Fraction(1, 2), 0), LOG):
            if compare(scale := of_basis(basis) or CONSTANT, f.lead) <= 0:
                rate = above(f.relative().high / supremum(over(scale, f.lead), f.regime.start))
                exactly = max(rate, arb(-(2**20))).fmpq()
                return f.regime.within(UNIT, Monomial(frozenset({(basis, exactly)})))
    raise Unknown("an exponential could not be expanded")


def sin(f: Expansion) -> Expansion:
    parts = _growing_part(f)
    if not parts or not settles(parts[1]):
        return f.regime.within(apply("sin", [span(f)]))
    phase, rest = parts
    c, u = rest.terms.get(CONSTANT, fmpq(0)), rest.without([CONSTANT])
    sine, cosine = constant_value("sin", c), constant_value("cos", c)
    cycle = [sine, cosine, multiply(sine, -_ONE), multiply(cosine, -_ONE)]
    factorials = _recurrence(_ONE, lambda k: fmpq(1, k), u)

    def shifted(quarters: int) -> Expansion:
        known = [multiply(cycle[(k + quarters) % 4], a) for k, a in enumerate(factorials)]
        return u.polynomial(known, 1 / arb.fac_ui(len(known)))

    if not phase:
        return shifted(0)
    wave = Monomial(phase=phase)
    of_phase = f.regime.expansion([(wave, acb(0, -0.5)), (wave.raised(-1), acb(0, 0.5))])
    its_cosine = f.regime.expansion([(wave, HALF), (wave.raised(-1), HALF)])
    return of_phase * shifted(1) + its_cosine * shifted(0)


def absolute(f: Expansion) -> Expansion:
    try:
        return f.scaled(fmpq(f.sign()))
    except Unknown:
        return f.regime.within(abs(f.relative()), f.lead or CONSTANT)


def larger(f: Expansion, g: Expansion) -> Expansion:
    try:
        return f if (f - g).sign() > 0 else g
    except Unknown:
        return (f + g + absolute(f - g)).scaled(HALF)


def floor(f: Expansion) -> Expansion:
    if f.trend <= 0 and (steps := apply("floor", [f.values()])).is_finite:
        c = f.terms.get(CONSTANT, fmpq(0))
        if (
            settles(f)
            and not isinstance(c, acb)
            and is_integer(c)
            and f.without([CONSTANT]).size() < 1
        ):
            return f.regime.term(c - int(f.without([CONSTANT]).sign() < 0))
        return f.regime.term(steps.low.fmpq()) if steps.is_point else f.regime.within(steps)
    return f - f.regime.within(UNIT)
