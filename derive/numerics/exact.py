"""The exact value of a formula, where it has one that we can write down."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeAlias

from flint import arb, fmpq

from derive.errors import InputError
from derive.language.formula import (
    ALLOWED_SIGNS,
    Call,
    Constant,
    Derivative,
    Formula,
    Limit,
    Number,
    Piecewise,
    Ranged,
    Relation,
    Symbol,
)
from derive.numerics.constants import PI, Closed, Exact, atom, exponential, sign
from derive.numerics.failures import NoEnclosure, OutOfTime, Unknown, check_time, time_limit
from derive.numerics.identities import is_integer, value_of
from derive.numerics.intervals import Interval, fmpq_of, fraction_of

Point: TypeAlias = Mapping[str, Fraction | int | arb | Interval | Exact]  # as callers give it
Scope: TypeAlias = Mapping[str, Interval | Exact]

NOWHERE: Point = {}

_MOST_SUMMANDS = 2000


def exact(formula: Formula, at: Point = NOWHERE) -> Fraction | None:
    """The value, if it is certainly defined and can be shown to be this rational."""
    try:
        with time_limit(1):
            value = closed_form(formula, scope_of(at))
    except (NoEnclosure, OutOfTime):
        return None
    return None if isinstance(value, Closed) else fraction_of(value)


def scope_of(at: Point) -> Scope:
    return {name: _given(value) for name, value in at.items()}


def _given(value: Fraction | int | arb | Interval | Exact) -> Interval | Exact:
    if isinstance(value, Fraction | int):
        return fmpq_of(value)
    return Interval.of(value) if isinstance(value, arb) else value


def look_up(name: str, scope: Scope) -> Interval | Exact:
    if name not in scope:
        raise InputError(f"{name} has no value")
    return scope[name]


def closed_form(
    node: Formula, scope: Scope, other: Callable[[Formula, Scope], Interval] | None = None
) -> Exact:
    """`other` encloses the parts that have no closed form, such as integrals."""
    match node:
        case Number(value):
            return fmpq_of(value)
        case Symbol(name):
            given = look_up(name, scope)
            if not isinstance(given, Interval):
                return given
            is_short = given.is_point and (given.low == 0 or 2.0**-999 < given.size < 2.0**999)
            return given.low.fmpq() if is_short else atom("within", given, name)
        case Constant("pi" | "e" as name):
            return PI if name == "pi" else exponential(fmpq(1))
        case Call(name, args):
            return value_of(name, *(closed_form(arg, scope, other) for arg in args))
        case Piecewise(cases):
            for case, condition in cases:
                if all(_is_true(relation, scope, other) for relation in condition):
                    return closed_form(case, scope, other)
        case Ranged("Sum", body, variable, low, high) if other is None:
            first, last = closed_form(low, scope), closed_form(high, scope)
            if is_integer(first) and is_integer(last) and sign(last - first - _MOST_SUMMANDS) < 0:
                total: Exact = fmpq(0)
                for k in range(int(first.p), int(last.p) + 1):
                    check_time()
                    total = value_of("+", total, closed_form(body, {**scope, variable: fmpq(k)}))
                    if isinstance(total, Closed) and len(total.terms) > 50:
                        break
                else:
                    return total
        case Limit() | Derivative() if other is None:
            from derive.numerics.operators.dispatch import exactly  # it is built on this module

            return exactly(node, scope)
    if other is None:
        raise Unknown("there is no closed form")
    values = other(node, scope)
    return closed_form(Symbol(""), {"": Interval(values.low, values.high)})


def _is_true(
    relation: Relation, scope: Scope, other: Callable[[Formula, Scope], Interval] | None
) -> bool:
    return (
        sign(closed_form(relation.left - relation.right, scope, other))
        in ALLOWED_SIGNS[relation.sign]
    )
