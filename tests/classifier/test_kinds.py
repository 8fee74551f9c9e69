"""What kind of page it is."""

import json
from dataclasses import replace

import pytest

from benchmarks import kind_corpora
from benchmarks.kinds import accuracy, f1
from classifier.formats.reading import PDF, TEXT, read_page
from classifier.html.parsing import parse_html
from classifier.kinds.decision import kind_of
from classifier.page import Page
from tests.support.news_site import anchors, headline, layout
from tests.support.pdf import pdf

URL = "http://a.test/page"
PARAGRAPHS = [
    "The herons came back to the valley on Tuesday, two weeks earlier than they did last year. "
    "People who live by the river said that they had counted forty nests by the evening.",
    "It was not always so. When the mill was still working, the water was too warm for fish, and the "
    "birds had left by 1970. “My father never saw one,” said a farmer who has lived there all his life.",
    "Researchers believe that milder winters have helped, but they warn that one dry summer could undo "
    "much of the recovery. A study of the colony was published in March, and found that most chicks survive.",
    "The council has now closed the path under the trees until June. Not everyone is pleased about that, "
    "although few of those who came to the meeting thought that the birds should have to move again.",
]
STORY = layout("A story", "".join(f"<p>{text}" for text in PARAGRAPHS))
INDEX = layout("All", "".join(f"<li>{anchors([(f'/{n}', headline('health', n))])}" for n in range(30)))
MANUAL = """<title>connect() - API reference</title><meta name=generator content="Docutils">
<main><h1>Client API reference</h1>
<p>This module returns a client object. The following example shows how to configure the default options.
<pre>client = connect(host="localhost", retry_count=3)</pre><h2>Parameters</h2>
<dl><dt><code>host</code><dd>A string. If it is not specified, the default value is used.
<dt><code>retry_count</code><dd>An optional integer. The function raises an error when it is exceeded.</dl>
<pre>client.close(wait_for=None)</pre></main>"""
PRODUCT = """<title>Trail boots - Shop</title><meta property=og:type content=product>
<script type=application/ld+json>{"@type": "Product", "offers": {"@type": "Offer", "price": "89"}}</script>
<body class="single-product"><main class=product><h1>Trail boots</h1><p class=price>$89.00
<p>Lightweight, durable and designed for comfort, with a waterproof leather upper. Free shipping and returns.
<ul><li>Size: 36 to 47<li>Color: black<li>Weight: 540 g</ul><button>Add to cart</button></main>"""
THREAD = layout(
    "Is this normal?",
    "".join(
        f'<div class="post message"><a href=/members/{n}>anna{n}</a><p>{text}</div>'
        for n, text in enumerate(PARAGRAPHS)
    ),
)


@pytest.mark.parametrize(
    ("html", "path", "expected"),
    [
        (STORY, "/story", "article"),
        (INDEX, "/all", "listing"),
        (MANUAL, "/docs/client.html", "documentation"),
        (PRODUCT, "/products/trail-boots", "product"),
        (THREAD, "/threads/is-this-normal.1234/", "forum"),
        ("<nav><a href=/a>Birds</a> <a href=/b>Cooking</a> <a href=/c>Football</a></nav>", "/", "listing"),
        ("", "/", None),
        ("<title>App</title><div id=root></div><script src=app.js></script>", "/", None),
    ],
    ids=["article", "index", "manual", "product", "thread", "menu", "empty", "script"],
)
def test_a_verdict_has_the_kind_of_its_page(built_in, html, path, expected):
    assert built_in.classify(html, f"http://a.test{path}").kind == expected


def test_a_long_index_with_glosses_is_a_listing_even_in_a_manual():
    entries = "".join(
        f"<dt><a href=/f{n}>open_{n}</a> — returns the default value of a file" for n in range(90)
    )
    html = f"<meta name=generator content=DocBook><h1>Functions</h1><dl>{entries}</dl>"
    assert kind_of(parse_html(html, "http://a.test/docs/reference.html")) == "listing"


def test_the_kind_does_not_depend_on_the_model(built_in, small_model):
    assert small_model.classify(STORY, URL).kind == built_in.classify(STORY, URL).kind == "article"


def test_a_wall_has_no_kind(built_in):
    wall = "<title>Sign in</title><h1>Sign in</h1><p>Please sign in to continue.<input type=password>"
    assert built_in.classify(wall, URL).kind is None


@pytest.mark.parametrize("content_type", [PDF, TEXT])
def test_a_pdf_and_a_text_file_have_a_kind(built_in, content_type):
    body = pdf(*PARAGRAPHS) if content_type == PDF else "\n\n".join(PARAGRAPHS).encode()
    assert built_in.classify_page(read_page(body, content_type, URL)).kind == "article"


@pytest.mark.parametrize(
    ("html", "expected"), [(STORY, "article"), (INDEX, "listing")], ids=["story", "index"]
)
def test_a_stored_page_keeps_its_kind_and_one_of_the_first_release_gets_one(html, expected):
    page = parse_html(html, URL)
    stored = Page.from_record(json.loads(json.dumps(page.to_record()))).with_links(page.links)
    assert kind_of(stored) == kind_of(replace(stored, cues="")) == expected


def test_cues_stay_short_whatever_the_markup_holds():
    types = json.dumps([{"@type": f"{'Type' * 50}{letter}"} for letter in "abcdefghijklmnop" * 20])
    links = "".join(f'<p class="{f"card{n} " * 50}"><a href=/{n}>Story {n}</a>' for n in range(500))
    assert len(parse_html(f"<script type=application/ld+json>{types}</script>{links}").cues) < 600


@pytest.mark.usefixtures("corpora")
def test_kinds_hold_on_hosts_that_were_not_fitted():
    examples = kind_corpora.wcxb_examples(kind_corpora.wcxb_rows(["modern"], reported=True))
    answers = [(each.kind, kind_of(each.page)) for each in examples]
    assert accuracy(answers) >= 0.75 and f1(answers, "listing") >= 0.6
