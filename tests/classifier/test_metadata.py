"""A page's date and author."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.html.dates import parse_date
from classifier.html.parsing import parse_html
from classifier.page import Page

URL = "http://a.test/news/puffins"
TEXT = "<p>" + "The puffins came back to their burrows on the island this week. " * 12 + "</p>"
HEADLINE = "<h1>Puffins return</h1>"


def page(body=HEADLINE + TEXT, head="", url=URL):
    return parse_html(f"<!doctype html><title>Puffins return | Sea</title>{head}<body>{body}", url)


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def article(**values):
    return {"@type": "NewsArticle", "headline": "Puffins return", **values}


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-15", "2024-03-15T23:30:00-08:00", "2024/3/15", "20240315", "15/03/2024", "03/15/2024"),
        *("15.3.2024", "March 15th, 2024", "Fri, 15 Mar 2024 10:00:00 GMT", "Fri Mar 15 10:00:00 UTC 2024"),
        *("15. März 2024", "15 mars 2024", "15 de marzo de 2024", "2024年3月15日", "2024년 3월 15일"),
    ],
)
def test_the_ways_to_write_a_day(text):
    assert parse_date(text) == "2024-03-15"


@pytest.mark.parametrize(
    "text",
    [
        *("01/02/2024", "03-09-2024", "© 2024", "2024-03", "March 2024", "2024-02-30", "3 apples 2024"),
        *("0001-01-01T00:00:00Z", "0000-00-00", "1970-01-01T00:00:00Z", "1969-12-31", "1900-01-01"),
        *("9999-12-31", "{{ date }}", "yesterday", "1.2.20", "٢٠٢٤-٠٣-١٥", ""),
    ],
)
def test_what_is_no_sure_day(text):
    assert parse_date(text) == ""


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (linked(article(datePublished="2024-03-15", dateModified="2025-01-01")), TEXT),
        (linked({"@graph": [{"@type": ["WebPage"], "datePublished": {"@value": "2024-03-15"}}]}), TEXT),
        (linked({"@type": "QAPage", "mainEntity": {"@type": "Question", "dateCreated": "2024-03-15"}}), TEXT),
        (
            linked(
                [article(headline="Terns", datePublished="2020-01-05"), article(datePublished="2024-03-15")]
            ),
            "",
        ),
        ('<meta property="article:published_time" content="2024-03-15T08:00:00Z">', TEXT),
        (linked(article(datePublished="0001-01-01")) + '<meta name="DC.date" content="2024-03-15">', TEXT),
        ("", f'{TEXT}<meta itemprop="datePublished" content="2024-03-15">'),
        ("", f'{HEADLINE}<a href="/news/puffins/"><time datetime="2024-03-15">Friday</time></a>{TEXT}'),
        ("", f"{HEADLINE}<p>By Ann Lee | March 15, 2024</p>{TEXT}"),
        ("", f"<header><p>15 March 2024</p>{HEADLINE}</header>{TEXT}"),
        ("", f"{HEADLINE}<p>Updated <time>2025-01-05</time> Published <time>2024-03-15</time></p>{TEXT}"),
        ("", f"<article>{HEADLINE}{TEXT}<footer>Posted on <time>2024-03-15</time>.</footer></article>"),
        ("", f"<aside><time>2020-01-05</time></aside><h2>Puffins</h2><time>2024-03-15</time>{TEXT}"),
        ("", f'{HEADLINE}<h2>#1 <a href="/post?id=7#p7">2024-03-15 10:59</a></h2>{TEXT}'),
        (
            "",
            f'{HEADLINE}{TEXT}<span class="post_date">2024-03-15 <i>(edited 2025-01-05)</i></span>',
        ),
        (
            "",
            f'<div class="widget Blog">{TEXT}<abbr itemprop="datePublished" title="2024-03-15"></abbr></div>',
        ),
    ],
)
def test_where_a_page_gives_its_date(head, body):
    assert page(body, head).published_at == "2024-03-15"


DAY = '<time datetime="2024-03-15">15 March</time>'
NOT_ITS_OWN = {
    "modified in JSON-LD": linked(article(dateModified="2024-03-15")),
    "modified in a meta tag": '<meta property="article:modified_time" content="2024-03-15">',
    "labelled as updated": f"{HEADLINE}<p>Last updated: {DAY}</p>{TEXT}",
    "classed as updated": f'{HEADLINE}<time class="updated">2024-03-15</time>{TEXT}',
    "marked as modified": f'{HEADLINE}<time itemprop="dateModified">2024-03-15</time>{TEXT}',
    "a comment": f'{HEADLINE}{TEXT}<div id="comments"><p>By Bob</p>{DAY}<p>Lovely birds.</p></div>',
    "a comment in microdata": f'{HEADLINE}<div itemscope itemtype="https://schema.org/Comment">'
    '<meta itemprop="dateCreated" content="2024-03-15"><meta itemprop="author" content="Bob"></div>',
    "a comment in JSON-LD": linked({"@type": "Comment", "datePublished": "2024-03-15", "author": "Bob"}),
    "a film in JSON-LD": linked({"@type": "Movie", "datePublished": "2024-03-15"}),
    "a teaser in JSON-LD": linked(article(headline="Terns", url="/terns", datePublished="2024-03-15")),
    "teasers in JSON-LD": linked(
        [article(headline=name, datePublished="2024-03-15") for name in ("Tern", "Auk")]
    ),
    "a teaser": f'{HEADLINE}{TEXT}<div><h3><a href="/terns">Terns</a></h3>{DAY}</div>',
    "a teaser's class": f'{HEADLINE}{TEXT}<div><h3><a href="/terns">Terns</a></h3>'
    '<p class="post-date">2024-03-15</p></div>',
    "a classed update": f'{HEADLINE}{TEXT}<p class="post-date">Updated on 15 March 2024</p>',
    "a side bar": f"{HEADLINE}<aside>{DAY}</aside>{TEXT}",
    "cards": "<h1>News</h1>" + f'<article>{DAY}<h2><a href="/terns">Terns</a></h2>{TEXT}</article>' * 3,
    "rows": "<h1>News</h1><ul>" + f'<li>{DAY} <a href="/terns">Terns</a></li>' * 3,
    "rows of text": "<h1>News</h1><ul>" + '<li>2024-03-15 <a href="/terns">Terns</a></li>' * 3,
    "flat entries": "<h1>News</h1>" + f'<h2><a href="/terns">Terns</a></h2>{DAY}<p>They left.</p>' * 3,
    "flat, date first": "<h1>News</h1>" + f'{DAY}<h2><a href="/terns">Terns</a></h2><p>They left.</p>' * 3,
    "a sentence": f"{HEADLINE}<p>The count is on {DAY}.</p><p>It opened on 3 May 2021.</p>",
    "a sentence with by": f"{HEADLINE}<p>By counting burrows we know.</p>",
    "the site's footer": f"{HEADLINE}<p>Short.</p><footer>© 2024 {DAY}</footer>",
    "ambiguous": f"{HEADLINE}<time>01/02/2024</time>{TEXT}",
}


@pytest.mark.parametrize("body", NOT_ITS_OWN.values(), ids=NOT_ITS_OWN.keys())
def test_other_dates_and_names_are_not_the_pages(body):
    assert (page(body).published_at, page(body).author) == ("", "")


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (linked(article(author="By Ann Lee")), TEXT),
        (linked(article(author=[{"@type": "Person", "name": "Ann Lee"}, "Ann Lee"])), TEXT),
        (linked({"@graph": [article(author={"@id": "#ann"}), {"@id": "#ann", "name": "Ann Lee"}]}), TEXT),
        ('<meta name="author" content="Ann Lee <ann@a.test>">', TEXT),
        ('<meta property="article:author" content="https://a.test/ann">', f"{HEADLINE}<p>By <b>Ann Lee</b>"),
        ("", f'{TEXT}<p itemprop="author" itemscope><b itemprop="name">Ann Lee</b>, editor</p>'),
        ("", f'{HEADLINE}<a rel="author" href="/ann">Ann Lee</a>{TEXT}'),
        ("", f"{HEADLINE}<p>By Ann Lee on March 15, 2024</p>{TEXT}"),
    ],
)
def test_where_a_page_names_its_author(head, body):
    assert page(body, head).author == "Ann Lee"


def test_several_authors_are_joined():
    assert (
        page(head=linked(article(author=["Ann Lee", {"name": "Bo &amp; Co"}]))).author == "Ann Lee, Bo & Co"
    )


@pytest.mark.parametrize(
    "name",
    ["https://a.test/ann", "www.a.test", "a.test/ann", "ann@a.test", "mailto:a", "1234", "{{x}}", "A" * 5000],
    ids=lambda name: name[:20],
)
def test_what_is_no_author(name):
    assert page(head=linked(article(author=name))).author == ""


def test_an_author_has_no_control_characters():
    assert page(head=linked(article(author="Ann\x00\ud800\x1b\u202e&#27;\nLee"))).author == "Ann Lee"


KEYS = "@type @id @graph @value mainEntity mainEntityOfPage url headline name author datePublished"
SCALARS = st.sampled_from(
    [None, True, 1e308, 10**400, "", "Article", "2024-03-15", "\ud800\x00x", "//[", URL]
)
ODD = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), ODD), ODD)
def test_any_json_ld_gives_clean_values(values, other):
    found = page(head=linked([article() | values, other]))
    assert found.author.isprintable() and found.published_at in ("", "2024-03-15")
    assert Page.from_record(json.loads(json.dumps(found.to_record(), ensure_ascii=False).encode())) == found


@pytest.mark.parametrize("script", ["[" * 100_000, "9" * 100_000, '{"@type": "Article",', ""], ids=len)
def test_broken_json_ld_leaves_the_meta_tags(script):
    head = f'<script type="application/ld+json">{script}</script><meta name="date" content="2024-03-15">'
    assert page(head=head).published_at == "2024-03-15"
