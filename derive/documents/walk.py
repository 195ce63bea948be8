"""Reading a manuscript from top to bottom, into steps to check and results that need no check."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from derive.checking.result import Result, Verdict
from derive.documents import prose
from derive.documents.declarations import Declarations
from derive.documents.directives import Cite, Skip, require_directive
from derive.documents.displays import DEFINING, VERBS, Chain, chains
from derive.documents.markdown import INFORMAL_THEOREM, SECTIONS
from derive.documents.opaque import is_opaque
from derive.documents.outline import Boundary, Maths, Sentence, outline
from derive.documents.prose import Role
from derive.documents.scope import EVERYTHING, Doubt, Span, Standing, names_in
from derive.documents.sources import DIRECTIVE
from derive.documents.steps import Step
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.definitions import Definition, checked_size
from derive.language.formula import Call, Constant, Formula, Number, Relation, Symbol, equal
from derive.language.traversal import free_symbols
from derive.syntax.context import Context
from derive.syntax.latex_reader import names
from derive.syntax.latex_reader.spellings import SIGNS
from derive.syntax.latex_reader.statements import statements
from derive.syntax.latex_reader.tokens import Ambiguous, Line, Token, spelled, split
from derive.syntax.plain import plain

_LISTS = re.compile("itemize|enumerate|description|center|quote|minipage|frame|columns?|appendi.*")
_PROOFS = re.compile("(?i).*proof.*|pf")
_ASSUMPTIONS = re.compile("(?i)ass(um|m|$).*|cond.*|hyp.*")


def steps_of(source: Iterable[Token], context: Context) -> Iterator[Step | Result]:
    walk = _Walk()
    walk.said.adopt(context, "the command line")
    for block in outline(source):
        if isinstance(block, Boundary):
            walk.cross(block)
        else:
            yield from walk.sentence(block)


class _Walk:
    def __init__(self) -> None:
        self.said = Declarations()
        self.scope = self.said.scope
        self.skip_next = False
        self.awaits_proof = False  # a theorem has ended, and its passage is kept for the proof
        self.is_informal = False  # a theorem of Markdown runs to the next one, or to a heading

    def environments(self) -> list[str]:
        spans = self.scope.enclosing[1:]
        return [
            each.name for each in spans if each.name[0] != "\\" and not _LISTS.fullmatch(each.name)
        ]

    def new_passage(self) -> None:
        self.scope.passage.is_open = False
        self.scope.passage = Span()
        self.said.statement, self.said.quantified = None, {}
        self.awaits_proof = self.is_informal = False

    def cross(self, boundary: Boundary) -> None:
        command, name, enclosing = boundary.command, boundary.name, self.scope.enclosing
        is_inside = bool(self.environments())
        if command in SECTIONS:
            level = SECTIONS.index(command)
            while enclosing[-1].name in SECTIONS[level:]:
                enclosing.pop().is_open = False
            enclosing.append(Span(command))
            if not is_inside:
                self.new_passage()
        elif command == INFORMAL_THEOREM:
            self.new_passage()
            self.said.statement, self.is_informal = Span(), True
        elif command == r"\par" and not (is_inside or self.awaits_proof or self.is_informal):
            self.new_passage()
        elif command == r"\begin" and name:
            enclosing.append(Span(name))
            if not (is_inside or _LISTS.fullmatch(name)):
                if not (self.awaits_proof and _PROOFS.fullmatch(name)):
                    self.new_passage()
                self.said.statement = None if _PROOFS.fullmatch(name) else enclosing[-1]
                self.awaits_proof = False
        elif command == r"\end" and any(each.name == name for each in enclosing[1:]):
            while (span := enclosing.pop()).name != name:
                span.is_open = False
            span.is_open = False
            if span is self.said.statement:
                self.said.statement, self.awaits_proof = None, True
            elif is_inside and not self.environments():
                self.new_passage()

    def sentence(self, parts: Sentence) -> Iterator[Step | Result]:
        text = prose.text_of([part for part in parts if not isinstance(part, Token)])
        if self.awaits_proof and text.strip():
            self.new_passage()
        if self.is_informal and self.said.statement and re.match(r"\W*Proof\b", text):
            self.said.statement.is_open, self.said.statement = False, None
        if prose.OTHER_BASE.search(text):
            why = "logarithms may be to another base"
            self.said.doubt(["log"], why, "in the text", self.scope.document)
        cuts = [i for i, part in enumerate(parts) if isinstance(part, Maths) and part.display]
        done = 0  # the parts whose words have been taken in
        for previous, (at, following) in zip(
            [-1, *cuts], pairwise([*cuts, len(parts)]), strict=False
        ):
            before, after = parts[previous + 1 : at], parts[at + 1 : following]
            yield from self.comments(before)
            self.said.take_in(parts[done:at], parts)
            done = at + 1 + prose.trailing(after, following < len(parts))
            self.said.take_in(parts[at + 1 : done], parts)
            yield from self.display(parts[at], before, after, parts)  # type: ignore[arg-type]
        yield from self.comments(parts[cuts[-1] + 1 :] if cuts else parts)
        self.said.take_in(parts[done:], parts)
        if not cuts and (word := prose.turn(text)):
            self.said.doubt([EVERYTHING], f"the text says '{word}'", "earlier in the passage")
        self.scope.sentence.is_open = False
        self.scope.sentence = Span()

    def comments(self, parts: Sentence) -> Iterator[Result]:
        for token in (part for part in parts if isinstance(part, Token)):
            where = token.where
            if not (found := DIRECTIVE.fullmatch(token.text)):
                if not token.is_comment:
                    yield Result(
                        None, Verdict.SKIPPED, reason=spelled(token.inside), id=where, where=where
                    )
                continue
            try:
                directive = require_directive(found[1])
                if isinstance(directive, Skip):
                    self.skip_next = True
                    continue
                said = self.said.obey(directive, token)
                if isinstance(directive, Cite):
                    states = ", ".join(map(plain, said.statements))
                    source = (f"{directive.source}: {states}",)
                    yield Result(
                        None, Verdict.ASSUMED, rests_on=source, id=where, where=where, states=states
                    )
            except (InputError, RecursionError) as error:
                lasts = self.scope.enclosing[-1]
                doubt = Doubt(frozenset({EVERYTHING}), "a directive could not be read")
                self.scope.add(doubt, Standing.DIRECTIVE, where, lasts)
                states = found[1].strip()[:200]
                yield Result(
                    None, Verdict.INVALID, reason=str(error), id=where, where=where, states=states
                )

    def display(
        self, maths: Maths, before: Sentence, after: Sentence, whole: Sentence
    ) -> Iterator[Step | Result]:
        if self.skip_next:
            self.skip_next = False
            yield _skipped(maths.source, maths.where, "by directive: the author asked to skip it")
            return
        try:
            found = chains(maths)
        except (InputError, RecursionError) as error:
            yield _skipped(maths.source, maths.where, error)
            return
        if not found:
            yield _skipped(maths.source, maths.where, "no relation: the display asserts nothing")
        in_assumption = any(map(_ASSUMPTIONS.fullmatch, self.environments()))
        is_supposed = in_assumption or prose.supposes(before, after)
        is_named = prose.names(before) or any(e.startswith("def") for e in self.environments())
        for chain in found:
            sentence, self.scope.sentence = self.scope.sentence, Span()
            self.said.take_in(chain.remarks, whole)
            words = [*whole, " ", *chain.remarks]
            if is_supposed:
                self.scope.sentence, sentence = sentence, self.scope.sentence
            yield from self.chain(chain, words, is_named, is_supposed, in_assumption)
            if is_supposed:
                self.scope.sentence, sentence = sentence, self.scope.sentence
            self.scope.sentence.is_open = False
            self.scope.sentence = sentence

    def chain(
        self, chain: Chain, words: Sentence, is_named: bool, is_supposed: bool, for_good: bool
    ) -> Iterator[Step | Result]:
        line = tuple(chain.line)
        sides, verbs = split(line, VERBS)
        reader = self.said.read(line)
        if verbs[0].text == r"\sim" and len(verbs) == 1:
            yield self.law(line, verbs[0].where, prose.text_of(words))
            return
        values = [_attempt(reader.formula, _without_dots(side)) for side in sides]
        links = tuple(
            equal(a, b)
            for a, b in pairwise(values)
            if isinstance(a, Formula) and isinstance(b, Formula)
        )
        hedge = prose.hedge(words)
        for i, verb in enumerate(verbs):
            text = (*sides[i], verb, *sides[i + 1])
            is_explicit = verb.text in DEFINING or (is_named and i == 0)
            try:
                may_define = i == 0 or verb.text == "=:"
                definition = reader.definition(text, is_explicit) if may_define else None
                if definition and self.define(
                    definition, is_explicit or is_supposed, chain, verb.where
                ):
                    yield _defined(equal(definition.head, definition.body), verb.where)
                    values[i] = definition.head if verb.text != "=:" else values[i]
                    continue
                relation = _relation(values[i], verb, values[i + 1], is_explicit)
                defines = verb.text in DEFINING or (is_explicit and _may_define(relation))
                if is_supposed or defines:
                    yield self.suppose(relation, verb, words, not defines, for_good)
                    continue
                caveat = f"the text says '{hedge}'" if hedge else ""
                if definition and not self.is_firm(definition.name):
                    caveat = f"it may give {definition.name} a new meaning"
                if isinstance(relation.left, Constant) and free_symbols(relation.right):
                    caveat = f"the text may have its own {relation.left.name}"
                    self.said.doubt(
                        [relation.left.name], caveat, verb.where, self.scope.enclosing[-1]
                    )
                fixed = frozenset().union(*(f for f, span in self.said.fixed if span.is_open))
                refers = "(ref)" in prose.text_of(words)
                yield Step.of(relation, verb.where, self.scope, links, fixed, caveat, refers)
            except (InputError, RecursionError) as error:
                if is_supposed or is_explicit:
                    why = "a hypothesis or a definition could not be read"
                    self.said.doubt(names.variables(text), why, verb.where, self.said.lasting())
                yield _skipped(text, verb.where, error)

    def is_firm(self, name: str) -> bool:
        fact = self.scope.definition(name)
        return fact is None or fact.standing is not Standing.IMPLIED

    def define(self, definition: Definition, is_explicit: bool, chain: Chain, where: str) -> bool:
        """Whether `name = formula` introduces the name. If not, it is a claim about it."""
        facts = self.scope.about(definition.name)
        earlier = self.scope.definition(definition.name)
        if earlier and earlier.content == definition:
            return True
        is_tied = any(
            isinstance(fact.content, Relation) and fact.content.sign == "==" and not fact.is_hearsay
            for fact in facts
        )
        if not is_explicit and (earlier or is_tied):
            return False
        is_example = not (is_explicit or definition.parameters or names_in(definition))
        lasts = self.scope.passage if is_example else self.said.lasting()
        standing = Standing.DECLARED if is_explicit else Standing.IMPLIED
        if not self.said.define(definition, standing, where, lasts):
            return False
        if chain.remarks and not is_explicit:
            why = f"{definition.name} may be given for only some values"
            self.said.doubt([definition.name], why, where, lasts)
        return True

    def suppose(
        self, relation: Relation, verb: Token, words: Sentence, is_supposed: bool, for_good: bool
    ) -> Result:
        text = prose.text_of(words)
        role = (
            Role.CONDITION if re.search(r"(?i)\b(if|when|whenever|for)\b", text) else Role.SUPPOSED
        )
        if for_good or not is_supposed:
            standing = Standing.SUPPOSED if for_good else Standing.IMPLIED
            lasts = self.scope.document if for_good else self.said.lasting()
            self.scope.add(relation, standing, verb.where, lasts)
        else:
            self.said.assume([relation], [], role, verb.where, text)
        if hedge := prose.hedge(words):
            self.said.doubt(free_symbols(relation), f"the text says '{hedge}'", verb.where)
        if not is_supposed:
            return _defined(relation, verb.where)
        reason = "a hypothesis: it is assumed, and not checked"
        claim = Claim((relation,), id=verb.where, where=verb.where)
        return Result(claim, Verdict.SKIPPED, reason=reason, id=verb.where, where=verb.where)

    def law(self, line: Line, where: str, text: str) -> Result:
        subject, law = split(line, VERBS)[0]
        try:
            said = statements(line, self.said.read(line))
        except (InputError, RecursionError):
            is_law = law and (law[0].text == r"\text" or law[0].text[0].isupper())
            if not (is_law and subject and subject[0].is_name and names.is_single(subject)):
                return _skipped(line, where, r"relation not checked: \sim")
            self.said.random(names.variables(subject), where)
            return Result(None, Verdict.DEFINITION, id=where, where=where, states=spelled(line))
        self.said.assume(said, [], Role.INTRODUCED, where, text)
        states = ", ".join(map(plain, said))
        return Result(None, Verdict.DEFINITION, id=where, where=where, states=states)


def _may_define(relation: Relation) -> bool:
    """Whether the left side is a term such as KL(P, Q) or σ², to which the text gives a meaning."""
    match relation:
        case Relation(Call("**", (Symbol(), Number())), "=="):
            return True
    return relation.sign == "==" and is_opaque(relation.left)


def _attempt(read: Callable[[Line], Formula], line: Line) -> Formula | InputError:
    try:
        return checked_size(read(line))
    except InputError as error:
        return error
    except RecursionError:
        return InputError("the formula is nested too deeply")


def _without_dots(side: Line) -> Line:
    """`0.693...` is a decimal."""
    is_decimal = all(token.is_digit or token.text == "." for token in side[:-1])
    return side[:-1] if len(side) > 3 and is_decimal and side[-1].text == r"\dots" else side


def _relation(
    left: Formula | InputError, verb: Token, right: Formula | InputError, is_explicit: bool
) -> Relation:
    if verb.text not in SIGNS and verb.text not in (":=", "=:"):
        raise InputError(f"relation not checked: {verb.text}")
    if isinstance(left, InputError):
        raise left
    if isinstance(right, InputError):
        raise right
    return Relation(left, SIGNS.get(verb.text, "=="), right)


def _defined(relation: Relation, where: str) -> Result:
    claim = Claim((relation,), id=where, where=where)
    return Result(claim, Verdict.DEFINITION, id=where, where=where)


def _skipped(source: Line, where: str, why: str | Exception) -> Result:
    """Each reason starts with a short phrase and a colon, by which the summary counts them."""
    reason = "the formula is nested too deeply" if isinstance(why, RecursionError) else str(why)
    if isinstance(why, Ambiguous):
        reason = f"ambiguous notation: {reason}"
    elif not re.match(r"[a-z ]{3,22}: ", reason):
        reason = f"unreadable: {reason}"
    text = spelled(source[:400])
    states = text if len(text) <= 200 else text[:199] + "…"
    return Result(None, Verdict.SKIPPED, reason=reason, id=where, where=where, states=states)
