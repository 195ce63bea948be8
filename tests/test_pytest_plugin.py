import nbformat
from nbformat.v4 import new_code_cell, new_notebook

LEMMA = "%%check tangent\nassume x > -1\nlog(1 + x) <= x"


def test_a_notebook_fails_on_a_false_link_or_a_misused_lemma(pytester):
    cells = [
        "%load_ext derive",
        LEMMA,
        "%%check\nassume p < 1\nuse tangent with x = -p\nlog(1 - p) <= -p",
        "%%check\nassume p < 2\nuse tangent with x = -p\nlog(1 - p) <= -p",
        "%%check\nassume x > 1\nx**3 >= x**2\n >= 2*x",
        "%%check\nx +",
    ]
    shown_on_purpose = new_code_cell("%%check\n2 < 1", metadata={"tags": ["refuted"]})
    notebook = new_notebook(cells=[*map(new_code_cell, cells), shown_on_purpose])
    nbformat.write(notebook, pytester.path / "proof.ipynb")
    done = pytester.runpytest_subprocess("--derive", "proof.ipynb")
    done.assert_outcomes(passed=4, failed=3)
    done.stdout.fnmatch_lines(["*cell 4*", "*assumption of tangent*", "*witness*p =*", "*cell 5*"])


def test_a_claim_file_gives_one_test_for_each_claim(pytester):
    pytester.makefile(
        ".toml", claims='[[claim]]\nstates = "1 < 2"\n[[claim]]\nstates = "2 < 1"', other="a = 1"
    )
    done = pytester.runpytest_subprocess("--derive")
    done.assert_outcomes(passed=1, failed=1)
    done.stdout.fnmatch_lines(["*claims.toml:3: refuted*"])
    pytester.runpytest_subprocess().assert_outcomes()
