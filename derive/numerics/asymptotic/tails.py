"""The integral or the sum of an expansion from its start to infinity, term by term."""

from typing import NoReturn

from flint import acb, acb_series, arb, ctx, fmpq

from derive.numerics.asymptotic.expansions import Expansion, as_ball
from derive.numerics.asymptotic.monomials import (
    UNIT,
    Combination,
    Monomial,
    ball,
    compare,
    of_basis,
    power_of_x,
    supremum,
    times,
)
from derive.numerics.compiled.taylor import series_length
from derive.numerics.constants import Exact, sign
from derive.numerics.failures import Divergent, OutOfReach, Unknown, check_time
from derive.numerics.intervals import ZERO, above, fmpq_of, power_of_two

_BORDER = times(power_of_x(-1), (of_basis((0, 1)) or UNIT).raised(-1))  # 1/(x log x)


def tail(f: Expansion, discrete: bool, absolute: bool) -> arb:
    """If `discrete`, the sum over the integers from the start on. Raises `Divergent`."""
    start, total = f.regime.start, acb(0)
    endless = [m for m in f.terms if not _converges(m)]
    if endless or (f.error and not _converges(f.error[0])):
        _report_divergence(f, endless, discrete)
    if absolute and not all(_converges(m.size) for m in f.terms):
        raise OutOfReach("an expectation must converge absolutely, and this one may not")
    bounded = list(f.errors)
    for m, c in f.terms.items():
        check_time()
        if (value := _closed_tail(m, start, discrete)) is None:
            bounded.append((m.size, as_ball(c).abs_upper()))
        else:
            total += as_ball(c) * value
    error = sum((c * _absolute_tail(m, start, discrete) for m, c in bounded), ZERO)
    return total.real + arb(0, above(error))


def _converges(m: Monomial) -> bool:
    if m.phase and (wave := _wave(m.phase)) is not None:
        return compare(m, power_of_x(wave[0] - 1)) < 0
    powers = m.power_and_log
    if powers and powers[0] == -1:
        return sign(powers[1] + 1) < 0
    return compare(m, _BORDER) < 0


def _wave(phase: Combination) -> tuple[fmpq, Exact] | None:
    """r and ω, if the phase is ω·x**r."""
    ((r, s), omega), *others = phase
    return None if others or s or not r else (fmpq_of(r), omega)


def _report_divergence(f: Expansion, endless: list[Monomial], discrete: bool) -> NoReturn:
    kind = "sum" if discrete else "integral"
    waves = [m for m in f.terms if m.phase]
    if not any(m.phase for m in endless):
        # Waves are set aside once they are known to converge: a frequency may be a hidden zero.
        for m in waves:
            if _closed_tail(m, f.regime.start, discrete) is None:
                _absolute_tail(m.size, f.regime.start, discrete)
        f = f.without(waves)
    is_large = f.lead is not None and (
        compare(f.lead, power_of_x(-1)) > 0 or (f.lead in endless and f.lead.power_and_log)
    )
    if is_large and (direction := f.relative().sign):
        raise Divergent(f"the {kind} diverges to {'-' * (direction < 0)}oo", direction)
    omega = f.frequency() if f.trend >= 0 else None
    if omega is not None and not (discrete and (ball(omega) / arb.pi()).contains_integer()):
        raise Divergent(f"the {kind} diverges: it oscillates without settling")
    raise Unknown(f"the {kind} could not be shown to converge")


def _absolute_tail(m: Monomial, start: int, discrete: bool) -> arb:
    x = arb(start)
    if not _converges(m):
        raise Unknown("a tail could not be shown to converge")
    if powers := m.power_and_log:
        p, q = map(ball, powers)
        if discrete and not p + q.max(ZERO) / x.log() < 0:  # it has to fall
            raise Unknown("the expansion does not hold this early")
        return _integral(p, q, x) + discrete * abs(m.at(x))
    for margin in (fmpq(1), fmpq(3, 4), fmpq(1, 4), fmpq(1, 32)):
        if compare(m, power_of_x(-1 - margin)) < 0:
            return supremum(times(m, power_of_x(1 + margin)), start) / (margin * (x - 1) ** margin)
    raise OutOfReach("a tail falls too slowly to be bounded")


def _integral(p: arb, q: arb, x: arb) -> arb:
    """Of x**p·log(x)**q, from x on."""
    rate = -1 - p
    if rate.is_zero():
        return x.log() ** (q + 1) / (-1 - q)
    if q.is_zero():
        return x**-rate / rate
    with ctx.workprec(ctx.prec + 40):
        return (rate * x.log()).gamma_upper(q + 1) / rate ** (q + 1)


def _closed_tail(m: Monomial, start: int, discrete: bool) -> acb | None:
    if not (powers := m.power_and_log):
        return None
    p, q, x = ball(powers[0]), ball(powers[1]), arb(start)
    if not m.phase:
        whole = _integral(p, q, x)
        return whole + _by_parts(p, q, x, None, discrete) if discrete else acb(whole)
    if not (wave := _wave(m.phase)) or (discrete and wave[0] != 1):
        return None
    r, omega = wave  # the variable x**r makes the phase linear
    return _by_parts((p + 1) / r - 1, q, x**r, ball(omega), discrete) / arb(r) ** (q + 1)


def _by_parts(p: arb, q: arb, x: arb, omega: arb | None, discrete: bool) -> acb:
    """The tail of g(x)·exp(iωx), for g = x**p·log(x)**q, from the derivatives of g at x.

    Integrating by parts n times leaves at most ∫|g⁽ⁿ⁾|/|ω|**n. By Poisson summation a sum is the
    same over all frequencies ω + 2πk. With no ω, that is Euler-Maclaurin less its integral.
    """
    gap = 2 * arb.pi() if omega is None else abs(omega)
    if discrete and omega is not None:
        gap = abs(omega - 2 * arb.pi() * (omega / (2 * arb.pi()) + 0.5).mid().floor()).min(arb(3))
    if not gap > 0:
        raise Unknown("a frequency could not be told from zero")
    log, weights, derivatives = x.log(), [arb(1)], list[arb]()
    scale, small, best = x**p * log**q, power_of_two(-ctx.prec), None
    for n in range(ctx.prec):
        parts = [c / log**j for j, c in enumerate(weights)]
        if n >= 2 and (rate := n - 1 - p - q.max(ZERO) / log) > 0:
            rest = above(4 * scale * x / rate * sum(map(abs, parts), ZERO) / gap**n)
            if best and not rest < best[1]:
                break
            best = n, rest
            if rest < small * abs(derivatives[0]):
                break
        derivatives.append(scale * sum(parts, ZERO))
        scale /= x
        lower = [ZERO, *(c * (q - j) for j, c in enumerate(weights))]
        weights = [c * (p - n) + d for c, d in zip([*weights, ZERO], lower, strict=True)]
        if weights[-1].is_zero():
            weights.pop()
    if best is None:
        raise Unknown("the expansion does not hold this early")
    n, rest = best
    total = sum(map(acb.__mul__, _kernel(omega, discrete, n), derivatives), acb(0))
    return total * acb(0, 0 if omega is None else omega * x).exp() + acb(arb(0, rest), arb(0, rest))


def _kernel(omega: arb | None, discrete: bool, n: int) -> list[acb]:
    """The weights of g, g', ...: the series of the tail of exp((t + iω)x) from 0."""
    if omega is None:
        return [acb(-arb.bernoulli(j + 1) / arb.fac_ui(j + 1)) for j in range(n)]
    with series_length(n):
        exponent = acb_series([acb(0, omega), 1])
        weights = 1 / (1 - exponent.exp()) if discrete else -1 / exponent
    return [weights[j] for j in range(n)]
