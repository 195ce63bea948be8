import pytest
import sympy

from derive.algebra.translate import from_sympy, natively, relations_from_sympy, to_sympy
from derive.errors import InputError
from derive.language.formula import Symbol
from derive.numerics.compare import holds
from derive.syntax.context import Context
from derive.syntax.plain import plain

x, y, n = sympy.symbols("x y n")
read = Context().formula


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (y - x / 2, "y - x/2"),
        (-3 * x / (4 * sympy.sqrt(n)), "-3*x/(4*sqrt(n))"),
        (0.1 * x, "1/10*x"),
        (sympy.Max(x, y) ** -2, "1/max(x, y)**2"),
        (sympy.Sum(1 / x, (x, 1, n)), "Sum(1/x, (x, 1, n))"),
        (sympy.Piecewise((x, x > 0), (0, True)), "Piecewise((x, x > 0), (0, True))"),
        (sympy.LambertW(x, -1), "LambertW(x, -1)"),
    ],
)
def test_it_reads_as_a_person_writes(expr, text):
    assert plain(from_sympy(expr)) == text


@pytest.mark.parametrize(
    "expr", [sympy.I * x, sympy.zoo, sympy.nan, sympy.Function("log")(x), x > 0]
)
def test_what_is_no_real_formula_is_bad_input(expr):
    with pytest.raises(InputError):
        from_sympy(expr)


def test_relations():
    assert plain(relations_from_sympy((x > 0) & sympy.Ne(y, 1))) in (
        "x > 0 and y != 1",
        "y != 1 and x > 0",
    )
    with pytest.raises(InputError, match="evaluate=False"):
        relations_from_sympy(sympy.Eq(x, x))


@pytest.mark.parametrize(
    ("text", "at", "check"),
    [
        ("max(log(1 + x), x/10)", -10, "w > 9*10**(-11)"),
        ("abs(log(1 + x) - x/10)", -16, "w > 0"),
        ("sqrt((log(1 + x) - x/10)**2)", -16, "w > 0"),
        ("floor(log(1 + x)/x + 1/2)", -16, "w == 1"),
    ],
)
def test_sympy_does_not_decide_in_floating_point(text, at, check):
    expr = to_sympy(read(text)).subs(to_sympy(Symbol("x")), sympy.Integer(10) ** at)
    (link,) = Context.of(let=[f"w = {plain(from_sympy(expr))}"]).claim(check).links
    assert holds(link)


@pytest.mark.parametrize(
    "text", ["10**(10**10)", "factorial(1000000000)", "cap_mass(d, t)", "E[X]"]
)
def test_what_sympy_cannot_hold_comes_back(text):
    assert plain(from_sympy(to_sympy(read(text)))) == text.replace("(10**10)", "10000000000")


def test_users_get_sympys_own_functions():
    real = sympy.Symbol("x", real=True)
    assert natively(to_sympy(read("max(abs(x), 1)"))) == sympy.Max(sympy.Abs(real), 1)


@pytest.mark.parametrize(
    "text",
    [
        "log(1 + 10**(-16)) - 10**(-17)",
        "log(1 + 2**(-60)) - 2**(-70)",
        "log(1 + exp(-36)) - 10**(-17)",
        "acos(1 - 10**(-30)) - 10**(-20)",
    ],
)
def test_sympy_is_not_left_to_guess_the_sign_of_a_constant(text):
    expr = to_sympy(read(text))
    assert holds(from_sympy(expr) > 0)
    assert not expr.is_nonpositive
    assert to_sympy(read("log(2) - 1/2")).is_positive


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(a*b)",
        "sqrt(a**2*b)",
        "sqrt(abs(a)*b)",
        "sqrt(a*b + a/2)",
        "(a*b)**(1/3)",
        "binomial(a + 1/2, 3/2)",
        "tan(pi/2 - b)",
        "b/0**a",
    ],
)
def test_a_translation_is_defined_wherever_its_formula_is(text):
    expr = to_sympy(f := read(text), {"a": sympy.Symbol("a", nonnegative=True)})
    for rewritten in (expr, sympy.expand(expr), sympy.factor_terms(expr)):
        assert holds(abs(from_sympy(rewritten) - f) * 10**9 < 1, {"a": 0, "b": -1})


def test_an_undefined_argument_is_bad_input():
    with pytest.raises(InputError):
        from_sympy(to_sympy(read("max(1/0, 1)")))
