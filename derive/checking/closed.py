"""Relations without free symbols: true by exact arithmetic, by balls, or by a proved identity."""

from contextlib import suppress
from functools import lru_cache

from flint import ctx

from derive.checking.goal import Budget, Goal, OutOfTime
from derive.checking.prover import Search, prove
from derive.language.claim import Domain
from derive.language.formula import Formula, Limit, Probability, Relation, equal
from derive.language.moments import outside_moments
from derive.language.traversal import free_symbols, has_operator, map_children
from derive.numerics.balls import enclose
from derive.numerics.compare import holds

_IDENTITY_SECONDS = 0.5
_CLOSED_FORM_SECONDS = 1.0


def is_true(relation: Relation, domain: Domain) -> bool:
    """Whether `relation` is certain to be defined and to hold. `domain` gives the named laws."""
    laws = domain.law_of
    if relation.is_order or free_symbols(relation) - laws.keys():
        return False
    known = holds(relation, {}, laws)
    if known is None and has_operator(relation):
        relation = without_operators(relation, Domain(laws=domain.laws))
        known = holds(relation, {}, laws)
    if known is not None or relation.sign not in ("==", "<=", ">="):
        return bool(known)
    with ctx.workprec(128):
        if not enclose(relation.left - relation.right, {}, laws).is_finite():
            return False
    identity = equal(relation.left, relation.right)
    return prove(identity, Domain(laws=domain.laws), _IDENTITY_SECONDS, depth=2) is not None


def almost_surely(relation: Relation, domain: Domain) -> Relation:
    """A relation on a variable with a named law says that an event has probability 1."""
    if not domain.laws or relation.is_order:
        return relation
    is_random = outside_moments(relation) & domain.law_of.keys()
    return Probability((relation,)) >= 1 if is_random else relation


@lru_cache(64)
def without_operators(relation: Relation, domain: Domain) -> Relation:
    """With a verified closed form for each integral, sum, limit or moment that has one."""
    from derive.checking.calculus.closed import closed_form, in_closed_form  # these need SymPy
    from derive.checking.calculus.scope import Scope

    scope = Scope.of(Goal(relation, domain), Search(Budget(_CLOSED_FORM_SECONDS)))

    def valued(side: Formula) -> Formula:
        # A whole side may be an infinite limit.
        return (
            (closed_form(side, scope) or side)
            if isinstance(side, Limit)
            else in_closed_form(side, scope)
        )

    with suppress(OutOfTime):
        return map_children(relation, valued)
    return relation
