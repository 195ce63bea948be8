"""Values at a point: exact ones, decimal digits, special functions, and comparisons."""

from fractions import Fraction

import pytest
from mpmath import mp, mpf

from derive import limits
from derive.errors import InputError, NoAnswer
from derive.numerics.compare import holds
from derive.numerics.evaluate import evaluate
from derive.numerics.exact import exact
from derive.numerics.uncertified.reference import agrees, reference
from derive.syntax.context import Context

read = Context().formula


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ceil(log(8)/log(2))", 3),
        ("log(36)/log(6)", 2),
        ("sqrt(8)*sqrt(2)", 4),
        ("(1 + sqrt(2))**2 - 2*sqrt(2)", 3),
        ("(-2)**(9*(1/3))", -8),
        ("sin(pi/6) + cos(pi)", Fraction(-1, 2)),
        ("gamma(3/2)**2/pi", Fraction(1, 4)),
        ("binomial(1/2, 3) + binomial(3, 5)", Fraction(1, 16)),
        ("LambertW(-1/e) + LambertW(-2/e**2, -1)", -3),
        ("Sum(1/k, (k, 1, 4))", Fraction(25, 12)),
        ("Limit((1 - cos(x))/x**2, x, 0)", Fraction(1, 2)),
        ("sqrt(2)", None),
        ("0*log(0)", None),
        ("(pi - pi)/(pi - pi)", None),
        ("9**9**9**9", None),
    ],
)
def test_exact_values(text, expected):
    assert exact(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "digits", "printed"),
    [
        ("1/8", 15, "0.125"),
        ("2/3", 3, "0.667"),
        ("2**70", 5, "1180591620717411303424"),
        ("0.9996", 3, "1.00"),
        ("1 - exp(-8)", 4, "0.9997"),
        ("-exp(-7000000)", 5, "-4.2333e-3040062"),
        ("exp(10**(-400)) - 1", 3, "1.00e-400"),
        ("factorial(10**12)", 4, "1.404e11565705518103"),
    ],
)
def test_digits(text, digits, printed):
    assert evaluate(read(text), digits=digits).value == printed


@pytest.mark.parametrize(("offset", "printed"), [("-1", "0"), ("-0.875", "0.125")])
def test_a_hidden_zero_or_tie_is_given_with_its_radius(offset, printed):
    found = evaluate(read(f"sin(1)**2 + cos(1)**2 + {offset}"), digits=2)
    assert found.value == printed
    assert 0 < mpf(found.radius) < 1e-20


@pytest.mark.parametrize(
    "text",
    [
        "log(sqrt(2)**2 - 2)",
        "(-8)**(1/3)",
        "0**(-1)",
        "tan(pi/2)",
        "gamma(-1)",
        "kl(1/2, 1)",
        "LambertW(1, -1)",
        "cap_mass(1, 1)",
        "Piecewise((1, pi < 3))",
        "x + 1",
    ],
)
def test_undefined(text):
    with pytest.raises(InputError):
        evaluate(read(text))


def test_limits_on_size():
    with pytest.raises(InputError, match="digits"):
        evaluate(read("pi"), digits=limits.DIGITS + 1)
    with pytest.raises(NoAnswer, match="too large"):
        evaluate(read("9**9**9**9"))


@pytest.mark.parametrize(
    "text",
    [
        *(f"cap_mass({d}, {t})" for d in (2, 7, 3000) for t in (0.01, 1.3, 1.414, 1.5)),
        "cap_mass(10**9, 0.1)",
        "cap_mass(10**9, 1.4142)",
        "ball_mass(1, 2, 1, 1)",
        "ball_mass(5, 1, 1, 4)",
        "ball_mass(3, 40, 1, 39)",
        "ball_mass(3, 40, 1, 42)",
        "ball_mass(2000, 4, 2, 85)",
        "ball_mass(10**9, 0, 1, 31623)",
        "kl_inverse(0.1, 0.3)",
        "LambertW(-0.1, -1)",
        "Sup(x*exp(-x), (x, 0, oo)) + Integral(abs(x - 1/3), (x, 0, 1))",
    ],
)
def test_both_arithmetics_agree(text):
    assert agrees(read(text), digits=20)


def test_the_arithmetics_disagree_where_mpmath_misses_a_peak():
    peak = read("Integral(exp(-10**8*(x - 0.3)**2), (x, 0, 1))")
    assert reference(peak) < 1e-6
    assert not agrees(peak, digits=5)


def test_a_mass_near_one_keeps_its_digits():
    with mp.workdps(30):
        cap = mp.betainc(24.5, 24.5, 0, 1 - mpf("1.999") ** 2 / 4, regularized=True)
        ball = mp.gammainc(1.5, 500000, regularized=True)
        for text, rest in (("cap_mass(50, 1.999)", cap), ("ball_mass(3, 0, 1, 1000)", ball)):
            assert abs(mpf(evaluate(read(f"-log({text})")).value) / rest - 1) < 1e-14


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("log(4) == 2*log(2)", True),
        ("log(4) < 2*log(2)", False),
        ("exp(pi*sqrt(163)) < 262537412640768744", True),
        ("max(log(1 + x), x/10) > x/2", True),
        ("floor(log(1 + x)/x + 1/2) == 0", False),
        ("Sum(1/k, (k, 1, oo)) == oo", True),
        ("-Sum(1/k, (k, 1, oo)) == oo", False),
        ("Sum(1/k, (k, 1, oo)) > 5", None),
        ("sin(1)**2 + cos(1)**2 == 1", None),
        ("x/(x - x) > 0", None),
    ],
)
def test_holds(text, truth):
    (relation,) = Context().claim(text).links
    assert holds(relation, {"x": Fraction(1, 10**16)}) is truth
