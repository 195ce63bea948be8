import pytest

from derive import limits
from derive.documents.manuscript import files_of
from derive.documents.manuscript.sources import Source
from derive.syntax.latex_reader.tokens import spelled


def text(path):
    return spelled(Source(path)).replace(" ", "")


@pytest.mark.parametrize(
    ("source", "expanded"),
    [
        (r"\newcommand{\f}[2]{#2+#1}\f{a}b", "b+a"),
        (r"\newcommand*\f[2][n]{#1^#2}\f{2}\f[m]3", "n^2m^3"),
        (r"\def\l{(}\def\pair#1#2{\l#1,#2)}\pair{x}{y}", "(x,y)"),
        (r"\newcommand{\a}{1}\a\renewcommand{\a}{2}\a\providecommand{\a}{3}\a", "122"),
        (r"\let\old\le\renewcommand{\le}{\old}\le", r"\le"),
        (r"\DeclareMathOperator*{\tr}{tr}\tr", r"\operatorname{tr}"),
        (r"\DeclarePairedDelimiter\abs||\abs*{x}\abs[\big]{y}", r"\left|x\right|\left|y\right|"),
        (r"\def\a{1}\begin{x}\def\a{2}\a\end{x}\a", r"\begin{x}2\end{x}1"),
        (r"\newenvironment{e}{\[}{\]}\begin{e}1\end{e}", r"\begin{e}\[1\]\end{e}"),
        (r"\def\f{1}\def\f@inner{2}\f", "1"),
        ("a% \\def\\b{c}\nb\\%", r"ab\%"),
        (r"a\iffalse b\ifx c\fi\else d", "ad"),
        ("\\begin{verbatim}\n\\[ 1 \\]\n\\end{verbatim}\\verb|$|a", "{}{}a"),
        (r"a\end{document}b", "a"),
    ],
)
def test_macros_expand_as_in_tex(write, source, expanded):
    assert text(write("a.tex", source)) == expanded


def test_a_macro_is_placed_where_it_is_used_and_an_argument_where_it_is_written(write):
    path = write("a.tex", "\\def\\f#1{=#1}\n\n\\f{\nx}")
    assert [(each.text, each.where[-1]) for each in Source(path)][-2:] == [("=", "3"), ("x", "4")]


def test_inputs_and_local_packages_are_read(write, tmp_path):
    (tmp_path / "parts").mkdir()
    files = [
        write("a.tex", r"\usepackage[x]{amsmath,mine}\input{parts/one}\include{two.tex}"),
        write("mine.sty", r"\def\x{1} words"),
        write("parts/one.tex", r"\x \input two \x"),
        write("two.tex", "2"),
    ]
    assert text(files[0]) == "1212"
    assert files_of(files[0]) == files


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\input{absent}", "missing input file"),
        (r"\input{a}", "input loop"),
        (r"\input{../outside}", "outside the manuscript's folder"),
        (r"\input{link}", "outside the manuscript's folder"),
        (r"\input{latin}", "not UTF-8"),
        (r"\def\a{\a}\a", "macro loop"),
        (r"\def\a{\b\b}\def\b{\a\a}\a", "macro loop"),
        (r"\def\a#1{\a{#1#1}}\a{x}", "macro loop"),
        (r"\def\a#1.{#1}\a", "unsupported macro"),
    ],
)
def test_what_cannot_be_read_is_reported_and_the_rest_is_read(write, tmp_path, source, message):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/link.tex").symlink_to(write("outside.tex", "secret"))
    write("paper/latin.tex", b"\xe9")
    read = spelled(Source(write("paper/a.tex", source + " rest")))
    assert message in read
    assert read.endswith("rest")
    assert "secret" not in read


def test_a_loop_is_followed_once_and_a_long_argument_is_no_loop(write, monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 100)
    source = Source(write("a.tex", r"\def\a#1{\a{#1#1}}" + r"\a{x}" * 50))
    assert spelled(source).count("macro loop") == 50
    assert source.count < 1000
    read = spelled(Source(write("a.tex", r"\def\a#1{#1}\a{" + "x" * 200 + r"}\a{rest}")))
    assert "more than 100 tokens" in read and "loop" not in read and read.endswith("rest")


def test_inputs_that_multiply_end_at_the_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_TOKENS", 50_000)
    for i in range(40):
        write(f"{i}.tex", rf"\input{{{i + 1}}}" * 2)
    assert "more than 50,000 tokens" in spelled(Source(write("a.tex", r"\input{0}")))
