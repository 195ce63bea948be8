"""Checking a table whose cells are integrals, beside mpmath's uncertified `quad`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import mpmath as mp
from measure import DERIVE, print_table, whole_process

TABLE = """
[[table]]
columns = ["a", "value"]
computes = { value = "Integral(exp(-a*x**2)/(1 + x), (x, 0, 2))" }
file = "cells.csv"
"""


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    (folder / "table.toml").write_text(TABLE)
    for cells in (1_000, 10_000):
        start, lines = time.perf_counter(), ["a,value"]
        for i in range(1, cells + 1):
            a = mp.mpf(i) / 1000
            value = mp.quad(lambda x, a=a: mp.exp(-a * x**2) / (1 + x), [0, 2])
            lines.append(f"{i / 1000},{float(value):.8f}")
        peer = time.perf_counter() - start
        (folder / "cells.csv").write_text("\n".join(lines))
        cost = whole_process(*DERIVE, "check", folder / "table.toml")
        verdicts = cost.output.splitlines()[-1]
        yield f"{cells:,}", verdicts, cost, f"{peer:.2f} s", f"{cost.seconds / peer:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Cells", "Verdicts", "derive", "mpmath", "Ratio"], rows(Path(scratch)))
