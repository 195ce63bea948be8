"""Section 5: principal component analysis of a tensor of order k."""

from theorems.gibbs.families.spiked import SpikedTensor
from theorems.gibbs.model import Model
from theorems.gibbs.symbols import k


def tensor_pca() -> Model:
    return Model("Tensor PCA", SpikedTensor(order=k))
