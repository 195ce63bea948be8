"""What is released stays: these names, arguments and JSON fields may be added to, never removed."""

import inspect

import pytest
import sympy

import derive
from theorems import bernstein, gibbs


def test_the_public_names():
    assert set(gibbs.__all__) == {"models", "requirements", "simulate"}
    assert set(bernstein.__all__) == {"theorem", "constants", "certify"}
    assert set(derive.__all__) == {
        *("check", "claim", "evaluate", "solve", "order", "latex", "audit", "table"),
        *("Result", "Verdict", "Quantity", "Paper", "Entry", "InputError", "NoAnswer"),
    }
    assert all(callable(getattr(derive, name)) for name in derive.__all__)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("check", "states assume let fixed timeout"),
        ("claim", "states assume let fixed"),
        ("evaluate", "expression assume let digits timeout"),
        ("solve", "states assume for_ let fixed digits timeout"),
        ("order", "expression assume let fixed timeout"),
        ("latex", "expression let notation"),
        ("audit", "paper ids"),
        ("table", "path id timeout"),
        ("Entry", "id where printed weight repair states note"),
    ],
)
def test_the_arguments(name, arguments):
    assert list(inspect.signature(getattr(derive, name)).parameters) == arguments.split()


CLAIM = (
    "id where states read_as assume verdict weight method steps witness side_conditions rests_on "
    "context reason repair seconds"
)


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        (["check", "1 < 2"], "claims"),
        (["eval", "pi"], "formula latex value radius"),
        (
            ["order", "2*n + 1", "--assume", "n >= 1"],
            "formula order fixed assume latex steps rests_on",
        ),
        (
            ["solve", "2*n >= 5", "--for", "n"],
            "formula latex value radius sign assume steps rests_on",
        ),
        (["latex", "x"], "latex"),
        (["bound", "spiked-spherical"], "alpha L prior_mass c1 c2 t0 n beta steps rests_on"),
        (
            ["simulate", "counterexample"],
            "trials failures interval confidence bound printed_bound sampler diagnostics warning "
            "conclusion",
        ),
        (["bernstein", "Normal(0, 1)"], "variance psi1 radius theorems"),
        (["eval", "x +"], "error"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_the_json_fields(cli, command, fields):
    answer = cli(*command, "--json").json
    assert answer["format"] == 1
    assert set(fields.split()) <= answer.keys()


def test_the_fields_of_a_claim_and_its_witness(cli):
    (claim,) = cli("check", "x**2 >= x", "--json").json["claims"]
    assert list(claim) == CLAIM.split()
    assert {"kind", "at", "fails", "left", "right"} <= claim["witness"].keys()


def test_sympy_goes_in_and_comes_out():
    x, positive = sympy.Symbol("x"), sympy.Symbol("x", positive=True)
    assert derive.check(positive + 1 / positive >= 2)
    assert derive.check(x + 1 / x >= 2, x > 0)
    refuted = derive.check(x + 1 / x >= 2)
    assert refuted.verdict == "refuted"
    assert (x + 1 / x).subs(x, refuted.witness.point["x"]) < 2
    assert derive.order(3 * x**2 + x, x >= 1).order == x**2
    assert derive.evaluate(sympy.sqrt(2), digits=6).value == "1.41421"


def test_bad_input_raises():
    with pytest.raises(derive.InputError, match="no point"):
        derive.check("x > 0", "x > 2", "x < 1")
