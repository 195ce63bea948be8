"""The masses of spherical caps and Gaussian balls, in time that does not grow with dimension.

Each function returns the mass and its complement, both with full relative accuracy.
"""

from itertools import count

from flint import acb, arb, ctx

from derive.numerics.failures import OutOfReach, check_time
from derive.numerics.intervals import ONE, ZERO, magnitude, power_of_two


def cap_masses(d: arb, t: arb) -> tuple[arb, arb]:
    """For exact d > 1 and t >= 0. With sin² = z, the smaller cap has mass I_z(a, 1/2)/2."""
    if t <= 0 or t >= 2:
        return (ZERO, ONE) if t <= 0 else (ONE, ZERO)
    with ctx.workprec(ctx.prec + _guard_bits(d)):
        a, cosine, z = (d - 1) / 2, 1 - t * t / 2, t * t * (2 - t) * (2 + t) / 4
        if cosine != 0 and (ratio := _far_from_equator(a, z / (cosine * cosine))) is not None:
            smaller = _cap_height(a, z) * ratio / (2 * a * abs(cosine))
            return (smaller, 1 - smaller) if cosine > 0 else (1 - smaller, smaller)
        # The cap is half the sphere less a band, which cancels as many bits as the cap is small.
        with ctx.workprec(ctx.prec + int(float(-1.5 * a * z.log()))):
            a, cosine, z = (d - 1) / 2, 1 - t * t / 2, t * t * (2 - t) * (2 + t) / 4
            band = cosine * _cap_height(a, z) * _near_equator(a, cosine * cosine)
            return 0.5 - band, 0.5 + band


def _guard_bits(size: arb) -> int:
    """Enough for the logarithms of gamma functions to cancel."""
    if not size < power_of_two(4096):
        raise OutOfReach("the dimension or radius is too large")
    return 40 + 2 * max(0, magnitude(size))


def _cap_height(a: arb, z: arb) -> arb:
    """z**a / B(a, 1/2)."""
    return (a * z.log() + (a + 0.5).lgamma() - a.lgamma()).exp() / arb.const_sqrt_pi()


def _far_from_equator(a: arb, w: arb) -> arb | None:
    """2F1(1, 1/2; a + 1; -w), if its terms get small before they grow.

    It is E[1/(1 + wT)] for a beta variable T, so the error is below the first term left out.
    """
    total, term, small = ZERO, ONE, power_of_two(-ctx.prec)
    for k in range(2 * ctx.prec):
        total, ratio = total + term, w * (k + 0.5) / (a + 1 + k)
        term *= -ratio
        if abs(term) < small:
            return total + arb(0, term.abs_upper())
        if not ratio < 1:
            break
    return None


def _near_equator(a: arb, s: arb) -> arb:
    """2F1(a + 1/2, 1; 3/2; s). The ratio of its terms tends monotonically to s < 1."""
    total, term, small = ZERO, ONE, power_of_two(-ctx.prec)
    for k in count():
        check_time()
        total, ratio = total + term, s * (a + 0.5 + k) / (k + 1.5)
        term *= ratio
        if term < small * total and (most := ratio.max(s)) < 1:
            break
    return total + arb(0, (term / (1 - most)).abs_upper())


def ball_masses(a: arb, shift: arb, y: arb) -> tuple[arb, arb]:
    """P[X <= y] and P[X > y] for X ~ Gamma(a + N) with N ~ Poisson(shift); all exact.

    For a ball, a = d/2, shift = (distance/rho)²/2 and y = (r/rho)²/2.
    """
    if y <= 0:
        return ZERO, ONE
    bits = ctx.prec
    with ctx.workprec(bits + _guard_bits(a + shift + y)):
        saddle = ((a + (a * a + 4 * shift * y).sqrt()) / (2 * y)).mid()
        lower = bool(saddle > 1)
        if saddle * y > 6 * bits + 400:
            smaller = _inverted(a, shift, y, saddle, bits + 10)
        else:
            smaller = _lower_series(a, shift, y) if lower else _upper_series(a, shift, y)
        return (smaller, 1 - smaller) if lower else (1 - smaller, smaller)


def _lower_series(a: arb, shift: arb, y: arb) -> arb:
    """The sum over k of P[N <= k] exp(-y) y**(a + k) / Γ(a + k + 1)."""
    step, poisson = (a * y.log() - y - (a + 1).lgamma()).exp(), (-shift).exp()
    total, cumulative, small = ZERO, ZERO, power_of_two(-ctx.prec)
    for k in count(1):
        cumulative += poisson
        term = step * cumulative
        total += term
        if term < small * total and 2 * y * (1 + shift / k) < a + k:
            break  # each later term is under half the one before
        step, poisson = step * y / (a + k), poisson * shift / k
    return total + arb(0, term.abs_upper())


def _upper_series(a: arb, shift: arb, y: arb) -> arb:
    """The sum over k of P[N = k] Q(a + k, y), where Q(b + 1, y) <= (1 + y/b) Q(b, y) if b >= 1."""
    step, poisson = (a * y.log() - y - (a + 1).lgamma()).exp(), (-shift).exp()
    with ctx.workprec(ctx.prec + 4 * int(float(a))):
        upper = y.gamma_upper(a, regularized=1)
    total, small = ZERO, power_of_two(-ctx.prec)
    for k in count(1):
        check_time()
        term = poisson * upper
        total += term
        if k > 1 and not term > small * total and 2 * shift * (1 + y / (a + k - 1)) < k:
            break
        upper, step, poisson = upper + step, step * y / (a + k), poisson * shift / k
    return total + arb(0, term.abs_upper())


def _inverted(a: arb, shift: arb, y: arb, saddle: arb, bits: int) -> arb:
    """The smaller tail G(y), by the trapezoid rule on a Bromwich line Re u = c near the saddle.

    By Poisson summation the rule with step 2π/T gives the sum over m of G(y + mT) exp(-cmT).
    Chernoff's bound, G(y) <= exp(uy) E[exp(-uX)] at u = c ± δ, covers the terms with m ≠ 0.
    """

    def chernoff(u: acb) -> acb:
        return (u * y - a * u.log1p() - shift * u / (1 + u)).exp()

    delta = (4 * saddle / (a + 2 * shift / saddle).sqrt()).mid()
    c = (max(saddle - 1, 1.01 * delta) if saddle > 1 else min(saddle - 1, -1.01 * delta)).mid()
    period = (0.7 * bits + 50) / delta
    h = 2 * arb.pi() / period
    aliases = abs(chernoff(acb(c - delta)) + chernoff(acb(c + delta))) / (delta * period).expm1()
    total = (chernoff(acb(c)) / c).real / 2
    small = abs(h * total) * power_of_two(-bits - 20)
    for k in count(1):
        check_time()
        t = k * h
        height = chernoff(u := acb(c, t))
        total += (height / u).real
        rest = abs(height) * (1 + ((1 + c) / t) ** 2) / a  # the modulus falls as t grows
        if not rest > small:
            break
    return abs(h * total) / arb.pi() + arb(0, (aliases + rest).abs_upper())
