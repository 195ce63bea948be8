"""Parallel tempering: for each trial, Metropolis chains at several temperatures that trade places.

Some trials are run twice on the same data, once from the prior and once from theta_0. Chains that
have forgotten their start are as likely to end in either order, in risk and in distance alike.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from derive.numerics.uncertified.arrays import Array
from theorems.gibbs.experiments.sampler import Counts, Sampler, finite
from theorems.gibbs.experiments.setups import Setup

ACCEPTANCE = 0.3  # that the step sizes are tuned to, in the first half of the run
MOST_DEVIATIONS = 3.5  # of the sign test; chains that have mixed fail it once in a thousand runs
FEWEST_TWINS = 30


@dataclass(frozen=True)
class Tempering(Sampler):
    setup: Setup
    betas: tuple[float, ...]  # falling from the model's
    steps: int
    twinned: int = 1  # one trial in so many is run twice

    @staticmethod
    def of(setup: Setup, rng: Generator) -> Tempering:
        """The ladder ends where the risk hardly tilts the prior."""
        risks = setup.risk(setup.data(rng, 1), setup.space.prior(rng, (1, 32)))
        tilt = max(1.0, setup.beta * float(finite(risks).std()) / 2)
        rungs = 1 + math.ceil(math.log(tilt) * math.sqrt(setup.space.d) / 3)
        betas = tuple(np.geomspace(setup.beta, setup.beta / tilt, rungs))
        return Tempering(setup, betas, steps=16 * setup.space.d)

    @property
    def description(self) -> str:
        return f"parallel tempering, {len(self.betas)} chains a trial for {self.steps:,} steps"

    @property
    def memory(self) -> int:
        size = self.setup.data_size
        return size + len(self.betas) * (size // self.setup.space.d + 4 * self.setup.space.d)

    @property
    def work(self) -> int:
        return self.steps * self.memory

    def refined(self) -> Tempering:
        return replace(self, steps=2 * self.steps)

    def run(self, rng: Generator, trials: int) -> Counts:
        setup, twins = self.setup, math.ceil(trials / self.twinned)
        data, shape = setup.data(rng, trials), (trials + twins, len(self.betas))
        start = setup.space.prior(rng, shape)
        start[trials:] = setup.space.truth
        points, risks = self.walk(rng, np.concatenate([data, data[:twins]]), start)
        counts = Counter(trials=trials, failures=setup.failures(points[:trials]), twins=twins)
        for name, x in (("risk", risks), ("distance", setup.squared_distance(points))):
            counts[f"{name} above"] = int((x[:twins] > x[trials:]).sum())
            counts[f"{name} below"] = int((x[:twins] < x[trials:]).sum())
        return counts

    def walk(self, rng: Generator, data: Array, points: Array) -> tuple[Array, Array]:
        """The last point of each coldest chain, and its risk."""
        space, betas = self.setup.space, np.array(self.betas)
        risks, log_prior = finite(self.setup.risk(data, points)), space.log_prior(points)
        step = np.tile(np.sqrt(betas[-1] / betas / space.d), (len(points), 1))
        for time in range(self.steps):
            proposed = space.neighbour(rng, points, step)
            new_risks, new_prior = self.setup.risk(data, proposed), space.log_prior(proposed)
            accept = _metropolis(rng, new_prior - log_prior - betas * (new_risks - risks))
            points = np.where(accept[..., None], proposed, points)
            risks, log_prior = np.where(accept, (new_risks, new_prior), (risks, log_prior))
            if time < self.steps / 2:
                step = np.minimum(step * np.exp(0.3 * (accept - ACCEPTANCE)), 3)
            colder = np.arange(time % 2, len(betas) - 1, 2)
            gain = (betas[colder] - betas[colder + 1]) * (risks[:, colder] - risks[:, colder + 1])
            trial, pair = np.nonzero(_metropolis(rng, gain))
            i, j = colder[pair], colder[pair] + 1
            for x in (points, risks, log_prior):
                x[trial, i], x[trial, j] = x[trial, j], x[trial, i]
        return points[:, 0], risks[:, 0]

    def doubt(self, counts: Counts) -> str:
        if counts["twins"] < FEWEST_TWINS:
            return "there are too few trials to tell whether the chains have mixed"
        return "the chains have not mixed" * (_deviations(counts) > MOST_DEVIATIONS)

    def diagnostics(self, counts: Counts) -> str:
        return (
            f"{counts['twins']:,} trials were also started at the minimiser; the two starts differ "
            f"by {_deviations(counts):.1f} standard deviations (at most {MOST_DEVIATIONS} allowed)"
        )


def _metropolis(rng: Generator, log_ratio: Array) -> Array:
    return -rng.standard_exponential(log_ratio.shape) < log_ratio


def _deviations(counts: Counts) -> float:
    signs = [(counts[f"{name} above"], counts[f"{name} below"]) for name in ("risk", "distance")]
    return max(abs(above - below) / math.sqrt(max(1, above + below)) for above, below in signs)
