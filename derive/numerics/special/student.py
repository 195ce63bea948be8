"""The density of T + σZ, for a Student variable T and a standard normal Z.

With one degree of freedom it is the Voigt profile. It is a function of (x, σ, df) that the laws
introduce and that users cannot type.
"""

from functools import lru_cache
from itertools import count
from math import comb, factorial, prod

from flint import acb, arb, ctx

from derive.numerics.failures import OutOfReach
from derive.numerics.intervals import ZERO, Interval, power_of_two


def density(x: arb, sigma: arb, df: arb) -> arb:
    """At a narrow ball."""
    if sigma.is_zero():
        return _unblurred(x * x, df)
    if df == 1 and sigma > 0:
        with ctx.workprec(ctx.prec + 20):
            z = acb(1, x) / (sigma * arb(2).sqrt())
            if abs(z) > 12 + ctx.prec**0.5:  # exp(z²) erfc(z), without their cancellation
                scaled = (z * z).hypgeom_u(0.5, 0.5) / arb.const_sqrt_pi()
            else:
                with ctx.workprec(ctx.prec + 10):
                    scaled = (z * z).exp() * z.erfc()
            return scaled.real / (sigma * (2 * arb.pi()).sqrt())
    return _mixture(_key(sigma), _key(df), ctx.prec).at(x)


def _unblurred(square: arb, df: arb) -> arb:
    top = ((df + 1) / 2).lgamma() - (df / 2).lgamma() - (df * arb.pi()).log() / 2
    return (top - (df + 1) / 2 * (square / df).log1p()).exp()


def _key(x: arb) -> tuple[tuple[int, int], ...]:
    return tuple(tuple(map(int, part.man_exp())) for part in (x.mid(), x.rad()))  # type: ignore[misc]


@lru_cache(maxsize=8)
def _mixture(
    sigma: tuple[tuple[int, int], ...], df: tuple[tuple[int, int], ...], _: int
) -> "_Mixture":
    return _Mixture(arb(*sigma), arb(*df))


class _Mixture:
    """Student's law as a discrete mixture of normal laws, to each of which σ² is added.

    With b = (df + 1)/2, r**-b = ∫ exp(bs - r exp(s)) ds / Γ(b). By Poisson summation, the
    trapezoid rule with step h has a relative error, whatever r is, below the sum over n ≠ 0 of
    |Γ(b + 2πin/h)|/Γ(b), and each of these is at most exp(-2π|n|θ/h)/cos(θ)**b for θ < π/2.
    """

    def __init__(self, sigma: arb, df: arb) -> None:
        self.sigma, self.df, self.b = sigma, df, (df + 1) / 2
        theta = (ctx.prec / self.b).sqrt().atan().mid()
        self.h = (2 * arb.pi() * theta / (0.7 * ctx.prec - self.b * theta.cos().log())).mid()
        self.error = 2 / theta.cos() ** self.b / (2 * arb.pi() * theta / self.h).expm1()
        self.log_scale = (self.h / (df * arb.pi()).sqrt()).log() - (df / 2).lgamma()
        self.s = (self.b + ctx.prec + (2 * self.b * ctx.prec).sqrt()).log().mid()
        self.components: list[tuple[arb, arb, arb]] = []
        self.narrowest = self._rest(self.s + self.h, self.h)

    def _peak(self, s: arb) -> arb:
        return (self.log_scale + self.b * s - s.exp()).exp()

    def _rest(self, s: arb, step: arb) -> arb:
        """The sum of the peaks at s, s + step, ..., which are log-concave."""
        ratio = self._peak(s + step) / self._peak(s)
        return self._peak(s) / (1 - ratio) if ratio < 1 else arb.pos_inf()

    def _component(self, j: int) -> tuple[arb, arb, arb]:
        """Height and rate of a term height·exp(rate·x²), and a bound on all the wider ones."""
        if j == len(self.components):
            s = self.s - j * self.h
            variance = self.df / (2 * s.exp())
            blurred = variance + self.sigma * self.sigma
            height = self._peak(s) * (variance / blurred).sqrt()
            self.components.append((height, -0.5 / blurred, self._rest(s - self.h, -self.h)))
        return self.components[j]

    def at(self, x: arb) -> arb:
        total, square, small = ZERO, x * x, power_of_two(-ctx.prec)
        for j in count():
            height, rate, rest = self._component(j)
            total += height * (rate * square).exp()
            if j % 8 == 0 and (rest < small * total.abs_upper() or j > 400 * ctx.prec):
                break
        narrow = self.narrowest * (self.components[0][1] * square).exp()
        return (total + arb(0, (rest + narrow).abs_upper())) / (1 + arb(0, self.error.abs_upper()))


def ceiling(square: arb, sigma: arb, df: arb) -> arb:
    """An upper bound on the modulus at any z with Re(z²) >= `square`, as for each normal law."""
    top = _unblurred(ZERO, df)
    if square > 0:  # either |T| or |σZ| is at least half of the sum
        blur = ZERO if sigma.is_zero() else (-square / (8 * sigma.abs_upper() ** 2)).exp()
        options = [top, _unblurred(square / 4, df) + top * blur]
    else:
        options = [top * (-square / (2 * sigma * sigma)).exp(), _unblurred(square, df)]
    return min((each.upper() for each in options if each.is_finite()), default=arb.pos_inf())


def values(x: Interval, sigma: Interval, df: Interval) -> Interval:
    if x.is_narrow:
        return Interval.of(density(x.ball, sigma.ball, df.ball))
    return Interval(ZERO, ceiling((abs(x).low ** 2).lower(), sigma.ball, df.ball))


def disc(z: acb, sigma: arb, df: arb) -> acb:
    size = ceiling((z.real.abs_lower() ** 2 - z.imag.abs_upper() ** 2).lower(), sigma, df)
    return acb(arb(0, size), arb(0, size))


def far_out(sigma: arb, nu: arb, n: int) -> tuple[list[arb], arb]:
    """a and R such that the density is c·x**-2b·(Σ a[j]/x**2j ± R/x**2n) for x >= 1.

    Given Z it is c·x**-2b·(1 - 2σZ/x + ρ²/x²)**-b with ρ² = df + σ²Z², which generates Gegenbauer
    polynomials; the m-th term is at most (2b)_m/m!·(ρ/x)**m. That bounds the remainder if ρ < x/2.
    Otherwise the function and each term are bounded apart, and 1 < 2ρ/x is used.
    """
    variance, b = sigma * sigma, (nu + 1) / 2

    def normal_moment(k: int) -> arb:
        return prod((variance * (2 * i + 1) for i in range(k)), start=arb(1))

    def rho_moment(k: int) -> arb:
        return sum((comb(k, i) * nu ** (k - i) * normal_moment(i) for i in range(k + 1)), ZERO)

    def part(i: int, k: int) -> arb:
        blur = (2 * b + 2 * i).rising(2 * k) * normal_moment(k) / factorial(2 * k)
        return (-nu) ** i * b.rising(i) / factorial(i) * blur

    if not b < 500:
        raise OutOfReach("there are too many degrees of freedom")
    whole = int(b.upper().ceil().unique_fmpz())
    near = 4**b * rho_moment(n) * ((2 * b).rising(2 * n) / factorial(2 * n) + 4**n)
    far = 4 ** (n + whole) * rho_moment(n + whole) / nu**b
    return [sum((part(i, j - i) for i in range(j + 1)), ZERO) for j in range(n)], near + far
