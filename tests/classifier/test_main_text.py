"""Nothing of a page's content is lost, and nothing stands twice."""

import json
from html import escape

import pytest

from classifier.html.parsing import parse_html

STORY = [
    "Grey herons stand in shallow water for hours, and strike only when a fish has come within reach.",
    "They nest in colonies, high in old trees, and return to the same branches in every spring.",
    "Both parents sit on the eggs, which hatch after about four weeks, and both bring food to the young.",
    "A hard winter kills many of the birds, because ice closes the ponds and ditches where they feed.",
    "Counts of the nests go back to 1928, which makes them the longest record that any bird has.",
    "Anglers once shot herons in great numbers, but the law has protected them for many years now.",
]
LEAD = "The largest colony in the county has doubled within ten years, a new survey has found."
ENDING = "The next count is planned for April, and volunteers are asked to register by the end of March."
MENU = "<nav><a href=/>Home</a> <a href=/birds>Birds</a> <a href=/shop>Shop</a></nav>"


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def blocks(html):
    return parse_html(html, "http://site.test/").text.split("\n\n")


def long_story(copies):
    return [f"In valley {number}, {text.lower()}" for number in range(copies) for text in STORY]


@pytest.mark.parametrize("outer", ["article", "main", "div"])
def test_the_lead_and_the_ending_stay_with_a_long_body(outer):
    body = long_story(4)
    html = (
        f"{MENU}<{outer}><h1>Herons</h1><p class=lead>{LEAD}</p><div class=body>{paragraphs(body)}</div>"
        f"<p>{ENDING}</p></{outer}>"
    )
    assert blocks(html) == ["Herons", LEAD, *body, ENDING]


@pytest.mark.parametrize("outer", ["article", "main", "div"])
@pytest.mark.parametrize(
    ("inset", "wanted"),
    [
        ("<table><tr><td>Kent<td>412<tr><td>Essex<td>97</table>", ["Kent 412", "Essex 97"]),
        ("<pre><code>nests = count(a, b);</code></pre>", ["nests = count(a, b);"]),
        ("<ul><li>Eels<li>Voles</ul>", ["Eels", "Voles"]),
        ("<dl><dt>Heronry<dd>A colony</dl>", ["Heronry", "A colony"]),
    ],
)
def test_tables_code_and_lists_stay_among_the_paragraphs_and_after_them(outer, inset, wanted):
    story = f"{paragraphs(STORY[:3])}{inset}{paragraphs(STORY[3:])}{inset}{paragraphs([ENDING])}"
    found = blocks(f"{MENU}<{outer}><h1>Herons</h1>{story}</{outer}>")
    assert found == ["Herons", *STORY[:3], *wanted, *STORY[3:], *wanted, ENDING]


def test_short_sections_stay_beside_one_that_has_most_of_the_text():
    sections = {"LIKE": STORY[:1], "SIMILAR TO": STORY[1:2], "Regular expressions": long_story(8)}
    html = "".join(f"<div><h3>{name}</h3>{paragraphs(texts)}</div>" for name, texts in sections.items())
    wanted = [block for name, texts in sections.items() for block in (name, *texts)]
    assert blocks(f"{MENU}<div><h2>Patterns</h2>{html}</div>") == ["Patterns", *wanted]


@pytest.mark.parametrize("box", ["section id=comments", "div class=comment-list", "div id=disqus_thread"])
def test_long_comments_do_not_replace_the_article(box):
    remarks = "".join(f"<div class=comment><b>Ann</b><p>{text}</p></div>" for text in long_story(6))
    found = blocks(f"{MENU}<article><h1>Herons</h1>{paragraphs(STORY[:3])}</article><{box}>{remarks}")
    assert found == ["Herons", *STORY[:3]]


@pytest.mark.parametrize("name", ["related-species", "social-behaviour", "menu-planning", "cookie-recipes"])
@pytest.mark.parametrize("tag", ["section", "div"])
def test_a_section_that_is_named_for_its_subject_stays(tag, name):
    title = name.replace("-", " ").capitalize()
    html = (
        f"<main><h1>Herons</h1><{tag} id=habits><h2>Habits</h2>{paragraphs(STORY[:4])}</{tag}>"
        f"<{tag} id={name}><h2>{title}</h2>{paragraphs(STORY[4:])}</{tag}></main>"
    )
    assert blocks(html) == ["Herons", "Habits", *STORY[:4], title, *STORY[4:]]


@pytest.mark.parametrize("box", ["div class=share-zone", "div class=sidebar_content", "noscript"])
def test_a_story_stays_in_a_box_that_is_named_like_furniture(box):
    found = blocks(
        f"{MENU}<h1>Herons</h1>{paragraphs([LEAD, ENDING, LEAD[::-1]])}<{box}>{paragraphs(long_story(2))}"
    )
    assert found[-12:] == long_story(2)


def test_a_shadow_root_is_read_with_its_slots_filled():
    html = (
        "<bird-card><template shadowrootmode=open><h1><slot name=title>Untitled</slot></h1><p>One"
        "<slot></slot><p><slot name=end>Three</slot></template>"
        "<p>Two</p><span slot=title>Herons</span></bird-card><template><p>Unused</p></template><p>Four"
    )
    assert blocks(html) == ["Herons", "One", "Two", "Three", "Four"]


@pytest.mark.parametrize("hidden", ["hidden", "style='display:none'", "style='visibility: hidden'"])
def test_a_story_that_waits_for_a_script_is_read(hidden):
    assert blocks(f"{MENU}<p>Loading</p><div {hidden}>{paragraphs(STORY)}</div>")[-6:] == STORY


def test_a_hidden_dialog_is_no_story():
    assert blocks(f"<p>Herons</p><div class=modal hidden>{paragraphs(STORY)}</div>") == ["Herons"]


def linked_data(*bodies):
    items = [{"@type": "NewsArticle", "articleBody": body} for body in bodies]
    return f"<script type=application/ld+json>{json.dumps({'@graph': items})}</script>"


@pytest.mark.parametrize("body", ["\n".join(STORY), paragraphs(STORY), escape(paragraphs(STORY))])
def test_an_article_that_is_only_in_linked_data_is_read(body):
    assert blocks(f"{linked_data(body)}{MENU}<div id=app></div>") == STORY


def test_linked_data_adds_nothing_to_an_article_that_is_shown():
    assert blocks(f"{linked_data(' '.join(STORY))}<article>{paragraphs(STORY)}</article>") == STORY


def test_the_stories_that_a_listing_describes_are_not_its_text():
    assert blocks(f"{linked_data(' '.join(STORY), LEAD)}<h1>News</h1>") == ["News"]


def test_the_empty_tags_of_xhtml_swallow_nothing():
    html = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/>'
        '</head><body><p><a id="top"/>One</p><textarea/><p><![CDATA[a < b]]></p></body></html>'
    )
    assert blocks(html) == ["One", "a < b"]


MATH = "<math><semantics><mi>x</mi><annotation encoding=application/x-tex>x</annotation></semantics></math>"


@pytest.mark.parametrize(
    "formula",
    [
        MATH,
        f"<span class=katex><span class=katex-mathml>{MATH}</span><span class=katex-html>x</span></span>",
        f"<mjx-container class=MathJax><mjx-math>x</mjx-math><mjx-assistive-mml>{MATH}</mjx-container>",
        f"<span class=mwe-math-element><span style='display:none'>{MATH}</span><img alt=x></span>",
        "<script type=math/tex>x</script>",
        "<span class=MathJax>x</span><script type=math/tex id=MathJax-Element-1>x</script>",
    ],
)
def test_a_formula_stands_once(formula):
    assert blocks(f"<p>Let {formula} be odd.</p>") == ["Let x be odd."]
