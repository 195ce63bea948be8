"""A threshold on one symbol beyond which a claim holds: in closed form, and as a number."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import product

from derive.checking.goal import Budget
from derive.checking.prover import unsatisfiable
from derive.derivation.quantity import Quantity
from derive.derivation.solving.closed import closed_form
from derive.derivation.solving.lemmas import NOT_ELEMENTARY
from derive.derivation.solving.march import March
from derive.derivation.solving.number import with_number
from derive.errors import InputError, NoAnswer, unknown
from derive.language.claim import Claim, Membership
from derive.language.defined import is_integer
from derive.language.formula import Ranged, Relation, Sign
from derive.language.traversal import free_symbols, walk
from derive.syntax.plain import plain


def solve(
    claim: Claim,
    name: str,
    digits: int = 15,
    seconds: float = 20.0,
    order: bool = True,
    elementary: bool = False,
) -> Quantity:
    """A condition `name >= threshold`, or else `name <= threshold`, that implies `claim`.

    `exact` is proved sufficient on the quantity's domain, which may add conditions to the claim's.
    If no other symbol is left, `number` is the exact threshold, which `exact` may only bound.
    `elementary` keeps Lambert's function and the quadratic formula out of `exact`.
    """
    claim = replace(claim, links=tuple(map(_with_constant_one, claim.links)))
    _refuse_bad_input(claim, name)
    if _counts_terms(claim, name):
        whole = replace(claim, domain=claim.domain.assuming(Membership(name, "Integers")))
        count = solve(whole, name, digits, seconds, order, elementary)
        return replace(count, notes=(*count.notes, f"This takes {name} to be an integer."))
    limits = (each for each in claim.domain.relations if name in free_symbols(each))
    others = free_symbols(*claim.links, *limits) - {name, *claim.domain.law_of}
    numeric = not others
    budget = Budget(seconds)
    # Conditions on the other symbols are added only as a last resort.
    for adopting, upward in product((False,) if numeric else (False, True), (True, False)):
        share = Budget(budget.left / 3) if numeric else budget
        found = closed_form(claim, name, upward, adopting, elementary, share)
        if numeric:
            on = replace(claim, domain=found.domain) if found else claim
            found = with_number(found, March(on, name, 1 if upward else -1, digits, budget))
        if found:
            found = _with_elementary_form(found, claim, Budget(budget.left / 2))
            return _with_order(found) if order and not numeric else found
    if numeric:
        raise NoAnswer(f"found no value of {name} beyond which {plain(claim.shown)} always holds")
    raise NoAnswer(
        f"found no closed form for {name} in {plain(claim.shown)}; "
        f"assume more of {', '.join(sorted(others))}, or set them to get a number"
    )


def _with_constant_one(link: Relation) -> Relation:
    """`a <= b` implies `a <~ b`."""
    signs: dict[Sign, Sign] = {"<~": "<=", ">~": ">="}
    return replace(link, sign=signs.get(link.sign, link.sign))


def _counts_terms(claim: Claim, name: str) -> bool:
    """Whether a real unknown ends a sum, which is then undefined between the integers."""
    sums = (p for p in walk(*claim.links) if isinstance(p, Ranged) and p.operator == "Sum")
    return name not in claim.domain.integers and any(
        name in free_symbols(end) and not is_integer(end, free_symbols(end) - {name})
        for each in sums
        for end in (each.low, each.high)
    )


def _refuse_bad_input(claim: Claim, name: str) -> None:
    if name not in (names := free_symbols(*claim.links)):
        if not names:
            raise InputError(f"the claim has no symbol left to solve for, not even {name}")
        raise unknown("symbol", name, names)
    if name in claim.domain.variables:
        raise InputError(f"{name} is a random variable, and cannot be solved for")
    for link in claim.links:
        if not link.is_inequality:
            raise InputError(f"only <, <=, > and >= can be solved, not '{plain(link)}'")
    if unsatisfiable(claim.domain, *claim.links, seconds=0.3):
        raise InputError("no point satisfies the assumptions and makes the claim defined")


def _with_elementary_form(found: Quantity, claim: Claim, budget: Budget) -> Quantity:
    if not any(move.action.startswith(NOT_ELEMENTARY) for move in found.derivation.moves):
        return found
    claim = replace(claim, domain=found.domain)
    other = closed_form(claim, found.name, ">" in found.sign, False, True, budget)
    if not other or not other.exact or (other.domain, other.sign) != (found.domain, found.sign):
        return found
    return replace(found, alternatives=(other.exact,))


def _with_order(found: Quantity) -> Quantity:
    from derive.derivation.orders.simplest import order_of

    # The elementary form is sufficient too, and its order is the easier to prove and to read.
    form = (*found.alternatives, found.exact)[0]
    assert form is not None
    relations = tuple(r for r in found.domain.relations if found.name not in free_symbols(r))
    domain = replace(found.domain, relations=relations)
    with suppress(NoAnswer):
        return replace(found, order_form=order_of(form, domain).order_form)
    with suppress(NoAnswer, InputError):
        order = order_of(form, domain.assuming(form > 0), seconds=2).order_form
        note = "The order is that of the threshold where it is positive."
        return replace(found, order_form=order, notes=(*found.notes, note))
    return replace(found, order_form=form)
