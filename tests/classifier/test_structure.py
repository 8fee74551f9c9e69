"""From a page's markup to its Markdown."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from classifier.html.parsing import parse_html
from classifier.markdown import to_markdown


def markdown(html):
    page = parse_html(html, "http://site.test/a/page.html")
    return to_markdown(page.structure, page.text)


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<nav>Menu</nav><h1>Soup<a href=#soup>¶</a></h1><div><div>Hot</div></div>", "# Soup\n\nHot"),
        (
            "<p>See <a href='../b c#d'>this</a>, <a href=#e>that</a>",
            "See [this](http://site.test/b%20c#d), that",
        ),
        ("<base href=/x/><p><a href=y><b>Y</b></a> <i>z</i>", "[**Y**](http://site.test/x/y) *z*"),
        ("<p><a href='javascript:go()'>Go</a> &lt;b&gt;", "Go \\<b>"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<div>one<br><br>two</div>", "one\n\ntwo"),
        ("<b><p>one</p><p>two</p></b>", "one\n\ntwo"),
        ("<p>Run <code>a <b>b</b></code>", "Run `a b`"),
        (
            "<div class=highlight-python><pre><span>if</span> a:\n    <a href=b>b</a>()</pre>",
            "```python\nif a:\n    b()\n```",
        ),
        ("<pre><div>a</div><div>  b</div></pre>", "```\na\n  b\n```"),
        (
            "<a href=/b><h2>Title</h2><p>Teaser</p></a>",
            "## [Title](http://site.test/b)\n\n[Teaser](http://site.test/b)",
        ),
        ("<table><tr><th><th>b<tr><td>c<td></table>", "|  | b |\n| --- | --- |\n| c |  |"),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
            "| a |  | b |\n| --- | --- | --- |\n| c | d | e |\n|  | f | g |",
        ),
    ],
)
def test_structure_is_kept(html, wanted):
    assert markdown(html) == wanted


def test_huge_spans_cost_nothing():
    assert len(markdown("<table>" + "<tr><td colspan=999999 rowspan=999999>a<td>b" * 500)) < 20_000


PIECES = (
    "<div>|</div>|<nav>|</nav>|<a href=x>|</a>|<b>|</b>|<h2>|<table>|<tr>|<td>|</table>|"
    "<pre>|</pre>|<li>|<br>|<code>|<p>"
)


@given(st.lists(st.sampled_from([*PIECES.split("|"), "one ", " two", "&lt;", "\n"]), max_size=30))
def test_the_structure_has_the_very_letters_of_the_text(pieces):
    page = parse_html("".join(pieces), "http://site.test/")
    in_structure = LexborHTMLParser(page.structure).body.text()
    assert re.sub(r"\s", "", in_structure) == re.sub(r"\s", "", page.text)
    assert re.findall("one|two", to_markdown(page.structure, "")) == re.findall("one|two", page.text)
