"""Side conditions hold exactly where the evaluator, which does not read them, finds a value."""

from fractions import Fraction
from itertools import product

import pytest

from derive.language.defined import side_conditions
from derive.numerics.balls import enclose
from derive.numerics.compare import holds
from derive.syntax.context import Context
from derive.syntax.plain import plain

GRID = [Fraction(k, 2) for k in (-4, -1, 0, 1, 2, 4)]


@pytest.mark.parametrize(
    "text",
    [
        "x**y",
        "x**(-2) + y**(1/2)",
        "x**(-1/2)/(x - y)",
        "log(x*y) + sqrt(x - y)",
        "Piecewise((log(x), y > 0), (1/y, x < 1))",
        "Piecewise((1, x <= 0), (sqrt(y), log(x) > 0), (1/y, True))",
        "kl(x, y)",
        "gamma(x) + asin(y)",
        "Sum(k/y, (k, 1, x))",
    ],
)
def test_the_conditions_are_exact(text):
    node = Context().formula(text)
    for x, y in product(GRID, GRID):
        at = {"x": x, "y": y}
        predicted = all(holds(each, at) for each in side_conditions(node))
        assert predicted == enclose(node, at).is_finite(), at


def test_a_bound_or_random_variable_gives_no_condition():
    context = Context.of(["X in RandomVariables"])
    node = context.formula("Integral(log(t)/a, (t, 0, 1)) + E[log(X)*sqrt(b)]")
    assert plain(side_conditions(node, on=context.domain)) == "a != 0 and b >= 0"
