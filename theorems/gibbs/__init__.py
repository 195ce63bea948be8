"""“An elementary concentration bound for Gibbs measures arising in statistical learning theory”.

The public API is `models`, `requirements` and `simulate`. All else is internal.
"""

import lazy_loader

# On first use: every command loads this package to find the paper.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
