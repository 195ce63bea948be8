"""Replace integrals, sums, limits, derivatives and moments of named laws by their values."""

from collections.abc import Iterator
from dataclasses import replace

from derive.checking.calculus.closed import closed_form, in_closed_form
from derive.checking.calculus.scope import Scope, is_infinite
from derive.checking.goal import Goal, Prover, Reduction
from derive.language.claim import Domain
from derive.language.formula import Limit
from derive.language.moments import has_moment
from derive.language.traversal import free_symbols


def closed_forms(goal: Goal, prover: Prover) -> Iterator[Reduction]:
    scope, random = Scope.of(goal, prover), goal.domain.random | goal.domain.law_of.keys()
    for relation in (goal.relation, goal.relation.mirrored()):
        if isinstance(relation.left, Limit) and is_infinite(relation.right):
            if relation.sign == "==" and closed_form(relation.left, scope) == relation.right:
                yield Reduction("closed form", "the limit is infinite", (), tuple(scope.steps))
            return
    relation, *assumed = (in_closed_form(each, scope) for each in (goal.relation, *goal.hypotheses))
    if scope.steps:
        domain = replace(goal.domain, relations=tuple(assumed))
        if not has_moment(relation, *assumed) and not free_symbols(relation) & random:
            real = (each for each in assumed if not free_symbols(each) & random)
            domain = Domain(tuple(real), domain.integers)
        smaller = Goal(relation, domain)
        yield Reduction("closed form", "put in the closed forms", (smaller,), tuple(scope.steps))
