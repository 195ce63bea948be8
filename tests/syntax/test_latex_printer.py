import pytest

import derive
from derive.syntax.context import Context
from derive.syntax.latex_lines import lines, width


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("sqrt(2*log(2/gamma)/n)", r"\sqrt{\frac{2 \log(2/\gamma)}{n}}"),
        ("z + a - (b - c)", "z + a - (b - c)"),
        ("d*log(d)", r"d \log d"),
        ("log(d)*d", r"\log(d) d"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("(-x)**2", "(-x)^2"),
        ("(x**2)**(1/3)", "(x^2)^{1/3}"),
        ("sigma_x*t0 >~ 1e-7", r"\sigma_x t_0 \gtrsim 10^{-7}"),
        ("log(8, 2)", r"\log_2(8)"),
    ],
)
def test_as_an_author_would_set_it(text, typeset):
    assert derive.latex(text) == typeset


def test_notation():
    assert derive.latex("eps**2", notation={"eps": r"\varepsilon"}) == r"\varepsilon^2"


def test_a_long_formula_is_broken_and_loses_no_term():
    terms = [f"a_{i}*log(b_{i})" for i in range(30)]
    broken = lines(Context().read(f"sqrt(({' + '.join(terms)})/n)"), 50)
    assert len(broken) > 3
    assert max(map(width, broken)) <= 50
    assert " ".join(broken).count(r"\log") == 30
    assert not any(r"\left" in line for line in broken)
