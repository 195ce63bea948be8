"""A formula turned into a function, for evaluation at many points."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from typing import Any, TypeAlias

from flint import arb, fmpq

from derive.language.defined import rational
from derive.language.formula import Call, Formula, Symbol
from derive.language.functions import FUNCTIONS
from derive.language.laws import BLURRED_STUDENT
from derive.language.shapes import depends, spelled_out
from derive.numerics.balls import Box
from derive.numerics.failures import NoEnclosure, OutOfReach
from derive.numerics.identities import is_integer
from derive.numerics.intervals import Interval
from derive.numerics.special import student

Compiled: TypeAlias = Callable[[Mapping[str, Any]], Any]

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
MEROMORPHIC = "exp sin cos tan sinh cosh tanh erf erfc gamma digamma".split()  # noqa: SIM905


class Arithmetic:
    """Compiles formulas in the variables `names`; the other symbols take their values from `box`.

    A function gives a result that is not finite wherever it cannot vouch for a value.
    """

    functions: Mapping[str, Callable[..., Any]] = {}
    divide: Callable[[Any, Any], Any] = operator.truediv

    def __init__(self, box: Box, *names: str) -> None:
        self.box, self.names = box, names

    def compile(self, node: Formula) -> Compiled:
        match node:
            case Symbol(name) if name in self.names:
                return operator.itemgetter(name)
            case _ if not depends(node, *self.names):
                exactly = rational(node)
                return self.constant(
                    arb(fmpq(*exactly.as_integer_ratio())) if exactly else self.box.ball(node)
                )
            case Call("neg", (a,)):
                f = self.compile(a)
                return lambda at: -f(at)
            case Call("**", (a, b)):
                f, g = self.compile(a), self.compile(b)
                if not depends(b, *self.names) and is_integer(n := self.box.constant(b)):
                    if not n:
                        return self.compile(0 * a + 1)
                    whole, raised = int(n.p), self.whole_power
                    return lambda at: raised(f(at), whole)
                return lambda at: self.power(f(at), g(at))
            case Call("/", (a, b)):
                f, g, divide = self.compile(a), self.compile(b), self.divide
                return lambda at: divide(f(at), g(at))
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

    def constant(self, value: arb) -> Compiled:
        raise NotImplementedError

    def is_finite(self, x: Any) -> bool:
        return bool(x.is_finite())

    def whole_power(self, x: Any, n: int) -> Any:
        raise NotImplementedError

    def power(self, x: Any, p: Any) -> Any:
        return (p * self.functions["log"](x)).exp()

    def other(self, node: Formula) -> Compiled:
        raise NotImplementedError


class Balls(list[arb]):
    """Many balls, combined place by place, so that a formula is walked once for them all."""

    def __add__(self, other: Iterable[arb]) -> Balls:
        return Balls(map(operator.add, self, other))

    def __sub__(self, other: Iterable[arb]) -> Balls:
        return Balls(map(operator.sub, self, other))

    def __mul__(self, other: Iterable[arb]) -> Balls:  # type: ignore[override]
        return Balls(map(operator.mul, self, other))

    def __truediv__(self, other: Iterable[arb]) -> Balls:
        return Balls(map(operator.truediv, self, other))

    def __neg__(self) -> Balls:
        return Balls(map(operator.neg, self))


def _each(f: Callable[..., arb]) -> Callable[..., Balls]:
    def mapped(xs: Balls, *parameters: arb) -> Balls:
        if all(map(arb.is_finite, xs)):
            return Balls(map(f, xs, *map(repeat, parameters)))
        return Balls(f(x, *parameters) if x.is_finite() else x for x in xs)

    return mapped


class Real(Arithmetic):
    """On a list of narrow real balls, for one variable."""

    functions = {  # noqa: RUF012
        **{
            name: _each(getattr(arb, FUNCTIONS[name].arb or name))
            for name in (*MEROMORPHIC, "log", "sqrt", "asin", "acos", "atan", "loggamma")
        },
        "abs": _each(abs),
        BLURRED_STUDENT: _each(student.density),
    }

    def compile(self, node: Formula) -> Compiled:
        is_mass = isinstance(node, Call) and node.name == "cap_mass"
        return self.other(node) if is_mass else super().compile(node)  # not as an integral

    def constant(self, value: arb) -> Compiled:
        return lambda at: Balls([value] * len(at[self.names[0]]))

    def is_finite(self, x: Balls) -> bool:
        return True  # each ball is checked by itself

    def whole_power(self, xs: Balls, n: int) -> Balls:
        return xs * xs if n == 2 else Balls(map(pow, xs, repeat(arb(n))))

    def power(self, xs: Balls, ps: Balls) -> Balls:
        pairs = zip(xs, ps, strict=True)
        return Balls(x**p if x.is_finite() and p.is_finite() else arb.nan() for x, p in pairs)

    def other(self, node: Formula) -> Compiled:
        def by_intervals(x: arb) -> arb:
            try:
                return self.box.where(self.names[0], Interval.of(x)).ball(node)
            except OutOfReach:
                raise
            except NoEnclosure:
                return arb.nan()

        return lambda at: Balls(map(by_intervals, at[self.names[0]]))
