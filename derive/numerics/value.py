"""A number as it is printed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Value:
    """Decimal strings. Every digit of `value` is right, and the truth is within `radius` of it."""

    value: str
    radius: str = "0"

    def __str__(self) -> str:
        """A zero has no last digit to say how well it is known."""
        return f"0 ± {self.radius}" if self.value == "0" and self.radius != "0" else self.value

    def __float__(self) -> float:
        return float(self.value)
