"""A model's requirements and failure rate along a range of one parameter."""

from collections.abc import Sequence

from derive.derivation.sweep import Panel, Sweep
from derive.errors import InputError
from derive.language.definitions import Definition
from derive.language.formula import Formula, call, log
from derive.language.traversal import substitute
from derive.report.progress import progress
from derive.syntax.context import Context
from derive.syntax.plain import plain
from theorems.gibbs.best import best
from theorems.gibbs.model import Model
from theorems.gibbs.printed import section_6
from theorems.gibbs.requirement import Requirements
from theorems.gibbs.symbols import alpha
from theorems.gibbs.thresholds import RADIUS

INTEGERS = ("d", "n", "k")
REQUIREMENTS = (
    Panel(r"$\alpha$", ("alpha",)),
    Panel("$n$", ("n_corrected", "n_printed")),
    Panel(r"$\beta$", ("beta_corrected", "beta_printed")),
)
FAILURE_RATE = (
    Panel("failure probability", ("rate", "corrected_bound", "printed_bound"), ("low", "high")),
)


def requirements_along(
    model: Model, context: Context, points: Sequence[Definition], digits: int, sharpest: bool
) -> Sweep:
    rows = [
        {point.name: plain(point.body)}
        | _row(Requirements(model.within(context.let(point)), digits), sharpest)
        for point in progress(points, len(points), points[0].name)
    ]
    if len(rows[0]) == 1:
        raise InputError("no quantity has a value yet; --set the other parameters")
    return Sweep(points[0].name, rows, REQUIREMENTS)


def _row(needs: Requirements, sharpest: bool) -> dict[str, str]:
    n: object = needs.least_n
    beta = needs.numbers.value(needs.temperature.exact or alpha)
    if sharpest:
        lowered = best(needs)
        n, beta = lowered["n"].number, lowered["beta"].number
    printed_n, printed_beta = map(needs.numbers.value, _printed_lemma(needs))
    values = {
        "alpha": needs.alpha.number,
        "n_corrected": n,
        "n_printed": printed_n,
        "beta_corrected": beta,
        "beta_printed": printed_beta,
    }
    return {column: str(value) for column, value in values.items() if value is not None}


def _printed_lemma(needs: Requirements) -> tuple[Formula, Formula]:
    """Lemma 6.1 as printed, with the constants of its proof, at the model's proved constants."""
    constants = {name: x.exact for name, x in needs.model.constants.by_name.items() if x.exact}
    at = {name: substitute(constants[name], {"n": needs.least_n or 1}) for name in ("c1", "c2")}
    n = call("max", 1, call("ceil", substitute(Context().formula(section_6.SAMPLE_SIZE), at)))
    entropy = -8 * log(substitute(constants["prior_mass"], {"r": RADIUS})) / alpha
    beta = call("max", Context().formula(section_6.TEMPERATURE_IN_PROOF), entropy)
    return substitute(n, needs.model.formulas), substitute(beta, needs.model.formulas)
