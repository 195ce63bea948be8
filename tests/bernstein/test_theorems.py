import math

import pytest

from derive.errors import InputError
from theorems.bernstein import theorem

X = math.log(20)


def bernstein(c_B, M):
    return lambda n: math.sqrt(2 * c_B * X / n) + M * X / n


def three_quarters(n):
    return math.sqrt(2 * X / n) + math.sqrt(math.sqrt(2) * 3 / 3) * (X / n) ** 0.75


RADII = {
    1: (
        {"delta": 1, "bias": "1/100", "sigma": 1, "b": 2},
        lambda n: 0.02 + math.sqrt(8 * X / n) + 69 * X / n,
    ),
    2: (
        {"delta": 1, "K": 1, "vc": 9, "sigma": 1, "a": 0, "b": 2},
        lambda n: 12 / math.sqrt(n) + math.sqrt(8 * X / n) + 34.5 * X / n,
    ),
    3: ({"c_B": 2, "M": 0}, bernstein(2, 0)),
    4: ({"V": 1, "b": 6}, bernstein(1, 2)),
    5: ({"N": 3}, bernstein(18, 3)),
    "6a": ({"V": 1, "L": 3, "eps": "1/6"}, bernstein(2, 2)),
    6: ({"V": 1, "N": 3}, three_quarters),
    7: ({"V": 2, "L": 3, "eps_L": 1}, bernstein(8, 2)),
    8: ({"sigma": 1, "C_GI": 3}, three_quarters),
}


@pytest.mark.parametrize("number", RADII)
def test_the_sample_size_is_the_first_that_reaches_the_radius(number):
    values, radius = RADII[number]
    bound = theorem(number).at(x="log(20)", r="1/10", **values)
    n = int(bound.sample_size().value)
    assert radius(n) <= 0.1 < radius(n - 1)
    assert float(bound.at(n=n).radius().value) == pytest.approx(radius(n))


def test_the_limit_on_x_is_part_of_the_sample_size():
    assert theorem(8).at(sigma=1, C_GI=1, x=10, r=100).sample_size().value == "21"


def test_latex_in_both_forms(cli):
    exact = cli("latex", "--model", "bernstein-8").out
    order = cli("latex", "--model", "bernstein-4", "--form", "order").out
    assert r"8 \sigma^2 x" in exact and r"n &\gtrsim" in order


def test_bad_parameters(cli):
    with pytest.raises(InputError, match="unknown parameter 'sigma'"):
        theorem(4).at(sigma=1)
    with pytest.raises(InputError, match="unknown theorem"):
        theorem(9)
    with pytest.raises(InputError, match="b > 0"):
        theorem(4).at(b=-1).radius()
    assert cli("latex", "--model", "bernstein-4", "--set", "W=1").status == 2
