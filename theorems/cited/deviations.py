"""Tail bounds for Z, the largest gap between an empirical risk and its mean.

Each says that Pr(Z >= offset + u) <= factor*exp(-rate*n*u**2) for every u > 0. The tools
are standard, but the constants were worked out here by hand, as each statement sketches.
"""

from dataclasses import dataclass

from derive.derivation.argument import Cited
from theorems.cited import OURS


@dataclass(frozen=True, slots=True)
class Tail:
    """The three formulas are in plain syntax."""

    cited: Cited
    offset: str
    factor: str
    rate: str


LIPSCHITZ_MARGIN = Tail(
    Cited(
        "Symmetrisation, contraction and Gaussian concentration",
        f"Ledoux and Talagrand; {OURS}",
        "A monotone K-Lipschitz loss of a margin on the unit sphere is a linear function of "
        "slope K/2 plus a K/2-Lipschitz one. They add at most K*sqrt(d/n)/2 and K*sqrt((d + 1)/n) "
        "to the mean of each side of Z, which is K/sqrt(n)-Lipschitz in the Gaussian data.",
        ("K > 0",),
    ),
    offset="3*K*sqrt((d + 1)/n)/2",
    factor="2",
    rate="1/(2*K**2)",
)

LIPSCHITZ_RESIDUAL = Tail(
    Cited(
        "Symmetrisation and contraction of the moment generating function",
        f"Ledoux and Talagrand; {OURS}",
        "Take a K-Lipschitz loss of the residual, less its value at the minimiser, within D of "
        "the minimiser. Each side of Z is dominated by 2*K*D times the norm of a randomly signed "
        "mean of the covariates. That is at most v times a mean of signs, in absolute value, plus "
        "sigma_x/sqrt(n) times the norm of a standard Gaussian vector.",
        ("K > 0", "D > 0"),
    ),
    offset="2*K*D*sigma_x*sqrt(d/n)",
    factor="4",
    rate="1/(8*K**2*D**2*(sigma_x**2 + v**2))",
)

BOUNDED = Tail(
    Cited(
        "Counting patterns, the finite class lemma and bounded differences",
        f"Sauer, Massart and McDiarmid; {OURS}",
        "A loss of range b whose level sets are half-spaces, or slabs, is b times an average of "
        "indicators that cut at most (2*e*n/(d + 1))**(d + 1) patterns from n points.",
        ("b > 0", "2*n >= d + 1"),
    ),
    offset="b*sqrt(2*(log(2) + (d + 1)*log(2*e*n/(d + 1)))/n)",
    factor="1",
    rate="2/b**2",
)

SYMMETRIC_MATRIX = Tail(
    Cited(
        "The norm of a symmetric Gaussian matrix",
        "Davidson and Szarek",
        "On the unit sphere, Z is the operator norm of the mean noise.",
    ),
    offset="2*sqrt(d/n)",
    factor="2",
    rate="1/4",
)

FINITELY_MANY = Tail(
    Cited(
        "The union bound over Gaussian tails",
        f"Boole and Chernoff; {OURS}",
        "At each of `size` points the deviation is normal, with the variance `variance`/n.",
        ("variance > 0",),
    ),
    offset="0",
    factor="2*size",
    rate="1/(2*variance)",
)

TENSOR = Tail(
    Cited(
        "A net of the sphere, with the lemma on the peak of a trigonometric polynomial",
        f"M. Riesz; {OURS}",
        "A form of degree k keeps half of its maximum within 1/k of the maximiser, and "
        "(2*k + 1)**d points come that close to every point. At each the deviation is normal, "
        "with the variance 1/n.",
        ("k >= 1",),
    ),
    offset="0",
    factor="2*(2*k + 1)**d",
    rate="1/8",
)
