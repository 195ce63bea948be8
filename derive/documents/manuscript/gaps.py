"""The reasons for which a counterexample to a step may not show an error of the paper."""

from collections.abc import Iterable
from typing import NamedTuple

from derive.documents.manuscript.habits import may_average_more, may_step, may_transpose
from derive.documents.manuscript.opaque import is_opaque
from derive.documents.manuscript.scope import (
    EVERYTHING,
    Doubt,
    Fact,
    Scope,
    Standing,
    names_in,
    shown,
    subjects,
)
from derive.language.claim import Claim, Distributed
from derive.language.definitions import Definition
from derive.language.formula import Moment, Number, Relation, Symbol
from derive.language.traversal import free_symbols, walk


class Caveats(NamedTuple):
    """Why the words around a link may not assert it for the whole range of its names."""

    firm: str  # whatever is known of the names
    soft: str  # unless directives declare them all
    unfamiliar: str  # unless, too, the link's own sentence gives their ranges


class Pinning:
    """Which names of a step the text pins down. `terms` are those given to its opaque terms."""

    def __init__(self, claim: Claim, open_claim: Claim, terms: list[str], used: list[Fact]) -> None:
        self.own = own = free_symbols(*claim.links)
        self.every = own | claim.domain.symbols
        directives = [fact.content for fact in used if fact.standing is Standing.DIRECTIVE]
        said = (each for each in directives if isinstance(each, Relation))
        self.directed = {name for each in directives for name in subjects(each)}
        self.is_directed = (
            bool(own) and own <= self.directed and not any(map(is_opaque, walk(*said)))
        )
        self.symbols = own if self.is_directed else self.every
        self.terms = [term for term in terms if term in own] or [
            t for t in terms if t in self.symbols
        ]
        pinned = {name for fact in used if fact.pins for name in _pinned(fact)}
        self.undeclared = tuple(sorted(self.symbols - pinned - set(terms)))
        self.loses_law = not claim.domain.laws and self.every & open_claim.domain.law_of.keys()

    def gap(self, doubts: list[Fact], names: set[str]) -> str:
        """What is missing, if anything. A directive settles what the prose left in doubt."""
        if self.terms:
            return f"nothing ties down {_listed(self.terms)}"
        unsettled = (names | self.symbols) - self.directed
        unsettled |= set() if self.is_directed else {EVERYTHING}
        for fact in doubts:
            is_firm = isinstance(fact.content, Doubt) and fact.content.is_firm
            if is_firm or names_in(fact.content) & unsettled:
                return shown(fact.content) + (fact.where and f" ({fact.where})")
        if self.undeclared:
            return f"nothing here declares {_listed(self.undeclared)}"
        return "a random variable stands outside any expectation" if self.loses_law else ""


def _pinned(fact: Fact) -> frozenset[str]:
    """In prose, "n > 1/ε" gives the range of n, and takes that of ε as known."""
    said, names = fact.content, subjects(fact.content)
    if not isinstance(said, Relation) or len(names) == 1 or fact.standing is Standing.DIRECTIVE:
        return names
    return frozenset(side.name for side in (said.left, said.right) if isinstance(side, Symbol))


def convention(claim: Claim, used: list[Fact], scope: Scope) -> str:
    """A way of writing under which a true statement would be misread."""
    (link,) = claim.shown
    if link.is_order:
        return "the text does not say what the constant may depend on"
    if link.sign == claim.links[0].sign == "==" and _looks_rounded(link):
        return "its numbers may be rounded"
    if may_transpose(link, claim.domain.relations):
        return "^T may be a transpose, and not a power"
    if may_step(link):
        return "an extremum may be over the integers alone"
    random = claim.domain.variables
    if random and may_average_more(link, random):
        return "an expectation may take in the power or the factor after it"
    if any(
        isinstance(m, Moment) and random.isdisjoint(free_symbols(m)) for m in walk(*claim.links)
    ):
        return "an expectation or a variance has no random variable in it"
    said = (fact.content for fact in used if isinstance(fact.content, Distributed))
    laws = [law for law in said if law.name in free_symbols(*claim.links, *claim.domain.relations)]
    if len(laws) > 1 and scope.lone_laws.intersection(laws):
        return "the text does not say that the variables are independent"
    if any(each.law.name in ("Exponential", "Laplace", "Cauchy") for each in laws):
        return "authors differ on the parameters of this law"
    for fact in used:
        is_value = isinstance(fact.content, Definition) and not names_in(fact.content)
        if is_value and not (fact.pins or fact.passage.is_open):
            return f"{shown(fact.content)} may have been only an example ({fact.where})"
    return ""


def _looks_rounded(link: Relation) -> bool:
    """As in 1.414 x, 4.5 × 10⁻⁵, or a sample size of log(40)/0.02 = 185."""
    numerals = [each.numeral for each in walk(link) if isinstance(each, Number)]
    if any("." in each and (len(each) > 3 or "10" in numerals) for each in numerals):
        return True
    is_count = isinstance(link.right, Number) and len(link.right.numeral) > 2
    return is_count and not free_symbols(link) and bool(names_in(link))


def _listed(names: Iterable[str]) -> str:
    first, *rest = (name if len(name) <= 40 else name[:39] + "…" for name in names)
    return ", ".join([first, *rest[:3]]) + ", …" * (len(rest) > 3)
