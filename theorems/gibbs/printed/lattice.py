"""A spiked matrix model on a small lattice, by listing every point: a check on the formulas."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from derive.language.formula import Formula, Term, formula
from derive.language.traversal import substitute
from derive.numerics.exact import exact
from theorems.gibbs.families.spiked import SpikedMatrix
from theorems.gibbs.priors import Lattice
from theorems.gibbs.symbols import d

Point = tuple[int, ...]


class ListedLattice:
    """`at` gives a number for each parameter. Distances are squared, and so integers."""

    def __init__(self, problem: SpikedMatrix, at: Mapping[str, Term]) -> None:
        def value(node: Formula) -> Fraction:
            number = exact(substitute(node, at))
            assert number is not None
            return number

        assert isinstance(problem.space, Lattice)
        cube = product(problem.space.coordinates, repeat=int(value(d)))
        norm = value(problem.space.squared_norm)
        points = [x for x in cube if _dot(x, x) == norm]
        overlaps = {x: _dot(x, points[0]) for x in points}
        risk = {q: value(problem.risk(formula(q))) for q in set(overlaps.values())}
        least = min(risk.values())
        minimisers = [x for x in points if risk[overlaps[x]] == least]
        self.size = len(points)
        self.minimisers = len(minimisers)
        self.excess_at = {
            (min(_squared_distance(x, each) for each in minimisers), risk[overlaps[x]] - least)
            for x in points
        }

    @property
    def squared_reach(self) -> int:
        return max(squared for squared, _ in self.excess_at)

    @property
    def squared_slope(self) -> Fraction:
        """Of the steepest chord from a point to the nearest minimiser."""
        return max(excess**2 / squared for squared, excess in self.excess_at if squared)

    def alpha(self, squared_t: Fraction | int) -> Fraction:
        return min(excess for squared, excess in self.excess_at if squared > squared_t)


def _dot(x: Point, y: Point) -> int:
    return sum(a * b for a, b in zip(x, y, strict=True))


def _squared_distance(x: Point, y: Point) -> int:
    return sum((a - b) ** 2 for a, b in zip(x, y, strict=True))
