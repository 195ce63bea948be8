"""Elementary bounds on the mass of a small ball, from which order forms are read."""

from derive.derivation.argument import Cited
from theorems.cited import OURS

CAP = Cited(
    "Covering number of the sphere",
    "comparison of volumes",
    "(1 + 2/r)**d caps of chordal radius r cover the unit sphere.",
    ("d >= 2", "r > 0"),
    "log(cap_mass(d, r)) >= -d*log(1 + 2/r)",
)

GAUSSIAN_BALL = Cited(
    "Gaussian measure of a shifted ball",
    f"Cameron and Martin; {OURS}",
    "A shift costs a symmetric set at most the factor exp(-distance**2/(2*rho**2)), and the "
    "centred ball contains a cube of half-width r/sqrt(d). For W standard normal, "
    "P[abs(W) <= a] >= a/(a + 2).",
    ("d >= 1", "distance >= 0", "rho > 0", "r > 0"),
    "log(ball_mass(d, distance, rho, r)) >= -distance**2/(2*rho**2) - d*log(1 + 2*rho*sqrt(d)/r)",
)

SUBSETS = Cited(
    "Number of subsets of a given size",
    "elementary combinatorics",
    "A set of d elements has at most (e*d/k)**k subsets of k elements.",
    ("k >= 1", "d >= k"),
    "log(binomial(d, k)) <= k*log(e*d/k)",
)
