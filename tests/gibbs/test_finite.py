"""Exact probabilities on finite problems, against published figures and plain floats."""

from fractions import Fraction
from itertools import product
from math import exp, prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.language.traversal import substitute
from derive.numerics.compare import holds
from derive.numerics.evaluate import evaluate
from theorems.gibbs import models
from theorems.gibbs.finite import FiniteProblem, needle
from theorems.gibbs.printed.lattice import ListedLattice
from theorems.gibbs.theorem import THEOREM

HALF = Fraction(1, 2)


def test_the_failure_probability_of_a_needle_has_thirty_digits():
    probability = needle(Fraction(1, 2**40)).failure_probability(100, 80, HALF)
    expected = Fraction("5.40979167981165148365766073693e-4")
    assert abs(Fraction(evaluate(probability, digits=32).value) / expected - 1) < 1e-29


def test_the_deviation_of_a_needle_is_binomial():
    assert needle(HALF).deviation_tail(4) == {0: 1, HALF: Fraction(10, 16), 1: Fraction(2, 16)}


def distribution(size):
    weights = st.lists(st.integers(1, 9), min_size=size, max_size=size)
    return weights.map(lambda row: tuple(Fraction(each, sum(row)) for each in row))


LOSSES = st.tuples(*[st.integers(-3, 3).map(Fraction)] * 3)
PROBLEMS = st.builds(
    FiniteProblem,
    st.just("A problem"),
    st.just((Fraction(0), Fraction(1), Fraction(3))),
    distribution(3),
    distribution(3),
    st.tuples(LOSSES, LOSSES, LOSSES),
).filter(lambda problem: problem.outside(HALF))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(PROBLEMS)
def test_the_failure_probability_sums_over_every_sequence(problem):
    expected = 0
    for sample in product(range(3), repeat=3):
        weights = [
            mass * exp(-2 * sum(row[j] for j in sample) / 3)
            for mass, row in zip(problem.prior, problem.losses, strict=True)
        ]
        far = sum(weights[i] for i in problem.outside(HALF))
        expected += prod(problem.law[j] for j in sample) * far / sum(weights)
    assert float(evaluate(problem.failure_probability(3, 2, HALF))) == pytest.approx(expected)


@pytest.mark.parametrize(("mass", "n", "beta"), [(HALF, 60, 30), (Fraction(1, 2**20), 40, 40)])
def test_the_corrected_theorem_holds_where_the_printed_one_is_tried(mass, n, beta):
    at = needle(mass).quantities(n, beta, HALF, Fraction(0), c2=HALF, t0=HALF / 2) | {"c1": 2}
    claim = THEOREM.claim
    assert all(holds(substitute(each, at)) for each in (*claim.domain.relations, *claim.links))
    assert holds(substitute(claim.links[0].right < 1, at))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (models.spiked_rademacher, {1: 44, 4: 80, 9: 108, 12: 128, 16: 140, 20: 144}),
        (models.spiked_sparse, {1: 7, 2: 12, 4: 15, 6: 16}),
    ],
)
def test_enumeration_gives_the_known_excess_risks(model, expected):
    lattice = ListedLattice(model().problem, {"d": 12, "tau": 2, "lambda": 1})
    assert {squared: lattice.alpha(squared) for squared in expected} == expected
