"""A number as it is printed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Value:
    """Decimal strings. Every digit of `value` is right, and the truth is within `radius` of it."""

    value: str
    radius: str = "0"

    def __str__(self) -> str:
        return self.value

    def __float__(self) -> float:
        return float(self.value)
