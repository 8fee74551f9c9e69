"""Pages with little markup, of which the corpora have few: home-made ones, and articles in bare layouts."""

import html
import random
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpora import Row, read_rows
from benchmarks.finds.sites import wiki

_HOME_MADE, _WIKI, _LAID_OUT = 100, 25, 160
_LEADS = ("lead", "standfirst", "intro", "summary", "excerpt", "teaser", "abstract", "")
_BODIES = (
    "body",
    "content",
    "text",
    "story",
    "entry",
    "",
    "",
    "share-zone",
    "social-content",
    "ad-container",
)
_ENDINGS = ("conclusion", "outro", "notes", "update", "more", "")
_COMMENTS = ("comments", "comment-list", "responses", "discussion", "replies", "reader-comments")


def plain_pages(articles: Sequence[Row]) -> Iterator[Row]:
    """The bare layouts take their paragraphs from `articles`."""
    chance, site = random.Random(0), wiki()
    whole = [row["html"] for row in read_rows("webkb") if row["group"] == "misc"]
    whole = chance.sample(whole, _HOME_MADE)
    whole += (site.source(path).decode() for path in chance.sample(site.paths, _WIKI))
    for number, markup in enumerate(whole):
        if (body := LexborHTMLParser(markup).body) is not None:
            yield {"set": "plain", "host": f"whole {number}", "html": markup, "main_text": body.text()}
    texts = [[line for line in (row["main_text"] or "").splitlines() if len(line) > 60] for row in articles]
    texts = [paragraphs for paragraphs in texts if len(paragraphs) >= 6]
    for number in range(_LAID_OUT):
        own = chance.choice(texts)
        markup, text = _laid_out(own, [line for other in chance.sample(texts, 3) for line in other], chance)
        yield {"set": "plain", "host": f"laid out {number}", "html": markup, "main_text": text}


def _laid_out(own: list[str], others: list[str], chance: random.Random) -> tuple[str, str]:
    def sometimes(share: float, markup: str) -> str:
        return markup if chance.random() < share else ""

    def short(text: str) -> str:
        return html.escape(" ".join(text.split()[: chance.randint(1, 7)])[:60])

    def box(names: Sequence[str], inner: str) -> str:
        tag, name = chance.choice(["div", "div", "section"]), chance.choice(names)
        attribute = f' {chance.choice(["class", "class", "id"])}="{name}"' if name else ""
        return f"<{tag}{attribute}>{inner}</{tag}>"

    def paragraphs(texts: Sequence[str]) -> str:
        return "".join(f"<p>{html.escape(text)}</p>" for text in texts)

    def links(count: int) -> str:
        return "".join(
            f"<li><a href=/{number}>{short(chance.choice(others))}</a></li>" for number in range(count)
        )

    lead, ending, *rest = own[: chance.choice([3, 3, 4, 6, 9, 15])]
    title, step = short(lead[10:]), chance.choice([1, 2, 20, 20])
    parts = [paragraphs(rest[start : start + step]) for start in range(0, len(rest), step)]
    if len(parts) > 1:
        parts = [box([""], f"<h2>{short(chance.choice(own)[20:])}</h2>{part}") for part in parts]
    story = f"<h1>{title}</h1>{sometimes(0.5, box(_LEADS, paragraphs([lead])))}"
    story += box(_BODIES, "".join(parts)) + sometimes(0.4, box(_ENDINGS, paragraphs([ending])))
    remarks = "".join(
        box(
            ["comment", "comment", "reply", ""],
            sometimes(0.5, f"<b>{short(text[5:])}</b>") + paragraphs([text]),
        )
        for text in others[: chance.randint(1, 25)]
    )
    comments = sometimes(0.4, box(_COMMENTS, sometimes(0.6, "<h2>Comments</h2>") + remarks))
    tag, is_inside = chance.choice(["article", "main", "div"]), chance.random() < 0.3
    markup = (
        f"<title>{sometimes(0.8, title)}</title>{sometimes(0.5, f'<nav><ul>{links(5)}</ul></nav>')}"
        f"<{tag}>{story}{comments * is_inside}</{tag}>{comments * (not is_inside)}"
        + sometimes(0.3, box(["sidebar", "related"], f"<ul>{links(3)}</ul>{paragraphs(others[-1:])}"))
    )
    return markup, LexborHTMLParser(story).text(separator=" ")
