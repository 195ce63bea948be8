"""Sample the domain at every scale, then descend from the points that came nearest to failing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count, cycle, islice
from random import Random

from derive.checking.closed import has_limit
from derive.checking.folding import height
from derive.checking.goal import Budget
from derive.checking.result import Witness
from derive.checking.search.charts import Chart, chart, features
from derive.checking.search.descent import descend
from derive.checking.search.gauge import Gauge, Reading, State
from derive.checking.search.plans import Placement, Plan, Point, draw, exactly, locate
from derive.checking.search.shrink import diagonal, shrink, snapped
from derive.checking.witness import confirm_point, requirements, satisfies
from derive.language.claim import Claim
from derive.language.formula import Formula

_CHARTS = 6
_DECADES = (0, 0, 1, 0, 1, 3, 1, 8, 2, 50, 1, 3, 20, 1, 8, 300)  # of successive samples
_SLOW_DECADES = (0, 0, 0, 1, 0, 1, 1, 2, 1, 4, 1, 8)
_DOUBTS = 6  # points at which balls cannot decide, and that are put to the exact check
_SHRINK_SECONDS = 2.0


class PointSearch:
    """The same claim gives the same points in the same order. Each call goes on from the last."""

    def __init__(self, claim: Claim, also: frozenset[str] = frozenset()) -> None:
        (self.link,) = claim.links
        self.claim, self.domain = claim, claim.domain
        self.names = sorted((claim.symbols | also) - self.domain.law_of.keys())
        self.conditions = requirements(self.domain, self.link)
        self.gauge = Gauge(None if self.link.is_order else self.link, self.conditions, self.domain)
        self.random = Random(0)
        self.inside: dict[str, Formula] | None = None  # a point known to be in the domain
        self.samples: list[tuple[Reading, Plan]] = []
        self._features = features(self.link)
        self._charts: list[Chart] = []
        self._draws = self._drawn()
        self._seen: set[tuple[object, ...]] = set()
        self._doubts = _DOUBTS

    def passed(self, state: State) -> int:
        return sum(reading.state is state for reading, _ in self.samples)

    def brief(self, budget: Budget) -> Witness | None:
        return self.sample(6 if self.gauge.slow else 12 + 8 * len(self.names), budget)

    def deep(self, budget: Budget, rounds: int = 4) -> Witness | None:
        for _ in range(rounds if self.names else 0):
            start = len(self.samples)
            found = self.sample(12 if self.gauge.slow else 160, budget)
            if found := found or self._descend(self.samples[start:], budget):
                return found
        return None

    def sample(self, size: int, budget: Budget) -> Witness | None:
        for plan in islice(self._draws, size):
            if plan is not None and (found := self.attempt(plan)):
                return found
            if not budget.left:
                break
        return None

    def look_inside(self, size: int, budget: Budget) -> bool:
        """Sample until a point of the domain is known."""
        for _ in range(size):
            if self.inside is None:
                self.sample(1, budget)
        return self.inside is not None

    def enter(self, budget: Budget) -> bool:
        """Find a point of a thin domain, by every means."""
        for _ in range(4):
            if self.inside is None and budget.left:
                self._doubts = _DOUBTS
                self.deep(budget, 1)
        return self.inside is not None

    def attempt(self, plan: Plan) -> Witness | None:
        point = locate(plan)
        if point is None or (key := tuple(map(_key, sorted(point.items())))) in self._seen:
            return None
        self._seen.add(key)
        reading = self.gauge.read(point)
        self.samples.append((reading, plan))
        if reading.state is State.OUTSIDE and not has_limit(*self.conditions):
            return None
        if self.inside is None:
            at = exactly(plan, point)
            if reading.certain or (self._doubt() and satisfies(self.domain, at, self.link)):
                self.inside = at
        if reading.state is State.FAILS:
            return self._confirm(plan)
        if self._may_fail(reading) and _is_plain(point) and self._doubt():
            return confirm_point(self.claim, exactly(plan, point))
        return None

    def _may_fail(self, reading: Reading) -> bool:
        if reading.state is State.TOUCHES:
            return self.link.sign in ("<", ">", "!=")
        return reading.state is not State.HOLDS and (not self.names or has_limit(self.link))

    def _doubt(self) -> bool:
        self._doubts -= 1
        return self._doubts >= 0

    def _confirm(self, plan: Plan) -> Witness | None:
        budget = Budget(_SHRINK_SECONDS / (4 if self.gauge.slow else 1))
        simplest = shrink(plan, lambda p: bool(budget.left) and self._read(p).state is State.FAILS)
        for each in dict.fromkeys((simplest, plan)):
            point = locate(each)
            if point is not None and (found := confirm_point(self.claim, exactly(each, point))):
                return found
        return None

    def _read(self, plan: Plan) -> Reading:
        return self.gauge.read(locate(plan))

    def _chart(self, i: int) -> Chart:
        while len(self._charts) <= i:
            order = self.random.sample(self.names, len(self.names)) if self._charts else self.names
            self._charts.append(
                chart(order, self.conditions, self._features, self.domain, self.random)
            )
        return self._charts[i]

    def _drawn(self) -> Iterator[Plan | None]:
        if not self.names:
            yield ()
            return
        yield from diagonal(self._chart(0))
        charts = _CHARTS if len(self.names) > 1 or self._chart(0)[0].solved else 1
        for i, decades in zip(count(), cycle(_SLOW_DECADES if self.gauge.slow else _DECADES)):
            yield draw(self._chart(i // 7 % charts), decades, self.random, self.gauge.allows)

    def _descend(self, samples: list[tuple[Reading, Plan]], budget: Budget) -> Witness | None:
        evaluations = (15 if self.gauge.slow else 70) * len(self.names)
        for plan, score in _starts(samples, 1 if self.gauge.slow else 3):
            with suppress(_Ended):
                best = plan
                for best in descend(plan, self._scorer(score, budget), evaluations):  # noqa: B007
                    pass
            self._doubts = max(self._doubts, 1)
            for candidate in (self._last, *(snapped(best) if self._needs_equality else ())):
                if found := self.attempt(candidate):
                    return found
            if not budget.left:
                break
        return None

    @property
    def _needs_equality(self) -> bool:
        return self.link.sign in ("<", ">", "!=") or self.inside is None

    def _scorer(self, score: Score, budget: Budget) -> Callable[[Plan], tuple[int, int, float]]:
        def scored(plan: Plan) -> tuple[int, int, float]:
            self._last, reading = plan, self._read(plan)
            if reading.state is State.FAILS or not budget.left:
                raise _Ended
            return _rank(reading, score)

        return scored


def counterexample(claim: Claim, seconds: float) -> Witness | None:
    """A confirmed point at which a link of `claim` fails."""
    budget = Budget(seconds)
    searches = [PointSearch(Claim((link,), claim.domain)) for link in claim.links]
    for stage in (PointSearch.brief, PointSearch.deep):
        for search in searches:
            if found := stage(search, budget):
                return found
    return None


Score = Callable[[Reading], float]


class _Ended(Exception):
    """A descent has found a failure, or has run out of time."""


def _rank(reading: Reading, score: Score) -> tuple[int, int, float]:
    return int(reading.state is not State.HOLDS), reading.violated, score(reading)


def _starts(samples: list[tuple[Reading, Plan]], each: int) -> Iterator[tuple[Plan, Score]]:
    """The nearest misses, by the relative gap and by the absolute one.

    The very nearest lie where the sides touch in a limit, so moderate points have their own turn.
    """
    movable = [(reading, plan) for reading, plan in samples if any(p.step for p in plan)]
    moderate = [(reading, plan) for reading, plan in movable if all(map(_is_moderate, plan))]
    scores: tuple[Score, ...] = (lambda r: r.relative_gap, lambda r: r.gap)
    ranked = [
        (sorted(pool, key=lambda sample: _rank(sample[0], score)), score)
        for pool in (moderate, movable)
        for score in scores
    ]
    for i in range(each):
        for pool, score in ranked[: 4 if i == 0 else 2]:
            if pool:
                yield pool[i * i * len(pool) // 12][1], score


def _is_moderate(placement: Placement) -> bool:
    step = placement.step
    return not step or Fraction(1, 30) <= step <= (Fraction(29, 30) if placement.between else 30)


def _is_plain(point: Point) -> bool:
    """Elsewhere, sides that agree to every digit are likelier to be too close than equal."""
    return all(
        height(value) < 10**15 if isinstance(value, Fraction) else 1e-9 < abs(value) < 1e9
        for value in point.values()
    )


def _key(item: tuple[str, object]) -> object:
    return item[1] if isinstance(item[1], Fraction) else str(item[1])
