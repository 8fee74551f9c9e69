"""Markdown is checked by what another parser reads from it."""

from html import escape

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from classifier.markdown import to_markdown

LIKE_MARKUP = [
    "<script>alert(1)</script>",
    "# x",
    "[a](javascript:alert(1)) ![b](http://a.test/b.png) <http://a.test/>",
    "[a]: http://a.test/",
    "1. one",
    "- *two* _three_ `four` ~~five~~",
    "> &amp; a|b \\",
    "---",
    "```",
]


def read(markdown):
    return LexborHTMLParser(MarkdownIt().enable(["table", "strikethrough"]).render(markdown)).body


def texts(markdown, selector):
    return [node.text().strip() for node in read(markdown).css(selector)]


def test_headings_lists_and_links():
    structure = (
        '<h2>Soup</h2><p>See <a href="http://a.test/b">the <em>stock</em></a>.</p>'
        "<ul><li>Fry<ol><li>onions</li><li>leeks</li></ol></li></ul><blockquote><p>Good</p></blockquote>"
    )
    assert to_markdown(structure, "") == (
        "## Soup\n\nSee [the *stock*](http://a.test/b).\n\n- Fry\n  1. onions\n  2. leeks\n\n> Good"
    )


def test_code_that_holds_a_fence_stays_whole():
    code = "a = 1\n```\n\n    <b> & *c*\n````"
    markdown = to_markdown(f"<ul><li>x<pre>{escape(code)}</pre></li></ul><p><code>a`b</code></p>", "")
    assert texts(markdown, "code") == [code, "a`b"]


@pytest.mark.parametrize(
    "around", ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "<table><td>{}<td></table>"]
)
def test_text_that_looks_like_markup_stays_text(around):
    bare = [node.tag for node in read(to_markdown(around.format("x"), "")).traverse()]
    for text in LIKE_MARKUP:
        body = read(to_markdown(around.format(escape(text)), ""))
        assert (body.text().strip(), [node.tag for node in body.traverse()]) == (text, bare)


def test_a_page_with_no_structure_is_plain_paragraphs():
    markdown = to_markdown("", "\n\n".join([*LIKE_MARKUP, "    indented\n===", "a\x1b[2Jb\x00"]))
    assert texts(markdown, "p") == [*LIKE_MARKUP, "indented\n===", "a [2Jb"]
    assert {node.tag for node in read(markdown).traverse()} == {"body", "p", "br"}
    assert to_markdown("", "") == ""


def test_a_table_keeps_every_cell_though_its_rows_differ():
    markdown = to_markdown(
        "<table><tr><th>a|b</th></tr><tr><td><code>x || y</code></td><td><p>c</p><pre>d\ne</pre></td></tr>",
        "",
    )
    assert markdown.startswith("| a\\|b |  |\n| --- | --- |\n")
    assert texts(markdown, "th, td") == ["a|b", "", "x || y", "c d e"]


def test_a_table_that_lays_out_the_page_is_no_table():
    inner = "<table><tr><th>a</th><th>b</th></tr></table>"
    markdown = to_markdown(f"<table><tr><td>Left</td><td><h1>Title</h1>{inner}</td></tr></table>", "")
    assert markdown == "Left\n\n# Title\n\n| a | b |\n| --- | --- |"
    assert to_markdown("<table><tr><td><pre>a\nb</pre></td></tr></table>", "") == "```\na\nb\n```"


@pytest.mark.parametrize(
    "target", ["javascript:alert(1)", "http://offline.invalid/a.html", "data:,", "a.html"]
)
def test_a_link_that_leads_nowhere_on_the_web_leaves_its_words(target):
    assert to_markdown(f'<p><a href="{target}">Words</a><a href="http://a.test/"></a></p>', "") == "Words"
