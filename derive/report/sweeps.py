"""A sweep as a table, as CSV and as a figure."""

import csv
import math
from io import StringIO
from pathlib import Path

from derive.derivation.sweep import Sweep
from derive.errors import InputError
from derive.language.formula import Symbol
from derive.report.plots import new_figure, rendered
from derive.report.terminal import columns_text
from derive.syntax.latex import latex

PLOT_FORMATS = ("pdf", "svg", "png")


def _cells(sweep: Sweep) -> list[list[str]]:
    return [
        sweep.columns,
        *([row.get(column, "") for column in sweep.columns] for row in sweep.rows),
    ]


def sweep_text(sweep: Sweep) -> str:
    return columns_text(_cells(sweep))


def sweep_csv(sweep: Sweep) -> str:
    with StringIO() as stream:
        csv.writer(stream, lineterminator="\n").writerows(_cells(sweep))
        return stream.getvalue()


def plot_format(path: Path) -> str:
    """Asked before the work starts, so that a missing extra costs no time."""
    if (suffix := path.suffix.lower().lstrip(".")) not in PLOT_FORMATS:
        raise InputError(f"{path}: a plot is written as {', '.join(PLOT_FORMATS)}")
    new_figure()
    return suffix


def sweep_plot(sweep: Sweep, format: str) -> bytes:
    def values(column: str) -> list[float]:
        return [float(row.get(column, "nan")) for row in sweep.rows]

    panels = [each for each in sweep.panels if set(each.columns) & set(sweep.columns)]
    figure, all_axes = new_figure(max(1, len(panels)))
    x = values(sweep.name)
    for panel, axes in zip(panels, all_axes, strict=False):
        drawn = [column for column in panel.columns if column in sweep.columns]
        for column, style in zip(drawn, ("o-", "s--", "^:"), strict=False):
            axes.plot(x, values(column), style, markersize=3, label=column.replace("_", " "))
        if panel.band:
            low, high = map(values, panel.band)
            axes.fill_between(x, low, high, alpha=0.2, linewidth=0)
        axes.set_xlabel(f"${latex(Symbol(sweep.name))}$")
        axes.set_ylabel(panel.label)
        if _spans_decades(x):
            axes.set_xscale("log")
        if _spans_decades([y for column in drawn for y in values(column)]):
            axes.set_yscale("log")
        if len(drawn) > 1:
            axes.legend(
                loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize=7
            )
    return rendered(figure, format)


def _spans_decades(values: list[float]) -> bool:
    positive = [each for each in values if 0 < each < math.inf]
    return bool(positive) and max(positive) >= 30 * min(positive)
