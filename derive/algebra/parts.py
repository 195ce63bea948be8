"""A formula taken apart into terms or into factors, and put together again."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul

from derive.algebra.folding import ONE, ZERO, fold
from derive.language.defined import rational
from derive.language.formula import Call, Formula, Number

Parts = dict[Formula, Fraction]


def terms(node: Formula) -> Parts:
    """Each term with its rational coefficient. The constant term is the coefficient of 1."""
    if (value := rational(node)) is not None:
        return {ONE: value} if value else {}
    match node:
        case Call("+" | "-" as name, (a, b)):
            return merged((terms(a), 1), (terms(b), 1 if name == "+" else -1))
        case Call("neg", (a,)):
            return merged((terms(a), -1))
        case Call("*" | "/" as name, (a, b)) if value := rational(b):
            return merged((terms(a), value if name == "*" else 1 / value))
        case Call("*", (a, b)) if value := rational(a):
            return merged((terms(b), value))
    return {node: Fraction(1)}


def factors(node: Formula) -> Parts:
    """Each factor with its rational power. Their product has the absolute value of `node`."""
    match node:
        case Call("*" | "/" as name, (a, b)):
            return merged((factors(a), 1), (factors(b), 1 if name == "*" else -1))
        case Call("sqrt", (a,)):
            return merged((factors(a), Fraction(1, 2)))
        case Call("**", (a, b)) if (power := rational(b)) is not None:
            return merged((factors(a), power))
        case Call("neg", (a,)):
            return factors(a)
    return {} if node == ONE else {node: Fraction(1)}


def merged(*scaled: tuple[Mapping[Formula, Fraction], Fraction | int]) -> Parts:
    total: Parts = {}
    for parts, scale in scaled:
        for part, weight in parts.items():
            total[part] = total.get(part, 0) + scale * weight
    return {part: weight for part, weight in total.items() if weight}


def sum_of(parts: Mapping[Formula, Fraction]) -> Formula:
    plus = [fold(c * term) for term, c in parts.items() if c > 0]
    minus = [fold(-c * term) for term, c in parts.items() if c < 0]
    return fold(reduce(lambda a, b: a - b, minus, total(plus)))


def total(summands: Iterable[Formula]) -> Formula:
    listed = list(summands)
    return reduce(add, listed) if listed else ZERO


def product_of(parts: Mapping[Formula, Fraction]) -> Formula:
    """As a fraction, with square roots gathered under one sign."""
    roots = {part: 2 * power for part, power in parts.items() if abs(power) == Fraction(1, 2)}
    if len(roots) > 1:
        others = {part: power for part, power in parts.items() if part not in roots}
        return product_of({**others, product_of(roots): Fraction(1, 2)})
    above = [_power(part, power) for part, power in parts.items() if power > 0]
    below = [_power(part, -power) for part, power in parts.items() if power < 0]
    numerator = reduce(mul, above) if above else ONE
    return numerator / reduce(mul, below) if below else numerator


def _power(base: Formula, power: Fraction) -> Formula:
    match base:
        case Call("abs", (x,)) if power % 2 == 0:
            base = x
        case Call("**", (Number() as number, exponent)) if number.value > 0:
            return fold(number ** Number(power)) ** exponent
    return fold(base ** Number(power))
