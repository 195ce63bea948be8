"""Markdown as the tokens of the LaTeX that says the same, so that one reader serves both."""

import re
from collections.abc import Iterator

from derive.syntax.latex_reader.tokens import Token, tokens

SECTIONS = [
    rf"\{name}"
    for name in ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
]
INFORMAL_THEOREM = r"\theorem!"  # a paragraph that starts with a word such as Lemma

_IN_A_PARAGRAPH = r"(?:(?!\n[ \t>]*\n).)"
_PIECE = re.compile(
    rf"""(?P<front>\A---[ \t]*\n.*?\n---[ \t]*\n)
    | ^[ \t]*(?P<fence>```+|~~~+)[ \t]*(?P<language>[^\n]*)(?P<code>.*?)(?:^[ \t]*(?P=fence)|\Z)
    | (?P<comment><!--.*?(?:-->|\Z))
    | (?P<display>\$\${_IN_A_PARAGRAPH}*?\$\$ | \\\[{_IN_A_PARAGRAPH}*?\\\]
        | \\begin\{{(?P<name>[a-z]+\*?)\}}{_IN_A_PARAGRAPH}*?\\end\{{(?P=name)\}})
    | (?P<spread>^\$\$[ \t]*\n(?:(?![A-Za-z]{{2,}}\ [a-z]{{2,}})[^$\n]*\n){{1,100}}?\$\$[ \t]*$)
    | (?P<unclosed>\$\$)
    | (?P<inline>\$(?:\S|\ (?=[^$]*\ \$))(?:(?!\n\n)[^$])*?\$(?![0-9]) | \\\([^\n]*?\\\))
    | `[^`\n]+` | \]\([^()\s]*\) | \\.
    | (?P<heading>^\#{{1,6}}(?=\ ))[^\n]*
    | (?P<underlined>^\w[^\n$]*\n(?:===+|---+)[ \t]*$)
    | (?P<theorem>^[*_>\ ]*(?:Theorem|Lemma|Proposition|Corollary|Claim|Example)(?=[\s\d.]*[*_:.(]))
    | (?P<paragraph>\n[ \t>]*(?=\n)) | (?P<word>\w[\w'-]*(?<!_)|[.,;:!?()])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def markdown_tokens(text: str, file: str, line: int = 1) -> Iterator[Token]:
    position = 0
    for piece in _PIECE.finditer(text):
        line += text.count("\n", position, piece.start())
        position, where = piece.start(), f"{file}:{line}"
        maths = piece["display"] or piece["spread"] or piece["inline"]
        if (piece["language"] or "").strip() in ("math", "{math}"):
            maths = rf"\[{piece['code']}\]"
        if maths:
            if text[text.rfind("\n", 0, position) + 1] == ">":  # in a block quote
                maths = re.sub(r"\n>", "\n", maths)
            maths = re.sub(r"\A\$`(.*)`\$\Z", r"$\1$", maths)
            first, *rest = (each for each in tokens(maths, file, line) if each.text != r"\par")
            yield from (first._replace(space=" "), *rest)
        elif piece["unclosed"]:
            yield from (Token(r"\[", where), Token(r"\par", where))
        elif piece["comment"]:
            for i, said in enumerate(piece[0][4:].removesuffix("-->").split("\n")):
                yield Token(f"%{said.strip()}", f"{file}:{line + i}")
        elif piece["heading"] or piece["underlined"]:
            level = len(piece["heading"] or "") or 1 + piece[0].rstrip().endswith("-")
            title = markdown_tokens(piece[0].lstrip("# ").partition("\n")[0], file, line)
            words = (each for each in title if each.text != INFORMAL_THEOREM)
            yield from (Token(SECTIONS[level - 1], where), Token("{"), *words, Token("}"))
        elif piece["theorem"]:
            yield Token(INFORMAL_THEOREM, where)
        elif piece["paragraph"]:
            yield Token(r"\par", where)
        elif piece["word"]:
            yield Token(piece[0], where, " " * piece[0][0].isalnum())
