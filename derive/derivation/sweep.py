"""Values along a range of one parameter."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from derive import limits
from derive.errors import InputError
from derive.language.definitions import Definition
from derive.numerics.evaluate import evaluate
from derive.syntax.context import Context


@dataclass(frozen=True, slots=True)
class Panel:
    """Columns that are drawn together, and the pair that bounds a band behind them."""

    label: str
    columns: tuple[str, ...]
    band: tuple[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Sweep:
    name: str
    rows: Sequence[Mapping[str, str]]  # by column; the first is `name`
    panels: tuple[Panel, ...]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


def varied(text: str, integers: Collection[str]) -> list[Definition]:
    """`d=2,5,10`, or `t=LOW..HIGH`, which may be followed by `:COUNT` and by `:log`."""
    name, _, values = (part.strip() for part in text.partition("="))
    points = values.split(",")
    if span := re.fullmatch(r"([^:]+?)\.\.([^:]+)(?::(\d{1,9}))?(:log)?", values):
        low, high = (float(evaluate(Context().formula(end))) for end in span.group(1, 2))
        count = int(span[3] or 10)
        if not 2 <= count <= limits.SWEEP_POINTS or (span[4] and min(low, high) <= 0):
            raise InputError(
                f"a range has 2 to {limits.SWEEP_POINTS:,} points, and positive ends if it is :log"
            )
        shares = (i / (count - 1) for i in range(count))
        spaced = (low * (high / low) ** s if span[4] else low + (high - low) * s for s in shares)
        points = [format(x, ".0f" if name in integers else ".10g") for x in spaced]
    elif not values or ":" in values or len(points) > limits.SWEEP_POINTS:
        raise InputError("write NAME=A,B,C or NAME=LOW..HIGH:COUNT, with :log for equal ratios")
    return [Context().read_definition(f"{name} = {point}") for point in dict.fromkeys(points)]
