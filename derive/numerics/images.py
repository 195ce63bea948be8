"""The range of each function over intervals, from its monotone pieces."""

from collections.abc import Callable
from functools import reduce
from itertools import product

from flint import arb, ctx

from derive.language.laws import BLURRED_STUDENT
from derive.numerics.failures import Undefined, Unknown
from derive.numerics.intervals import HALF_LINE, INF, LINE, ONE, UNIT, ZERO, Interval, above, below
from derive.numerics.roots import root
from derive.numerics.special import student
from derive.numerics.special.masses import ball_masses, cap_masses

SIGNED_UNIT = Interval(-ONE, ONE)
_ONE, _HALF = Interval.of(1), Interval.of(arb(0.5))


def apply(name: str, args: list[Interval], lenient: bool = False) -> Interval:
    """The range of a function. If `lenient`, over just those points at which it is defined."""
    if name == "**":
        return _power(args[0], args[1], lenient)
    if name in _DOMAINS:
        args = [
            _within(x, domain, name, lenient)
            for x, domain in zip(args, _DOMAINS[name], strict=True)
        ]
    if name not in _RANGES:
        raise Unknown(f"{name} has no definition")
    values = _RANGES[name](*args)
    if name in _WITH_POLES and not values.is_finite and _WITH_POLES[name](*args):
        if name == "/" and args[1].is_point:
            raise Undefined("division by zero")
        if all(x.is_point for x in args):
            raise Undefined(f"{name} is infinite here")
        if not lenient:
            raise Unknown("a divisor may be zero" if name == "/" else f"{name} may be infinite")
    return values


_Domain = tuple[arb, bool, arb]  # the lower end, whether it is excluded, and the upper end
_REAL, _POSITIVE, _NONNEGATIVE = (-INF, False, INF), (ZERO, True, INF), (ZERO, False, INF)
_PROBABILITY = (ZERO, False, ONE)
_DOMAINS: dict[str, tuple[_Domain, ...]] = {
    "log": (_POSITIVE,),
    "sqrt": (_NONNEGATIVE,),
    "asin": ((-ONE, False, ONE),),
    "acos": ((-ONE, False, ONE),),
    "loggamma": (_POSITIVE,),
    "factorial": ((-ONE, True, INF),),
    "binomial": ((-ONE, True, INF), _REAL),
    "cap_mass": ((ONE, True, INF), _NONNEGATIVE),
    "ball_mass": (_POSITIVE, _NONNEGATIVE, _POSITIVE, _NONNEGATIVE),
    "kl": (_PROBABILITY, _PROBABILITY),
    "kl_inverse": (_PROBABILITY, _NONNEGATIVE),
}


def _within(x: Interval, domain: _Domain, name: str, lenient: bool) -> Interval:
    low, excluded, high = domain
    if (x.low > low if excluded else x.low >= low) and x.high <= high:
        return x
    if (x.high <= low if excluded else x.high < low) or x.low > high:
        raise Undefined(f"{name} is undefined at {x.high.str(6, radius=False)}")
    if lenient:
        return x.meet(Interval(low, high))
    raise Unknown(f"{name} may be undefined")


def _power(x: Interval, p: Interval, lenient: bool) -> Interval:
    if p.is_point and p.low.is_integer():
        if p.low < 0:
            return apply("/", [_ONE, _power(x, -p, lenient)], lenient)
        if p.low == 0 or p.low.man_exp()[1] > 0:  # even
            return abs(x).rising(lambda b: b if b == INF else b**p.low) if p.low > 0 else _ONE
        return x.rising(lambda b: b**p.low if b.is_finite() else b)
    if x.low < 0 and p.ball.contains_integer():
        if not lenient:
            raise Unknown("a negative base needs an integer exponent")
        size = _power(abs(x), p, lenient)
        return size.hull(-size)
    x = _within(x, _NONNEGATIVE if p.high >= 0 else _POSITIVE, "this power", lenient)
    if x.low == 0 and p.low < 0 and not lenient:
        raise Unknown("a divisor may be zero")
    if x.high == 0:
        return x if p.low > 0 else UNIT
    return _exp(p * _log(x))


def _exp(x: Interval) -> Interval:
    values = x.rising(arb.exp).meet(HALF_LINE)
    if x.low > 0 and not values.low > x.low:  # too large for Arb
        return Interval(x.low, values.high)
    return values


def _log(x: Interval) -> Interval:
    return x.rising(lambda end: end.log() if end.is_finite() else end)


def _saturating(f: Callable[[arb], arb], limit: Callable[[], arb]) -> Callable[..., Interval]:
    """An odd increasing function that tends to `limit`."""

    def values(x: Interval) -> Interval:
        top = above(limit())
        ends = x.rising(lambda end: f(end) if end.is_finite() else end.sgn() * limit())
        return ends.meet(Interval(-top, top))

    return values


def _rising(f: Callable[[arb], arb]) -> Callable[..., Interval]:
    """An increasing function that is unbounded where its argument is."""
    return lambda x: x.rising(lambda end: f(end) if end.is_finite() else end)


def _wave(x: Interval, f: Callable[[arb], arb], crest: float) -> Interval:
    """`f` has period 2π, is 1 at `crest` times π, and is -1 half a period later."""
    if x.is_point:
        return Interval.of(f(x.low)).meet(SIGNED_UNIT)
    if not x.width < 7:
        return SIGNED_UNIT
    ends = Interval.of(f(x.low)).hull(Interval.of(f(x.high))).meet(SIGNED_UNIT)
    turns = (x.ball / arb.pi() - crest) / 2
    return Interval(
        -ONE if (turns + 0.5).contains_integer() else ends.low,
        ONE if turns.contains_integer() else ends.high,
    )


def _tan(x: Interval) -> Interval:
    return x.rising(arb.tan) if _wave(x, arb.cos, 0).sign else LINE


def _erfc(x: Interval) -> Interval:
    ends = x.falling(lambda end: end.erfc() if end.is_finite() else 1 - end.sgn())
    return ends.meet(Interval(ZERO, arb(2)))


def _loggamma(x: Interval) -> Interval:
    """It falls until 1.46163..., where it is -0.121486..., and then rises."""
    if x.low > 1.4617:
        return _rising(arb.lgamma)(x)
    if x.high < 1.4616:
        return x.falling(arb.lgamma)
    top = max(above(x.low.lgamma()), above(x.high.lgamma()))
    return Interval(max(arb(-0.12149), below(x.ball.lgamma())), top)


def _gamma(x: Interval) -> Interval:
    if x.low >= 0 and not (x.is_narrow and x.high < 2**64):
        return _exp(_loggamma(x))
    return _on_ball(arb.gamma, x)


def _on_ball(f: Callable[[arb], arb], x: Interval) -> Interval:
    value = f(x.ball)
    return Interval.of(value) if value.is_finite() else LINE


def _may_be_pole(x: Interval) -> bool:
    return x.low <= 0 and (x.low == -INF or below(x.low.ceil()) <= min(x.high, ZERO))


def _digamma(x: Interval) -> Interval:
    if x.low < 0 and _may_be_pole(x):
        return LINE
    return _rising(arb.digamma)(x)


def _binomial(n: Interval, k: Interval) -> Interval:
    top, left, right = n + _ONE, k + _ONE, n - k + _ONE
    if left.low > 0 and right.low > 0:
        return _exp(_loggamma(top) - _loggamma(left) - _loggamma(right))
    return _gamma(top) * _on_ball(arb.rgamma, left) * _on_ball(arb.rgamma, right)


def _lambert(x: Interval, branch: int) -> Interval:
    turn = -arb(-1).exp()
    if x.high < turn or (branch and x.low >= 0):
        raise Undefined(f"LambertW is undefined at {x.high.str(6, radius=False)}")
    if not x.low > turn or (branch and x.high >= 0):
        raise Unknown("LambertW may be undefined")
    return x.falling(lambda end: end.lambertw(-1)) if branch else _rising(arb.lambertw)(x)


def _divergence(p: arb, q: arb) -> arb:
    if p == q:
        return ZERO
    if q == 0 or q == 1:
        return INF
    ones = ZERO if p == 0 else p * (p / q).log()
    return ones + (ZERO if p == 1 else (1 - p) * ((q - p) / (1 - q)).log1p())


def _kl(p: Interval, q: Interval) -> Interval:
    """It grows as p and q move apart."""
    corners = _divergence(p.low, q.high), _divergence(p.high, q.low)
    least = min(map(below, corners)) if (p - q).sign else ZERO
    return Interval(max(least, ZERO), max(map(above, corners)))


def _kl_inverse(p: Interval, c: Interval) -> Interval:
    def at(p: arb, c: arb) -> Interval:
        if c == 0 or p == 1:
            return Interval.of(p)
        if c == INF:
            return _ONE
        with ctx.workprec(ctx.prec + 30):
            return root(lambda q: _divergence(p, q) - c, p, ONE)

    least = at(p.low, c.low)
    return least if p.is_point and c.is_point else least.hull(at(p.high, c.high))


def masses(name: str, args: list[Interval]) -> tuple[Interval, Interval]:
    """The range of `cap_mass` or `ball_mass`, and of one minus it, inside the domain."""
    if name == "cap_mass":
        d, t = args
        if not d.low > 1 or d.high == INF:
            return UNIT, UNIT
        corners = [cap_masses(*corner) for corner in product(_ends(d), _ends(t))]
    else:
        d, distance, rho, r = args
        a = d * _HALF
        shift, y = (x * x * _HALF for x in (distance * rho.reciprocal(), r * rho.reciprocal()))
        if not (a + shift + y).is_finite or not a.low > 0:
            return UNIT, UNIT
        corners = [ball_masses(a.low, shift.low, y.high)]
        if not (a.is_point and shift.is_point and y.is_point):
            corners.append(ball_masses(a.high, shift.high, y.low))
    mass, rest = (reduce(Interval.hull, map(Interval.of, side)) for side in zip(*corners))  # noqa: B905
    return mass.meet(UNIT), rest.meet(UNIT)


def _ends(x: Interval) -> tuple[arb, ...]:
    return (x.low,) if x.is_point else (x.low, x.high)


_RANGES: dict[str, Callable[..., Interval]] = {
    "+": Interval.__add__,
    "-": Interval.__sub__,
    "*": Interval.__mul__,
    "/": lambda x, y: x * y.reciprocal() if y.sign or (x.sign != 0 and y.sign != 0) else LINE,
    "neg": Interval.__neg__,
    "abs": Interval.__abs__,
    "min": lambda *xs: Interval(min(x.low for x in xs), min(x.high for x in xs)),
    "max": lambda *xs: Interval(max(x.low for x in xs), max(x.high for x in xs)),
    "floor": _rising(arb.floor),
    "ceil": _rising(arb.ceil),
    "exp": _exp,
    "log": _log,
    "sqrt": _rising(arb.sqrt),
    "sin": lambda x: _wave(x, arb.sin, 0.5),
    "cos": lambda x: _wave(x, arb.cos, 0),
    "tan": _tan,
    "sinh": _rising(arb.sinh),
    "cosh": lambda x: _rising(arb.cosh)(abs(x)).meet(Interval(ONE, INF)),
    "tanh": _saturating(arb.tanh, lambda: ONE),
    "asin": _rising(arb.asin),
    "acos": lambda x: x.falling(arb.acos),
    "atan": _saturating(arb.atan, lambda: arb.pi() / 2),
    "erf": _saturating(arb.erf, lambda: ONE),
    "erfc": _erfc,
    "gamma": _gamma,
    "loggamma": _loggamma,
    "digamma": _digamma,
    "factorial": lambda x: _gamma(x + _ONE),
    "binomial": _binomial,
    "LambertW": lambda x: _lambert(x, 0),
    "LambertW_lower": lambda x: _lambert(x, -1),
    BLURRED_STUDENT: student.values,
    "kl": _kl,
    "kl_inverse": _kl_inverse,
    "cap_mass": lambda *args: masses("cap_mass", list(args))[0],
    "ball_mass": lambda *args: masses("ball_mass", list(args))[0],
}

# Whether an unbounded range may be due to a pole.
_WITH_POLES: dict[str, Callable[..., bool]] = {
    "/": lambda x, y: not y.sign,
    "tan": lambda x: not x.is_point,
    "gamma": _may_be_pole,
    "digamma": _may_be_pole,
    "kl": lambda p, q: q.low == 0 or q.high == 1,
}
