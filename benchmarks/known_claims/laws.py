"""Claims about random variables.

The truth comes from counting outcomes, from mpmath, or from a law at which a bound is attained.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import factorial, prod
from random import Random

import mpmath

from known_claims.cases import EMPTY, FALSE, TRUE, Case, around, equal_to, number, tiny, truth


def every_law(random: Random) -> list[Case]:
    c = Fraction(random.choice((50, 90, 99, 100, 100, 101, 200)), 100)
    b, random_x = number(random, 1, 9), "X in RandomVariables"
    return [
        (truth(c >= 1), f"Var[X] <= ({c})*{b}**2/4", random_x, f"0 <= X <= {b}"),
        (truth(c >= 1), f"P[X >= {b}] <= ({c})*E[X]/{b}", random_x, "X >= 0"),
        (truth(c >= 1), f"E[X]**2 <= ({c})*E[X**2]", random_x),
        (truth(c >= 1), f"E[X**2] <= ({c})*{b}*E[X]", random_x, f"0 <= X <= {b}"),
        (truth(c == 1), f"Var[{b}*X] == ({c})*{b}**2*Var[X]", random_x),
        (EMPTY, "E[X] >= 0", random_x, f"X <= {b}", f"E[X] > {b}"),
    ]


def named_laws(random: Random) -> list[Case]:
    m, s, t = number(random, -3, 3), number(random, 1, 3), Fraction(random.randint(1, 20), 8)
    k, eps = random.randint(2, 4), tiny(random)
    normal, exponential, student = "X ~ Normal(m, s)", "X ~ Exponential(r)", f"X ~ StudentT({k})"
    with mpmath.workdps(30):
        level = mpmath.mpf(t.numerator) / t.denominator
        tail, size = mpmath.ncdf(-level), mpmath.quad(lambda x: abs(x - level), [0, level, 3]) / 3
    return [
        *around(f"P[X > {m} + {s}*{t}]", tail, f"X ~ Normal({m}, {s})"),
        *around(f"E[abs(X - {t})]", size, "X ~ Uniform(0, 3)"),
        (TRUE, f"Var[{s}*X + {m}] == {s}**2*s**2", normal),
        (FALSE, f"Var[{s}*X + {m}] == {s}**2*s", normal),
        (TRUE, f"E[X**{k}] == {factorial(k)}/r**{k}", exponential),
        (FALSE, f"E[X**{k}] == {factorial(k)}*r**{k}", exponential),
        (TRUE, f"P[X > t] == exp(-{s}*t)", f"X ~ Exponential({s})", "t >= 0"),
        (FALSE, f"P[X > t] == exp(-{s}*t)", f"X ~ Exponential({s})", f"t >= -{eps}"),
        (TRUE, f"E[abs(X)**{k - 1}] < oo", student),
        (FALSE, f"E[abs(X)**{k}] < oo", student),
        (TRUE, f"E[sqrt(a*b)*X**2] + b >= -{eps}", "X ~ Normal(0, 1)", "a > 0"),
        (FALSE, f"E[sqrt(a*b)*X**2] + b >= -{eps}", "X ~ Normal(0, 1)", "a >= 0"),
    ]


def dependence(random: Random) -> list[Case]:
    """Two functions of three coins, which are independent only if they share none."""
    chances = [Fraction(random.randint(1, 9), 10) for _ in "XYZ"]
    coins = [f"{name} ~ Bernoulli({p})" for name, p in zip("XYZ", chances, strict=True)]
    (f, first), (g, second) = random.sample(sorted(_OF_COINS.items()), 2)

    def mean(*factors: Callable[..., int]) -> Fraction:
        return sum(
            prod(p if side else 1 - p for p, side in zip(chances, sides, strict=True))
            * prod(factor(*sides) for factor in factors)
            for sides in product((0, 1), repeat=3)
        )

    covariance, a = mean(first, second) - mean(first) * mean(second), number(random, 1, 9)
    normals = "X ~ Normal(0, s)", "Y ~ Normal(0, s)"
    return [
        *equal_to(f"Cov[{f}, {g}]", covariance, random, *coins),
        (truth(covariance == 0), f"E[t*({f})*({g})] == t*E[{f}]*E[{g}]", *coins),
        (truth(covariance == 0), f"Var[{f} + t*({g})] == Var[{f}] + t**2*Var[{g}]", *coins),
        (TRUE, f"Cov[X + {a}*Y, {a}*X - Y] == 0", *normals),
        (FALSE, f"Cov[X + {a}*Y, {a}*X + Y] == 0", *normals),
        (TRUE, f"E[X**2*({a} + Y**2)] == E[X**2]*E[{a} + Y**2]", *normals),
        (FALSE, f"E[X**2*({a} + X**2)] == E[X**2]*E[{a} + X**2]", *normals),
        (TRUE, f"E[X*({a} + Y)] == E[X]*E[{a} + Y]", "X ~ Poisson(m)", "Y ~ Poisson(m)"),
        (FALSE, f"E[X*({a} + Y)] == E[X]*E[{a} + Y]", "X, Y in RandomVariables"),
    ]


_OF_COINS: dict[str, Callable[[int, int, int], int]] = {
    "X": lambda x, y, z: x,
    "2**Z": lambda x, y, z: 2**z,
    "X*Y": lambda x, y, z: x * y,
    "Y + Z": lambda x, y, z: y + z,
    "max(X, Z)": lambda x, y, z: max(x, z),
    "abs(X - Y)": lambda x, y, z: abs(x - y),
    "1/(1 + Y)": lambda x, y, z: Fraction(1, 1 + y),
}


def lattices(random: Random) -> list[Case]:
    """An integer has mass of its own, and there is none between two of them."""
    k, mean, eps = random.randint(1, 4), random.randint(1, 5), tiny(random)
    count, whole = f"X ~ Poisson({mean})", ("X in RandomVariables", "X in Integers")
    with mpmath.workdps(30):
        below = mpmath.gammainc(k, mean, regularized=True)
    return [
        *around(f"P[X < {k}]", below, count),
        *around(f"P[X <= {k} - {eps}]", below, count),
        (TRUE, f"P[X > {k}] == P[X >= {k}]", "X ~ Exponential(r)"),
        (FALSE, f"P[X > {k}] == P[X >= {k}]", "X ~ Poisson(m)"),
        (TRUE, "P[X >= t] == p", "X ~ Bernoulli(p)", "0 < t <= 1"),
        (FALSE, "P[X >= t] == p", "X ~ Bernoulli(p)", "0 <= t <= 1"),
        (TRUE, f"E[X**{k}] == p", "X ~ Bernoulli(p)"),
        (FALSE, "E[X**a] == p", "X ~ Bernoulli(p)", f"0 <= a <= {k}"),
        (TRUE, f"E[(X - {k})**2] >= E[X - {k}]", *whole),
        (FALSE, f"E[(X - {k})**2] >= E[X - {k}]", whole[0]),
        (TRUE, f"P[X > {k}] <= E[X]/{k + 1}", *whole, "X >= 0"),
        (FALSE, f"P[X >= {k}] <= E[X]/{k + 1}", *whole, "X >= 0"),
    ]
