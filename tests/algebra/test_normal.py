"""Normal forms, ranges and derivatives, against mpmath at random points of random formulas."""

from fractions import Fraction
from random import Random

import mpmath
import pytest

from derive.algebra.normal import simplified
from derive.algebra.ranges import Ranges
from derive.language.defined import side_conditions
from derive.language.formula import PI, E, Number, Relation, Symbol, call, formula
from derive.language.traversal import substitute
from derive.numerics.compare import holds
from derive.numerics.uncertified.reference import reference
from derive.syntax.context import Context
from derive.syntax.plain import plain

X, Y = Symbol("x"), Symbol("y")
UNARY = "neg exp log sqrt abs sin cos tan cosh tanh atan asin acos erfc floor ceil gamma LambertW"
BINARY = "+ + - - * * * / / ** max min"
LEAVES = (X, X, X, Y, Y, PI, E, *map(formula, (1, 2, 3, -1, Fraction(1, 2), Fraction(-3, 2))))
DOMAINS = [[], ["x > 0", "y > 0"], ["0 <= x <= 1", "y < 0"], ["x >= y", "y >= 1"], ["x*y <= -1"]]
VALUES = [Fraction(k, 4) for k in (-12, -5, -4, -1, 0, 1, 3, 4, 7, 8)]


def random_formula(random, depth):
    if not depth or random.random() < 0.1:
        return random.choice(LEAVES)
    if random.random() < 0.4:
        name = random.choice(("exp", "log", "sqrt") * 4 + tuple(UNARY.split()))
        return call(name, random_formula(random, depth - 1))
    name = random.choice(BINARY.split())
    return call(
        name,
        random_formula(random, depth - 1),
        random_formula(random, (depth - 1) * (name != "**")),
    )


def is_within(conditions, at):
    return all(holds(each, at, bits=128, seconds=0.1) for each in conditions)


def value(node, at):
    return reference(substitute(node, {name: Number(v) for name, v in at.items()}), digits=40)


def check_random_formula(seed):
    """Returns the number of points compared."""
    random = Random(seed)
    node, domain = random_formula(random, 3), Context.of(random.choice(DOMAINS)).domain
    ranges = Ranges(domain.relations)
    normal, span, compared = simplified(node, ranges.shows), ranges(node), 0
    for _ in range(6):
        at = {"x": random.choice(VALUES), "y": random.choice(VALUES)}
        if is_within((*domain.relations, *side_conditions(node), abs(node) < 10**9), at):
            case = f"{plain(node)} and {plain(normal)} at {at}"
            assert not any(holds(each, at) is False for each in side_conditions(normal)), case
            assert holds(abs(node - normal) < Fraction(1, 10**20), at) is not False, case
            expected = float(mpmath.re(value(node, at)))
            if not any(name in case for name in ("floor", "ceil")):  # mpmath may fall off a step
                slack = 1e-9 * (1 + abs(expected))
                assert float(span.low) - slack <= expected <= float(span.high) + slack, case
            for sign in ("<", "<=", ">", ">="):
                if span.shows(sign):
                    assert holds(Relation(node, sign, formula(0)), at) is not False, case
            compared += 1
    return compared


def test_a_formula_equals_its_normal_form_and_lies_in_its_range():
    assert sum(map(check_random_formula, range(150))) > 150


@pytest.mark.parametrize(
    ("text", "assumed", "is_zero"),
    [
        ("log(x*y) - log(x) - log(y)", ["x > 0", "y > 0"], True),
        ("log(x*y) - log(-x) - log(-y)", ["x < 0", "y < 0"], True),
        ("sqrt(x**2) - x", ["x >= 0"], True),
        ("sqrt(x**2) - x", [], False),
        ("sqrt(x**2*y) - abs(x)*sqrt(y)", ["y > 0"], True),
        ("(x**2)**p - (x**p)**2", ["x > 0"], True),
        ("exp(x/2)**3*exp(x/3) - exp(11*x/6)", [], True),
        ("sqrt(8) - 2*sqrt(2) + log(12) - 2*log(2) - log(3)", [], True),
        ("cos(2*x + pi/2) + 2*sin(x)*cos(x)", [], True),
        ("cosh(x)**2 - sinh(x)**2 - 1", [], True),
        ("atan(tan(x)) - x", [], False),
        ("binomial(n + 1, 2) - n*(n + 1)/2", ["n > 1"], True),
        ("LambertW(x)*exp(LambertW(x)) - x", ["x > 0"], True),
        ("max(log(1 + 10**(-10)), 10**(-11)) - 10**(-11)", [], False),
    ],
)
def test_laws_are_used_only_where_they_hold(text, assumed, is_zero):
    context = Context.of(assumed)
    normal = simplified(context.formula(text), Ranges(context.domain.relations).shows)
    assert (normal == formula(0)) == is_zero
