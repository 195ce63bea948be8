"""Whether a claim is about anything. On an empty domain everything can be proved."""

from derive.checking.closed import is_true
from derive.checking.finite_laws import on_atoms
from derive.checking.goal import Budget
from derive.checking.prover import prove, unsatisfiable
from derive.checking.search import PointSearch
from derive.checking.witness import requirements
from derive.language.claim import Claim, Domain
from derive.language.formula import Symbol, formula
from derive.language.traversal import free_symbols
from derive.syntax.plain import plain

_NO_POINT = "no point satisfies the assumptions"
_NOWHERE_DEFINED = "the claim is defined at no point that satisfies the assumptions"
_MOST_ATOMS = 4


class Occupancy:
    def __init__(self, claim: Claim, points: PointSearch | None) -> None:
        self.claim, self.domain = claim, claim.domain
        self.searches = [points] if points else []

    def why_empty(self, budget: Budget) -> str:
        """The reason, if it is quickly seen that there is no point; or else nothing."""
        if self._glimpsed(budget):
            return ""
        assumed = requirements(self.domain)
        for each in requirements(self.domain, *self.claim.links):
            if not free_symbols(each) and is_true(each.negated(), Domain()):
                return (
                    f"{_NO_POINT if each in assumed else _NOWHERE_DEFINED}: {plain(each)} is false"
                )
        if not unsatisfiable(self.domain, *self.claim.links, seconds=min(0.5, budget.left)):
            return ""
        return self._blame(budget)

    def why_empty_after_all(self, budget: Budget) -> str:
        needed = requirements(self.domain, *self.claim.links)
        for i, each in enumerate(reversed(needed), 1):
            # One requirement is denied by the others.
            others = Domain(
                integers=self.domain.integers, random=self.domain.random, laws=self.domain.laws
            ).assuming(*(c for c in needed if c is not each))
            if prove(each.negated(), others, budget.left / (len(needed) + 1 - i), depth=4):
                return self._blame(budget)
        return ""

    def established(self, budget: Budget) -> bool:
        """Whether a point is known at which the assumptions hold and the claim is defined."""
        return self._glimpsed(budget) or any(each.enter(budget) for each in self.searches)

    def _glimpsed(self, budget: Budget) -> bool:
        if any(search.inside is not None for search in self.searches):
            return True
        while self.domain.random and len(self.searches) < _MOST_ATOMS and budget.left:
            self.searches.append(search := PointSearch(self._on_atoms(len(self.searches) + 1)))
            if search.look_inside(40, budget):
                return True
        return False

    def _on_atoms(self, size: int) -> Claim:
        def row(name: str) -> list[Symbol]:
            return [Symbol(f"{name}[{i}]") for i in range(size)]  # no user can type these names

        finite = on_atoms(
            self.claim, row("P"), {name: row(name + "'") for name in self.domain.random}
        )
        defined = requirements(finite.domain, *finite.links)
        return Claim((formula(0) <= 0,), finite.domain.assuming(*defined))

    def _blame(self, budget: Budget) -> str:
        adds = len(requirements(self.domain, *self.claim.links)) > len(requirements(self.domain))
        if adds and PointSearch(Claim((formula(0) <= 0,), self.domain)).look_inside(40, budget):
            return _NOWHERE_DEFINED
        return _NO_POINT
