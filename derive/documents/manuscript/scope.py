"""What a manuscript has said so far about each name, how firmly, and for how long it holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from itertools import count

from derive.documents.manuscript.opaque import is_opaque
from derive.documents.manuscript.structure import Span, Structure
from derive.language.claim import Distributed, Membership, Statement
from derive.language.defined import rational
from derive.language.definitions import Definition
from derive.language.formula import Call, Constant, Formula, Relation, Symbol
from derive.language.functions import ARITHMETIC
from derive.language.traversal import free_symbols, walk
from derive.syntax.names import Vocabulary
from derive.syntax.plain import plain

EVERYTHING = "*"  # the subject of a doubt about every step
LAWS = "~"  # about every step with a random variable of unknown law
JOINT_LAWS = "~~"  # about every step with several


class Standing(Enum):
    DIRECTIVE = auto()  # the author told derive
    THROUGHOUT = auto()  # "throughout, n > d"
    SUPPOSED = auto()  # "suppose that n > d", which a later "let n > 1" does not undo
    DECLARED = auto()  # the prose gives a name's range or meaning: "let x > 0"
    IMPLIED = auto()  # usable, but it may not be all there is: "since x > 0", a plain `a = ...`
    HEARSAY = auto()  # never used in a proof, but a counterexample must respect it
    BACKGROUND = auto()  # hearsay that a later "let" does not undo: the paper's own assumptions


@dataclass(frozen=True, slots=True)
class Doubt:
    """The text says something of these names that was not understood."""

    names: frozenset[str]
    why: str
    is_array: bool = False
    is_firm: bool = False  # no directive settles it


@dataclass(eq=False, slots=True)
class Fact:
    content: Statement | Definition | Doubt
    standing: Standing
    where: str
    lasts: Span
    passage: Span  # beyond it, the name may be introduced anew
    earshot: Span  # beyond it, what the prose declared no longer pins a name down
    sentence: Span
    lapses: Span | None = None  # beyond it, the fact is hearsay
    source: str = ""  # of a cited fact
    hidden_in: Span | None = None
    order: int = field(default_factory=count().__next__)

    @property
    def in_force(self) -> bool:
        return self.lasts.is_open and not (self.hidden_in and self.hidden_in.is_open)

    @property
    def is_hearsay(self) -> bool:
        # "Suppose that x + y = 0" opens a case, which does not outlast its passage.
        is_case = isinstance(self.content, Relation) and self.content.sign == "=="
        if is_case and self.standing is Standing.SUPPOSED and not self.passage.is_open:
            return True
        is_heard = self.standing in (Standing.HEARSAY, Standing.BACKGROUND)
        return is_heard or not (self.lapses or self.lasts).is_open

    @property
    def pins(self) -> bool:
        if self.standing in (Standing.DIRECTIVE, Standing.THROUGHOUT):
            return not isinstance(self.content, Doubt)
        declared = self.standing in (Standing.DECLARED, Standing.SUPPOSED)
        return declared and self.earshot.is_open and not self.is_hearsay


@lru_cache(1024)  # each step asks it of every fact in force
def names_in(content: Formula | Statement | Definition | Doubt) -> frozenset[str]:
    """The variables, functions and constants of which `content` speaks."""
    match content:
        case Doubt(names):
            return names
        case Membership(name):
            return frozenset({name})
        case Distributed(name, law):
            return frozenset({name}).union(*map(names_in, law.args))
        case Definition(_, parameters, body):
            return names_in(body) - set(parameters)
    heads = (node.name for node in walk(content) if isinstance(node, Call | Constant))
    return free_symbols(content) | (frozenset(heads) - ARITHMETIC)


def _authors_names(definition: Definition) -> frozenset[str]:
    """The names in its body that a fact can narrow, which `log` and `pi` are not."""
    body = definition.body
    functions = {node.name for node in walk(body) if isinstance(node, Call) and is_opaque(node)}
    return (free_symbols(body) | functions) - set(definition.parameters)


def subjects(content: Statement | Definition | Doubt) -> frozenset[str]:
    """The names whose range or meaning `content` narrows."""
    match content:
        case Definition(name):
            return frozenset({name})
        case Relation():
            return free_symbols(content)
        case Distributed(name, law):
            return free_symbols(*law.args) | {name}
    return names_in(content)


def shown(content: Statement | Definition | Doubt) -> str:
    if isinstance(content, Definition):
        return f"{plain(content.head)} = {plain(content.body)}"
    return content.why if isinstance(content, Doubt) else plain(content)


class Scope:
    def __init__(self) -> None:
        self.facts: dict[str, list[Fact]] = defaultdict(list)
        self.place = Structure()
        self._fixed: list[tuple[frozenset[str], Span]] = []
        self.lone_laws: set[Distributed] = set()  # not said to be independent of the others
        self.writes_log = False  # so far, as opposed to "ln" alone
        self.says_log_is_natural = False

    def add(
        self,
        content: Statement | Definition | Doubt,
        standing: Standing,
        where: str,
        lasts: Span,
        lapses: Span | None = None,
        source: str = "",
    ) -> None:
        here = self.place.passage, self.place.earshot, self.place.sentence
        fact = Fact(content, standing, where, lasts, *here, lapses, source)
        if isinstance(content, Definition):
            # What was assumed of the name is now assumed of the names that define it.
            for earlier in self.about(content.name):
                if isinstance(earlier.content, Relation):
                    self._file(earlier, _authors_names(content))
        elif standing is not Standing.BACKGROUND:
            self._hide_other_cases(fact, lapses if lapses and lapses.is_open else lasts)
        about = subjects(content)
        if standing is Standing.BACKGROUND:  # it lasts long, so a repeat would only cost time
            known = (old for name in about for old in self.about(name) if old.lasts is lasts)
            if any(old.standing is standing and old.content == content for old in known):
                return
        if not isinstance(content, Definition):
            about = about.union(*map(_authors_names, self.definitions(about).values()))
        self._file(fact, about)

    def define(self, definition: Definition, standing: Standing, where: str, lasts: Span) -> bool:
        """Whether `definition` could be made: it must not be circular."""
        if definition.name in self.reached(names_in(definition)):
            return False
        self.dispel(definition.name, lasts)
        self.add(definition, standing, where, lasts)
        return True

    def dispel(self, name: str, during: Span | None = None) -> None:
        """`name` is given a meaning, which settles what was in doubt about it alone."""
        for fact in self.about(name):
            doubt = fact.content
            if isinstance(doubt, Doubt) and doubt.names == {name} and not doubt.is_array:
                self._hide(fact, during or fact.lasts)

    def doubt(
        self, about: Iterable[str], why: str, where: str = "", lasts: Span | None = None
    ) -> None:
        self.add(Doubt(frozenset(about), why), Standing.HEARSAY, where, lasts or self.place.earshot)

    def doubt_firmly(self, why: str, where: str, lasts: Span, about: str = EVERYTHING) -> None:
        doubt = Doubt(frozenset({about}), why, is_firm=True)
        self.add(doubt, Standing.HEARSAY, where, lasts)

    def fix(self, names: frozenset[str], lasts: Span) -> None:
        if names:
            self._fixed = [each for each in self._fixed if each[1].is_open] + [(names, lasts)]

    @property
    def fixed(self) -> frozenset[str]:
        return frozenset(name for names, span in self._fixed if span.is_open for name in names)

    def _file(self, fact: Fact, names: Iterable[str]) -> None:
        for name in names:
            if fact not in self.facts[name]:
                self.facts[name].append(fact)

    def about(self, name: str) -> list[Fact]:
        if name not in self.facts:
            return []
        self.facts[name] = [fact for fact in self.facts[name] if fact.lasts.is_open]
        return [fact for fact in self.facts[name] if fact.in_force]

    def definition(self, name: str) -> Fact | None:
        facts = reversed(self.about(name))
        return next(
            (f for f in facts if isinstance(f.content, Definition) and not f.is_hearsay), None
        )

    def definitions(self, names: Iterable[str]) -> dict[str, Definition]:
        facts = filter(None, map(self.definition, self.reached(names)))
        return {f.content.name: f.content for f in facts if isinstance(f.content, Definition)}

    def reached(self, names: Iterable[str]) -> set[str]:
        """`names`, and the names in their definitions."""
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                if fact := self.definition(name):
                    waiting += names_in(fact.content)
        return found

    def bearing_on(self, names: Iterable[str], hearsay: bool = False) -> list[Fact]:
        """The facts that are tied to `names`, directly or through other facts."""
        found: dict[Fact, None] = {}
        seen, waiting = set(), [*names, EVERYTHING]
        while waiting:
            if (name := waiting.pop()) in seen:
                continue
            seen.add(name)
            for fact in self.about(name):
                is_replaced = isinstance(fact.content, Definition) and not fact.is_hearsay
                if fact in found or (is_replaced and fact is not self.definition(name)):
                    continue
                if isinstance(fact.content, Doubt):
                    found[fact] = None
                elif hearsay or not fact.is_hearsay:
                    found[fact] = None
                    waiting += names_in(fact.content)
        return sorted(found, key=lambda fact: fact.order)

    def introduce(self, name: str, during: Span, afresh: bool) -> None:
        """The text gives `name` a range, so what earlier passages said of it is no longer used.

        After "let x > 0" or "for all x" (`afresh`) that is forgotten; otherwise it is hearsay.
        """
        self.forget_lapsed(name, during)
        for fact in self.about(name):
            if fact.standing in (Standing.DIRECTIVE, Standing.THROUGHOUT, Standing.BACKGROUND):
                continue
            is_stale = not fact.passage.is_open
            is_value = isinstance(fact.content, Definition)
            if afresh and (is_value or (is_stale and fact.standing is not Standing.SUPPOSED)):
                self._hide(fact, during)
            elif is_stale:
                self._demote(fact, during)

    def forget_lapsed(self, name: str, during: Span) -> None:
        for fact in self.about(name):
            if fact.lapses and not fact.lapses.is_open:
                self._hide(fact, during)

    def _demote(self, fact: Fact, during: Span) -> None:
        self._hide(fact, during)
        self.add(fact.content, Standing.HEARSAY, fact.where, during)

    def _hide(self, fact: Fact, during: Span) -> None:
        fact.hidden_in = during
        if during is fact.lasts:  # for good, so it need not be looked at again
            fact.lasts = Span(is_open=False)

    def _hide_other_cases(self, new: Fact, during: Span) -> None:
        """After "suppose x < 1", "now suppose x >= 1" starts another case."""
        for name in subjects(new.content):
            for old in self.about(name):
                if old.standing is Standing.DIRECTIVE and not isinstance(old.content, Distributed):
                    continue
                if new.standing is Standing.HEARSAY and not old.is_hearsay:
                    continue
                if _excludes(old.content, new.content):
                    self._hide(old, during)

    def vocabulary(self, names: Iterable[str]) -> Vocabulary:
        """How those of `names` that are known are to be read."""
        functions, symbols = {}, set()
        for spelled in names:
            for name in {spelled, spelled.replace("_", "", 1), spelled.replace("'", "")}:
                fact = self.definition(name)
                if fact and isinstance(fact.content, Definition) and fact.content.parameters:
                    functions[name] = len(fact.content.parameters)
                elif any(not isinstance(each.content, Doubt) for each in self.about(name)):
                    symbols.add(name)
        return Vocabulary(functions, frozenset(symbols))


def _excludes(a: object, b: object) -> bool:
    if isinstance(a, Distributed) and isinstance(b, Distributed):
        return a.name == b.name
    if not (isinstance(a, Relation) and isinstance(b, Relation)):
        return False
    first, second = a.rising(), b.rising()
    if first.sign[0] != "<" or second.sign[0] != "<":
        return False
    for below, above in ((first, second), (second, first)):
        if below.right == above.left and isinstance(below.right, Symbol):
            low, high = rational(below.left), rational(above.right)
            if below.left == above.right or (low is not None and high is not None and high <= low):
                return True
    return False
