"""Every reference value of the Gibbs paper, to 30 digits.

Usage: python benchmarks/gibbs_values.py SHARED_FOLDER
"""

import sys
import tomllib
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from flint import arb
from measure import print_table
from numerics import CONTEXT, LOGISTIC, TUKEY, value

from derive.errors import InputError
from derive.language.traversal import substitute
from derive.numerics.balls import enclose
from derive.numerics.evaluate import certified, evaluate
from derive.numerics.roots import root
from derive.syntax.context import Context
from theorems.gibbs import models, requirements
from theorems.gibbs.printed import section_2
from theorems.gibbs.theorem import PSI

FORMULAS = {
    "logistic_alpha": LOGISTIC,
    "logistic_lipschitz": "Sup(sqrt(1 - x**2)*E[1/(1 + exp(W + x))], (x, -1, 1))",
    "tukey_alpha": TUKEY,
    "tukey_alpha_as_printed": TUKEY.replace("{sigma_x}", "{sigma_x}**2"),
    "gaussian_ball_neg_log_mass": "-log(ball_mass({d}, {distance}, {rho}, {r}))",
    "sphere_cap_neg_log_mass": "-log(cap_mass({d}, {t}))",
    "cap_lemma_best_constant": "-log(cap_mass({d}, {t}))/({d}*log(3/(2*sqrt(3) - 1)))",
}


def steepest_overlap() -> str:
    """Where the derivative of the slope vanishes."""
    flat = CONTEXT.formula("E[((1 - x**2)*W - x)/(1 + exp(W + x))]")
    laws = CONTEXT.domain.law_of
    return certified(
        lambda: root(lambda x: enclose(flat, {"x": x}, laws), arb(-1), arb(0)), 30
    ).value


def lattice_excess(d: int, t_squared: str, convention: str, tau_squared: int = 0) -> str:
    # Squared distances are integers, so ">= t" is "> t" for a slightly smaller t.
    t = f"sqrt({t_squared} - {'1/100' if '>=' in convention else 0})"
    model = (
        models.spiked_sparse().at(tau=f"sqrt({tau_squared})")
        if tau_squared
        else models.spiked_rademacher()
    )
    try:
        return str(requirements(model.at(d=d, t=t, **{"lambda": 1})).alpha.value)
    except InputError:
        return "inf"  # the model refuses a t beyond which there is no point


def witness(side: str, points: int, n: int, beta: int, t: str) -> str:
    quantities = section_2.on_a_needle(Fraction(1, points), n, beta).quantities
    return evaluate(substitute(Context.of(let=[PSI]).formula(side), quantities), digits=30).value


def computed(quantity: str, parameters: dict) -> str:
    if quantity in FORMULAS:
        return value(FORMULAS[quantity].format(**parameters), 30)
    if quantity.startswith("table1"):
        return lattice_excess(**parameters)
    if quantity.startswith("theorem21"):
        return witness("P" if quantity.endswith("probability") else section_2.BOUND, **parameters)
    return steepest_overlap()


if __name__ == "__main__":
    entries = tomllib.loads(Path(sys.argv[1], "reference/gibbs-values.toml").read_text())["value"]
    agree = Counter(
        (
            each["quantity"],
            Decimal(computed(each["quantity"], each["parameters"])) == Decimal(each["value"]),
        )
        for each in entries
    )
    quantities = dict.fromkeys(name for name, _ in agree)
    print_table(
        ("Quantity", "Agree", "Differ"), ((q, agree[q, True], agree[q, False]) for q in quantities)
    )
