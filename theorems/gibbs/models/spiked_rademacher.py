"""Section 5: a spiked matrix whose spike is a vector of signs."""

from theorems.gibbs.families.spiked import SpikedMatrix
from theorems.gibbs.model import Model
from theorems.gibbs.priors import SIGNS


def spiked_rademacher() -> Model:
    return Model("Rademacher", SpikedMatrix(SIGNS))
