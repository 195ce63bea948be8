"""A formula turned into a function, for evaluation at many real or complex balls."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from flint import acb, arb

from derive.language.formula import Call, Formula, Ranged, Symbol
from derive.language.functions import FUNCTIONS
from derive.language.laws import BLURRED_STUDENT
from derive.numerics import student
from derive.numerics.balls import Box
from derive.numerics.closed import enclosure
from derive.numerics.failures import NoEnclosure, check_time
from derive.numerics.identities import is_integer
from derive.numerics.intervals import Interval
from derive.numerics.shapes import depends, spelled_out

Compiled: TypeAlias = Callable[[Mapping[str, Any]], Any]

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_MEROMORPHIC = "exp sin cos tan sinh cosh tanh erf erfc gamma digamma".split()  # noqa: SIM905
_NOT_ANALYTIC = acb(arb.nan(), arb.nan())


class Arithmetic:
    """Compiles formulas in the variables `names`; the other symbols take their values from `box`.

    A function gives a result that is not finite wherever it cannot vouch for a value.
    """

    functions: Mapping[str, Callable[..., Any]] = {}

    def __init__(self, box: Box, *names: str) -> None:
        self.box, self.names = box, names

    def compile(self, node: Formula) -> Compiled:
        match node:
            case Symbol(name) if name in self.names:
                return operator.itemgetter(name)
            case _ if not depends(node, *self.names):
                value = self.constant(self.box.ball(node))
                return lambda at: value
            case Call("neg", (a,)):
                f = self.compile(a)
                return lambda at: -f(at)
            case Call("**", (a, b)):
                f, g = self.compile(a), self.compile(b)
                if not depends(b, *self.names) and is_integer(n := self.box.constant(b)) and n:
                    whole, raised = int(n.p), self.whole_power  # type: ignore[union-attr]
                    return lambda at: raised(f(at), whole)
                return lambda at: self.power(f(at), g(at))
            case Call(name, (a, b)) if name in _OPERATORS:
                f, g, combine = self.compile(a), self.compile(b), _OPERATORS[name]
                return lambda at: combine(f(at), g(at))
            case Call(name, (a, *rest)) if name in self.functions and not any(
                depends(each, *self.names) for each in rest
            ):
                f, function = self.compile(a), self.functions[name]
                parameters, is_finite = [self.box.ball(each) for each in rest], self.is_finite
                return lambda at: function(x, *parameters) if is_finite(x := f(at)) else x
            case Call() if (simpler := spelled_out(node)) is not None:
                return self.compile(simpler)
        return self.other(node)

    def constant(self, value: arb) -> Any:
        return value

    def is_finite(self, x: Any) -> bool:
        return bool(x.is_finite())

    def whole_power(self, x: Any, n: int) -> Any:
        raise NotImplementedError

    def power(self, x: Any, p: Any) -> Any:
        return (p * self.functions["log"](x)).exp()

    def other(self, node: Formula) -> Compiled:
        raise NotImplementedError


class Real(Arithmetic):
    """On narrow real balls."""

    functions = {  # noqa: RUF012
        **{
            name: getattr(arb, FUNCTIONS[name].arb or name)
            for name in (*_MEROMORPHIC, "log", "sqrt", "asin", "acos", "atan", "loggamma")
        },
        "abs": abs,
        BLURRED_STUDENT: student.density,
    }

    def whole_power(self, x: arb, n: int) -> arb:
        return x * x if n == 2 else x**n

    def power(self, x: arb, p: arb) -> arb:
        return x**p if x.is_finite() and p.is_finite() else arb.nan()

    def other(self, node: Formula) -> Compiled:
        def by_intervals(at: Mapping[str, arb]) -> arb:
            scope = {**self.box.scope, **{name: Interval.of(x) for name, x in at.items()}}
            return Box(scope, self.box.laws).ball(node)

        return by_intervals


def _log(z: acb) -> acb:
    return z.log(analytic=True)


def _off_the_cuts(f: Callable[[acb], acb], clear: Callable[[acb], bool]) -> Callable[[acb], acb]:
    return lambda z: f(z) if clear(z) else _NOT_ANALYTIC


def _loggamma(z: acb) -> acb:
    """The mean value form is far tighter than Arb's own on a wide ball."""
    return z.mid().lgamma() + z.digamma() * (z - z.mid()) if z.real > 0 else _NOT_ANALYTIC


def _square(z: acb) -> acb:
    x, y = z.real, z.imag
    low = x.abs_lower() ** 2 - y.abs_upper() ** 2
    return acb(low.union(x.abs_upper() ** 2 - y.abs_lower() ** 2), 2 * x * y)


class Analytic(Arithmetic):
    """On complex rectangles. A finite result shows that the formula is analytic there."""

    functions = {  # noqa: RUF012
        **{name: getattr(acb, name) for name in _MEROMORPHIC},
        "log": _log,
        "sqrt": lambda z: z.sqrt(analytic=True),
        "asin": _off_the_cuts(acb.asin, lambda z: abs(z.real) < 1),
        "acos": _off_the_cuts(acb.acos, lambda z: abs(z.real) < 1),
        "atan": _off_the_cuts(acb.atan, lambda z: z.real != 0 or abs(z.imag) < 1),
        "loggamma": _loggamma,
        "gamma": lambda z: _loggamma(z).exp() if z.real > 2 else z.gamma(),
        "LambertW": _off_the_cuts(acb.lambertw, lambda z: z.real > -arb(-1).exp()),
        "LambertW_lower": _off_the_cuts(
            lambda z: z.lambertw(-1, middle=True), lambda z: -arb(-1).exp() < z.real < 0
        ),
        BLURRED_STUDENT: student.disc,
    }

    def compile(self, node: Formula) -> Compiled:
        # Far from 0 these logarithms are analytic, though their arguments wind around the origin.
        match node:
            case Call("log", (Call("cosh", (u,)),)):
                f = self.compile(u)
                return lambda at: _log_of_sum(z := f(at), -z) - arb.const_log2()
            case Call("log", (Call("+", (a, b)),)) if _is_exp(a) or _is_exp(b):
                f, g = (self.compile(_logarithm(each)) for each in (a, b))
                plain = super().compile(node)
                return lambda at: x if (x := plain(at)).is_finite() else _log_of_sum(f(at), g(at))
        try:
            return super().compile(node)
        except NoEnclosure:
            return lambda at: _NOT_ANALYTIC

    def constant(self, value: arb) -> acb:
        return acb(value)

    def whole_power(self, z: acb, n: int) -> acb:
        if n < 0:
            return self.whole_power(1 / z, -n) if n > -4 else self._by_logarithm(z, n, 1 / z)
        return z if n == 1 else self._by_logarithm(z, n, z)

    def _by_logarithm(self, z: acb, n: int, base: acb) -> acb:
        """Repeated squaring turns the rectangle each time, and so widens it."""
        if abs(n) > 3 and z.real != 0:
            return (n * _log(z)).exp() if z.real > 0 else (n * _log(-z)).exp() * (1 - n % 2 * 2)
        if abs(n) > 3:
            size = base.abs_upper() ** abs(n)
            return acb(arb(0, size), arb(0, size)) if base.is_finite() else base
        return _square(base) * base if n == 3 else _square(base)

    def other(self, node: Formula) -> Compiled:
        match node:
            case Ranged("Integral", body, variable, low, high):
                f = Analytic(self.box, variable, *self.names).compile(body)
                ends = self.compile(low), self.compile(high)
                return lambda at: _segment(f, variable, at, *(end(at) for end in ends))
            case Ranged("Sum", body, variable, low, high) if not depends(low - high, *self.names):
                first, last = (enclosure(self.box.constant(end)).ball for end in (low, high))
                if first.is_integer() and last.is_integer() and last - first < 10_000:
                    f = Analytic(self.box, variable, *self.names).compile(body)
                    run = range(int(first.unique_fmpz()), int(last.unique_fmpz()) + 1)
                    return lambda at: sum((f({**at, variable: acb(k)}) for k in run), acb(0))
        return lambda at: _NOT_ANALYTIC


def _is_exp(node: Formula) -> bool:
    return isinstance(node, Call) and node.name == "exp"


def _logarithm(node: Formula) -> Formula:
    return node.args[0] if isinstance(node, Call) and _is_exp(node) else Call("log", (node,))


def _log_of_sum(a: acb, b: acb) -> acb:
    """log(exp(a) + exp(b)), continued from the real line."""
    if (a - b).real.mid() < 0:
        a, b = b, a
    return a + _log(1 + (b - a).exp())


def _segment(f: Compiled, name: str, at: Mapping[str, acb], a: acb, b: acb) -> acb:
    """A rough enclosure of the integral along a straight line, which is analytic in `at`."""

    def mean(t: arb, depth: int) -> acb:
        check_time()
        if depth >= 3:
            value = f({**at, name: a + (b - a) * t if a.rad() < b.rad() else b + (a - b) * (1 - t)})
            if value.is_finite() or depth > 7:
                return value
        half = t.rad() / 2
        left = mean(arb(t.mid() - half, half), depth + 1)
        return (left + mean(arb(t.mid() + half, half), depth + 1)) / 2 if left.is_finite() else left

    return (b - a) * mean(arb(0.5, 0.5), 0)
