"""Problems with finitely many parameters and outcomes, in which every probability is exact."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import factorial, prod

from derive.algebra.parts import total
from derive.language.formula import Formula, Term, call, exp, formula, log

Row = tuple[Fraction, ...]


@dataclass(frozen=True, slots=True)
class FiniteProblem:
    """Parameter i sits at `positions[i]` on the line, and loses `losses[i][j]` on outcome j."""

    description: str
    positions: Row
    prior: Row
    law: Row  # of the outcomes
    losses: tuple[Row, ...]

    def mean_losses(self, frequencies: Row) -> Row:
        return tuple(
            sum((loss * share for loss, share in zip(row, frequencies, strict=True)), Fraction())
            for row in self.losses
        )

    @property
    def risks(self) -> Row:
        return self.mean_losses(self.law)

    @property
    def distances(self) -> Row:
        """From each parameter to the set of minimisers."""
        least = min(self.risks)
        best = [x for x, risk in zip(self.positions, self.risks, strict=True) if risk == least]
        return tuple(min(abs(x - each) for each in best) for x in self.positions)

    def outside(self, t: Fraction) -> list[int]:
        return [i for i, distance in enumerate(self.distances) if distance > t]

    def mass(self, r: Fraction) -> Fraction:
        return Fraction(1) - sum(self.prior[i] for i in self.outside(r))

    def alpha(self, t: Fraction) -> Fraction:
        return min(self.risks[i] for i in self.outside(t)) - min(self.risks)

    @property
    def slope(self) -> Fraction:
        points = zip(self.positions, self.risks, strict=True)
        return max(abs((a - b) / (x - y)) for (x, a), (y, b) in combinations(points, 2))

    def samples(self, n: int) -> Iterator[tuple[Fraction, Row]]:
        """Each empirical risk that n observations can give, with its probability."""
        outcomes = range(len(self.law))
        for sample in combinations_with_replacement(outcomes, n):
            counts = Counter(sample)
            chance = prod(self.law[j] ** k / factorial(k) for j, k in counts.items())
            frequencies = tuple(Fraction(counts[j], n) for j in outcomes)
            yield factorial(n) * Fraction(chance), self.mean_losses(frequencies)

    def deviation_tail(self, n: int) -> dict[Fraction, Fraction]:
        """Pr(sup |R_n - R| >= z), for each value z that the supremum takes."""
        risks = self.risks
        deviations = [
            (max(abs(a - b) for a, b in zip(empirical, risks, strict=True)), chance)
            for chance, empirical in self.samples(n)
        ]
        return {
            z: sum((chance for each, chance in deviations if each >= z), Fraction())
            for z, _ in deviations
        }

    def least_c1(self, n: int, c2: Fraction, t0: Fraction) -> Formula:
        """The tail is a step function, so Condition 3 is hardest at the end of a step."""
        ends = [p * exp(c2 * n * z**2) for z, p in self.deviation_tail(n).items() if z >= t0]
        return call("max", 0, *ends) if ends else formula(0)

    def failure_probability(self, n: int, beta: Term, t: Fraction) -> Formula:
        """That a draw from the Gibbs measure falls farther than t from the minimisers."""
        far = self.outside(t)

        def gibbs(empirical: Row) -> Formula:
            least = min(empirical)
            weights = [
                formula(mass) if risk == least else mass * exp(formula(least - risk) * beta)
                for mass, risk in zip(self.prior, empirical, strict=True)
            ]
            return total(weights[i] for i in far) / total(weights)

        return total(chance * gibbs(empirical) for chance, empirical in self.samples(n))

    def quantities(
        self, n: int, beta: Term, t: Fraction, r: Fraction, c2: Fraction, t0: Fraction
    ) -> dict[str, Term]:
        """What the names of `theorems.gibbs.theorem` are here, with the least L."""
        return {
            "n": n,
            "beta": beta,
            "r": r,
            "c2": c2,
            "t0": t0,
            "L": self.slope,
            "slope": self.slope,
            "alpha": self.alpha(t),
            "I": -log(1 - self.mass(t)),
            "mass": self.mass(r),
            "least_c1": self.least_c1(n, c2, t0),
            "P": self.failure_probability(n, beta, t),
        }


def needle(mass: Fraction) -> FiniteProblem:
    """The smaller the prior `mass` of the minimiser, the less noise misleads the sampler."""
    zero, half, one = Fraction(0), Fraction(1, 2), Fraction(1)
    return FiniteProblem(
        "Two parameters at distance 1 lose X and 1 - X, for a fair sign X, "
        f"and the first has prior mass {mass}",
        positions=(zero, one),
        prior=(mass, 1 - mass),
        law=(half, half),
        losses=((-one, one), (2 * one, zero)),
    )
