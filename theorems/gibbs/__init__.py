"""“An elementary concentration bound for Gibbs measures arising in statistical learning theory”.

The public API is `models`, `requirements` and `simulate`. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from theorems.gibbs import models
    from theorems.gibbs.experiments.simulation import simulate
    from theorems.gibbs.requirement import requirements

__all__ = ["models", "requirements", "simulate"]


def __getattr__(name: str) -> Any:
    """Import on first use: every command loads this package to find the paper."""
    if name == "models":
        return import_module(f"{__name__}.models")
    if name == "requirements":
        return import_module(f"{__name__}.requirement").requirements
    if name == "simulate":
        return import_module(f"{__name__}.experiments.simulation").simulate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
