from html.parser import HTMLParser

import derive

MARKUP = "<script>alert(1)</script>"


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append(tag)
    parser.feed(page)
    return found


def test_a_users_text_stays_text(cli, write, tmp_path):
    source = f"""
    [[claim]]
    id = "{MARKUP}"
    states = "x**2 >= x"
    [[claim]]
    states = "{MARKUP}"
    [[table]]
    columns = ["{MARKUP}", "x", "y"]
    computes = {{ y = "2*x" }}
    rows = [["\\\\input{{a}} & {MARKUP}", "1", "3"]]
    """
    path = write("claims.toml", source)
    cli("check", path, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "script" not in tags(page)
    assert {"math", "del", "ins", "img"} <= set(tags(page))
    assert page.count("&lt;script&gt;") >= 4
    fragment = cli("table", path).out
    assert r"\input" not in fragment and r"\&" in fragment


def test_results_and_quantities_are_typeset_in_a_notebook():
    assert {"math", "details"} <= set(tags(derive.check("x**2 + 1 >= 2*x")._repr_html_()))
    assert "3.14159" in derive.evaluate("pi")._repr_html_()
