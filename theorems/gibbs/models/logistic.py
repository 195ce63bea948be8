"""Section 3: a mixture of two Gaussians, classified with the logistic loss."""

from derive.language.formula import exp, log
from theorems.gibbs.families.mixture import Mixture
from theorems.gibbs.model import Model
from theorems.gibbs.symbols import u


def logistic() -> Model:
    return Model("Logistic classification", Mixture(loss=log(1 + exp(-u))))
