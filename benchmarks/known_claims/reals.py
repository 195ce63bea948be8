"""Claims about real numbers, whose truth is plain from the way they are built."""

from fractions import Fraction
from random import Random

from known_claims.cases import EMPTY, FALSE, TRUE, Case, number, tiny, truth


def slivers(random: Random) -> list[Case]:
    a, b, eps = number(random), number(random, 1, 9), tiny(random)
    square, bump = f"x**2 - 2*{a}*x + {a}**2", f"exp(-(x - {a})**2/{eps})"
    return [
        (TRUE, f"{square} > -{eps}"),
        (FALSE, f"{square} >= {eps}"),
        (TRUE, f"{bump} <= 1"),
        (FALSE, f"{bump} <= 1/2"),
        (TRUE, f"exp(x) >= exp({a})*(1 + x - {a}) - {eps}"),
        (FALSE, f"exp(x) >= exp({a})*(1 + x - {a}) + {eps}"),
        (TRUE, f"log(x) <= log({b}) + x/{b} - 1 + {eps}", "x > 0"),
        (FALSE, f"log(x) <= log({b}) + x/{b} - 1 - {eps}", "x > 0"),
        (TRUE, f"x**2 <= {b}**2", f"0 <= x <= {b}"),
        (FALSE, f"x**2 <= {b}**2", f"0 <= x <= {b} + {eps}"),
        (TRUE, f"max(abs(x - {a}), abs(y - {b}*x)) > -{eps}"),
        (FALSE, f"max(abs(x - {a}), abs(y - {b}*x)) > {eps}"),
    ]


def single_points(random: Random) -> list[Case]:
    a, b, k = number(random), number(random, 1, 9), random.choice((2, 3, 5, 7))
    spike = f"Piecewise((1, x == {a}), (0, True))"
    return [
        (TRUE, f"(x - {a})**2 > 0", f"x != {a}"),
        (FALSE, f"x**2 + {a}**2 > 2*{a}*x"),
        (TRUE, f"abs(x - {a}) + abs(y - {b}) > 0", f"y < {b}"),
        (FALSE, f"abs(x - {a}) + abs(y - {b}) > 0", f"y <= {b}"),
        (TRUE, f"{spike} <= 0", f"x > {a}"),
        (FALSE, f"{spike} <= 0"),
        (TRUE, f"(x**2 - {k})**2 >= 0"),
        (FALSE, f"(x**2 - {k})**2 > 0"),
        (TRUE, f"floor(x) < {k}", f"x < {k}"),
        (FALSE, f"floor(x) < {k}", f"x <= {k}"),
        (TRUE, f"exp(x - {a}) >= 1 + x - {a}"),
        (FALSE, f"exp(x - {a}) > 1 + x - {a}"),
    ]


def extreme_scales(random: Random) -> list[Case]:
    k = random.randint(31, 90)
    return [
        (TRUE, f"x <= 10**{k}*sqrt(x)", f"0 <= x <= 10**{2 * k}"),
        (FALSE, f"x <= 10**{k}*sqrt(x)", "x >= 0"),
        (TRUE, f"log(x) <= {3 * k}", f"1 <= x <= 10**{k}"),
        (FALSE, f"log(x) <= {3 * k}", "x >= 1"),
        (TRUE, f"x >= 10**(-{k})*sqrt(x)", f"x >= 10**(-{2 * k})"),
        (FALSE, f"x >= 10**(-{k})*sqrt(x)", "x > 0"),
        (TRUE, "x/(1 + x) < 1", f"x >= 10**{k}"),
        (FALSE, f"x/(1 + x) < 1 - 10**(-{k})", "x > 0"),
        (TRUE, "log(1 + x) < x", f"0 < x < 10**(-{k})"),
        (FALSE, "log(1 + x) >= x", f"0 < x < 10**(-{k})"),
        (TRUE, f"n**2 <= 10**{k}*n", "n in Integers", f"0 <= n <= 10**{k}"),
        (FALSE, f"n**2 <= 10**{k}*n", "n in Integers", f"0 <= n <= 10**{k} + 1"),
    ]


def poles(random: Random) -> list[Case]:
    a, big = number(random), f"10**{random.randint(1, 40)}"
    return [
        (TRUE, f"1/(x - {a}) <= {big}", f"x >= {a} + 1/{big}"),
        (FALSE, f"1/(x - {a}) <= {big}", f"{a} - 1 <= x <= {a} + 1"),
        (TRUE, f"(x**2 - {a}**2)/(x - {a}) == x + {a}"),
        (FALSE, f"abs(x - {a})/(x - {a}) == 1"),
        (TRUE, f"1/(x - {a}) >= 1/(y - {a})", f"{a} < x <= y"),
        (FALSE, f"1/(x - {a}) >= 1/(y - {a})", "x <= y"),
        (TRUE, f"log((x - {a})**2) == 2*log(abs(x - {a}))"),
        (FALSE, f"sqrt((x - {a})**2) == x - {a}"),
        (TRUE, f"(x - {a})/(x - {a}) > 0"),
        (FALSE, f"tan(x) <= {big}", "0 <= x <= 2"),
    ]


def empty_domains(random: Random) -> list[Case]:
    a, k, eps = number(random), random.randint(-50, 50), tiny(random)
    return [
        (EMPTY, "x**2 >= 0", f"x > {a}", f"x <= {a}"),
        (TRUE, "x**2 >= 0", f"x >= {a}", f"x <= {a}"),
        (EMPTY, "n > n", "n in Integers", f"{k} < n < {k + 1}"),
        (FALSE, "x > x", f"{a} < x < {a} + {eps}"),
        (EMPTY, "x + y == y + x", f"x**2 + y**2 < -{eps}"),
        (FALSE, "x + y > 0", "x**2 + y**2 <= 0"),
        (EMPTY, f"log({a} - x) <= {a} - x", f"x >= {a}"),
        (TRUE, f"sqrt({a} - x) == 0", f"x >= {a}"),
        (EMPTY, "x <= z", "x < y", "y < z", f"z < x - {eps}"),
        (EMPTY, "x <~ 1", f"exp(x) < -{eps}"),
    ]


def equality_cases(random: Random) -> list[Case]:
    a, s, eps, k = number(random, 1, 9), number(random, 1, 9), tiny(random), random.randint(-99, 99)
    return [
        (TRUE, f"2*x*y <= {a}*x**2 + y**2/{a}"),
        (FALSE, f"2*x*y < {a}*x**2 + y**2/{a}", "x > 0"),
        (TRUE, f"x*y <= {s}**2/4", f"x + y == {s}"),
        (FALSE, f"x*y <= {s}**2/4 - {eps}", f"x + y == {s}"),
        (TRUE, f"x + y <= 2*{s}", f"x**2 + y**2 == 2*{s}**2"),
        (FALSE, f"x + y < 2*{s}", f"x**2 + y**2 == 2*{s}**2"),
        (TRUE, f"log({a}*{s}) <= log({a}) + log({s})"),
        (FALSE, f"log({a}*{s}) < log({a}) + log({s})"),
        (TRUE, f"(n - {k})*(n - {k} - 1) >= 0", "n in Integers"),
        (FALSE, f"(n - {k})*(n - {k} - 1) >= 0"),
    ]


def order_relations(random: Random) -> list[Case]:
    a, b, c, d = (Fraction(random.randint(-2, 4), 2) for _ in range(4))
    i, j, p, q = (random.randint(1, 4) for _ in range(4))
    k, weight = number(random, 1, 99), Fraction(i, p) + Fraction(j, q)
    return [
        (
            truth((a, b) <= (c, d)),
            f"{k}*n**({a})*log(n)**({b}) <~ n**({c})*log(n)**({d})",
            "n >= 2",
        ),
        (truth(weight == 1), f"x**{i}*y**{j} <~ x**{p} + y**{q}", "x > 0", "y > 0"),
        (truth(weight <= 1), f"x**{i}*y**{j} <~ x**{p} + y**{q}", "x >= 1", "y >= 1"),
        (truth(i == p), f"{k}*x**{i} + x**{p} ~~ x**{p}", "x > 0"),
        (truth(i <= p), f"x**{i} <~ y**{p}", "x <~ y", "x >= 1", "y > 0"),
        (truth(i >= p), f"log(1 + x**{i}) <~ x**{p}", "0 <= x <= 1"),
        (TRUE, f"held**{i}*n + {k} ~~ n", "n >= 1", "held > 0"),
        (FALSE, f"free**{i}*n + {k} ~~ n", "n >= 1", "free > 0"),
        (TRUE, f"log({i + 1}*n) <~ log(n)", f"n >= 1 + {tiny(random)}"),
        (FALSE, f"log({i + 1}*n) <~ log(n)", "n > 1"),
    ]


def composed(random: Random) -> list[Case]:
    """A random function that is defined everywhere, compared with itself under a rising one."""

    def tree(depth: int) -> str:
        if not depth:
            return random.choice(("x", "x", "y", number(random, -3, 3)))
        return random.choice(_TOTAL).format(tree(depth - 1), tree(depth - 1))

    f, a, rising = tree(2), number(random), random.choice(_RISING).format
    low, high = rising(f), rising(f"{f} + (x - {a})**2")
    return [(TRUE, f"{low} <= {high}"), (FALSE, f"{low} < {high}"), (FALSE, f"{low} >= {high}")]


_TOTAL = (
    "({0} + {1})", "({0} - {1})", "{0}*{1}", "abs({0})", "max({0}, {1})", "min({0}, {1})",
    "sin({0})", "exp(-({0})**2)", "log(1 + ({0})**2)", "sqrt(1 + ({0})**2)", "floor({0})",
    "{0}/(1 + ({1})**2)",
)  # fmt: skip
_RISING = ("{0}", "{0}", "exp({0})", "({0})**3", "atan({0})", "-exp(-({0}))")
