import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.html.decoding import decode_html, is_html
from classifier.html.parsing import parse_html
from classifier.page import Link, Page

URL = "http://site.test/a/page.html"
PROSE = "<p>" + "Herons stand in shallow water and wait for fish. " * 30 + "</p>"


def test_blocks_are_kept_apart_and_words_whole():
    page = parse_html(
        "<div>one<p><b>W</b>ord\n and <i>more</i></p>two<br>three</div><table><td>a<td>b</table>"
    )
    assert page.text == "one\n\nWord and more\n\ntwo\n\nthree\n\na b"


def test_what_a_reader_does_not_see_is_no_text():
    page = parse_html(
        "<p>seen</p><script>a()</script><style>p{}</style><noscript>enable</noscript><div hidden>secret</div>"
        "<svg><title>icon</title></svg><textarea>typed</textarea><!-- note -->"
        "<div style='display: none'>x</div>"
    )
    assert (page.text, page.title, page.has_scripts) == ("seen", "", True)


def test_furniture_is_cut_but_its_links_are_kept():
    page = parse_html(
        "<nav><a href=/shop>Shop</a></nav><div class=cookieBanner>We use cookies</div>"
        "<p>Grey <a href=heron>herons</a> nest in trees.</p><footer>Imprint</footer>",
        URL,
    )
    assert page.text == "Grey herons nest in trees."
    assert page.links == (
        Link("http://site.test/shop", "Shop", in_menu=True),
        Link("http://site.test/a/heron", "herons", "Grey nest in trees."),
    )


@pytest.mark.parametrize(
    "wrapper", ["div class=sidebar-layout", "div id=nav-wrap", "noscript", "div class=has-menu"]
)
def test_a_wrapper_named_like_furniture_keeps_its_content(wrapper):
    page = parse_html(f"<p>Hello</p><{wrapper}><h1>Herons</h1>{PROSE}<nav>Menu</nav></{wrapper.split()[0]}>")
    assert "shallow water" in page.text and "Menu" not in page.text


def test_a_long_banner_does_not_replace_a_short_page():
    assert parse_html(f"<p>Herons</p><div id=consent>{PROSE}</div><footer>{PROSE}</footer>").text == "Herons"


def test_nested_emphasis_counts_once():
    page = parse_html("<h1>Big <b>bold <i>both</i></b></h1><p>plain <em>last</em>")
    assert (page.emphasis, page.headings) == ("Big bold both last", ("Big bold both",))


def test_signals_of_the_head_are_read_even_from_the_body():
    page = parse_html(
        "<html lang=EN><p>stray</p><title> A\ntitle </title><meta name=Description content=About>"
        "<meta name=robots content='index, NOFOLLOW'>"
        "<base href=/b/><link rel=canonical href=c><a href=d>x</a>",
        URL,
    )
    assert (page.title, page.description, page.language, page.nofollow) == ("A title", "About", "en", True)
    assert (page.canonical_url, page.links[0].url) == ("http://site.test/b/c", "http://site.test/b/d")


def test_each_target_is_one_link_with_its_best_anchor():
    page = parse_html(
        "<a href>none</a><a href=#top>top</a><a href=mailto:a@b.test>mail</a><a href=page.html>self</a>"
        "<a href=x rel=nofollow><img src=i></a><a href=x#more><img alt=Picture></a>",
        URL,
    )
    assert [(link.url, link.anchor, link.nofollow) for link in page.links] == [
        ("http://site.test/a/x", "Picture", False)
    ]


def test_frames_and_a_refresh_are_links():
    page = parse_html(
        "<meta http-equiv=refresh content='5; URL=/new'><frameset><frame src=left></frameset>", URL
    )
    assert [link.url for link in page.links] == ["http://site.test/new", "http://site.test/a/left"]


PIECES = [
    "<div>",
    "</div>",
    "<nav>",
    "<a href=x>",
    "</a>",
    "<b>",
    "<h1>",
    "<main>",
    "<table>",
    "<td>",
    "<svg>",
    "<noscript>",
]


@given(
    st.lists(
        st.sampled_from([*PIECES, "<frameset>", "<div class=ad>", "\ud800", "\0"]) | st.text(max_size=8),
        max_size=40,
    )
)
def test_any_markup_gives_a_page_that_survives_storing(pieces):
    page = parse_html("".join(pieces), URL)
    assert Page.from_record(json.loads(json.dumps(page.to_record()))) == page
    assert all(block == " ".join(block.split()) for block in page.text.split("\n\n"))
    assert all(link.url.startswith("http") for link in page.links)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("Привет".encode("utf-16"), "text/html; charset=koi8-r"),
        (b"<meta charset=utf-8>" + "Привет".encode("koi8-r"), "text/html; charset=koi8-r"),
        (b"<meta charset=windows-1251>" + "Привет".encode("cp1251"), None),
        (b"<meta charset=utf-16>" + "Привет".encode(), "text/html; charset=zip"),
        ("Привет, это обычная страница на русском языке без указания кодировки".encode("cp1251"), None),
    ],
)
def test_the_strongest_sign_of_the_encoding_wins(body, content_type):
    assert "Привет" in decode_html(body, content_type)


def test_a_reply_without_a_type_is_sniffed():
    assert is_html("TEXT/HTML; charset=x") and is_html(None, b"\n<!DOCTYPE html>")
    assert not is_html("application/pdf", b"<html>") and not is_html("", b"%PDF-1.7")


def test_preformatted_text_keeps_its_lines():
    page = parse_html("<p>Run\nit:<pre>if <b>x</b>:  \n    go()<br>end\n</pre>Done<a href=#d>¶</a><p>Next")
    assert page.text == "Run it:\n\nif x:\n    go()\nend\n\nDone\n\nNext"


def test_a_long_paragraph_counts_once_and_a_short_one_each_time():
    assert parse_html(f"<p>Yes{PROSE}<p>Yes{PROSE}").text.split("\n\n")[::2] == ["Yes", "Yes"]
    assert parse_html(PROSE * 2).text == parse_html(PROSE).text


def test_a_manual_loses_its_navigation_and_keeps_its_contents():
    page = parse_html(
        "<div class=navheader><a href=prev>Prev</a></div><h2>Birds</h2>"
        "<div class=toc><dl class=toc><dt><a href=heron>Herons and egrets</a></dl></div>"
        "<div class=navfooter><a href=next>Next</a></div>",
        URL,
    )
    assert page.text == "Birds\n\nHerons and egrets"
    assert [link.in_menu for link in page.links] == [True, False, True]


@pytest.mark.parametrize(
    "box",
    [
        "section id=cookie-objects",
        "div class=sect2 id=SYNTAX-COMMENTS",
        "div class=body--withSidebar",
        "div class=site-not-footer",
    ],
)
def test_a_name_that_only_mentions_furniture_cuts_nothing(box):
    assert "Kept" in parse_html(f"<section><h1>Manual</h1>{PROSE}<{box}>Kept").text


@pytest.mark.parametrize(("href", "is_content"), [("nests.html", True), ("#nests", False)])
def test_a_table_of_contents_is_content_if_it_lists_other_pages(href, is_content):
    page = parse_html(f"<h1>Herons</h1><div class=toc><a href={href}>Nesting</a></div>{PROSE}", URL)
    assert ("Nesting" in page.text) == is_content
    assert [link.in_menu for link in page.links] == [False] * is_content


def test_white_space_after_a_break_counts_only_in_preformatted_text():
    page = parse_html("<div>\n <p> <b>a</b> <b>b</b></p>\n </div><pre>  <span>c</span><br>  <b>d</b></pre>")
    assert page.text == "a b\n\n  c\n  d"


def test_links_that_touch_the_main_part_are_outside_it():
    page = parse_html(f"<div><a href=/x><img></a><main>{PROSE}<a href=/y>y</a></main><a href=/z>z</a>", URL)
    assert [link.in_menu for link in page.links] == [True, False, True]


@pytest.mark.parametrize(
    ("inside", "anchor"),
    [
        ("<code><span> a  b</span></code>", "a b"),
        ("<span><style>p{}</style></span>", "label"),
        ("a<b>b</b>", "ab"),
    ],
)
def test_anchor_text_in_wrappers(inside, anchor):
    assert parse_html(f"<a href=/x title=label>{inside}</a>", URL).links[0].anchor == anchor


def test_scripts_are_found_wherever_they_stand():
    pages = ["<script></script><p>a", "<nav><script></script></nav>", "<p>script"]
    assert [parse_html(html).has_scripts for html in pages] == [True, True, False]


def test_frames_of_the_same_site_and_the_next_page_are_links():
    page = parse_html(
        '<link rel="Canonical" href=/own><link rel="prefetch Next" href=/2><p>Text</p>'
        '<iframe title="Sea  birds" src=/birds></iframe><iframe src=//cdn.a.test/map></iframe>'
        "<iframe src=//ads.test/></iframe>",
        "http://www.a.test/",
    )
    assert page.canonical_url == "http://www.a.test/own"
    assert [link[:2] for link in page.links] == [
        ("http://www.a.test/birds", "Sea birds"),
        ("http://cdn.a.test/map", ""),
        ("http://www.a.test/2", "Next"),
    ]


@pytest.mark.parametrize(("href", "anchor"), [("/list?offset=5", "Next"), ("/chapter-2", "Continue")])
def test_only_a_lists_next_page_loses_its_own_anchor(href, anchor):
    page = parse_html(f"<link rel=next href={href}><a href={href}>Continue</a>", "http://a.test/list")
    assert [link.anchor for link in page.links] == [anchor]
