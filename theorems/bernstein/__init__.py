"""L. Wu, “Sharp Bernstein inequality and applications to Machine Learning”.

The public API is `theorem`, `constants` and `certify`. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from theorems.bernstein.catalogue import theorem
    from theorems.bernstein.certificate import certify
    from theorems.bernstein.comparison import constants

__all__ = ["certify", "constants", "theorem"]
_HOMES = {"certify": "certificate", "constants": "comparison", "theorem": "catalogue"}


def __getattr__(name: str) -> Any:
    """Import on first use: every command loads this package to find the paper."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
