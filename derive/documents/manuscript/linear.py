"""A formula as a linear combination of products of what varies."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import product
from operator import mul
from typing import TypeAlias

from derive.documents.manuscript.unread import OutOfScope
from derive.language.formula import Call, Formula, Number, formula
from derive.syntax.plain import plain

Combination: TypeAlias = dict[tuple[Formula, ...], Formula]  # each product, with its coefficient
ONE = formula(1)
_MOST_TERMS = 64


def combination(
    node: Formula, is_constant: Callable[[Formula], bool], commutes: bool
) -> Combination:
    def scaled(terms: Combination, factor: Formula) -> Combination:
        return {m: times(factor, c) for m, c in terms.items()}

    def summed(terms: Iterable[tuple[tuple[Formula, ...], Formula]]) -> Combination:
        total: Combination = {}
        for m, c in terms:
            total[m] = total[m] + c if m in total else c
        return total

    def multiplied(a: Combination, b: Combination) -> Combination:
        if len(a) * len(b) > _MOST_TERMS:
            raise OutOfScope("too large: an opaque term has too many parts")
        pairs = product(a.items(), b.items())
        return summed(
            (_tidied(m + n) if commutes else m + n, times(c, d)) for (m, c), (n, d) in pairs
        )

    def of(node: Formula) -> Combination:
        if is_constant(node):
            return {(): node}
        match node:
            case Call("+", (a, b)):
                return summed((*of(a).items(), *of(b).items()))
            case Call("-", (a, b)):
                return of(a + -b)
            case Call("neg", (a,)):
                return scaled(of(a), formula(-1))
            case Call("*", (a, b)):
                return multiplied(of(a), of(b))
            case Call("/", (a, b)) if is_constant(b):
                return scaled(of(a), ONE / b)
            case Call("/", (a, b)) if a != ONE:
                return multiplied(of(a), of(ONE / b))
            case Call("**", (a, Number(k))) if k in (2, 3, 4) and len(of(a)) <= 3:
                return reduce(multiplied, [of(a)] * int(k))
        return {(node,): ONE}

    return of(node)


def _tidied(factors: tuple[Formula, ...]) -> tuple[Formula, ...]:
    kept = sorted(factors, key=plain)
    for factor in factors:
        if factor in kept and ONE / factor in kept:
            kept.remove(factor)
            kept.remove(ONE / factor)
    return tuple(kept)


def product_of(factors: tuple[Formula, ...]) -> Formula:
    if len(factors) > 1 and len(set(factors)) == 1:
        return factors[0] ** len(factors)
    return reduce(mul, factors) if factors else ONE


def times(a: Formula, b: Formula) -> Formula:
    if isinstance(a, Number) and isinstance(b, Number):
        return formula(a.value * b.value)
    if a == formula(-1):
        return -b
    return b if a == ONE else a if b == ONE else a * b
