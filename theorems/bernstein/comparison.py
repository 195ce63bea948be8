"""Each theorem whose hypotheses a law meets, with its constants and its radius."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from flint import arb, ctx

from derive.derivation.quantity import Quantity
from derive.errors import InputError, NoAnswer, unknown
from derive.language.formula import Formula, Number, Symbol, call, equal, exp, formula
from derive.language.laws import FAMILIES
from derive.language.traversal import free_symbols
from derive.numerics.balls import bounds
from derive.numerics.compare import holds
from derive.numerics.decimals import approximate, certain_digits
from derive.numerics.failures import NoEnclosure, OutOfTime, Undefined, time_limit
from derive.numerics.intervals import Interval
from derive.numerics.value import Value
from derive.syntax.context import Context
from derive.syntax.plain import plain
from theorems.bernstein.catalogue import theorem
from theorems.bernstein.variable import MEAN, VARIANCE, NotMet, Variable, above

Measured = Mapping[str, Interval]
_SETTINGS = ("n", "x", "eps", "L")
_SECONDS_A_THEOREM = 10.0


@dataclass(frozen=True, slots=True)
class Row:
    """One use of a theorem. If it does not apply, `reason` says why."""

    theorem: str
    applied_to: str
    constants: Mapping[str, Value] = field(default_factory=dict)
    radius: Quantity | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Comparison:
    subject: str
    variance: Quantity
    psi1: Quantity  # of f less its mean
    rows: tuple[Row, ...]

    @property
    def best(self) -> Row | None:
        valued = {i: r.radius.value for i, r in enumerate(self.rows) if r.radius and r.radius.value}
        return self.rows[min(valued, key=lambda i: Decimal(valued[i]))] if valued else None


class _Imprecise(Exception):
    """An enclosure is too wide for the digits that were asked for."""


def constants(
    law: str, *assume: str, digits: int = 15, **values: str | int | Fraction
) -> Comparison:
    """As `derive bernstein`: `constants("Poisson(3)", n=1000, x="log(20)")`."""
    return compare(law, Context.of(assume, (f"{name} = {x}" for name, x in values.items())), digits)


def compare(law: str, context: Context, digits: int = 15) -> Comparison:
    """`law` is a named law, or a function of a variable to which `context` gives one."""
    variable = _variable(law, context)
    settings = _settings(law, context)
    subject = f"f = {plain(variable.f)}, {variable.name} ~ {plain(variable.law)}"
    for factor in (1, 2, 4, 8):
        with ctx.workprec(factor * (int(3.33 * digits) + 30)), suppress(_Imprecise):
            return _Comparer(variable, settings, digits).comparison(subject)
    raise NoAnswer(f"{digits} digits could not be certified; ask for fewer with --digits")


def _variable(text: str, context: Context) -> Variable:
    head = re.match(r"\s*(\w+)", text)
    if head and head[1] in FAMILIES and "~" not in text:
        variable = Variable(Symbol("X"), "X", context.law(text))
    elif "~" in text:
        (declared,) = Context().let(*context.definitions.values()).assume(text).domain.laws[:1] or [
            None
        ]
        if not declared:
            raise InputError(f"'{text}' is neither a law nor a function of a variable")
        variable = Variable(Symbol(declared.name), declared.name, declared.law)
    elif head and head[1][0].isupper() and not context.domain.laws and "(" in text:
        raise unknown("law", head[1], FAMILIES)
    else:
        f, laws = context.formula(text), context.domain.law_of
        if len(names := free_symbols(f) & laws.keys()) != 1:
            raise InputError(
                f"'{text}' must be a law such as Normal(0, 1), or a function of exactly one "
                "variable that has one, as with --assume 'X ~ Normal(0, 1)'"
            )
        variable = Variable(f, *names, laws[next(iter(names))])
    if missing := sorted(
        free_symbols(*variable.law.args) | free_symbols(variable.f) - {variable.name}
    ):
        raise InputError(f"{missing[0]} has no value; give it one with --set {missing[0]}=...")
    for condition in (*variable.law.valid, *context.domain.relations):
        if free_symbols(condition):
            raise InputError(f"cannot use the assumption {plain(condition)}; only laws are read")
        if not holds(condition):
            raise InputError(f"{plain(variable.law)} needs {plain(condition)}, which is false")
    return variable


def _settings(text: str, context: Context) -> dict[str, Formula]:
    settings = {name: value for name, value in context.values.items() if name in _SETTINGS}
    for name, value in settings.items():
        needs = [value >= 0 if name == "L" else value > 0]
        needs += [equal(value, call("floor", value))] if name == "n" else []
        if free_symbols(value) or not all(map(holds, needs)):
            kind = {"n": "a positive integer", "L": "a number >= 0"}.get(name, "a positive number")
            raise InputError(f"--set: {name} must be {kind}, not {plain(value)}")
    if ("n" in settings) != ("x" in settings):
        raise InputError("a radius needs both --set n=... and --set x=...")
    said = [
        text,
        *map(plain, context.statements),
        *(plain(d.body) for d in context.definitions.values()),
    ]
    used = {*_SETTINGS, *re.findall(r"\w+", " ".join(said))}
    for name in context.values.keys() - used:
        raise unknown("parameter", name, _SETTINGS)
    return settings


@dataclass(frozen=True)
class _Comparer:
    variable: Variable
    settings: Mapping[str, Formula]
    digits: int

    def comparison(self, subject: str) -> Comparison:
        variance = self._quantity("variance", lambda: self.variable.variance)
        psi1 = self._quantity("psi1", lambda: self._centred_norm)
        return Comparison(subject, variance, psi1, tuple(self._row(*use) for use in self._uses()))

    def _uses(self) -> Iterator[tuple[str, str, Callable[[], Measured]]]:
        f = self.variable.f
        yield "4", "f", lambda: {"b": abs(self._variance_exists().highest - self.variable.mean)}
        yield "5", "f - E[f]", lambda: {"N": self._centred_norm}
        if self._sign_of_mean:
            yield "5", "f", lambda: {"N": self.variable.psi1(f, self._abscissa)}
        yield "6a", "f", lambda: self._gaussian(self._eps())
        yield "6", "f", self._three_quarters
        yield "7", "f - E[f]", lambda: self._excess(f - MEAN, self._level())
        if self._sign_of_mean == 1 and "L" in self.settings:  # as printed, which needs E[f] >= 0
            yield "7", "f", lambda: self._excess(f, self.settings["L"])

    def _variance_exists(self) -> Variable:
        _ = self.variable.variance
        return self.variable

    @cached_property
    def _sign_of_mean(self) -> int | None:
        with suppress(NotMet, NoEnclosure):
            return self.variable.mean.sign
        return None

    @cached_property
    def _abscissa(self) -> arb:
        return self.variable.abscissa(abs(self.variable.f), "f")

    @cached_property
    def _square_abscissa(self) -> arb:
        return self.variable.abscissa(self.variable.f**2, "f**2")

    @cached_property
    def _upper_abscissa(self) -> arb:
        return self.variable.abscissa(above(self.variable.f, formula(0)), "the positive part of f")

    @cached_property
    def _centred_norm(self) -> Interval:
        return self.variable.psi1(self.variable.f - MEAN, self._abscissa)

    @property
    def _square(self) -> Formula:
        return (self.variable.f - MEAN) ** 2 - VARIANCE

    def _three_quarters(self) -> Measured:
        norm = self.variable.psi1(self._square, self._square_abscissa)
        if "n" in self.settings and not holds(2 * self.settings["x"] <= self.settings["n"]):
            raise NotMet("(22) needs x <= n/2")
        return {"N": norm}

    def _gaussian(self, eps: Formula) -> Measured:
        if not (chosen := bounds(eps)).high < self._square_abscissa:
            raise NotMet(f"eps must be below {self._square_abscissa.str(6, radius=False)}")
        level = self.variable.expectation(exp(eps * self._square)).ball.log() / chosen.ball
        return {"eps": chosen, "L": abs(Interval.of(level))}

    def _excess(self, f: Formula, level: Formula) -> Measured:
        norm = self.variable.psi1(above(f, level), self._upper_abscissa)
        return {"L": bounds(level), "eps_L": norm}

    def _eps(self) -> Formula:
        """The user's, or else the best for the radius. Every choice gives a valid bound."""
        top = min(0.99 * float(self._square_abscissa), 1e3 / self._spread**2)
        plausible = min(top / 4, 1 / self._spread**2)
        return self._choice("eps", "6a", self._gaussian, (top / 1e8, plausible, top), 24)

    def _level(self) -> Formula:
        _, spread = self._upper_abscissa, self._spread

        def measure(level: Formula) -> Measured:
            with ctx.workprec(20):
                return self._excess(self.variable.f - MEAN, level)

        return self._choice("L", "7", measure, (spread / 2, spread, 10 * spread), 5)

    @property
    def _spread(self) -> float:
        if not 1e-200 < (variance := float(self.variable.variance.low)) < 1e200:
            raise NoEnclosure("f is constant, or its scale is too extreme to choose a parameter")
        return math.sqrt(variance)

    def _choice(
        self,
        name: str,
        number: str,
        measure: Callable[[Formula], Measured],
        scale: tuple[float, float, float],
        steps: int,
    ) -> Formula:
        low, plausible, high = scale

        def radius(logarithm: float) -> float:
            with suppress(NoEnclosure):
                measured = measure(_rounded(math.exp(logarithm), 15))
                return float(self._evaluated(theorem(number).formula, measured).high)
            return math.inf

        if "n" not in self.settings:
            return self.settings.get(name) or _rounded(plausible, 2)
        return self.settings.get(name) or _rounded(
            math.exp(_minimiser(radius, math.log(low), math.log(high), steps)), 2 + steps // 4
        )

    def _evaluated(self, of: Formula, measured: Measured) -> Interval:
        given = {name: bounds(self.settings[name]) for name in ("n", "x") if name in self.settings}
        return bounds(of, {**given, "V": self.variable.variance, **measured})

    def _row(self, number: str, applied_to: str, measure: Callable[[], Measured]) -> Row:
        bound = theorem(number)
        try:
            with time_limit(_SECONDS_A_THEOREM):
                self._variance_exists()
                measured = measure()
        except NotMet as error:
            return Row(number, applied_to, reason=str(error))
        except (NoEnclosure, OutOfTime) as error:
            why = str(error) or "time ran out"
            return Row(number, applied_to, reason=f"its hypothesis could not be checked: {why}")
        derived = {name: self._evaluated(x, measured) for name, x in bound.context.values.items()}
        constants = {name: self._value(x) for name, x in {**derived, **measured}.items()}
        value = (
            self._value(self._evaluated(bound.formula, measured)) if "n" in self.settings else None
        )
        written = Context().formula(bound.within)
        return Row(number, applied_to, constants, Quantity("radius", exact=written, number=value))

    def _quantity(self, name: str, measure: Callable[[], Interval]) -> Quantity:
        try:
            with time_limit(_SECONDS_A_THEOREM):
                return Quantity(name, number=self._value(measure()))
        except NotMet as error:
            return Quantity(name, notes=(f"not finite: {error}",))
        except Undefined as error:
            raise InputError(f"f is undefined on part of the support: {error}") from None
        except (NoEnclosure, OutOfTime) as error:
            return Quantity(name, notes=(f"not certified: {str(error) or 'time ran out'}",))

    def _value(self, values: Interval) -> Value:
        if value := certain_digits(values, self.digits):
            return value
        if not values.width < (values.size if values.sign else 1) / arb(10) ** (self.digits + 3):
            raise _Imprecise
        return approximate(values, self.digits)


def _rounded(x: float, digits: int) -> Formula:
    return Number(Fraction(Decimal(f"{x:.{digits}g}")))


def _minimiser(f: Callable[[float], float], low: float, high: float, steps: int) -> float:
    """Golden sections. This only proposes a parameter, so floating point will do."""
    ratio = (math.sqrt(5) - 1) / 2
    left, right = high - ratio * (high - low), low + ratio * (high - low)
    at_left, at_right = f(left), f(right)
    for _ in range(steps):
        if at_left <= at_right:
            high, right, at_right = right, left, at_left
            at_left = f(left := high - ratio * (high - low))
        else:
            low, left, at_left = left, right, at_right
            at_right = f(right := low + ratio * (high - low))
    return left if at_left <= at_right else right
