"""A relation between constants, by balls of rising precision."""

from collections.abc import Iterator

from derive.checking.goal import Goal, Prover, Reduction
from derive.language.traversal import free_symbols
from derive.numerics.compare import holds


def by_balls(goal: Goal, prover: Prover) -> Iterator[Reduction]:
    laws = goal.domain.law_of
    parameters = (arg for law in laws.values() for arg in law.args)
    if free_symbols(goal.relation, *parameters) <= laws.keys():
        # Balls seldom prove an equation, and the exact methods need the time.
        share = 10 if goal.relation.sign == "==" else 2
        if holds(goal.relation, laws=laws, seconds=prover.budget.left / share):
            yield Reduction("balls", "By evaluating both sides with certified error bounds")
