"""A manuscript as one stream of tokens, with its inputs read in and its macros expanded.

TeX is never run, and no file outside the manuscript's folder is opened.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive import limits
from derive.documents.files import text_of
from derive.documents.manuscript.macros import DEFINERS, PRIMITIVE, Macro, Stream, definitions
from derive.documents.manuscript.markdown import markdown_tokens
from derive.documents.manuscript.unread import OutOfScope, problem
from derive.errors import InputError, LimitError
from derive.syntax.latex_reader.tokens import Token, spelled, tokens

DIRECTIVE = re.compile(r"%+\s*derive\s*:(.*)", re.DOTALL)
_INPUTS = (r"\input", r"\include", r"\subfile")
_PACKAGES = (r"\usepackage", r"\RequirePackage")
_VERBATIM = re.compile(
    r"""(?P<kept>%[^\n]*|\\[\\%])
    | \\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment)\}.*?(?:\\end\{(?P=name)\}|\Z)
    | \\verb\*?(?P<mark>[^\w\s*])[^\n]*?(?P=mark) | \\(?:url|href)\{[^{}\n]*\}""",
    re.VERBOSE | re.DOTALL,
)


class _TooLong(Exception):
    def __init__(self, where: str) -> None:
        self.where = where


def files_of(path: Path) -> list[Path]:
    """The files that the manuscript reads, or would read if they were there."""
    source = Source(path)
    with suppress(InputError):
        for _ in source:
            pass
    return list(source.files)


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = {path: None}  # in order
        self.reading: list[Path] = []
        self.macros: dict[str, Macro] = {}
        self.outer_macros: list[dict[str, Macro]] = []  # to restore as each environment ends
        self.count = 0

    def __iter__(self) -> Iterator[Token]:
        try:
            for token in self.file(self.path):
                if token.text == r"\end{document}" and len(self.reading) == 1:
                    return
                yield token
        except _TooLong as error:
            yield Token(r"\par")  # ends any formula that is open
            why = f"the manuscript has more than {limits.DOCUMENT_TOKENS:,} tokens"
            yield problem(error.where, LimitError(f"{why}; the rest is not read"))

    def file(self, path: Path) -> Iterator[Token]:
        text = text_of(path)
        if path.suffix.lower() in (".md", ".markdown"):
            source = markdown_tokens(text, str(path))
        else:
            source = tokens(_VERBATIM.sub(_blanked, text), str(path))
        self.reading.append(path.resolve())
        yield from self.expanded(Stream(source))
        self.reading.pop()

    def expanded(self, stream: Stream) -> Iterator[Token]:
        use, produced = Token(""), 0  # the macro that the author typed, and its yield so far
        while (token := stream.pop()).text not in ("", r"\endinput"):
            self.count += 1
            if self.count > limits.DOCUMENT_TOKENS:
                raise _TooLong(token.where or use.where)
            if token.text[0] not in "\\%" + PRIMITIVE:
                yield token
                continue
            depth = stream.depth
            if token.text in (r"\begin", r"\end"):
                token = token._replace(text=f"{token.text}{{{spelled(stream.argument())}}}")
            if not (macro := self.macros.get(token.text)):
                yield from self.obeyed(token._replace(text=token.text.lstrip(PRIMITIVE)), stream)
                continue
            if not depth:
                use, produced = token, 0
            expansion = macro.used(token, stream)
            produced += len(expansion)
            self.count += len(expansion)
            if depth < limits.MACRO_DEPTH and produced <= limits.MACRO_TOKENS:
                stream.push(_in_environment(token, expansion), depth + 1)
                continue
            stream.drop_expansions()
            yield self.runaway(use, is_nested=depth > 0)

    def runaway(self, use: Token, is_nested: bool) -> Token:
        """The error for a macro that is past a limit. One that loops is not expanded again."""
        most = f"more than {limits.MACRO_TOKENS:,} tokens"
        if not is_nested:
            return problem(use.where, LimitError(f"{use.text} expands to {most}"))
        why = f"macro loop: {use.text} expands without end, or to {most}"
        endless = problem(use.where, LimitError(why))
        if macro := self.macros.get(use.text):
            self.macros[use.text] = replace(macro, body=(endless,))
        return endless

    def obeyed(self, token: Token, stream: Stream) -> Iterator[Token]:
        if token.text in DEFINERS:
            self.macros = self.macros | definitions(token.text, stream, self.macros)
        elif token.text in _INPUTS:
            yield from self.input(token, _file_name(stream), ".tex")
        elif token.text in _PACKAGES:
            stream.optional()
            for name in spelled(stream.argument()).split(","):
                with suppress(OSError, ValueError):
                    if (self.path.parent / f"{name.strip()}.sty").is_file():
                        read = self.input(token, f"{name.strip()}.sty", "")
                        yield from (each for each in read if each.inside)
        elif token.text == r"\iffalse":
            _skip_branch(stream)
        elif directive := DIRECTIVE.fullmatch(token.text):
            formulas = ",".join(re.findall(r"\$+([^$]+)\$+", directive[1]))
            placed = (each._replace(where=token.where) for each in tokens(formulas))
            yield token._replace(inside=tuple(self.expanded(Stream(placed))))
        elif not token.is_comment:
            if token.text.startswith(r"\begin{"):
                self.outer_macros.append(self.macros)
            elif token.text.startswith(r"\end{") and self.outer_macros:
                outer = self.outer_macros.pop()
                # Markdown has no preamble, so its macros are defined inside displays.
                self.macros = outer if self.path.suffix.lower() == ".tex" else self.macros
            yield token

    def input(self, command: Token, name: str, suffix: str) -> Iterator[Token]:
        path = self.path.parent / name
        try:
            if not path.is_file() and not name.endswith(suffix):
                path = self.path.parent / (name + suffix)
            if not path.resolve().is_relative_to(self.path.parent.resolve()):
                raise InputError(f"{name} is outside the manuscript's folder")
            if len(self.reading) > limits.NESTING:
                raise LimitError(f"{path} is nested more than {limits.NESTING} inputs deep")
            self.files[path] = None
            if not path.is_file():
                yield problem(command.where, OutOfScope(f"missing input file: {path}"))
                return
            if path.resolve() in self.reading:
                raise LimitError(f"input loop: {path} is already being read")
            self.count += 1000  # so that a tree of tiny inputs ends too
            yield from self.file(path)
        except LimitError as error:
            yield problem(command.where, error)
        except (OSError, ValueError, RuntimeError) as error:
            yield problem(command.where, OutOfScope(f"input not read: {error}"))


def _blanked(match: re.Match[str]) -> str:
    return match["kept"] or "{}" + "%\n" * match[0].count("\n")


def _in_environment(token: Token, expansion: tuple[Token, ...]) -> tuple[Token, ...]:
    """An author's own environment is still a scope, around whatever it stands for."""
    itself = token._replace(text=PRIMITIVE + token.text)
    if token.text.startswith(r"\begin{"):
        return itself, *expansion
    return (*expansion, itself) if token.text.startswith(r"\end{") else expansion


def _file_name(stream: Stream) -> str:
    if stream.peek().text == "{":
        return spelled(stream.argument())
    name = stream.pop().text
    while len(stream.peek().text) == 1 and not stream.peek().space:
        name += stream.pop().text
    return name


def _skip_branch(stream: Stream) -> None:
    depth = 1
    while depth and (text := stream.pop().text):
        opens = text.startswith(r"\if") and text not in (r"\iff", r"\ifthenelse")
        depth += opens - (text == r"\fi" or (text == r"\else" and depth == 1))
