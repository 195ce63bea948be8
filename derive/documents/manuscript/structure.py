"""Where in the manuscript the reading is: which sections, environments and passage are open."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from derive.documents.manuscript.markdown import INFORMAL_THEOREM, SECTIONS
from derive.documents.manuscript.outline import Boundary
from derive.documents.manuscript.prose import text_of

_LAYOUT = re.compile("itemize|enumerate|description|center|quote|minipage|frame|columns?|appendi.*")
_SETTING = re.compile(r"(?i)\b(set-?up|setting|preliminaries|notation|formulation|assumptions)")
_PROOF = re.compile("(?i).*proof.*|pf")


@dataclass(eq=False, slots=True)
class Span:
    """A stretch of the text. A fact holds for as long as its span is open."""

    name: str = ""
    is_open: bool = True


class Structure:
    def __init__(self) -> None:
        self.document = Span()
        self.enclosing = [self.document]  # sections and environments, outermost first
        self.passage = Span()  # a paragraph, or a theorem with its proof
        self.earshot = Span()  # the passage, and the next one too if this is its preface
        self.is_preface = True  # so far, the passage is a paragraph with no display
        self._preface = Span()  # the earshot of the passage before
        self.statement: Span | None = None  # of the theorem that is being stated
        self.sentence = Span()
        self.display: Span | None = None
        self.row: Span | None = None  # of a display, while its own remarks are read
        self.is_setting = False  # the section is one that sets the scene for the whole paper
        self._has_text = False
        self._awaits_proof = False
        self._is_informal = False  # a theorem of Markdown runs to the next one, or to a heading

    @property
    def innermost(self) -> Span:
        """How long a directive holds."""
        return self.display or self.enclosing[-1]

    @property
    def lasting(self) -> Span:
        """How long "let" holds: in a theorem and its proof, or to the end of what encloses it."""
        if not self.statement:
            return self.enclosing[-1]
        if self.is_in("def|notation"):
            return next(each for each in self.enclosing[::-1] if not each.name[:1].isalpha())
        return self.passage

    def is_in(self, pattern: str = "") -> bool:
        """Whether an environment that is more than layout is open, with a name that starts so."""
        names = (each.name for each in self.enclosing if each.name[:1].isalpha())
        return any(re.match(f"(?i){pattern}", n) and not _LAYOUT.fullmatch(n) for n in names)

    @contextmanager
    def in_sentence(self, text: str) -> Iterator[None]:
        if self._awaits_proof and text.strip():
            self._new_passage()
        self._has_text = self._has_text or bool(text.strip())
        if self._is_informal and self.statement and re.match(r"\W*Proof\b", text):
            self.statement.is_open, self.statement = False, None
        yield
        self.sentence.is_open = False
        self.sentence = Span()

    @contextmanager
    def in_row(self) -> Iterator[None]:
        self.row = Span()
        yield
        self.row.is_open, self.row = False, None

    @contextmanager
    def in_display(self) -> Iterator[None]:
        self.display, self.is_preface = Span(), False
        yield
        self.display.is_open, self.display = False, None

    def cross(self, boundary: Boundary) -> None:
        command, name = boundary.command, boundary.name
        if command in SECTIONS:
            while self.innermost.name in SECTIONS[SECTIONS.index(command) :]:
                self.enclosing.pop().is_open = False
            self.enclosing.append(Span(command))
            self.is_setting = bool(_SETTING.search(text_of(list(boundary.title))))
            if not self.is_in():
                self.is_preface = False
                self._new_passage()
        elif command == INFORMAL_THEOREM:
            self._new_passage()
            self.is_preface = False
            self.statement, self._is_informal = Span(), True
        elif command == r"\par" and not (self.is_in() or self._awaits_proof or self._is_informal):
            self._new_passage()
        elif command == r"\begin" and name:
            self._begin(name)
        elif command == r"\end" and any(each.name == name for each in self.enclosing[1:]):
            self._end(name)

    def _begin(self, name: str) -> None:
        is_outermost = not (self.is_in() or _LAYOUT.fullmatch(name))
        self.enclosing.append(Span(name))
        if is_outermost:
            if not (self._awaits_proof and _PROOF.fullmatch(name)):
                self._new_passage()
            self.statement = None if _PROOF.fullmatch(name) else self.innermost
            self._awaits_proof = self.is_preface = False

    def _end(self, name: str) -> None:
        was_inside = self.is_in()
        while (span := self.enclosing.pop()).name != name:
            span.is_open = False
        span.is_open = False
        if span is self.statement:
            self.statement, self._awaits_proof = None, True
        elif was_inside and not self.is_in():
            self._new_passage()

    def _new_passage(self) -> None:
        self.passage.is_open = False
        if self._has_text or not self.is_preface:
            self._preface.is_open, self.earshot.is_open = False, self.is_preface
            self._preface, self.earshot = self.earshot, Span()
        self.is_preface, self._has_text = True, False
        self.passage, self.statement = Span(), None
        self._awaits_proof = self._is_informal = False
