"""A referee for bounds in learning theory and probability.

The names in `__all__` are the public API, and all else is internal. Each is imported on first use,
so that `import derive` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derive.api import audit, check, claim, evaluate, latex, order, solve, table
    from derive.checking.result import Result, Verdict
    from derive.derivation.paper import Entry, Paper
    from derive.derivation.quantity import Quantity
    from derive.errors import InputError, NoAnswer

__version__ = "0.1.0"
__all__ = [
    "Entry",
    "InputError",
    "NoAnswer",
    "Paper",
    "Quantity",
    "Result",
    "Verdict",
    "audit",
    "check",
    "claim",
    "evaluate",
    "latex",
    "order",
    "solve",
    "table",
]
_HOMES = {
    "Entry": "derivation.paper",
    "Paper": "derivation.paper",
    "InputError": "errors",
    "NoAnswer": "errors",
    "Quantity": "derivation.quantity",
    "Result": "checking.result",
    "Verdict": "checking.result",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'derive' has no attribute '{name}'")
    return getattr(import_module(f"derive.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext derive` calls."""
    from derive.notebook import register

    register(shell)
