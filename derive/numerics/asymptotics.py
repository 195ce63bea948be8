"""The expansion of a formula as its variable runs to infinity or to a point."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce

from flint import acb, arb, ctx, fmpq

from derive.language import laws
from derive.language.derivative import NotSmooth, derivative
from derive.language.formula import (
    PI,
    Call,
    Formula,
    Piecewise,
    Ranged,
    Symbol,
    call,
    exp,
    formula,
    log,
    sqrt,
)
from derive.language.functions import FUNCTIONS
from derive.language.traversal import substitute
from derive.numerics import closed, primitives, student
from derive.numerics.balls import Box, infinite_sign
from derive.numerics.closed import Closed, Exact
from derive.numerics.exact import SIGNS
from derive.numerics.expansions import (
    Coefficient,
    Expansion,
    Regime,
    as_ball,
    as_interval,
    multiply,
)
from derive.numerics.failures import Divergent, OutOfReach, Undefined, Unknown
from derive.numerics.identities import HALF, is_integer, value_of
from derive.numerics.intervals import INF, LINE, UNIT, ZERO, Interval, above
from derive.numerics.monomials import (
    LINEAR,
    LOG,
    Monomial,
    as_basis,
    compare,
    of_basis,
    over,
    power_of_x,
    supremum,
)
from derive.numerics.monomials import UNIT as CONSTANT
from derive.numerics.ranges import apply
from derive.numerics.shapes import depends, spelled_out
from derive.numerics.taylor import series

_Z = Symbol("z")
_ONE = fmpq(1)


def expand(node: Formula, name: str, value: Expansion, box: Box) -> Expansion:
    """`node` with `value` for `name`. Success shows that it is defined for all x past the start."""
    known: dict[Formula, Expansion] = {Symbol(name): value}

    def of(node: Formula) -> Expansion:
        if node not in known:
            known[node] = computed(node)
        return known[node]

    def computed(node: Formula) -> Expansion:
        if not depends(node, name):
            return value.regime.term(box.constant(node))
        match node:
            case Call("**", (a, b)):
                if not depends(b, name):
                    return _power(of(a), box.constant(b))
                if of(a).lead is None and of(b).sign() > 0:
                    return of(a)
                return of(exp(b * log(a)))
            # The divisor may grow too fast for the scale, while its reciprocal has a bound.
            case Call("/", (a, Call("exp", (b,)))):
                return of(a) * of(exp(-b))
            case Call("/", (a, Call("**", (base, b)))) if depends(b, name):
                return of(a) * of(base**-b)
            case Call(laws.BLURRED_STUDENT, (a, sigma, df)) if not depends(sigma + df, name):
                if of(a).trend > 0:
                    return _blurred_student(_absolute(of(a)), sigma, df, box)
            case Call(function, args) if function in _FUNCTIONS:
                return _FUNCTIONS[function](*map(of, args))
            case Call() if (simpler := spelled_out(node)) is not None:
                return of(simpler)
            case Call(function, (a,)):
                return _function(function, of(a))
            case Ranged("Integral" | "Sum") if not depends(replace(node, low=PI, high=PI), name):
                if depends(node.low, name) != depends(node.high, name):
                    return running(node)
            case Piecewise(cases):
                for case, condition in cases:
                    if all(sign(each.left, each.right) in SIGNS[each.sign] for each in condition):
                        return of(case)
                raise Undefined("no case applies")
        values = LINE
        with suppress(Divergent):
            values = box.where(name, _range(value)).bounds(node)
        if not values.is_finite:
            raise OutOfReach("a function could not be expanded")
        return value.regime.within(values)

    def running(node: Ranged) -> Expansion:
        """An integral or a sum of which one limit moves, and nothing else."""
        is_upper, discrete = depends(node.high, name), node.operator == "Sum"
        moving, still = (node.high, node.low) if is_upper else (node.low, node.high)
        term = substitute(node.body, {node.variable: moving - int(discrete and not is_upper)})
        first = box.where(name, primitives.at_start(value))
        if discrete:
            shift = of(moving) - value.regime.term(1, power_of_x(1))
            steps = not shift.error and shift.terms.keys() <= {CONSTANT}
            lasts = infinite_sign(still) > 0 if not is_upper else first.truth(still <= moving)
            if not (steps and lasts and is_integer(first.constant(moving))):
                raise OutOfReach("a running sum could not be expanded")
        try:
            speed = (
                value.regime.term(1)
                if discrete
                else of(derivative(moving, name)) * primitives.differentiate(value)
            )
            rate = of(term) * speed
        except (NotSmooth, Undefined):
            raise OutOfReach("a running integral or sum could not be expanded") from None
        f = primitives.primitive(rate if is_upper else -rate, discrete)
        if side := infinite_sign(still):
            closes = of(moving).trend > 0 and of(moving).sign() == side
        else:
            closes = of(moving - still).trend < 0
        return f if closes and f.trend < 0 else primitives.through(f, first.ball(node))

    def sign(left: Formula, right: Formula) -> int:
        return infinite_sign(left) - infinite_sign(right) or of(left - right).sign()

    return of(node)


def _range(f: Expansion) -> Interval:
    if f.trend <= 0:
        return f.values()
    assert f.lead is not None
    least = 1 / supremum(f.lead.raised(-1), f.regime.start)
    return f.relative() * Interval(least.lower(), INF) if least.is_finite() else LINE


def _formula(shape: Formula, z: Expansion) -> Expansion:
    return expand(shape, _Z.name, z, Box({}))


def _at(name: str, *args: Coefficient) -> Coefficient:
    if any(isinstance(c, acb) for c in args):
        return acb(apply(name, list(map(as_interval, args))).ball)
    return value_of(name, *args)


def _settles(f: Expansion) -> bool:
    """Whether it has a finite limit."""
    return f.without([CONSTANT]).trend < 0


def _taylor(
    shape: Formula, centre: Coefficient, u: Expansion, known: list[Coefficient]
) -> Expansion:
    """`shape` at centre + u for u → 0, given its first coefficients exactly."""
    if u.lead is None:
        return u.regime.term(known[0])
    n, middle, box = u.regime.length, as_interval(centre), Box({})
    if len(known) < n:
        named = centre if not isinstance(centre, acb) else closed.atom("within", middle)
        known = known + _coefficients(shape, named, n, ctx.prec)[len(known) :]
    remainder = series(shape, _Z.name, (middle + u.values().hull(Interval.of(0))).ball, box, n + 1)
    return u.polynomial(known[:n], remainder[n])


@lru_cache(maxsize=32)
def _coefficients(shape: Formula, centre: Exact, n: int, _bits: int) -> list[Coefficient]:
    """As atoms, and remembered, so that they cancel between two expansions at one point."""
    found = series(shape, _Z.name, closed.enclosure(centre).ball, Box({}), n)
    return [closed.atom("within", Interval.of(c)) for c in found]


def _recurrence(
    first: Coefficient, ratio: Callable[[int], Coefficient], u: Expansion
) -> list[Coefficient]:
    found = [first]
    for k in range(1, u.regime.length):
        c = multiply(found[-1], ratio(k))
        found.append(as_ball(c) if isinstance(c, Closed) and k >= u.regime.exact else c)
    return found


def _factored(f: Expansion) -> tuple[Coefficient, Monomial, Expansion] | None:
    """c, m and u → 0 such that f = c·m·(1 + u), if the leading term stands alone."""
    if f.lead not in f.terms:
        return None
    c, relative = f.terms[f.lead], f.scaled(_ONE, f.lead.raised(-1))
    if not _settles(relative):
        return None
    return c, f.lead, relative.without([CONSTANT]).scaled(_at("/", _ONE, c))


def _power(f: Expansion, p: Exact) -> Expansion:
    if is_integer(p) and 0 <= p <= 8:
        return reduce(Expansion.__mul__, [f] * int(p.p), f.regime.term(1))  # type: ignore[union-attr]
    if f.lead is None:
        return f.regime.term(closed.power(fmpq(0), p))
    if not (parts := _factored(f)):
        values = apply("**", [f.relative(), closed.enclosure(p)])
        return f.regime.within(values, f.lead.raised(p))
    c, m, u = parts
    if not (reach := u.values().hull(Interval.of(0)) + Interval.of(1)).low > 0:
        raise Unknown("the expansion does not hold this early")
    binomials = _recurrence(_ONE, lambda k: (p - k + 1) * fmpq(1, k), u)
    n = len(binomials)
    last = as_ball(binomials[-1]) * as_ball((p - n + 1) * fmpq(1, n))
    remainder = abs(last) * apply("**", [reach, closed.enclosure(p - n)]).high
    return u.polynomial(binomials, remainder).scaled(_at("**", c, p), m.raised(p))


def _log(f: Expansion) -> Expansion:
    if f.sign() <= 0:
        raise Undefined("log is undefined at a number that is not positive")
    assert f.lead is not None
    growing = [(of_basis(basis), c) for basis, c in f.lead.growth]
    if any(m is None for m, _ in growing):
        raise OutOfReach("logarithms are nested too deeply")
    order = f.regime.expansion(growing)  # type: ignore[arg-type]
    if not (parts := _factored(f)):
        return order + f.regime.within(apply("log", [f.relative()]))
    c, _, u = parts
    known: list[Coefficient] = [fmpq(k and (-1) ** (k + 1), k or 1) for k in range(f.regime.length)]
    return order + f.regime.term(_at("log", c)) + _taylor(log(_Z), _ONE, u, known)


def _growing_part(f: Expansion) -> tuple[frozenset[tuple[object, Exact]], Expansion] | None:
    """The unbounded terms as a combination of the basis, and the bounded rest."""
    growing = {m: c for m, c in f.terms.items() if compare(m, CONSTANT) > 0}
    rest = f.without(growing)
    if rest.trend > 0 or None in map(as_basis, growing):
        return None
    exactly = {
        as_basis(m): closed.atom("within", as_interval(c)) if isinstance(c, acb) else c
        for m, c in growing.items()
    }
    return frozenset(exactly.items()), rest


def _exp(f: Expansion) -> Expansion:
    if not (parts := _growing_part(f)):
        return _vanishing_exp(f)
    growth, rest = parts
    c, u = rest.terms.get(CONSTANT, fmpq(0)), rest.without([CONSTANT])
    if u.trend < 0:
        known = _recurrence(_ONE, lambda k: fmpq(1, k), u)
        remainder = max(u.values().high, ZERO).exp() / arb.fac_ui(len(known))
        bounded = u.polynomial(known, remainder)
    else:
        bounded = f.regime.within(apply("exp", [u.values()]))
    return bounded.scaled(_at("exp", c), Monomial(growth))  # type: ignore[arg-type]


def _vanishing_exp(f: Expansion) -> Expansion:
    """A mere bound, for an exponent that is off the scale, such as -exp(x)."""
    assert f.lead is not None
    if f.sign() < 0:
        for basis in ((2, 0), LINEAR, (Fraction(1, 2), 0), LOG):
            if compare(scale := of_basis(basis) or CONSTANT, f.lead) <= 0:
                rate = above(f.relative().high / supremum(over(scale, f.lead), f.regime.start))
                exactly = max(rate, arb(-(2**20))).fmpq()
                return f.regime.within(UNIT, Monomial(frozenset({(basis, exactly)})))
    raise Unknown("an exponential could not be expanded")


def _sin(f: Expansion) -> Expansion:
    parts = _growing_part(f)
    if not parts or not _settles(parts[1]):
        return f.regime.within(apply("sin", [_range(f)]))
    phase, rest = parts
    c, u = rest.terms.get(CONSTANT, fmpq(0)), rest.without([CONSTANT])
    sine, cosine = _at("sin", c), _at("cos", c)
    cycle = [sine, cosine, multiply(sine, -_ONE), multiply(cosine, -_ONE)]
    factorials = _recurrence(_ONE, lambda k: fmpq(1, k), u)

    def shifted(quarters: int) -> Expansion:
        known = [multiply(cycle[(k + quarters) % 4], a) for k, a in enumerate(factorials)]
        return u.polynomial(known, 1 / arb.fac_ui(len(known)))

    if not phase:
        return shifted(0)
    wave = Monomial(phase=phase)  # type: ignore[arg-type]
    of_phase = f.regime.expansion([(wave, acb(0, -0.5)), (wave.raised(-1), acb(0, 0.5))])
    its_cosine = f.regime.expansion([(wave, HALF), (wave.raised(-1), HALF)])
    return of_phase * shifted(1) + its_cosine * shifted(0)


def _absolute(f: Expansion) -> Expansion:
    try:
        return f.scaled(fmpq(f.sign()))
    except Unknown:
        return f.regime.within(abs(f.relative()), f.lead or CONSTANT)


def _larger(f: Expansion, g: Expansion) -> Expansion:
    try:
        return f if (f - g).sign() > 0 else g
    except Unknown:
        return (f + g + _absolute(f - g)).scaled(HALF)


def _floor(f: Expansion) -> Expansion:
    if f.trend <= 0 and (steps := apply("floor", [f.values()])).is_finite:
        c = f.terms.get(CONSTANT, fmpq(0))
        if (
            _settles(f)
            and not isinstance(c, acb)
            and is_integer(c)
            and f.without([CONSTANT]).size() < 1
        ):
            return f.regime.term(c - int(f.without([CONSTANT]).sign() < 0))
        return f.regime.term(steps.low.fmpq()) if steps.is_point else f.regime.within(steps)
    return f - f.regime.within(UNIT)


def _function(name: str, f: Expansion) -> Expansion:
    """Any other function of one argument."""
    if f.trend > 0 and name in _FAR_OUT:
        return _FAR_OUT[name](f)
    if not _settles(f):
        return f.regime.within(apply(name, [_range(f)]))
    c, u = f.terms.get(CONSTANT, fmpq(0)), f.without([CONSTANT])
    if name in _AT_SINGULARITIES and c in _AT_SINGULARITIES[name][0]:
        return _formula(_AT_SINGULARITIES[name][1], f)
    known, slope = [_at(name, c)], FUNCTIONS[name].derivative
    if slope and name in ("asin", "acos", "atan", "erf", "erfc") and not isinstance(c, acb):
        regime = Regime(2**64, f.regime.length, f.regime.exact)
        near = _formula(slope(_Z), regime.term(c) + regime.term(1, power_of_x(-1)))
        for k in range(1, regime.length):
            if near.error and compare(near.error[0], power_of_x(1 - k)) >= 0:
                break
            known.append(multiply(near.terms.get(power_of_x(1 - k), fmpq(0)), fmpq(1, k)))
    return _taylor(call(name, _Z), c, u, known)


def _asymptotic(z: Expansion, coefficient: Callable[[int], fmpq]) -> Expansion:
    """A series in 1/z² for z > 0 whose error is below the first term left out."""
    if z.sign() <= 0:
        raise OutOfReach("a function could not be expanded")
    n = z.regime.length
    return _power(z, fmpq(-2)).polynomial(list(map(coefficient, range(n))), arb(coefficient(n)))


def _erfc(z: Expansion) -> Expansion:
    if z.sign() < 0:
        return z.regime.term(2) - _erfc(-z)
    tail = _asymptotic(z, lambda k: reduce(lambda c, j: c * (HALF - j), range(1, k + 1), _ONE))
    return _formula(exp(-(_Z**2)) / (_Z * sqrt(PI)), z) * tail


def _loggamma(z: Expansion) -> Expansion:
    tail = _asymptotic(z, lambda k: fmpq.bernoulli(2 * k + 2) / ((2 * k + 2) * (2 * k + 1)))
    stirling = _formula((2 * _Z - 1) / 2 * log(_Z) - _Z + log(2 * PI) / 2, z)
    return stirling + tail * _power(z, -_ONE)


def _digamma(z: Expansion) -> Expansion:
    tail = _asymptotic(z, lambda k: fmpq.bernoulli(2 * k) / (2 * k) if k else fmpq(0))
    return _formula(log(_Z) - 1 / (2 * _Z), z) - tail


def _lambert(z: Expansion) -> Expansion:
    """For z >= e, log z - log log z <= W(z) <= log z."""
    if not _range(z).low > 3:
        raise Unknown("the expansion does not hold this early")
    return _log(z) - _log(_log(z)) * z.regime.within(UNIT)


def _blurred_student(z: Expansion, sigma: Formula, df: Formula, box: Box) -> Expansion:
    if not _range(z).low >= 1:
        raise Unknown("the expansion does not hold this early")
    (_, *rest), remainder = student.far_out(box.ball(sigma), box.ball(df), z.regime.length)
    correction = _power(z, fmpq(-2)).polynomial([_ONE, *map(acb, rest)], remainder)
    height = box.constant(laws.Law("StudentT", (df,)).density(formula(0)) * df ** ((df + 1) / 2))
    return (_power(z, -1 - box.constant(df)) * correction).scaled(height)


_FUNCTIONS: dict[str, Callable[..., Expansion]] = {
    "+": Expansion.__add__,
    "-": Expansion.__sub__,
    "*": Expansion.__mul__,
    "/": lambda f, g: f * _power(g, -_ONE),
    "neg": Expansion.__neg__,
    "sqrt": lambda f: _power(f, HALF),
    "exp": _exp,
    "log": _log,
    "sin": _sin,
    "cos": lambda f: _sin(f + f.regime.term(closed.PI * HALF)),
    "tan": lambda f: _formula(call("sin", _Z) / call("cos", _Z), f),
    "sinh": lambda f: (_exp(f) - _exp(-f)).scaled(HALF),
    "cosh": lambda f: (_exp(f) + _exp(-f)).scaled(HALF),
    "tanh": lambda f: _formula(1 - 2 / (exp(2 * _Z) + 1), f),
    "abs": _absolute,
    "max": lambda *fs: reduce(_larger, fs),
    "min": lambda *fs: -reduce(_larger, (-f for f in fs)),
    "floor": _floor,
    "ceil": lambda f: -_floor(-f),
}
_FAR_OUT: dict[str, Callable[[Expansion], Expansion]] = {
    "atan": lambda z: _formula(z.sign() * PI / 2 - call("atan", 1 / _Z), z),
    "erf": lambda z: z.regime.term(1) - _erfc(z),
    "erfc": _erfc,
    "loggamma": _loggamma,
    "gamma": lambda z: _exp(_loggamma(z)),
    "digamma": _digamma,
    "LambertW": _lambert,
}
_ARCSINE = 2 * call("atan", _Z / (1 + sqrt(1 - _Z**2)))
_POLES = range(-20, 1)
_AT_SINGULARITIES: dict[str, tuple[tuple[int, ...], Formula]] = {
    "asin": ((-1, 1), _ARCSINE),
    "acos": ((-1, 1), PI / 2 - _ARCSINE),
    "gamma": (tuple(_POLES), call("gamma", _Z + 1) / _Z),
    "digamma": (tuple(_POLES), call("digamma", _Z + 1) - 1 / _Z),
    "loggamma": ((0,), call("loggamma", _Z + 1) - log(_Z)),
}
