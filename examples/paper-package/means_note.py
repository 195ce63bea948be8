"""An invented note on sample means, with one slip in it."""

from collections.abc import Iterator

import derive


def entries() -> Iterator[derive.Entry]:
    yield derive.Entry("lemma-1", "Lemma 1", derive.claim("p*(1 - p) <= 1/4", "0 <= p <= 1"))

    ranges = ("epsilon > 0", "0 < delta < 1")
    tail = "2*exp(-2*n*epsilon**2) <= delta"
    yield derive.Entry(
        "corollary-2",
        "Corollary 2",
        printed=derive.claim(tail, *ranges, "n >= log(1/delta)/(2*epsilon**2)"),
        weight="slip",
        repair=derive.claim(tail, *ranges, "n >= log(2/delta)/(2*epsilon**2)"),
        note="The bound has two sides, so each may use only half of delta.",
    )


paper = derive.Paper("means", "A note on sample means", entries)
