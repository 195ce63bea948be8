"""Sends each operator to the method that encloses it."""

from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any

from flint import ctx, fmpq

from derive.language.derivative import NotSmooth
from derive.language.formula import (
    INFINITY,
    Constant,
    Derivative,
    Formula,
    Limit,
    Moment,
    Probability,
    Ranged,
    Symbol,
    unequal,
)
from derive.language.shapes import depends, factors, plus, product, summands, times
from derive.language.traversal import free_symbols, walk
from derive.numerics.asymptotic.expansions import Regime
from derive.numerics.balls import Box
from derive.numerics.constants import Exact, enclosure
from derive.numerics.exact import Scope, look_up
from derive.numerics.failures import Divergent, OutOfReach, Undefined, Unknown, check_time
from derive.numerics.intervals import Interval
from derive.numerics.operators.derivatives import derivative_at, differentiated, slope
from derive.numerics.operators.ends import End
from derive.numerics.operators.expectations import blurred, integrated, normal_first
from derive.numerics.operators.extrema import extremum
from derive.numerics.operators.integrals import integral
from derive.numerics.operators.iterated import is_coupled, separated, truncated
from derive.numerics.operators.limits import limit
from derive.numerics.operators.pieces import Piece, pieces, unkinked
from derive.numerics.operators.sums import summed

_PATIENCE_BITS = 1000  # beyond this precision, a failure is not put down to rounding


def operate(node: Formula, box: Box) -> Interval:
    check_time()
    try:
        if box.laws:
            return _operate(node, box)
        given = tuple((name, look_up(name, box.scope)) for name in sorted(free_symbols(node)))
        return _remembered(node, given, box.absolute, ctx.prec)
    except Unknown as error:
        raise (OutOfReach(str(error)) if ctx.prec > _PATIENCE_BITS else error) from None


@lru_cache(maxsize=64)
def _remembered(
    node: Formula, given: tuple[tuple[str, Any], ...], absolute: bool, _bits: int
) -> Interval:
    """One integral is met at every node of an outer one, and again in each derivative."""
    return _operate(node, Box(dict(given), absolute=absolute))


def _operate(node: Formula, box: Box) -> Interval:
    if isinstance(node, Moment | Probability):
        return _expectation(node, box)
    inside = {type(part) for part in list(walk(node))[1:]}
    if inside & {Moment, Probability}:
        node, box = integrated(node, box.laws), Box(box.scope)
    if isinstance(node, Derivative):
        return enclosure(derivative_at(node, box))
    if Derivative in inside:
        node = differentiated(node, box)
    if isinstance(node, Limit):
        match node := replace(node, body=separated(unkinked(node.body, node.variable, box))):
            case Limit(Ranged("Integral" | "Sum", high=Symbol(n)) as partial, name, Constant("oo")):
                if n == name and not depends(whole := replace(partial, high=INFINITY), name):
                    return box.bounds(whole)
        return enclosure(limit(node, box))
    assert isinstance(node, Ranged)
    if node.operator in ("Sup", "Inf"):
        return extremum(node, box)
    if Ranged in inside and (simpler := separated(node)) != node:
        try:
            return box.bounds(simpler)
        except Divergent:  # by itself; a factor outside may be negative or zero
            raise Divergent("an integral or a sum diverges") from None
        except Undefined:
            pass  # a factor may have left an empty range, in which it did no harm
    if Ranged in inside and is_coupled(node):
        bounded, lost = truncated(node, box)
        return box.bounds(bounded) + Interval(-lost, lost)
    return Interval.of(integral(node, box) if node.operator == "Integral" else summed(node, box))


def exactly(node: Limit | Derivative, scope: Scope) -> Exact:
    if any(isinstance(part, Ranged | Moment | Probability) for part in walk(node)):
        raise Unknown("there is no closed form")
    box = Box(scope)
    return limit(node, box) if isinstance(node, Limit) else derivative_at(node, box)


def _expectation(node: Moment | Probability, box: Box) -> Interval:
    names, plain = normal_first(node, box.laws), Box(box.scope, absolute=True)
    for name in names:
        if plain.all_true(box.laws[name].valid) is False:
            raise Undefined(f"the parameters of the law of {name} are out of range")
    try:
        return plain.bounds(integrated(node, box.laws))
    except Divergent as error:
        is_mean = isinstance(node, Moment) and node.operator == "E"
        if len(names) < 2 or not isinstance(node, Moment):
            raise Divergent("the expectation is not finite", error.sign * is_mean) from None
    # With several variables the mean was taken term by term, and infinite terms may cancel.
    x, y = node.args[0], node.args[-1]
    if _has_no_mean(x if is_mean else x**2 if x == y else x * y, box):
        raise Divergent("the expectation is not finite")
    if not is_mean:
        raise OutOfReach("parts of the expectation are not finite")
    return _cancelling(x, names, box)


def _terms(f: Formula, box: Box) -> list[Formula]:
    """Its summands, with a constant factor multiplied in."""
    random = [part for part in factors(f) if depends(part, *box.laws)]
    if len(random) != 1 or len(terms := list(summands(random[0]))) == 1:
        return list(summands(f))
    weight = product([part for part in factors(f) if part not in random])
    return [times(weight, term) for term in terms]


def _has_no_mean(f: Formula, box: Box) -> bool:
    """Whether one term alone diverges, and does so in absolute value, where nothing cancels."""
    endless = [term for term in _terms(f, box) if _diverges(term, box)]
    return len(endless) == 1 and _diverges(product(list(map(abs, factors(endless[0])))), box)


def _cancelling(f: Formula, names: list[str], box: Box) -> Interval:
    """The mean of a sum whose terms have none, such as |X + Y| - |Y| for a Cauchy variable Y.

    Terms that are Lipschitz far out may be integrated together against their densities.
    """
    u, plain, terms = names[1], Box(box.scope, absolute=True), _terms(f, box)
    found = [part for term in terms if (part := blurred(term, names, box.laws))]
    is_sound = len(found) == len(terms) and all(
        plain.all_true(tuple(unequal(weight, 0) for weight in part.weights))
        and (not part.weights or _is_lipschitz(part.loss, u, plain))
        for part in found
    )
    if not is_sound:
        raise OutOfReach("parts of the expectation are not finite")
    body = reduce(plus, (part.loss * part.density for part in found))
    return plain.bounds(Ranged("Integral", body, u, -INFINITY, INFINITY))


def _diverges(f: Formula, box: Box) -> bool:
    try:
        Box(box.scope).bounds(integrated(Moment("E", (f,)), box.laws))
    except Divergent:
        return True
    return False


def _is_lipschitz(f: Formula, name: str, box: Box) -> bool:
    parts = list(pieces(Piece(f, None, None), name, box))
    try:
        return all(
            End(None, fmpq(side))
            .expansion(slope(piece.body, name), name, box, Regime(2**64, 3))
            .trend
            <= 0
            for piece, side in ((parts[0], -1), (parts[-1], 1))
        )
    except (NotSmooth, Unknown):
        return False
