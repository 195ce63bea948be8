"""A model with numbers for all its parameters: its data, and their empirical risk."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from derive.errors import InputError
from derive.language.formula import Formula
from derive.language.laws import Law
from derive.language.traversal import substitute
from derive.numerics.evaluate import evaluate
from derive.numerics.uncertified.arrays import Array, draws, on_arrays
from derive.syntax.plain import plain
from theorems.gibbs import priors, symbols
from theorems.gibbs.experiments.spaces import Gaussian, Signs, Space, Sparse, Sphere, squared_norm
from theorems.gibbs.families.mixture import Mixture
from theorems.gibbs.families.regression import Regression
from theorems.gibbs.families.spiked import SpikedMatrix, SpikedTensor
from theorems.gibbs.model import Model


@dataclass(frozen=True)
class Setup(ABC):
    """In every array the first axis runs over the trials, each of which has its own data."""

    space: Space
    n: int
    beta: float
    squared_t: float

    @property
    @abstractmethod
    def data_size(self) -> int:
        """How many numbers one trial's data are."""

    @abstractmethod
    def data(self, rng: Generator, trials: int) -> Array: ...

    @abstractmethod
    def risk(self, data: Array, points: Array) -> Array:
        """The empirical risk at points[trial, j]."""

    def squared_distance(self, points: Array) -> Array:
        """To the set of minimisers."""
        return squared_norm(points - self.space.truth)

    def failures(self, points: Array) -> int:
        return int((self.squared_distance(points) > self.squared_t).sum())


@dataclass(frozen=True)
class Spike(Setup):
    """The mean of the n observed tensors is all that the empirical risk needs."""

    order: int
    signal: float
    noise: float  # the standard deviation of an entry, before any symmetrisation

    @property
    def data_size(self) -> int:
        return self.space.d**self.order

    def data(self, rng: Generator, trials: int) -> Array:
        spike: Array = np.ones(1)
        for _ in range(self.order):
            spike = np.kron(spike, self.space.truth)
        noise = rng.standard_normal((trials, self.data_size))
        return self.signal * spike + self.noise / self.n**0.5 * noise

    def risk(self, data: Array, points: Array) -> Array:
        d = self.space.d
        contracted = points @ data.reshape(len(data), d, -1)
        for _ in range(self.order - 1):
            slices = contracted.reshape(*contracted.shape[:2], d, -1)
            contracted = np.einsum("...i,...ij->...j", points, slices)
        return -contracted[..., 0]

    def squared_distance(self, points: Array) -> Array:
        near = super().squared_distance(points)
        if self.order % 2 or isinstance(self.space, Sparse):
            return near
        return np.minimum(near, super().squared_distance(-points))


@dataclass(frozen=True)
class Margins(Setup):
    """A mixture. The label cancels from the margin, so the data are the Z_i, as columns."""

    loss: Formula

    @property
    def data_size(self) -> int:
        return self.n * self.space.d

    def data(self, rng: Generator, trials: int) -> Array:
        return self.space.truth[:, None] + rng.standard_normal((trials, self.space.d, self.n))

    def risk(self, data: Array, points: Array) -> Array:
        return on_arrays(self.loss, {symbols.u.name: points @ data}).mean(axis=-1)


@dataclass(frozen=True)
class Residuals(Setup):
    """A regression with theta_0 = 0. The mean of X is orthogonal to eta. The last row is Y."""

    loss: Formula
    noise: Law
    sigma_x: float
    v: float

    @property
    def data_size(self) -> int:
        return self.n * (self.space.d + 1)

    def data(self, rng: Generator, trials: int) -> Array:
        design = self.sigma_x * rng.standard_normal((trials, self.space.d, self.n))
        design[:, 0] += self.v
        return np.concatenate([design, draws(self.noise, rng, (trials, 1, self.n))], axis=1)

    def risk(self, data: Array, points: Array) -> Array:
        residuals = data[:, -1:] - points @ data[:, :-1]
        return on_arrays(self.loss, {symbols.u.name: residuals}).mean(axis=-1)


def setup_of(model: Model) -> Setup:
    problem = model.problem.at(model.values)
    if not isinstance(problem, Mixture | Regression | SpikedMatrix | SpikedTensor):
        raise InputError("a given model has no loss and no data law, so it cannot be simulated")
    if unset := sorted((model.parameters | {"n", "beta"}) - {"gamma"} - model.values.keys()):
        raise InputError(f"a simulation needs a number for {', '.join(unset)}; use --set")

    def number(x: Formula) -> float:
        if not abs(value := float(evaluate(substitute(x, model.values), digits=17))) < 1e100:
            raise InputError(f"{plain(x)} is too large to simulate")
        return value

    d, n = round(number(symbols.d)), number(symbols.n)
    if not n.is_integer():
        raise InputError(f"n must be a whole number, not {n:g}")
    shared = int(n), number(symbols.beta), number(symbols.t**2)
    match problem:
        case Mixture(loss):
            return Margins(Sphere(d), *shared, loss)
        case Regression(loss, noise):
            cutoff = [number(x) for x in [model.constants.cutoff] if x]
            prior = Gaussian(d, number(symbols.distance), number(symbols.rho), *cutoff)
            return Residuals(
                prior, *shared, loss, noise, number(symbols.sigma_x), number(symbols.v)
            )
        case SpikedTensor(order):
            return Spike(Sphere(d), *shared, round(number(order)), number(symbols.signal), 1)
    space: Space = Sphere(d)
    if isinstance(problem.space, priors.Lattice):
        ones = round(number(problem.space.squared_norm))
        space = Signs(d) if problem.space.is_symmetric else Sparse(d, ones)
    # A quadratic form sees only (G + G^T)/2, which is W when the entries of G have variance 2.
    return Spike(space, *shared, 2, number(symbols.signal), 2**0.5)
