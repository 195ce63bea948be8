"""What `derive bernstein` and `derive certify` print."""

from __future__ import annotations

from fractions import Fraction
from textwrap import fill
from typing import TYPE_CHECKING

from derive.derivation.quantity import Quantity
from derive.errors import InputError, located
from derive.numerics.exact import exact
from derive.report.json import Json, quantity_json
from derive.report.terminal import columns_text
from derive.syntax.context import Context
from theorems.bernstein.certificate import READINGS, Certificate

if TYPE_CHECKING:
    from theorems.bernstein.comparison import Comparison, Row

_NAMES = {"6a": "6 (19)", "6": "6 (22)"}
_FAILURES = {False: "does not apply", None: "could not be checked"}
_OTHERS = (
    "Theorem 3 turns c_B and M into a radius. Theorems 1, 2 and 8 are about classes of losses."
)


def rational_option(option: str, text: str) -> Fraction:
    with located(option):
        if (value := exact(Context().formula(text))) is None:
            raise InputError(f"expected a rational number, not '{text}'")
    return value


def comparison_json(comparison: Comparison) -> Json:
    best = comparison.best
    return {
        "variance": quantity_json(comparison.variance),
        "psi1": quantity_json(comparison.psi1),
        "radius": quantity_json(Quantity(number=best.radius.number))
        if best and best.radius
        else {},
        "theorems": [_row_json(row) for row in comparison.rows],
    }


def _row_json(row: Row) -> Json:
    return {
        "theorem": row.theorem,
        "applied_to": row.applied_to,
        "applies": row.applies,
        "reason": row.reason,
        "constants": {name: quantity_json(Quantity(number=x)) for name, x in row.constants.items()},
        "radius": quantity_json(row.radius) if row.radius else {},
    }


def comparison_text(comparison: Comparison) -> str:
    measured = (comparison.variance, comparison.psi1)
    lines = [
        comparison.subject,
        columns_text([(q.name, q.value or q.notes[0]) for q in measured]),
        "",
    ]
    best, usable = comparison.best, [row for row in comparison.rows if not row.reason]
    if usable:
        header = ("theorem", "on", "c_B", "M", "radius" if best else "", "from")
        lines += [columns_text([header, *map(_cells, usable)]), ""]
    lines += [
        f"Theorem {_name(row)} on {row.applied_to} {_FAILURES[row.applies]}: {row.reason}."
        for row in comparison.rows
        if row.reason
    ]
    if best and best.radius:
        lines += [f"The least radius is {best.radius.value}, by Theorem {_name(best)}."]
    else:
        lines += ["Set n and x to get the radii." if usable else "No theorem applies."]
    return "\n".join([*lines, _OTHERS])


def _name(row: Row) -> str:
    return _NAMES.get(row.theorem, row.theorem)


def _cells(row: Row) -> tuple[str, ...]:
    rest = {name: value.value for name, value in row.constants.items()}
    c_B, M = rest.pop("c_B", "-"), rest.pop("M", "-")
    sources = ", ".join(f"{name} = {value}" for name, value in rest.items())
    return _name(row), row.applied_to, c_B, M, (row.radius and row.radius.value) or "", sources


def certificate_json(certificate: Certificate) -> Json:
    return {
        "n": certificate.n,
        "mean": quantity_json(Quantity(number=certificate.mean)),
        "lower_bound": quantity_json(certificate.lower_bound),
        "slides_bound": quantity_json(certificate.slides) if certificate.slides else {},
        "readings": list(READINGS),
        "rests_on": list(certificate.rests_on),
    }


def certificate_text(certificate: Certificate) -> str:
    slides = certificate.slides
    table = [
        ("lower bound", f"{certificate.lower_bound.value}"),
        ("Chernoff's, with kl", f"{certificate.chernoff.value}"),
        ("the slides' Theorem 8", f"{slides.value}" if slides else "needs a larger sample"),
    ]
    return "\n".join(
        [
            f"{certificate.n} losses with mean {certificate.mean}. "
            f"Confidence {certificate.confidence}:",
            columns_text(table),
            "",
            *(
                fill(f"{i}. {each}", 100, subsequent_indent="   ")
                for i, each in enumerate(READINGS, 1)
            ),
            "",
            *(f"rests on  {fact}" for fact in certificate.rests_on),
        ]
    )
