"""A referee for bounds in learning theory and probability.

The public API is `__all__`, which `__init__.pyi` lists. All else is internal. Each name is imported
on first use, so that `import derive` costs nothing.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext derive` calls."""
    from derive.notebook import register

    register(shell)
