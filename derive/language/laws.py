"""The named laws, one entry each. `blurred`, `stability` and `moment` are optional short cuts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from math import comb, factorial, prod
from operator import add, mul
from typing import Any

from derive.language.formula import INFINITY, PI, Condition, Formula, Term, call, exp, formula, sqrt


@dataclass(frozen=True, slots=True)
class Family:
    """Each callable takes the parameters in order; `density` takes the point before them."""

    name: str
    parameters: tuple[str, ...]
    valid: Callable[..., Condition]
    support: Callable[..., tuple[Term, Term]]
    density: Callable[..., Formula]  # of a discrete law, the mass at each integer of the support
    draw: Callable[..., Any]  # for experiments; it takes a NumPy generator and a shape first
    discrete: bool = False
    # The density of X + σZ for a standard normal Z. It takes the point and σ > 0 first.
    blurred: Callable[..., Formula] | None = None
    # For a stable law with a location and a scale: the scales of a sum add in this power.
    stability: int = 0
    # E[X**k], for a law that has every moment. It takes the integer k >= 1 first.
    moment: Callable[..., Formula] | None = None


BLURRED_STUDENT = "blurred_student"  # of (x, σ, df); with df = 1 it is the Voigt profile


def _line(*_: Formula) -> tuple[Term, Term]:
    return -INFINITY, INFINITY


def _half_line(*_: Formula) -> tuple[Term, Term]:
    return 0, INFINITY


def _student(x: Formula, df: Formula) -> Formula:
    height = call("gamma", (df + 1) / 2) / (sqrt(df * PI) * call("gamma", df / 2))
    return height * (1 + x**2 / df) ** (-(df + 1) / 2)


def _symmetric_moment(k: int, loc: Formula, scale: Formula, even: Callable[[int], int]) -> Formula:
    """Of loc + scale·Z, where `even` gives the even moments of a symmetric Z."""
    return reduce(
        add, (comb(k, j) * even(j) * scale**j * loc ** (k - j) for j in range(0, k + 1, 2))
    )


def _poisson_moment(k: int, mean: Formula) -> Formula:
    """Touchard's polynomial, whose coefficients count partitions into j blocks."""

    def partitions(j: int) -> int:
        return sum((-1) ** i * comb(j, i) * (j - i) ** k for i in range(j)) // factorial(j)

    return reduce(add, (partitions(j) * mean**j for j in range(1, k + 1)))


def _normal_tail(z: Formula) -> Formula:
    return call("erfc", z / sqrt(2)) / 2


def _blurred_exponential(x: Formula, sigma: Formula, rate: Formula) -> Formula:
    return rate * exp(rate * (rate * sigma**2 / 2 - x)) * _normal_tail(rate * sigma - x / sigma)


def _blurred_laplace(x: Formula, sigma: Formula, loc: Formula, scale: Formula) -> Formula:
    right, left = (_blurred_exponential(u, sigma, 1 / scale) for u in (x - loc, loc - x))
    return (right + left) / 2


def _blurred_uniform(x: Formula, sigma: Formula, a: Formula, b: Formula) -> Formula:
    return (_normal_tail((x - b) / sigma) - _normal_tail((x - a) / sigma)) / (b - a)


FAMILIES = {
    family.name: family
    for family in (
        Family(
            "Normal",
            ("mean", "sd"),
            lambda mean, sd: (sd > 0,),
            _line,
            lambda x, mean, sd: exp(-((x - mean) ** 2) / (2 * sd**2)) / (sd * sqrt(2 * PI)),
            lambda rng, shape, mean, sd: rng.normal(mean, sd, shape),
            stability=2,
            moment=lambda k, mean, sd: _symmetric_moment(
                k, mean, sd, lambda j: prod(range(1, j, 2))
            ),
        ),
        Family(
            "Cauchy",
            ("loc", "scale"),
            lambda loc, scale: (scale > 0,),
            _line,
            lambda x, loc, scale: scale / (PI * (scale**2 + (x - loc) ** 2)),
            lambda rng, shape, loc, scale: loc + scale * rng.standard_cauchy(shape),
            blurred=lambda x, sigma, loc, scale: (
                call(BLURRED_STUDENT, (x - loc) / scale, sigma / scale, 1) / scale
            ),
            stability=1,
        ),
        Family(
            "Laplace",
            ("loc", "scale"),
            lambda loc, scale: (scale > 0,),
            _line,
            lambda x, loc, scale: exp(-abs(x - loc) / scale) / (2 * scale),
            lambda rng, shape, loc, scale: rng.laplace(loc, scale, shape),
            blurred=_blurred_laplace,
            moment=lambda k, loc, scale: _symmetric_moment(k, loc, scale, factorial),
        ),
        Family(
            "StudentT",
            ("df",),
            lambda df: (df > 0,),
            _line,
            _student,
            lambda rng, shape, df: rng.standard_t(df, shape),
            blurred=lambda x, sigma, df: call(BLURRED_STUDENT, x, sigma, df),
        ),
        Family(
            "Uniform",
            ("a", "b"),
            lambda a, b: (a < b,),
            lambda a, b: (a, b),
            lambda x, a, b: 1 / (b - a),
            lambda rng, shape, a, b: rng.uniform(a, b, shape),
            blurred=_blurred_uniform,
            moment=lambda k, a, b: (
                reduce(add, (a**j * b ** (k - j) for j in range(k + 1))) / (k + 1)
            ),
        ),
        Family(
            "Exponential",
            ("rate",),
            lambda rate: (rate > 0,),
            _half_line,
            lambda x, rate: rate * exp(-rate * x),
            lambda rng, shape, rate: rng.exponential(1 / rate, shape),
            blurred=_blurred_exponential,
            moment=lambda k, rate: factorial(k) / rate**k,
        ),
        Family(
            "ChiSquare",
            ("df",),
            lambda df: (df > 0,),
            _half_line,
            lambda x, df: x ** (df / 2 - 1) * exp(-x / 2) / (2 ** (df / 2) * call("gamma", df / 2)),
            lambda rng, shape, df: rng.chisquare(df, shape),
            moment=lambda k, df: reduce(mul, (df + 2 * j for j in range(k))),
        ),
        Family(
            "Bernoulli",
            ("p",),
            lambda p: (p >= 0, p <= 1),
            lambda p: (0, 1),
            lambda k, p: k * p + (1 - k) * (1 - p),
            lambda rng, shape, p: rng.binomial(1, p, shape),
            discrete=True,
        ),
        Family(
            "Poisson",
            ("mean",),
            lambda mean: (mean > 0,),
            _half_line,
            lambda k, mean: exp(-mean) * mean**k / call("factorial", k),
            lambda rng, shape, mean: rng.poisson(mean, shape),
            discrete=True,
            moment=_poisson_moment,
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
