"""What a sampler is, and what a batch of trials gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from derive.errors import NoAnswer
from derive.numerics.uncertified.arrays import Array

# "trials", "failures", and whatever a sampler counts for its diagnostics. Batches add up.
Counts: TypeAlias = Counter[str]


class Sampler(ABC):
    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def memory(self) -> int:
        """About how many numbers one trial holds at a time."""

    @property
    def work(self) -> int:
        """About how many operations one trial takes."""
        return self.memory

    @abstractmethod
    def run(self, rng: Generator, trials: int) -> Counts: ...

    def refined(self) -> Sampler | None:
        """The same with more effort, unless it is exact."""
        return None

    def doubt(self, counts: Counts) -> str:
        """Why the draws cannot be trusted; empty if they can."""
        return ""

    def diagnostics(self, counts: Counts) -> str:
        return ""


def choose(rng: Generator, log_weights: Array) -> tuple[Array, Array]:
    """One index in each row, in proportion to its weight; and the share of the heaviest."""
    cumulative = np.exp(log_weights - finite(log_weights.max(axis=1, keepdims=True))).cumsum(axis=1)
    total = cumulative[:, -1:]
    return (cumulative < total * rng.random(total.shape)).sum(axis=1), 1 / total[:, 0]


def finite(risks: Array) -> Array:
    if not np.isfinite(risks).all():
        raise NoAnswer("the loss overflows floating-point numbers on these data")
    return risks
