"""L. Wu, “Sharp Bernstein inequality and applications to Machine Learning”.

The public API is `theorem`, `constants` and `certify`. All else is internal.
"""

import lazy_loader

# On first use: every command loads this package to find the paper.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
