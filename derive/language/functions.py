"""The named functions, one entry each. Every other room reads this table.

An entry is enough if it `abbreviates` a formula, or names a function of one argument that Arb has.
Tables elsewhere that list functions by name only sharpen what follows from the entry.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from derive.language.formula import PI, Condition, E, Formula, call, exp, log, sqrt, unequal


@dataclass(frozen=True, slots=True)
class Function:
    """Proofs rest on every field but `inverse`, which only proposes."""

    name: str
    command: str = ""  # in LaTeX, if it is not \operatorname{name}
    arity: int = 1  # 0 means two or more
    domain: Callable[..., Condition] = lambda *args: ()  # exactly where it is defined
    image: Callable[[Formula], Condition] = lambda y: ()  # constant bounds on its value
    # Giving it says that the function is continuous on its domain, and analytic inside.
    derivative: Callable[[Formula], Formula] | None = None
    # 1 if it strictly rises, -1 if it strictly falls, on an interval outside which it is not real.
    direction: Literal[-1, 0, 1] = 0
    odd: bool = False
    inverse: Callable[[Formula], Formula] | None = None  # one branch of it
    equals: Callable[..., Formula] | None = None  # in simpler functions, on its whole domain
    abbreviates: Callable[..., Formula] | None = None  # expanded before any checking
    sympy: str = ""  # SymPy's name, if it differs
    arb: str = ""  # Arb's name, if it differs

    @property
    def latex(self) -> str:
        return self.command or r"\operatorname{" + self.name.replace("_", r"\_") + "}"


def _off_the_poles(x: Formula) -> Condition:
    """Neither zero nor a negative integer."""
    return (call("max", x, x - call("floor", x)) > 0,)


def _unit(*xs: Formula) -> Condition:
    return tuple(bound for x in xs for bound in (x >= 0, x <= 1))


def _finite_divergence(p: Formula, q: Formula) -> Condition:
    """q may be 0 or 1 only if p equals it."""
    return (*_unit(p, q), q * (1 - q) + call("floor", 1 - abs(p - q)) > 0)


def _signed_unit(x: Formula) -> Condition:
    return x >= -1, x <= 1


def _inside_signed_unit(x: Formula) -> Condition:
    return x > -1, x < 1


def _positive(x: Formula) -> Condition:
    return (x > 0,)


def _nonnegative(x: Formula) -> Condition:
    return (x >= 0,)


def _named(name: str) -> Callable[[Formula], Formula]:
    return lambda x: call(name, x)


_ENTRIES = (
    Function("exp", r"\exp", image=_positive, derivative=exp, direction=1, inverse=log),
    Function(
        "log", r"\log", domain=_positive, derivative=lambda x: 1 / x, direction=1, inverse=exp
    ),
    Function("logb", r"\log", 2, abbreviates=lambda x, base: log(x) / log(base)),
    Function(
        "sqrt",
        r"\sqrt",
        domain=_nonnegative,
        image=_nonnegative,
        derivative=lambda x: 1 / (2 * sqrt(x)),
        direction=1,
        inverse=lambda y: y**2,
    ),
    Function("abs", inverse=lambda y: y),
    Function("min", r"\min", 0),
    Function("max", r"\max", 0),
    Function("floor"),
    Function("ceil"),
    Function(
        "sin",
        r"\sin",
        image=_signed_unit,
        derivative=_named("cos"),
        odd=True,
        inverse=_named("asin"),
    ),
    Function(
        "cos",
        r"\cos",
        image=_signed_unit,
        derivative=lambda x: -call("sin", x),
        inverse=_named("acos"),
    ),
    Function(
        "tan",
        r"\tan",
        domain=lambda x: (unequal(call("cos", x), 0),),
        derivative=lambda x: 1 + call("tan", x) ** 2,
        odd=True,
        inverse=_named("atan"),
        equals=lambda x: call("sin", x) / call("cos", x),
    ),
    Function(
        "sinh",
        r"\sinh",
        derivative=_named("cosh"),
        direction=1,
        odd=True,
        inverse=lambda y: log(y + sqrt(y**2 + 1)),
        equals=lambda x: (exp(x) - exp(-x)) / 2,
    ),
    Function(
        "cosh",
        r"\cosh",
        image=lambda y: (y >= 1,),
        derivative=_named("sinh"),
        inverse=lambda y: log(y + sqrt(y**2 - 1)),
        equals=lambda x: (exp(x) + exp(-x)) / 2,
    ),
    Function(
        "tanh",
        r"\tanh",
        image=_inside_signed_unit,
        derivative=lambda x: 1 - call("tanh", x) ** 2,
        direction=1,
        odd=True,
        inverse=lambda y: log((1 + y) / (1 - y)) / 2,
        equals=lambda x: 1 - 2 / (exp(2 * x) + 1),
    ),
    Function(
        "asin",
        r"\arcsin",
        domain=_signed_unit,
        image=lambda y: (y >= -PI / 2, y <= PI / 2),
        derivative=lambda x: 1 / sqrt(1 - x**2),
        direction=1,
        odd=True,
        inverse=_named("sin"),
    ),
    Function(
        "acos",
        r"\arccos",
        domain=_signed_unit,
        image=lambda y: (y >= 0, y <= PI),
        derivative=lambda x: -1 / sqrt(1 - x**2),
        direction=-1,
        inverse=_named("cos"),
    ),
    Function(
        "atan",
        r"\arctan",
        image=lambda y: (y >= -PI / 2, y <= PI / 2),
        derivative=lambda x: 1 / (1 + x**2),
        direction=1,
        odd=True,
        inverse=_named("tan"),
    ),
    Function(
        "gamma",
        r"\Gamma",
        domain=_off_the_poles,
        derivative=lambda x: call("gamma", x) * call("digamma", x),
    ),
    Function("loggamma", domain=_positive, derivative=_named("digamma"), arb="lgamma"),
    Function("digamma", domain=_off_the_poles),
    Function(
        "erf",
        image=_inside_signed_unit,
        derivative=lambda x: 2 * exp(-(x**2)) / sqrt(PI),
        direction=1,
        odd=True,
    ),
    Function(
        "erfc",
        image=lambda y: (y > 0, y < 2),
        derivative=lambda x: -2 * exp(-(x**2)) / sqrt(PI),
        direction=-1,
    ),
    # Γ(n + 1)/(Γ(k + 1) Γ(n - k + 1)), which is 0 at a pole of the denominator.
    Function("binomial", r"\binom", 2, domain=lambda n, k: (n > -1,)),
    Function(
        "factorial",
        domain=lambda x: (x > -1,),
        image=_positive,
        equals=lambda x: call("gamma", x + 1),
    ),
    Function(
        "LambertW",
        r"\operatorname{W}",
        domain=lambda x: (x >= -1 / E,),
        image=lambda y: (y >= -1,),
        derivative=lambda x: 1 / (x + exp(call("LambertW", x))),
        direction=1,
        arb="lambertw",
    ),
    # The lower branch, typed as LambertW(x, -1).
    Function(
        "LambertW_lower",
        r"\operatorname{W}_{-1}",
        domain=lambda x: (x >= -1 / E, x < 0),
        image=lambda y: (y <= -1,),
        direction=-1,
    ),
    Function("cap_mass", arity=2, domain=lambda d, t: (d > 1, t >= 0), image=_unit),
    Function(
        "ball_mass",
        arity=4,
        domain=lambda d, distance, rho, r: (d > 0, distance >= 0, rho > 0, r >= 0),
        image=_unit,
    ),
    Function("kl", arity=2, domain=_finite_divergence, image=_nonnegative),
    Function("kl_inverse", arity=2, domain=lambda p, c: (*_unit(p), c >= 0), image=_unit),
)
FUNCTIONS = {function.name: function for function in _ENTRIES}

# What each operation is in Python, for any type of number.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "**": operator.pow, "neg": operator.neg,
}  # fmt: skip
ARITHMETIC = frozenset(OPERATIONS)


def entry(name: str) -> Function:
    """Of an operation, or of a function that is not in the table, nothing is known."""
    return FUNCTIONS.get(name) or Function(name)
