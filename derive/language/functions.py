"""The named functions, one entry each. Every other room reads this table."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.language.formula import PI, Condition, E, Formula, call, exp, log, sqrt, unequal


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    latex: str
    arity: int = 1  # 0 means two or more
    domain: Callable[..., Condition] = lambda *args: ()  # exactly where it is defined
    derivative: Callable[[Formula], Formula] | None = None  # inside the domain
    sympy: str = ""  # SymPy's name, if it differs
    arb: str = ""  # Arb's name, if it differs
    abbreviates: Callable[..., Formula] | None = None  # expanded before any checking


def _off_the_poles(x: Formula) -> Condition:
    """Neither zero nor a negative integer."""
    return (call("max", x, x - call("floor", x)) > 0,)


def _unit(*xs: Formula) -> Condition:
    return tuple(bound for x in xs for bound in (x >= 0, x <= 1))


def _finite_divergence(p: Formula, q: Formula) -> Condition:
    """q may be 0 or 1 only if p equals it."""
    return (*_unit(p, q), q * (1 - q) + call("floor", 1 - abs(p - q)) > 0)


FUNCTIONS = {
    function.name: function
    for function in (
        Function("exp", r"\exp", derivative=exp),
        Function("log", r"\log", domain=lambda x: (x > 0,), derivative=lambda x: 1 / x),
        Function("logb", r"\log", 2, abbreviates=lambda x, base: log(x) / log(base)),
        Function(
            "sqrt", r"\sqrt", domain=lambda x: (x >= 0,), derivative=lambda x: 1 / (2 * sqrt(x))
        ),
        Function("abs", r"\operatorname{abs}"),
        Function("min", r"\min", 0),
        Function("max", r"\max", 0),
        Function("floor", r"\operatorname{floor}"),
        Function("ceil", r"\operatorname{ceil}"),
        Function("sin", r"\sin", derivative=lambda x: call("cos", x)),
        Function("cos", r"\cos", derivative=lambda x: -call("sin", x)),
        Function(
            "tan",
            r"\tan",
            domain=lambda x: (unequal(call("cos", x), 0),),
            derivative=lambda x: 1 + call("tan", x) ** 2,
        ),
        Function("sinh", r"\sinh", derivative=lambda x: call("cosh", x)),
        Function("cosh", r"\cosh", derivative=lambda x: call("sinh", x)),
        Function("tanh", r"\tanh", derivative=lambda x: 1 - call("tanh", x) ** 2),
        Function(
            "asin",
            r"\arcsin",
            domain=lambda x: (x >= -1, x <= 1),
            derivative=lambda x: 1 / sqrt(1 - x**2),
        ),
        Function(
            "acos",
            r"\arccos",
            domain=lambda x: (x >= -1, x <= 1),
            derivative=lambda x: -1 / sqrt(1 - x**2),
        ),
        Function("atan", r"\arctan", derivative=lambda x: 1 / (1 + x**2)),
        Function(
            "gamma",
            r"\Gamma",
            domain=_off_the_poles,
            derivative=lambda x: call("gamma", x) * call("digamma", x),
        ),
        Function(
            "loggamma",
            r"\operatorname{loggamma}",
            domain=lambda x: (x > 0,),
            derivative=lambda x: call("digamma", x),
            arb="lgamma",
        ),
        Function("digamma", r"\operatorname{digamma}", domain=_off_the_poles),
        Function("erf", r"\operatorname{erf}", derivative=lambda x: 2 * exp(-(x**2)) / sqrt(PI)),
        Function("erfc", r"\operatorname{erfc}", derivative=lambda x: -2 * exp(-(x**2)) / sqrt(PI)),
        # Γ(n + 1)/(Γ(k + 1) Γ(n - k + 1)), which is 0 at a pole of the denominator.
        Function("binomial", r"\binom", 2, domain=lambda n, k: (n > -1,)),
        Function("factorial", r"\operatorname{factorial}", domain=lambda x: (x > -1,)),
        Function(
            "LambertW",
            r"\operatorname{W}",
            domain=lambda x: (x >= -1 / E,),
            derivative=lambda x: 1 / (x + exp(call("LambertW", x))),
            arb="lambertw",
        ),
        # The lower branch, typed as LambertW(x, -1).
        Function("LambertW_lower", r"\operatorname{W}_{-1}", domain=lambda x: (x >= -1 / E, x < 0)),
        Function("cap_mass", r"\operatorname{cap\_mass}", 2, domain=lambda d, t: (d > 1, t >= 0)),
        Function(
            "ball_mass",
            r"\operatorname{ball\_mass}",
            4,
            domain=lambda d, distance, rho, r: (d > 0, distance >= 0, rho > 0, r >= 0),
        ),
        Function("kl", r"\operatorname{kl}", 2, domain=_finite_divergence),
        Function(
            "kl_inverse", r"\operatorname{kl\_inverse}", 2, domain=lambda p, c: (*_unit(p), c >= 0)
        ),
    )
}

ARITHMETIC = frozenset({"+", "-", "*", "/", "**", "neg"})
