"""Section 5: a spiked matrix whose spike has tau**2 ones and is otherwise zero."""

from theorems.gibbs.families.spiked import SpikedMatrix
from theorems.gibbs.model import Model
from theorems.gibbs.priors import SPARSE


def spiked_sparse() -> Model:
    return Model("Sparse", SpikedMatrix(SPARSE))
