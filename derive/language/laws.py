"""The named laws, one entry each."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.language.formula import INFINITY, PI, Condition, Formula, Term, call, exp, formula, sqrt


@dataclass(frozen=True, slots=True)
class Family:
    """Each callable takes the parameters in order; `density` takes the point before them."""

    name: str
    parameters: tuple[str, ...]
    valid: Callable[..., Condition]
    support: Callable[..., tuple[Term, Term]]
    density: Callable[..., Formula]  # of a discrete law, the mass at each integer of the support
    discrete: bool = False


def _line(*_: Formula) -> tuple[Term, Term]:
    return -INFINITY, INFINITY


def _half_line(*_: Formula) -> tuple[Term, Term]:
    return 0, INFINITY


def _student(x: Formula, df: Formula) -> Formula:
    height = call("gamma", (df + 1) / 2) / (sqrt(df * PI) * call("gamma", df / 2))
    return height * (1 + x**2 / df) ** (-(df + 1) / 2)


FAMILIES = {
    family.name: family
    for family in (
        Family(
            "Normal",
            ("mean", "sd"),
            lambda mean, sd: (sd > 0,),
            _line,
            lambda x, mean, sd: exp(-((x - mean) ** 2) / (2 * sd**2)) / (sd * sqrt(2 * PI)),
        ),
        Family(
            "Cauchy",
            ("loc", "scale"),
            lambda loc, scale: (scale > 0,),
            _line,
            lambda x, loc, scale: scale / (PI * (scale**2 + (x - loc) ** 2)),
        ),
        Family(
            "Laplace",
            ("loc", "scale"),
            lambda loc, scale: (scale > 0,),
            _line,
            lambda x, loc, scale: exp(-abs(x - loc) / scale) / (2 * scale),
        ),
        Family("StudentT", ("df",), lambda df: (df > 0,), _line, _student),
        Family(
            "Uniform",
            ("a", "b"),
            lambda a, b: (a < b,),
            lambda a, b: (a, b),
            lambda x, a, b: 1 / (b - a),
        ),
        Family(
            "Exponential",
            ("rate",),
            lambda rate: (rate > 0,),
            _half_line,
            lambda x, rate: rate * exp(-rate * x),
        ),
        Family(
            "ChiSquare",
            ("df",),
            lambda df: (df > 0,),
            _half_line,
            lambda x, df: x ** (df / 2 - 1) * exp(-x / 2) / (2 ** (df / 2) * call("gamma", df / 2)),
        ),
        Family(
            "Bernoulli",
            ("p",),
            lambda p: (p >= 0, p <= 1),
            lambda p: (0, 1),
            lambda k, p: k * p + (1 - k) * (1 - p),
            discrete=True,
        ),
        Family(
            "Poisson",
            ("mean",),
            lambda mean: (mean > 0,),
            _half_line,
            lambda k, mean: exp(-mean) * mean**k / call("factorial", k),
            discrete=True,
        ),
    )
}


@dataclass(frozen=True, slots=True)
class Law:
    """A member of a named family, such as `Normal(0, sigma)`."""

    name: str
    args: tuple[Formula, ...]

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def valid(self) -> Condition:
        return self.family.valid(*self.args)

    @property
    def support(self) -> tuple[Formula, Formula]:
        low, high = self.family.support(*self.args)
        return formula(low), formula(high)

    def density(self, x: Formula) -> Formula:
        return self.family.density(x, *self.args)
