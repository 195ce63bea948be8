"""Reading a manuscript from top to bottom, into steps to check and results that need no check."""

from collections.abc import Iterable, Iterator

from derive.checking.result import Result, Verdict
from derive.documents.directives import Cite, Skip, require_directive
from derive.documents.manuscript import prose
from derive.documents.manuscript.declarations import Declarations
from derive.documents.manuscript.displays import chains
from derive.documents.manuscript.links import Links, Setting, skipped
from derive.documents.manuscript.outline import Boundary, Maths, Sentence, outline
from derive.documents.manuscript.scope import EVERYTHING, Doubt, Scope, Standing
from derive.documents.manuscript.sources import DIRECTIVE
from derive.documents.manuscript.steps import Step
from derive.errors import InputError
from derive.syntax.context import Context
from derive.syntax.latex_reader.tokens import Token, spelled
from derive.syntax.plain import plain


def steps_of(source: Iterable[Token], context: Context) -> Iterator[Step | Result]:
    walk = _Walk()
    walk.said.adopt(context, "the command line")
    for block in outline(source):
        if isinstance(block, Boundary):
            walk.scope.place.cross(block)
        else:
            with walk.scope.place.in_sentence(prose.text_of(block)):
                yield from walk.sentence(block)


class _Walk:
    def __init__(self) -> None:
        self.scope = Scope()
        self.said = Declarations(self.scope)
        self.skip_next = False

    def sentence(self, parts: Sentence) -> Iterator[Step | Result]:
        text = prose.text_of(parts)
        if prose.OTHER_BASE.search(text):
            why = "logarithms may be to another base"
            self.scope.doubt(["log"], why, lasts=self.scope.place.document)
        displays = [each for each in parts if isinstance(each, Maths) and each.display]
        gaps = prose.between_displays(parts)
        yield from self.comments(gaps[0])
        self.said.take_in(gaps[0], text)
        hedge = prose.denial(text)
        ahead: list[Step | Result] | None = None
        for i, display in enumerate(displays):
            before, after = gaps[i], gaps[i + 1]
            own, rest = prose.trailing(after, another_follows=i + 1 < len(displays))
            self.said.take_in(own, text)
            if ahead is not None:
                yield from ahead
                ahead = None
            else:
                if i + 1 < len(displays) and prose.explains(after):
                    # "..., where [display]": its definitions are needed first.
                    ahead = list(self.display(displays[i + 1], after, gaps[i + 2], hedge))
                yield from self.display(display, before, own, hedge)
            hedge = hedge or prose.hedge(before)
            yield from self.comments(after)
            self.said.take_in(rest, text)
        if word := prose.turn(text):
            self.scope.doubt([EVERYTHING], f"the passage says '{word}'")

    def comments(self, parts: Iterable[object]) -> Iterator[Result]:
        for token in (part for part in parts if isinstance(part, Token)):
            if found := DIRECTIVE.fullmatch(token.text):
                yield from self.directive(found[1].strip(), token)
            elif not token.is_comment:
                yield Result(None, Verdict.SKIPPED, reason=spelled(token.inside), where=token.where)

    def directive(self, text: str, comment: Token) -> Iterator[Result]:
        where = comment.where
        try:
            directive = require_directive(text)
            if isinstance(directive, Skip):
                self.skip_next = True
                return
            said = self.said.obey(directive, comment)
        except InputError as error:
            doubt = Doubt(frozenset({EVERYTHING}), "a directive could not be read")
            self.scope.add(doubt, Standing.DIRECTIVE, where, self.scope.place.innermost)
            yield Result(None, Verdict.INVALID, reason=str(error), where=where, states=text[:200])
            return
        if isinstance(directive, Cite):
            states = ", ".join(map(plain, said.statements))
            source = f"{directive.source}: {states}"
            yield Result(None, Verdict.ASSUMED, rests_on=(source,), where=where, states=states)

    def display(
        self, maths: Maths, before: Sentence, after: Sentence, hedge: str
    ) -> Iterator[Step | Result]:
        place = self.scope.place
        with place.in_display():
            yield from self.comments(maths.comments)
            try:
                if self.skip_next:
                    self.skip_next = False
                    raise InputError("by directive: the author asked to skip it")
                if not (found := chains(maths)):
                    raise InputError("no relation: the display asserts nothing")
            except (InputError, RecursionError) as error:
                yield skipped(maths.source, maths.where, error)
                return
            for chain in found:
                words = [*before, " ", *after, " ", *chain.remarks]
                setting = Setting(
                    text=prose.text_of(words),
                    hedge=hedge or prose.hedge(words),
                    is_named=prose.names(before) or place.is_in("def"),
                    is_supposed=prose.supposes(before, after) or place.is_in(prose.ASSUMPTION),
                )
                with place.in_row():
                    self.said.take_in(chain.remarks, setting.text)
                    yield from Links(chain, setting, self.said)
