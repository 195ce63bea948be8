"""Claims about sums, integrals, limits, extrema and derivatives.

The truth comes from adding terms in rational arithmetic, from a function built around its answer,
or from mpmath. A free factor t keeps ball arithmetic from settling the claim by itself.
"""

from fractions import Fraction
from math import comb, factorial
from random import Random

import mpmath

from known_claims.cases import FALSE, TRUE, Case, around, equal_to, fraction, number, tiny


def sums(random: Random) -> list[Case]:
    low, high, j = random.randint(-5, 5), random.randint(-5, 40), random.randint(1, 3)
    q, eps = Fraction(random.choice((-3, -1, 1, 2, 3)), 2), tiny(random)
    total = sum(k**j * q**k for k in range(low, high + 1))  # the range may be empty
    count, whole = f"Sum(1, (k, {low}, n)) == n - ({low}) + 1", "n in Integers"
    alternating = f"Sum((-1)**k*k**{j}*binomial(n, k), (k, 0, n)) == 0"
    return [
        *equal_to(f"Sum(t*k**{j}*({q})**k, (k, {low}, {high}))/t", total, random),
        (TRUE, count, whole, f"n >= {low - 1}"),
        (FALSE, count, whole, f"n >= {low - 2}"),
        (TRUE, alternating, whole, f"n > {j}"),  # a difference of higher order than the degree
        (FALSE, alternating, whole, f"n >= {j}"),
        (TRUE, f"Sum(q**k, (k, {j}, oo)) == q**{j}/(1 - q)", "-1 < q < 1"),
        (FALSE, f"Sum(q**k, (k, {j}, oo)) == q**{j}/(1 - abs(q))", f"-{eps} < q < 1"),
        (TRUE, f"Sum(1/(k*(k + 1)), (k, {j}, n)) < 1/{j}", whole, f"n >= {j}"),
        (FALSE, f"Sum(1/(k*(k + 1)), (k, {j}, n)) < 1/{j} - 1/1000", whole, f"n >= {j}"),
        (TRUE, f"Sum(k**(-p), (k, {j}, oo)) < oo", "p > 1"),
        (FALSE, f"Sum(k**(-p), (k, {j}, oo)) < oo", "p >= 1"),
        (TRUE, f"Sum(exp(-t*k**2), (k, {low}, {low + j})) > 0"),
        (FALSE, f"Sum(exp(-t*k**2), (k, {low}, -oo)) > 0"),
    ]


def integrals(random: Random) -> list[Case]:
    a, b, c = (fraction(random, -3, 3) for _ in range(3))  # the limits come in either order
    k, width, eps = random.randint(1, 4), random.randint(1, 3), tiny(random)
    area = ((b - c) * abs(b - c) ** k - (a - c) * abs(a - c) ** k) / (k + 1)
    vee = f"Integral(abs(x - t), (x, 0, {width})) == (t**2 + ({width} - t)**2)/2"
    with mpmath.workdps(30):
        wave = mpmath.quad(lambda x: mpmath.cos(k * x) / (1 + x**4), mpmath.linspace(0, width, 5))
    return [
        *equal_to(f"Integral(t*abs(x - ({c}))**{k}, (x, {a}, {b}))/t", area, random),
        *around(f"Integral(cos({k}*x)/(1 + x**4), (x, 0, {width}))", wave),
        (TRUE, vee, f"0 <= t <= {width}"),
        (FALSE, vee, f"0 <= t <= {width} + {eps}"),
        (TRUE, f"Integral(exp(-x**4), (x, {a}, t)) >= 0", f"t >= {a}"),
        (FALSE, f"Integral(exp(-x**4), (x, {a}, t)) > 0", f"t >= {a}"),
        (TRUE, f"Integral(x**{k}*exp(-t*x), (x, 0, oo)) == {factorial(k)}/t**{k + 1}", "t > 0"),
        (FALSE, f"Integral(x**{k}*exp(-t*x), (x, 0, oo)) == {factorial(k)}/t**{k}", "t > 0"),
        (TRUE, f"Integral(x**(-p), (x, 0, {width})) < oo", "p < 1"),
        (FALSE, f"Integral(x**(-p), (x, 0, {width})) < oo", "p <= 1"),
        (TRUE, f"Integral(x, (x, 0, {k}*x)) == {k**2}*x**2/2"),
        (FALSE, f"Integral(x, (x, -{k}*x, 0)) >= 0", "x > 0"),
    ]


def limits(random: Random) -> list[Case]:
    a, k, n = number(random, 1, 9), random.randint(1, 4), random.randint(-9, 9)
    taylor = " - ".join(f"({a}*x)**{j}/{factorial(j)}" for j in range(k))
    remainder = f"Limit((exp({a}*x) - {taylor})/x**{k}, x, 0)"
    return [
        (TRUE, f"t*{remainder} == t*{a}**{k}/{factorial(k)}"),
        (FALSE, f"t*{remainder} == t*{a}**{k}/{factorial(k + 1)}"),
        (TRUE, f"Limit((1 + t/x)**({a}*x), x, oo) == exp({a}*t)"),
        (FALSE, f"Limit((1 + t/x)**({a}*x), x, oo) == 1"),
        (TRUE, f"Limit({a}*x**p, x, 0, +) == 0", "p > 0"),
        (FALSE, f"Limit({a}*x**p, x, 0, +) == 0", "p >= 0"),
        (TRUE, f"Limit(x**{k}*q**x, x, oo) == 0", "0 < q < 1"),
        (FALSE, f"Limit({a}*q**x, x, oo) == 0", "0 < q <= 1"),
        (TRUE, f"Limit(t*floor(x), x, {n}, +) == {n}*t"),
        (FALSE, f"Limit(t*floor(x), x, {n}, -) == {n}*t"),
        (TRUE, f"Limit(sqrt(x**2 + t*x + {a}) - x, x, oo) == t/2"),
        (FALSE, f"Limit(sqrt(x**2 + t*x + {a}) + x, x, -oo) == t/2"),
        (TRUE, f"Limit((t*x + {a})/(t*x + 2*{a}), x, oo) == 1", "t > 0"),
        (FALSE, f"Limit((t*x + {a})/(t*x + 2*{a}), x, oo) == 1", "t >= 0"),
    ]


def extrema(random: Random) -> list[Case]:
    low, high, peak = fraction(random, -3, 0), fraction(random, 1, 3), fraction(random, -4, 4)
    nearest, b, eps = min(max(peak, low), high), number(random, 1, 9), tiny(random)
    parabola = f"Sup(-t*(x - ({peak}))**2, (x, {low}, {high}))/t"
    conjugate = f"Sup(t*x - x**2/2, (x, 0, {b})) == t**2/2"
    return [
        *equal_to(parabola, -((nearest - peak) ** 2), random, "t > 0"),
        (TRUE, conjugate, f"0 <= t <= {b}"),
        (FALSE, conjugate, f"0 <= t <= {b} + 1/1000"),
        (TRUE, f"Inf(t/x, (x, {b}, oo)) >= 0", "t > 0"),
        (FALSE, f"Inf(t/x, (x, {b}, oo)) > 0", "t > 0"),  # approached, and never taken
        (TRUE, f"Sup(t*x, (x, {low}, {high})) <= t*{high}", "t >= 0"),
        (FALSE, f"Sup(t*x, (x, {low}, {high})) <= t*{high}", f"t >= -{eps}"),
        (TRUE, f"Inf(t*log(x), (x, 1, oo)) > -{eps}", "t > 0"),
        (FALSE, f"Inf(t*log(x), (x, 0, {b})) > -oo", "t > 0"),
        (TRUE, f"sqrt(Sup(x*(2 - x), (x, 0, 2 + {b})))**2 >= 1"),
        (FALSE, f"sqrt(Sup(x*(2 - x), (x, 0, 2 + {b})))**2 >= 1 + {eps}"),
    ]


def derivatives(random: Random) -> list[Case]:
    a, c, k = fraction(random, -3, 3), number(random), random.randint(2, 5)
    slope = sum(j * comb(k, j) * a ** (j - 1) for j in range(1, k + 1))  # term by term
    spike = f"Integral(Piecewise((2, u**3 == {k**3}), (1, True)), (u, 0, x))"
    return [
        *equal_to(f"Derivative(t*(1 + x)**{k}, (x, {a}))/t", slope, random),
        (TRUE, f"Derivative(abs(x - {c}), x) == 1", f"x > {c}"),
        (FALSE, f"Derivative(abs(x - {c}), x) == 1", f"x > {c} - {tiny(random)}"),
        (TRUE, f"Derivative(x*y**{k}, x) == x**{k}", "y == x"),
        (FALSE, f"Derivative(x*y**{k}, x) == {k + 1}*x**{k}", "y == x"),
        (TRUE, f"Derivative(Integral(exp(-u**4), (u, {k}*x, 0)), x) == -{k}*exp(-({k}*x)**4)"),
        (FALSE, f"Derivative(Integral(exp(-u**4), (u, {k}*x, 0)), x) == -exp(-({k}*x)**4)"),
        (TRUE, f"Derivative(Piecewise((0, x == 0), ({k}*x, True)), (x, 0)) == {k}"),
        (FALSE, f"Derivative(Piecewise((0, x == 0), ({k}*x, True)), (x, 0)) == 0"),
        (TRUE, f"Derivative({spike}, (x, {k})) <= 3/2"),
        (FALSE, f"Derivative({spike}, (x, {k})) >= 3/2"),
    ]
