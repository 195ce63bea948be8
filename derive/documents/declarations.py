"""Taking note of what directives and prose declare."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from derive.documents import prose
from derive.documents.directives import Assume, Cite, Directive, Fixed, Let
from derive.documents.displays import DEFINING, VERBS, has_verb, is_condition, layout
from derive.documents.outline import Maths, Sentence
from derive.documents.prose import Phrase, Role
from derive.documents.reading import DocumentReader
from derive.documents.scope import Doubt, Scope, Span, Standing, names_in, subjects
from derive.errors import InputError
from derive.language.claim import Distributed, Membership, Statement
from derive.language.defined import rational
from derive.language.definitions import Definition
from derive.language.formula import Relation, Symbol, unequal
from derive.language.traversal import free_symbols
from derive.syntax.context import Context
from derive.syntax.latex_reader import names
from derive.syntax.latex_reader.statements import statements
from derive.syntax.latex_reader.tokens import Line, Token, spelled, split
from derive.syntax.tokens import tokens

_USUALLY_INTEGERS = re.compile(r"[dijklmnDKNT](_.*)?")
_RESERVED = {"e": "e", "pi": "pi", "psi": "digamma", "Gamma": "gamma"}


@dataclass(slots=True)
class Declarations:
    scope: Scope = field(default_factory=Scope)
    reader: DocumentReader = field(default_factory=DocumentReader.blank)
    statement: Span | None = None  # of the theorem being stated, whose conditions do not lapse
    quantified: dict[str, Span] = field(default_factory=dict)  # in that statement
    fixed: list[tuple[frozenset[str], Span]] = field(default_factory=list)

    def read(self, line: Line) -> DocumentReader:
        """The reader, ready for the formulas of `line`."""
        mentioned = {name for name, _ in names.mentions(line)}
        self.reader.begin(line, self.scope.vocabulary(mentioned))
        return self.reader

    def adopt(self, context: Context, where: str, source: str = "") -> None:
        lasts = self.scope.enclosing[-1]
        for content in (*context.definitions.values(), *context.statements):
            for name in subjects(content):
                self.scope.forget_lapsed(name, lasts)
            self.scope.add(content, Standing.DIRECTIVE, where, lasts, source=source)
        if context.fixed:
            self.fixed = [each for each in self.fixed if each[1].is_open] + [(context.fixed, lasts)]

    def obey(self, directive: Directive, comment: Token) -> Context:
        """Take note of a directive, and return what it says."""
        match directive:
            case Fixed(text):
                said = Context().fix(text)
            case Assume(text) | Cite(_, text) | Let(text):
                said = self._said(text, isinstance(directive, Let), comment)
            case _:
                raise InputError("'use' names a notebook's cell; in a document, write 'cite'")
        self.adopt(said, comment.where, directive.source if isinstance(directive, Cite) else "")
        return said

    def _said(self, text: str, defines: bool, comment: Token) -> Context:
        if re.fullmatch(r"(\$+[^$]+\$+[\s,]*)+", text):
            line = layout(Maths(comment.inside, comment.where))
            if not defines:
                return Context(statements(line, self.read(line)))
            if not (definition := self.read(line).definition(line, insist=True)):
                raise InputError(f"'{text}' is not of the form 'name = formula'")
            definitions = self.scope.definitions(names_in(definition))
        else:
            mentioned = {token.text for token in tokens(text) if token.kind == "name"}
            definitions = self.scope.definitions(mentioned)
            known = Context(definitions=definitions)
            if not defines:
                return Context(known.read_statements(text))
            after = known.let(text).definitions
            definition = next(d for d in after.values() if d is not definitions.get(d.name))
        Context(definitions=definitions).let(definition)  # refuses a circular one
        return Context(definitions={definition.name: definition})

    def doubt(self, about: Iterable[str], why: str, where: str, lasts: Span | None = None) -> None:
        doubt = Doubt(frozenset(about), why)
        self.scope.add(doubt, Standing.HEARSAY, where, lasts or self.scope.passage)

    def define(self, definition: Definition, standing: Standing, where: str, lasts: Span) -> bool:
        """Whether `definition` could be made: it must not be circular."""
        if definition.name in self.scope.reached(names_in(definition)):
            return False
        self.scope.add(definition, standing, where, lasts)
        return True

    def take_in(self, words: Sentence, whole: Sentence) -> None:
        """Take note of the formulas among `words`, which are part of the sentence `whole`."""
        hedge, text = prose.hedge(words), prose.text_of(whole)
        for phrase in prose.phrases(words):
            where = phrase.maths.where
            try:
                line = layout(phrase.maths)
            except InputError:
                letters = {each.text.lstrip("\\") for each in phrase.maths.source}
                self.doubt(letters, "a formula in the text could not be read", where)
                continue
            about = names.variables(line) or {name for name, _ in names.mentions(line)}
            self._note_reserved(line, text, where)
            self._phrase(phrase, line, about, text)
            if hedge or phrase.unread:
                self.doubt(about, f"the text says '{hedge or phrase.unread}'", where)

    def _note_reserved(self, line: Line, text: str, where: str) -> None:
        """A paper may have an e, a π or a ψ of its own."""
        subject = split(line, VERBS)[0][0]
        name = _RESERVED.get(subject[0].text) if subject else None
        is_alone = len(subject) == 1 or (len(subject) == 2 and name in ("digamma", "gamma"))
        if (
            name
            and is_alone
            and not re.search(r"(?i)gamma function|digamma|Euler|natural log", text)
        ):
            why = f"the text may have its own {subject[0].text}"
            self.doubt([name], why, where, self.scope.enclosing[-1])

    def _phrase(self, phrase: Phrase, line: Line, about: set[str], text: str) -> None:
        role, where = phrase.role, phrase.maths.where
        verbs = [token.text for token in line if token.text in VERBS]
        if phrase.after_comma and verbs and not (is_condition(line) or role is not Role.CONDITION):
            role = Role.MENTION
        if phrase.after_comma and role is Role.UNIVERSAL and verbs and not is_condition(line):
            role = Role.MENTION
        reader = self.read(line)
        try:
            is_named = role is not Role.MENTION or set(verbs) & {":=", "=:"}
            definition = (
                reader.definition(line, insist=role is not Role.REASON) if is_named else None
            )
            if definition and self._define_inline(definition, role, where, verbs):
                return
            line = tuple(
                each._replace(text="=") if each.text in DEFINING else each for each in line
            )
            said = statements(line, reader) if verbs else ()
            listed = _subjects(line, reader)
        except InputError:
            is_array = "array" in phrase.kinds or r"\in \R^" in spelled(line).replace(
                r"\in\R", r"\in \R"
            )
            if is_array:
                self._arrays(names.variables(split(line, VERBS)[0][0]), where)
            if r"\sim" in verbs:
                self.random(names.variables(split(line, VERBS)[0][0]), where)
            if verbs:
                self.doubt(about, f"'{spelled(line)[:40]}' could not be read", where)
            return
        if "array" in phrase.kinds:
            self._arrays(listed, where)
        elif role is Role.MENTION and not phrase.kinds:
            for each in said:
                self.scope.add(
                    each, Standing.HEARSAY, where, self.scope.passage, Span(is_open=False)
                )
        else:
            self.assume(said, listed, role, where, text, phrase.kinds)

    def _define_inline(
        self, definition: Definition, role: Role, where: str, verbs: list[str]
    ) -> bool:
        scope = self.scope
        is_case = role in (Role.CONDITION, Role.REASON, Role.UNIVERSAL) and verbs == ["="]
        if is_case and (role is Role.REASON or not names_in(definition)):
            if scope.definition(definition.name) or self.statement:
                return False
            return self.define(definition, Standing.IMPLIED, where, scope.sentence)
        return self.define(definition, Standing.DECLARED, where, self.lasting())

    def lasting(self) -> Span:
        """How long a declaration holds: in a theorem and its proof, or to the end of the scope."""
        if not self.statement:
            return self.scope.enclosing[-1]
        is_for_later = re.match("(?i)def|notation", self.statement.name)
        sections = (each for each in self.scope.enclosing if not each.name[:1].isalpha())
        return [*sections][-1] if is_for_later else self.scope.passage

    def _arrays(self, about: Iterable[str], where: str) -> None:
        doubt = Doubt(frozenset(about), "it is a vector or a matrix", is_array=True)
        self.scope.add(doubt, Standing.DECLARED, where, self.lasting())

    def random(self, about: Iterable[str], where: str) -> None:
        """Variables whose law was not understood."""
        for name in about:
            declared = Membership(name, "RandomVariables")
            self.scope.add(declared, Standing.IMPLIED, where, self.lasting())
            self.doubt([name], "its law is not one that derive knows", where, self.lasting())

    def assume(
        self,
        said: Iterable[Statement],
        listed: list[str],
        role: Role,
        where: str,
        text: str,
        kinds: frozenset[str] = frozenset(),
    ) -> None:
        """Assume `said`, and `kinds` of the names `listed`, for as long as `role` suggests."""
        scope = self.scope
        said = [*(each for name in listed for each in _of_kinds(name, kinds)), *said]
        stands = role in (Role.INTRODUCED, Role.SUPPOSED, Role.NAMED)
        lasts, lapses = (self.lasting(), None) if stands else (scope.passage, scope.sentence)
        if self.statement and not stands:
            lapses = Span()
        standing = {
            Role.REASON: Standing.IMPLIED,
            Role.MENTION: Standing.IMPLIED,
            Role.SUPPOSED: Standing.SUPPOSED,
        }.get(role, Standing.DECLARED)
        if not self.statement and prose.THROUGHOUT.search(text):
            standing, lasts, lapses = Standing.THROUGHOUT, scope.document, None
        for name in listed if standing is not Standing.IMPLIED else ():
            if lapses and self.statement and role is not Role.REASON:
                self._requantify(name, lapses)
            afresh = role in (Role.INTRODUCED, Role.UNIVERSAL)
            scope.introduce(name, self.statement or lapses or lasts, afresh)
            for hunch in _hunches(name, said, kinds):
                scope.add(hunch, Standing.HEARSAY, where, scope.passage, lapses)
            if role is Role.UNIVERSAL and not said:
                said = [Membership(each, "Reals") for each in listed]
        for each in said:
            scope.add(each, standing, where, lasts, lapses)
            if isinstance(each, Distributed) and not re.search(r"(?i)independent|i\.?i\.?d", text):
                scope.lone_laws.add(each)

    def _requantify(self, name: str, span: Span) -> None:
        """In "(a) for x > 1 ... (b) for x > 0 ...", the first range ends where the second starts."""
        earlier, sentence = self.quantified.get(name), self.scope.sentence
        span.name = str(id(sentence))
        if earlier and earlier.name != span.name:
            earlier.is_open = False
        self.quantified[name] = span


def _subjects(line: Line, reader: DocumentReader) -> list[str]:
    """The names of which a list such as `a, b` or `0 < a, b < 1` is about."""
    parts = split(line, VERBS | {","})[0]
    if not has_verb(line):
        parts = [part for part in parts if spelled(part) != r"\dots"]
    elif len(split(line, VERBS)[0]) == 2:
        left, right = split(line, VERBS)[0]
        parts = split(left if names.variables(left) else right, (",",))[0]
    elif "," not in spelled(line):
        parts = parts[1:-1]
    single = (reader.formula(p) for p in parts if p and p[0].is_name and names.is_single(p))
    return [each.name for each in single if isinstance(each, Symbol)]


def _of_kinds(name: str, kinds: frozenset[str]) -> list[Statement]:
    x = Symbol(name)
    meanings: dict[str, Statement] = {
        "random": Membership(name, "RandomVariables"),
        "integer": Membership(name, "Integers"),
        "real": Membership(name, "Reals"),
        "natural": x >= 1,
        "positive": x > 0,
        "nonnegative": x >= 0,
        "negative": x < 0,
        "nonzero": unequal(x, 0),
    }
    return [meaning for kind, meaning in meanings.items() if kind in kinds]


def _hunches(name: str, said: list[Statement], kinds: frozenset[str]) -> list[Statement]:
    """What authors leave unsaid: that n is an integer, or that a δ below 1/2 is positive."""
    own = [each for each in said if name in subjects(each)]
    if Membership(name, "Reals") in own or "random" in kinds:
        return []
    hunches: list[Statement] = []
    if _USUALLY_INTEGERS.fullmatch(name) and not any(_is_cap(each, name, 2) for each in own):
        hunches.append(Membership(name, "Integers"))
    if all(_is_cap(each, name) for each in own):
        hunches.append(Symbol(name) > 0)
    return hunches


def _is_cap(said: Statement, name: str, below: float = float("inf")) -> bool:
    """Whether `said` bounds `name` from above by something that is not plainly at most 0."""
    if not isinstance(said, Relation):
        return False
    said = said.mirrored() if said.sign[0] == ">" else said
    if said.sign[0] != "<" or said.left != Symbol(name):
        return False
    value = rational(said.right)
    return 0 < value < below if value is not None else below > 2 and bool(free_symbols(said.right))
