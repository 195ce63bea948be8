"""Sums, long or infinite. Periodic coefficients are made constant by splitting into classes."""

from fractions import Fraction
from functools import partial
from math import floor, lcm

from flint import acb, arb, ctx, fmpq

from derive.language.formula import PI, Call, Formula, Ranged, Symbol, call, formula
from derive.language.traversal import BINDERS, map_children, substitute
from derive.numerics import closed
from derive.numerics.asymptotics import expand
from derive.numerics.balls import Box, infinite_sign
from derive.numerics.ends import out_to_infinity
from derive.numerics.expansions import Expansion, Regime
from derive.numerics.failures import Divergent, NoEnclosure, OutOfReach, Undefined, Unknown
from derive.numerics.identities import is_integer
from derive.numerics.integrals import total
from derive.numerics.intervals import ZERO
from derive.numerics.monomials import LINEAR, Monomial, power_of_x
from derive.numerics.panels import Summation
from derive.numerics.shapes import coefficients, depends
from derive.numerics.tails import tail

_LONGEST_PERIOD = 120


def summed(node: Ranged, box: Box) -> arb:
    name, body = node.variable, node.body
    if infinite_sign(node.low) > 0 or infinite_sign(node.high) < 0:
        return ZERO
    if infinite_sign(node.low):
        middle = formula(0) if infinite_sign(node.high) else node.high
        mirrored = Ranged("Sum", substitute(body, {name: -Symbol(name)}), name, -middle, -node.low)
        halves = (mirrored, Ranged("Sum", body, name, middle + 1, node.high))
        return total(partial(summed, half, box) for half in halves)
    first = _integer(node.low, box)
    panels = Summation(body, name, box)
    if not infinite_sign(node.high):
        last = _integer(node.high, box)
        classes = _classes(body, name, box) if last - first > 1000 else [body]
        return _run(classes, first, last, panels)
    classes, start = _classes(body, name, box), max(16, first)

    def far(regime: Regime) -> tuple[Expansion, arb]:
        try:
            terms = [expand(each, name, regime.term(1, power_of_x(1)), box) for each in classes]
        except Undefined:  # between the integers, perhaps
            raise OutOfReach("the far terms of a sum could not be expanded") from None
        f = _interleaved(terms, regime)
        try:
            return f, tail(f, discrete=True)
        except Unknown:
            if any(term.trend >= 0 and term.relative().sign for term in terms):
                raise Divergent("the sum diverges: its terms do not tend to 0") from None
            raise

    head = _run([body], first, start - 1, panels)
    return head + out_to_infinity(panels, start, far, lambda a, b: _run(classes, a, b - 1, panels))


def _integer(end: Formula, box: Box) -> int:
    if is_integer(value := box.constant(end)):
        return int(value.p)
    if closed.enclosure(value).ball.contains_integer() and not isinstance(value, fmpq):
        raise Unknown("a limit of a sum could not be shown to be an integer")
    raise Undefined("the limits of a sum must be integers")


def _run(classes: list[Formula], first: int, last: int, panels: Summation) -> arb:
    """The sum from `first` to `last`, where the term at k is classes[k mod their number]."""
    if (bits := max(abs(first), abs(last)).bit_length()) > 20_000:
        raise OutOfReach("a sum has too many terms")
    found, period, k = ZERO, len(classes), Symbol(panels.name)
    with ctx.workprec(max(ctx.prec, bits + 20)):
        for r, body in enumerate(classes):
            low, high = -((r - first) // period), (last - r) // period
            if low <= high:
                spaced = body if period == 1 else substitute(body, {k.name: period * k + r})
                found += panels.over(spaced, arb(low), arb(high))
    return found


def _interleaved(classes: list[Expansion], regime: Regime) -> Expansion:
    """One expansion for all k, with the indicator of each class as a sum of waves."""
    found, period = regime.expansion(), len(classes)
    for r, body in enumerate(classes):
        indicator = regime.term(fmpq(1, period))
        for j in range(1, period):
            wave = Monomial(phase=frozenset({(LINEAR, closed.PI * fmpq(2 * j, period))}))
            indicator += regime.term(acb(fmpq(-2 * j * r, period)).exp_pi_i() / period, wave)
        found += body * indicator
    return found


class _LongerPeriod(Exception):
    pass


def _classes(body: Formula, name: str, box: Box) -> list[Formula]:
    """For each class of k modulo some period, a simpler formula that equals `body` on it."""
    period = 1
    while True:
        try:
            return [_on_class(body, name, box, r, period) for r in range(period)]
        except _LongerPeriod as longer:
            period = longer.args[0]


def _on_class(node: Formula, name: str, box: Box, r: int, period: int) -> Formula:
    def fraction(argument: Formula, constant_too: bool = True) -> Fraction | None:
        """The value modulo 1 of a polynomial with rational coefficients, on this class."""
        try:
            values = list(map(box.constant, coefficients(argument, name, 4) or ()))
        except NoEnclosure:
            return None
        values[:1] = values[:1] if constant_too else [fmpq(0)] * bool(values)
        if not values or not all(isinstance(c, fmpq) for c in values):
            return None
        exactly = [Fraction(int(c.p), int(c.q)) for c in values]  # type: ignore[union-attr]
        if (needed := lcm(period, *(c.denominator for c in exactly[1:]))) > _LONGEST_PERIOD:
            return None
        if needed != period:
            raise _LongerPeriod(needed)
        value = sum((c * r**j for j, c in enumerate(exactly)), Fraction(0))
        return value - floor(value)

    def simplified(node: Formula) -> Formula:
        if isinstance(node, BINDERS) or not depends(node, name):
            return node
        match node:
            case Call("**", (base, n)) if not depends(base, name) and box.truth(base < 0):
                if (half := fraction((n := simplified(n)) / 2)) in (0, Fraction(1, 2)):
                    size = formula(1) if box.constant(base) == -1 else (-base) ** n
                    return -size if half else size
        match node := map_children(node, simplified):
            case Call("floor", (u,)) if (part := fraction(u)) is not None:
                return u - part
            case Call("ceil", (u,)) if (part := fraction(-u)) is not None:
                return u + part
            case Call("sin" | "cos" | "tan" as wave, (u,)):
                if (part := fraction(u / (2 * PI), constant_too=False)) is not None:
                    return call(wave, substitute(u, {name: 0}) + 2 * PI * part)
        return node

    return simplified(node)
