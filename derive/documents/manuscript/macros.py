"""An author's macros: how they are defined, and what a use of one stands for."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.documents.manuscript.unread import OutOfScope, problem
from derive.syntax.latex_reader.tokens import END, Line, Token, spelled


class Stream:
    """Tokens still to be read. Expansions go back on the front, each with its depth of nesting."""

    def __init__(self, source: Iterable[Token]) -> None:
        self.source = iter(source)
        self.front: deque[tuple[Token, int]] = deque()
        self.depth = 0  # of the latest token

    def pop(self) -> Token:
        token, self.depth = self.front.popleft() if self.front else (next(self.source, END), 0)
        return token

    def peek(self) -> Token:
        if not self.front:
            self.front.append((next(self.source, END), 0))
        return self.front[0][0]

    def take(self, text: str) -> bool:
        return self.peek().text == text and bool(self.pop())

    def push(self, line: Line, depth: int) -> None:
        self.front.extendleft((token, depth) for token in reversed(line))

    def drop_expansions(self) -> None:
        while self.front and self.front[0][1]:
            self.front.popleft()

    def argument(self) -> Line:
        while (token := self.pop()).is_comment:
            pass
        return tuple(self.until("}")) if token.text == "{" else (token,) * bool(token.text)

    def optional(self) -> Line | None:
        return tuple(self.until("]")) if self.take("[") else None

    def until(self, closing: str) -> Iterator[Token]:
        """Up to `closing` outside braces. If it never comes, nothing is consumed."""
        taken: list[Token] = []
        braces = 0
        while (token := self.pop()).text:
            if token.text == closing and not braces:
                return iter(taken)
            braces += (token.text == "{") - (token.text == "}")
            taken.append(token)
        self.push(tuple(taken), 0)
        return iter(())


@dataclass(frozen=True, slots=True)
class Macro:
    body: Line
    arity: int = 0
    default: Line | None = None  # makes the first argument optional
    is_delimiter: bool = False  # may take a star or a size

    def used(self, use: Token, stream: Stream) -> Line:
        """The expansion. Its own tokens take the place of `use`; arguments keep theirs."""
        if self.is_delimiter:
            _ = stream.take("*"), stream.optional()
        args = []
        if self.default is not None:
            given = stream.optional()
            args.append(_placed(self.default, use) if given is None else given)
        args += [stream.argument() for _ in range(self.arity - len(args))]
        expansion: list[Token] = []
        body = iter(_placed(self.body, use))
        for token in body:
            if token.text != "#":
                expansion.append(token)
            elif (number := next(body, END)).is_digit and 0 < int(number.text) <= len(args):
                expansion += args[int(number.text) - 1]
            else:
                expansion.append(number)
        if expansion:
            expansion[0] = expansion[0]._replace(space=use.space)
        return tuple(expansion)


def _placed(line: Line, use: Token) -> Line:
    return tuple(Token(each.text, use.where, each.space, each.inside) for each in line)


def definitions(command: str, stream: Stream, known: dict[str, Macro]) -> dict[str, Macro]:
    """What `command`, one of `DEFINERS`, defines."""
    stream.take("*")
    name = spelled(stream.argument())
    while stream.peek().text == "@" or ("@" in name and stream.peek().is_name):
        name += stream.pop().text  # a package's internal name, which no formula uses
    if command == r"\let":
        stream.take("=")
        other = stream.pop()
        return {
            name: known.get(other.text) or Macro((other._replace(text=PRIMITIVE + other.text),))
        }
    if command == r"\DeclareMathOperator":
        return {name: Macro((Token(r"\operatorname"), Token("{"), *stream.argument(), Token("}")))}
    if command == r"\DeclarePairedDelimiter":
        left, right = stream.argument(), stream.argument()
        body = (Token(r"\left"), *left, Token("#"), Token("1"), Token(r"\right"), *right)
        return {name: Macro(body, 1, is_delimiter=True)}
    if command.endswith("def"):
        return {name: _plain_tex(name, stream)}
    count = spelled(stream.optional() or ())
    arity, default = int(count) if count in tuple("123456789") else 0, stream.optional()
    macro = Macro(stream.argument(), arity, default)
    if command.endswith("environment"):
        return {rf"\begin{{{name}}}": macro, rf"\end{{{name}}}": Macro(stream.argument())}
    return {} if command == r"\providecommand" and name in known else {name: macro}


def _plain_tex(name: str, stream: Stream) -> Macro:
    pattern = ""
    while stream.peek().text not in ("{", "", r"\par"):
        pattern += stream.pop().text
    body, arity = stream.argument(), pattern.count("#")
    if pattern != "".join(f"#{i + 1}" for i in range(arity)):
        why = OutOfScope(f"unsupported macro: {name} has delimited arguments")
        return Macro((problem("", why),))
    return Macro(body, arity)


PRIMITIVE = "\0"  # before a command's name: its meaning in LaTeX, whatever the author made of it
DEFINERS = frozenset(
    rf"\{name}"
    for name in (
        "newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "def", "gdef",
        "let", "DeclareMathOperator", "DeclarePairedDelimiter", "newenvironment",
        "renewenvironment",
    )
)  # fmt: skip
