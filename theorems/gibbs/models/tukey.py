"""Section 4: linear regression under Cauchy noise, with Tukey's biweight loss (4.1)."""

from derive.syntax.context import Context
from theorems.gibbs.families.regression import Regression
from theorems.gibbs.model import Model

BIWEIGHT = "kappa**2/6*Piecewise((1 - (1 - (u/kappa)**2)**3, abs(u) < kappa), (1, True))"


def tukey() -> Model:
    context = Context.of(["kappa > 0"])
    problem = Regression(loss=context.formula(BIWEIGHT), noise=context.law("Cauchy(0, 1)"))
    return Model("Robust regression", problem, context.statements)
