"""Norms are compared with mpmath's roots of closed forms, and radii with the formulas by hand."""

import mpmath
import pytest
from mpmath import exp, log, mpf, ncdf, sqrt

from theorems.bernstein import constants

SAMPLE = ("--set", "n=1000", "--set", "x=log(20)")


@pytest.fixture(autouse=True)
def precise():
    with mpmath.workdps(50):
        yield


def close(value, expected):
    return abs(mpf(str(value)) / expected - 1) < 1e-29


def radius(c_B, M):
    return sqrt(2 * c_B * log(20) / 1000) + M * log(20) / 1000


def row(comparison, theorem, applied_to):
    return next(r for r in comparison.rows if (r.theorem, r.applied_to) == (theorem, applied_to))


def poisson(t):
    return sum(exp(t * abs(k - 3) - 3) * 3**k / mpmath.factorial(k) for k in range(120))


# The variance, and E[exp(t*|X - E[X]|)].
LAWS = {
    "Normal(0, 1)": (1, lambda t: 2 * exp(t**2 / 2) * ncdf(t)),
    "Bernoulli(0.1)": ("0.09", lambda t: (exp(9 * t / 10) + 9 * exp(t / 10)) / 10),
    "Uniform(0, 6)": (3, lambda t: (exp(3 * t) - 1) / (3 * t)),
    "Exponential(1)": (1, lambda t: (exp(t) - exp(-1)) / (1 + t) + exp(-1) / (1 - t)),
    "Laplace(5, 1)": (2, lambda t: 1 / (1 - t)),
    "Poisson(3)": (3, poisson),
}


@pytest.mark.parametrize("law", LAWS)
def test_variance_norm_and_theorem_5_to_thirty_digits(law):
    variance, laplace = LAWS[law]
    found = constants(law, digits=30, n=1000, x="log(20)", L=1)
    norm = 1 / mpmath.findroot(lambda t: laplace(t) - 2, 0.6)
    assert close(found.variance.value, mpf(variance)) and close(found.psi1.value, norm)
    assert close(row(found, "5", "f - E[f]").radius.value, radius(2 * norm**2, norm))


def test_theorem_6_for_the_normal_law():
    found = constants("Normal(0, 1)", digits=30, n=1000, x="log(20)", eps="0.1")
    level = -5 * log(mpf("0.8")) - 1
    assert close(row(found, "6a", "f").radius.value, radius(1 + level / 3, sqrt(mpf(20) / 3)))
    square = constants("X**2", "X ~ Normal(0, 1)", digits=30, L=0)
    assert row(found, "6", "f").constants["N"].value == square.psi1.value


def test_theorem_7_for_the_exponential_law():
    found = constants("Exponential(1)", digits=30, n=1000, x="log(20)", L=1)
    for applied_to, norm in (("f", 1 + exp(-1)), ("f - E[f]", 1 + exp(-2))):
        expected = radius((1 + sqrt(2) * norm) ** 2, mpf(1) / 3 + norm)
        assert close(row(found, "7", applied_to).radius.value, expected)


def test_free_parameters_are_chosen_well():
    def at(eps):
        return radius(1 + (-log(1 - 2 * eps) / (2 * eps) - 1) / 3, sqrt(2 / (3 * eps)))

    best = at(mpmath.findroot(lambda eps: mpmath.diff(at, eps), 0.15))
    found = constants("Normal(0, 1)", n=1000, x="log(20)").best
    assert found.theorem == "6a" and float(found.radius.value) == pytest.approx(best, rel=1e-12)


def test_a_loss_bounded_on_one_side(cli):
    answer = cli("bernstein", "1 - X", "--assume", "X ~ Exponential(1)", *SAMPLE, "--json").json
    assert float(answer["radius"]["value"]) == pytest.approx(radius(1, mpf(1) / 3))
    refused = {
        each["theorem"]: each["reason"] for each in answer["theorems"] if not each["applies"]
    }
    assert refused == dict.fromkeys(("6a", "6"), "f**2 is not exponentially integrable")


@pytest.mark.parametrize(
    ("law", "why"), [("Cauchy(0, 1)", "no mean"), ("StudentT(3)", "not exponentially integrable")]
)
def test_heavy_tails_meet_no_theorem(cli, law, why):
    run = cli("bernstein", law, *SAMPLE)
    assert run.status == 0 and why in run.out and "No theorem applies" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Normol(0, 1)"], "did you mean 'Normal'"),
        (["normal(0, 1)"], "did you mean 'Normal'"),
        (["Normal(0, -1)"], "needs -1 > 0"),
        (["Normal(0, s)"], "s has no value"),
        (["X**2"], "exactly one variable"),
        (["X + Y", "--assume", "X, Y ~ Normal(0, 1)"], "exactly one variable"),
        (["log(X)", "--assume", "X ~ Normal(0, 1)"], "undefined"),
        (["Poisson(3)", "--set", "n=10"], "both"),
        (["Poisson(3)", "--set", "n=1/2", "--set", "x=1"], "positive integer"),
        (["Poisson(3)", "--set", "m=1"], "unknown parameter 'm'"),
    ],
)
def test_bad_input(cli, arguments, message):
    run = cli("bernstein", *arguments)
    assert run.status == 2 and message in run.err


def test_a_pole_between_the_atoms_does_not_make_f_unbounded(cli):
    answer = cli("bernstein", "1/(X - 1/2)", "--assume", "X ~ Poisson(1)", "--json").json
    assert answer["theorems"][0]["applies"] is not False  # f is at most 2
