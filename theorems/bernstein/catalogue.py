"""The theorems by number."""

from derive.errors import unknown
from theorems.bernstein import (
    theorem1,
    theorem2,
    theorem3,
    theorem4,
    theorem5,
    theorem6,
    theorem7,
    theorem8,
)
from theorems.bernstein.bound import Bound

_FILES = (theorem1, theorem2, theorem3, theorem4, theorem5, theorem6, theorem7, theorem8)
BOUNDS: dict[str, Bound] = {
    bound.name: bound for bound in (*(file.BOUND for file in _FILES), theorem6.CONSTANTS_BOUND)
}


def theorem(number: int | str) -> Bound:
    """Theorem 1 to 8, corrected. Theorem 6 is the radius (22), and "6a" its constants (19)."""
    if str(number) not in BOUNDS:
        raise unknown("theorem", str(number), BOUNDS)
    return BOUNDS[str(number)]
