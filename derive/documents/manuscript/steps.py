"""One link of a display, with all that bears on it, as a claim for the engine."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby

from derive.documents.manuscript.gaps import Caveats, Pinning, convention
from derive.documents.manuscript.habits import deviations, fact_in_bits, may_count
from derive.documents.manuscript.opaque import (
    Naming,
    is_expectation,
    is_opaque,
    symbols_outside,
    without_idle_indices,
)
from derive.documents.manuscript.scope import (
    JOINT_LAWS,
    LAWS,
    Doubt,
    Fact,
    Scope,
    Standing,
    names_in,
    shown,
    subjects,
)
from derive.documents.manuscript.structure import Span
from derive.documents.manuscript.unread import NOT_REAL, OutOfScope
from derive.language.claim import Claim, Distributed, Domain, Membership, Statement
from derive.language.definitions import Definition
from derive.language.formula import Call, Moment, Number, Probability, Relation, Symbol, equal
from derive.language.traversal import children, free_symbols, walk
from derive.syntax.context import Context
from derive.syntax.plain import plain

_USUALLY_RANDOM = re.compile(r"([UVWXYZ]|xi)(_.*)?")


@dataclass(frozen=True, slots=True)
class Step:
    claim: Claim  # with its opaque terms named
    open_claim: Claim  # with them as they are
    context: tuple[str, ...]
    gap: str  # why a counterexample would not show an error; empty if it would
    undeclared: tuple[str, ...]
    hearsay: tuple[tuple[Statement, str], ...]  # each with its place
    passage: Span
    refers: bool  # to other places, where its premises may then stand
    is_directed: bool  # directives declare all its names
    neighbours: tuple[Relation, ...]  # the links of its chain, which show what is a scalar
    counts: tuple[str, ...]  # names that may be integers, though the text does not say so
    in_bits: Claim | None  # `open_claim` with binary logarithms, if they may be meant

    @staticmethod
    def of(
        written: Relation,
        written_in_bits: Relation,
        where: str,
        scope: Scope,
        chain: tuple[Relation, ...],
        caveats: Caveats,
        refers: bool,
    ) -> Step:
        names = names_in(written)
        facts = scope.bearing_on(names)
        doubts = [fact for fact in facts if isinstance(fact.content, Doubt)]
        heads = scope.reached(names)
        used = [fact for fact in facts if fact not in doubts and not _is_beside(fact, heads)]
        context = _context(used, scope)
        link, notes = _as_rounded(written)
        cited = tuple(f"{f.source}: {shown(f.content)}" for f in used if f.source)
        opened = replace(context.claim((link,), where, where), written=(written,), rests_on=cited)
        said = (fact.content for fact in doubts)
        arrays = {name for d in said if isinstance(d, Doubt) and d.is_array for name in d.names}
        claim, terms = named(opened, chain, arrays)
        pinning = Pinning(claim, opened, terms, used)
        random = claim.domain.random & pinning.own
        about_laws = [LAWS, JOINT_LAWS][: len(random)]
        doubts += (fact for subject in about_laws for fact in scope.about(subject))
        gap = (
            pinning.gap(doubts, heads | set(() if pinning.is_directed else about_laws))
            or caveats.firm
        )
        if not (gap or pinning.is_directed):
            here = (f for f in used if f.sentence is scope.place.sentence)
            is_quantified = pinning.every <= {name for f in here for name in subjects(f.content)}
            gap = caveats.soft or convention(opened, used, scope)
            gap = gap or ("" if is_quantified else caveats.unfamiliar)
        hearsay = (f for f in scope.bearing_on(names, hearsay=True) if f.is_hearsay)
        settled = pinning.directed | claim.domain.integers | claim.domain.random
        settled |= {f.content.name for f in used if isinstance(f.content, Membership)}
        counts = (
            n for n in sorted(pinning.every - settled) if may_count(n, claim.domain.relations)
        )
        in_bits = None
        has_log = "log" in names.union(*(names_in(fact.content) for fact in used))
        may_be_binary = has_log and scope.writes_log and not scope.says_log_is_natural
        if may_be_binary and not (gap or pinning.is_directed):
            binary = _context([*map(fact_in_bits, used)], scope)
            other = binary.claim((_as_rounded(written_in_bits)[0],), where, where)
            if (other.links, other.domain) != (opened.links, opened.domain):
                in_bits = other
        return Step(
            claim,
            opened,
            (*_by_place(used, where), *notes),
            gap,
            pinning.undeclared,
            (*_expanded(hearsay, context), *deviations(used)),
            scope.place.passage,
            refers,
            pinning.is_directed,
            chain,
            tuple(counts),
            in_bits,
        )

    def assuming(self, statements: Iterable[Statement]) -> Claim:
        """The claim under further assumptions, which may have opaque terms of their own."""
        domain = self.open_claim.domain.assuming(*statements)
        opens = any(map(is_expectation, walk(*self.open_claim.links)))
        return named(replace(self.open_claim, domain=domain), self.neighbours, set(), opens)[0]


def named(
    claim: Claim, chain: tuple[Relation, ...], arrays: set[str], opens_moments: bool = True
) -> tuple[Claim, list[str]]:
    """`claim` in the language of the engine, and the names that it gave to opaque terms."""
    domain = claim.domain
    relations = (*claim.links, *domain.relations)
    nodes = list(walk(*relations))
    arrays = arrays | {x.name for x in nodes if isinstance(x, Symbol) and "_vec" in x.name}
    is_plain = not any(is_opaque(node) or is_expectation(node) for node in nodes)
    if not is_plain:
        relations = tuple(map(without_idle_indices, relations))
    if arrays and arrays & symbols_outside(relations[: len(claim.links)], is_opaque):
        raise OutOfScope(NOT_REAL)
    if is_plain and not domain.variables:
        return claim, []
    random = _random(relations, chain, domain)
    parameters = (arg for law in domain.law_of.values() for arg in law.args)
    outside = symbols_outside((*relations, *chain, *parameters), is_opaque)
    naming = Naming(relations, outside - arrays, random, opens_moments)
    said = tuple(map(naming.relation, relations))
    links, assumed = said[: len(claim.links)], (*said[len(claim.links) :], *naming.facts)
    if any(isinstance(node, Moment | Probability) for node in walk(*links, *assumed)):
        random &= free_symbols(*links, *assumed) - domain.law_of.keys()
        domain = replace(domain, random=frozenset(random))
    else:
        assumed += tuple(each for law in domain.law_of.values() for each in law.valid)
        domain = replace(domain, random=frozenset(), laws=())
    return replace(claim, links=links, domain=replace(domain, relations=assumed)), [*naming.terms]


def _random(
    relations: tuple[Relation, ...], chain: tuple[Relation, ...], domain: Domain
) -> set[str]:
    """The names that may be random: all under an expectation but those plainly constant."""
    parameters = (arg for law in domain.law_of.values() for arg in law.args)
    constant = symbols_outside((*relations, *chain, *parameters), is_expectation)
    expectations = [node for node in walk(*relations) if is_expectation(node)]
    inside = free_symbols(*(child for node in expectations for child in children(node)))
    random = {name for name in inside if name not in constant or _USUALLY_RANDOM.fullmatch(name)}
    return (random | domain.variables) or set(inside)


def _is_beside(fact: Fact, names: set[str]) -> bool:
    """Whether `fact` only spells out an opaque term that the step does not have."""
    if fact.standing is not Standing.IMPLIED or not isinstance(fact.content, Relation):
        return False
    terms = {node.name for node in walk(fact.content) if isinstance(node, Call) and is_opaque(node)}
    return fact.content.sign == "==" and bool(terms) and terms.isdisjoint(names)


def _context(used: list[Fact], scope: Scope) -> Context:
    definitions = {f.content.name: f.content for f in used if isinstance(f.content, Definition)}
    laws = [fact.content for fact in used if isinstance(fact.content, Distributed)]
    statements: list[Statement] = []
    for fact in used:
        match fact.content:
            case Membership(name, "RandomVariables") | Distributed(name) if name in definitions:
                pass
            case Distributed(name) as law if len(laws) > 1 and law in scope.lone_laws:
                statements.append(Membership(name, "RandomVariables"))  # not said to be independent
            case Relation() | Membership() | Distributed() as statement:
                statements.append(statement)
    return Context(tuple(statements), definitions, scope.fixed)


def _as_rounded(link: Relation) -> tuple[Relation, tuple[str, ...]]:
    """`\\pi = 3.14` claims no more than its digits."""
    for value, printed in ((link.left, link.right), (link.right, link.left)):
        digits = printed.numeral.partition(".")[2] if isinstance(printed, Number) else ""
        if digits and link.sign == "==" and not free_symbols(value):
            note = f"{plain(printed)} is compared at its last digit"
            return abs(value - printed) < Fraction(1, 10 ** len(digits)), (note,)
    return link, ()


def _expanded(hearsay: Iterable[Fact], context: Context) -> Iterator[tuple[Statement, str]]:
    for fact in hearsay:
        match fact.content:
            case Relation() as relation if not relation.is_order:
                yield context.expand(relation), fact.where
            case Definition(parameters=()) as old:
                yield context.expand(equal(old.head, old.body)), fact.where
            case Membership(name, "Integers") as member if name not in context.definitions:
                yield member, fact.where


def _by_place(used: list[Fact], seen_from: str) -> Iterator[str]:
    for where, facts in groupby(used, key=lambda fact: fact.where):
        file, _, line = where.rpartition(":")
        place = f"line {line}" if file == seen_from.rpartition(":")[0] else where
        yield f"{', '.join(shown(fact.content) for fact in facts)} ({place})"
