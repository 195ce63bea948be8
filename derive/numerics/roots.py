"""A certified root of a continuous function that changes sign."""

from collections.abc import Callable

from flint import arb, ctx

from derive.numerics.failures import Unknown, check_time
from derive.numerics.intervals import Interval, power_of_two


def root(f: Callable[[arb], arb], low: arb, high: arb) -> Interval:
    """An interval at whose ends `f` certainly has opposite signs, as narrow as `f` allows.

    `f` takes an exact point and returns a ball, which may be infinite at `low` or `high`.
    The steps are those of the Illinois method, with bisection whenever they stall.
    """
    at_low, at_high = f(low), f(high)
    if at_low > 0 > at_high:
        return root(lambda x: -f(x), low, high)
    if not at_low < 0 < at_high:
        raise Unknown("no change of sign was found")
    side, earlier_width = 0, high - low
    for step in range(1, 8 * ctx.prec):
        check_time()
        x = (low - at_low * (high - low) / (at_high - at_low)).mid()
        if not low < x < high or (step % 4 == 0 and not 4 * (high - low) < earlier_width):
            x = midway(low, high)
        if step % 4 == 0:
            earlier_width = high - low
        if not low < x < high:
            break
        value = f(x)
        if value < 0:
            low, at_low, at_high, side = x, value.mid(), at_high / (1 + (side < 0)), -1
        elif value > 0:
            high, at_high, at_low, side = x, value.mid(), at_low / (1 + (side > 0)), 1
        elif value.is_zero():
            return Interval(x, x)
        else:
            return Interval(_beside(f, x, low), _beside(f, x, high))
    return Interval(low, high)


def midway(low: arb, high: arb) -> arb:
    """An exact point in between: the geometric mean if the ends differ in scale."""
    if high <= 0 and low < high:
        return -midway(-high, -low)
    if high > 8 * low > 0:
        with ctx.workprec(8):
            return (low * high).sqrt().mid()
    return ((low + high) / 2).mid()


def _beside(f: Callable[[arb], arb], x: arb, end: arb) -> arb:
    """A point near `x`, towards `end`, at which `f` has the sign that it has at `end`."""
    direction = 1 if end > x else -1
    step = (abs(x) + abs(end - x)) * power_of_two(2 - ctx.prec)
    while step < abs(end - x):
        if direction * f(near := (x + direction * step).mid()) > 0:
            return near
        step *= 16
    return end
