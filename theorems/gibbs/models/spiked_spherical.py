"""Section 5: a spiked matrix whose spike is a unit vector."""

from theorems.gibbs.families.spiked import SpikedMatrix
from theorems.gibbs.model import Model
from theorems.gibbs.priors import Sphere


def spiked_spherical() -> Model:
    return Model("Spherical", SpikedMatrix(Sphere()))
