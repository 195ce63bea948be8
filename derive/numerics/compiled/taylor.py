"""Taylor coefficients of a formula, enclosed at every point of a ball."""

from collections.abc import Callable

from flint import arb, arb_series, ctx

from derive.language.formula import Formula
from derive.numerics.balls import Box
from derive.numerics.compiled.arithmetic import Arithmetic, Compiled
from derive.numerics.failures import OutOfReach, Unknown

_ANY_LENGTH = 10**6


def series(formula: Formula, name: str, at: arb, box: Box, length: int) -> list[arb]:
    """f(at), f'(at), f''(at)/2, ... for a formula without kinks or operators."""
    return compiled_series(formula, name, box)(at, length)


def compiled_series(formula: Formula, name: str, box: Box) -> Callable[[arb, int], list[arb]]:
    """As `series`, for use at many points."""
    f = _Series(box, name).compile(formula)

    def coefficients(at: arb, length: int) -> list[arb]:
        outer, ctx.cap = ctx.cap, length + 1
        try:
            values = f({name: arb_series([at, 1])})
        except (ValueError, ZeroDivisionError):  # flint's answer to a divisor that may be zero
            raise Unknown("the formula may not be smooth") from None
        finally:
            ctx.cap = outer
        found = [values[k] for k in range(length)]
        if values.prec < length or not all(c.is_finite() for c in found):
            raise Unknown("the formula may not be smooth")
        return found

    return coefficients


def _digamma(x: arb_series) -> arb_series:
    ctx.cap += 1
    try:
        at = arb_series([x[0], 1])
        slope = at.lgamma().derivative() if x[0] > 0 else at.gamma().derivative() / at.gamma()
    finally:
        ctx.cap -= 1
    return slope(arb_series([0, *x.coeffs()[1:]]))


class _Series(Arithmetic):
    functions = {  # noqa: RUF012
        **{
            name: getattr(arb_series, name)
            for name in "exp log sqrt sin cos tan asin acos atan erf erfc gamma".split()  # noqa: SIM905
        },
        "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
        "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
        "tanh": lambda x: 1 - 2 / ((2 * x).exp() + 1),
        "loggamma": arb_series.lgamma,
        "digamma": _digamma,
        "LambertW": arb_series.lambertw,
        "LambertW_lower": lambda x: x.lambertw(-1),
    }

    def constant(self, value: arb) -> Compiled:
        flat = arb_series([value], prec=_ANY_LENGTH)
        return lambda at: flat

    def divide(self, x: arb_series, y: arb_series) -> arb_series:
        return x * y.inv()  # flint's own division would cancel a common zero

    def is_finite(self, x: arb_series) -> bool:
        return bool(x[0].is_finite())

    def whole_power(self, x: arb_series, n: int) -> arb_series:
        if n < 0:
            return self.whole_power(x.inv(), -n)
        if n == 1:
            return x
        half = self.whole_power(x, n // 2)
        return half * half * x if n % 2 else half * half

    def other(self, node: Formula) -> Compiled:
        raise OutOfReach("the formula has no Taylor series that can be computed")
