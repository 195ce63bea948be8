"""An expression as constants times shapes in the unknown, and thresholds as people write them.

Nothing here is trusted: the checker confirms each rewriting that a derivation uses.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import product
from operator import is_

import sympy
from sympy import Add, Expr, Mul, S, log

Terms = dict[Expr, Expr]
"""Each shape, such as 1, 1/sqrt(n) or log(n)/n, with its coefficient."""


def terms_of(expr: Expr, x: sympy.Symbol) -> Terms:
    """Products are multiplied out and logarithms split, but no constant is opened."""
    total: Terms = defaultdict(lambda: S.Zero)
    for summand in Add.make_args(expr):
        for choice in product(*(_factor_terms(each, x).items() for each in Mul.make_args(summand))):
            shapes, coefficients = zip(*choice, strict=True)
            constant, shape = combined(Mul(*shapes)).as_independent(x, as_Add=False)
            total[shape] += constant * Mul(*coefficients)
    return {shape: coefficient for shape, coefficient in total.items() if coefficient != 0}


def _factor_terms(factor: Expr, x: sympy.Symbol) -> Terms:
    if not factor.has(x):
        return {S.One: factor}
    if factor.is_Add:
        return terms_of(factor, x)
    if isinstance(factor, sympy.Sum) and factor.limits[0][2] - factor.limits[0][1] in range(10):
        index, low, high = factor.limits[0]
        summands = (factor.function.subs(index, low + i) for i in range(high - low + 1))
        return terms_of(Add(*map(sympy.expand_func, summands)), x)
    if isinstance(factor, log):
        constant, varying = factor.args[0].as_independent(x, as_Add=False)
        powers = powers_of(varying)
        if (constant != 1 or powers != {varying: 1}) and not constant.could_extract_minus_sign():
            return terms_of(log(constant) + Add(*(k * log(b) for b, k in powers.items())), x)
    return {factor: S.One}


def summed(terms: Terms) -> Expr:
    return Add(*(coefficient * shape for shape, coefficient in terms.items()))


def combined(shape: Expr) -> Expr:
    """With one power of each base."""
    return Mul(*(base**exponent for base, exponent in powers_of(shape).items()))


def powers_of(shape: Expr) -> dict[Expr, Expr]:
    """The exponent of each base. That of e**u is u."""
    powers: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for factor in Mul.make_args(shape):
        base, exponent = factor.as_base_exp()
        powers[base] += exponent
    return {base: exponent for base, exponent in powers.items() if base != 1 and exponent != 0}


def degree(shape: Expr, x: sympy.Symbol) -> Expr | None:
    """p, if `shape` is x**p."""
    powers = powers_of(shape)
    exponent = powers.pop(x, S.Zero)
    return None if powers or exponent.has(x) else exponent


@lru_cache(maxsize=4096)
def tidy(expr: Expr) -> Expr:
    """The shortest of a few equal forms, with logarithms merged."""
    if not expr.args:
        return expr
    expr = expr.func(*map(tidy, expr.args))
    if isinstance(expr, log):  # log(a**d*b) is d*log(a) + log(b)
        for factor in Mul.make_args(expr.args[0]):
            if factor.is_Pow and factor.exp.free_symbols:
                return factor.exp * log(factor.base) + tidy(log(expr.args[0] / factor))
    if not (expr.is_Add or expr.is_Mul):
        return expr
    if expr.is_Mul and not any(base.is_Add for base in powers_of(expr)):
        return _merged(expr)  # there is nothing to open or to factor
    opened = sympy.expand_mul(expr, deep=False)
    forms = list(dict.fromkeys(_merged(each) for each in (expr, opened)))
    forms += [sympy.factor_terms(sympy.together(each, deep=False)) for each in forms]
    return min((_upright(_merged(each)) for each in dict.fromkeys(forms)), key=_length)


def under_one_root(expr: Expr) -> Expr:
    """sqrt(2)*sqrt(a)/(2*sqrt(n)) is sqrt(a/(2*n)), and exp(-1) is 1/e.

    SymPy undoes this in any further use.
    """
    if expr == 1 / sympy.E:
        return sympy.Pow(sympy.E, -1, evaluate=False)
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function):
        return expr
    parts = [under_one_root(each) for each in expr.args]
    roots = [k for k in parts if k.is_Pow and abs(k.exp) == S.Half] if expr.is_Mul else []
    if len(roots) > 1:
        if any(each.base.is_Number for each in roots):
            roots += [each for each in parts if each.is_Rational and each > 0]
        root = sympy.sqrt(Mul(*(each**2 for each in roots)), evaluate=False)
        parts = [*(each for each in parts if each not in roots), root]
    return expr if all(map(is_, parts, expr.args)) else expr.func(*parts, evaluate=False)


def _length(expr: Expr) -> int:
    return int(sympy.count_ops(expr) + 2 * expr.count(log) + expr.could_extract_minus_sign())


def _merged(expr: Expr) -> Expr:
    """k*log(a) - k*log(b) is k*log(a/b)."""
    arguments: dict[Expr, Expr] = defaultdict(lambda: S.One)
    rest = []
    for term in Add.make_args(expr):
        logs = [each for each in Mul.make_args(term) if isinstance(each, log)]
        if len(logs) != 1:
            rest.append(term)
        elif (weight := term / logs[0]).could_extract_minus_sign():
            arguments[-weight] /= logs[0].args[0]
        else:
            arguments[weight] *= logs[0].args[0]
    return Add(*rest, *(weight * log(argument) for weight, argument in arguments.items()))


def _upright(expr: Expr) -> Expr:
    """-(a - b)*c is (b - a)*c."""
    if expr.is_Mul and expr.could_extract_minus_sign():
        for factor in expr.args:
            base, exponent = factor.as_base_exp()
            if base.is_Add and exponent in (1, -1):
                return Mul(-expr / factor, _merged(-base) ** exponent)
    return expr
