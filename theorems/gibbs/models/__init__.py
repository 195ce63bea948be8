"""The six models of the paper, and a user's own from a file."""

from collections.abc import Callable

from derive.errors import unknown
from theorems.gibbs.model import Model
from theorems.gibbs.model_file import from_file
from theorems.gibbs.models.logistic import logistic
from theorems.gibbs.models.spiked_rademacher import spiked_rademacher
from theorems.gibbs.models.spiked_sparse import spiked_sparse
from theorems.gibbs.models.spiked_spherical import spiked_spherical
from theorems.gibbs.models.tensor_pca import tensor_pca
from theorems.gibbs.models.tukey import tukey

__all__ = [
    "from_file",
    "logistic",
    "spiked_rademacher",
    "spiked_sparse",
    "spiked_spherical",
    "tensor_pca",
    "tukey",
]

BUILT_IN: dict[str, Callable[[], Model]] = {
    make.__name__.replace("_", "-"): make
    for make in (logistic, tukey, spiked_spherical, spiked_rademacher, spiked_sparse, tensor_pca)
}


def named(name: str) -> Model:
    """A built-in model, or the one in a file."""
    if name in BUILT_IN:
        return BUILT_IN[name]()
    if name.lower().endswith(".toml"):
        return from_file(name)
    raise unknown("model", name, BUILT_IN)
