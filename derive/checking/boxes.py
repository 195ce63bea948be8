"""Formulas as straight-line programs, to be enclosed on many boxes."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import arb, arb_series, ctx

from derive.language.formula import Call, Formula, Symbol
from derive.language.traversal import free_symbols
from derive.numerics.balls import bounds
from derive.numerics.failures import NoEnclosure, Unknown
from derive.numerics.intervals import Interval
from derive.numerics.ranges import apply


def _power(x: arb_series, p: arb_series) -> arb_series:
    if len(p) <= 1 and p[0].is_integer() and 0 < p[0] <= _MULTIPLIED:
        return reduce(operator.mul, [x] * int(p[0].unique_fmpz()))
    return (p * x.log()).exp()


_MULTIPLIED = 64
_ANALYTIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    **{
        name: getattr(arb_series, name)
        for name in ("exp", "log", "sqrt", "sin", "cos", "atan", "asin", "erf", "erfc", "gamma")
    },
    "**": _power,
}


class Program:
    """Several formulas in `names`, with each common part computed once."""

    def __init__(self, names: Sequence[str], *formulas: Formula) -> None:
        self._slots: dict[Formula, int] = {Symbol(name): i for i, name in enumerate(names)}
        self._steps: list[tuple[str, list[int]] | Interval] = []
        self._results = [self._slot(each) for each in formulas]

    def _slot(self, node: Formula) -> int:
        if node not in self._slots:
            if not free_symbols(node):
                self._steps.append(bounds(node))
            elif isinstance(node, Call):
                self._steps.append((node.name, [self._slot(arg) for arg in node.args]))
            else:
                raise Unknown("only functions can be compiled")
            self._slots[node] = len(self._slots)
        return self._slots[node]

    def ranges(self, box: Sequence[Interval], lenient: bool) -> list[Interval] | None:
        """None if a formula may be undefined; if `lenient`, such points are passed over."""
        values = list(box)
        with suppress(NoEnclosure):
            for step in self._steps:
                if isinstance(step, tuple):
                    step = apply(step[0], [values[i] for i in step[1]], lenient)
                values.append(step)
            return [values[i] for i in self._results]
        return None

    def series(self, x: arb, length: int) -> list[arb] | None:
        """Of the first formula in one variable, balls that hold its Taylor coefficients at each
        point of `x`. None unless it is analytic there."""
        values = [arb_series([x, 1], prec=length)]
        cap, ctx.cap = ctx.cap, length
        try:
            for step in self._steps:
                if isinstance(step, Interval):
                    values.append(arb_series([step.ball], prec=length))
                    continue
                name, args = step[0], [values[i] for i in step[1]]
                if name not in _ANALYTIC or (name == "/" and not args[1][0] != 0):
                    return None
                values.append(_ANALYTIC[name](*args))
                if values[-1].prec < length or not all(c.is_finite() for c in values[-1].coeffs()):
                    return None
        except (ValueError, ZeroDivisionError):  # FLINT's word for a singularity
            return None
        finally:
            ctx.cap = cap
        return [values[self._results[0]][k] for k in range(length)]
