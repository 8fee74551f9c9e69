"""Generated pages, as small sites have them. The corpora have next to none. Their templates label them."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from html import escape

from benchmarks.kind_corpora import Example, example
from classifier.verdict import Kind

_SENTENCE = re.compile(r"[^.。\n]{20,260}[.。]")
_SHORTEST_EXCERPT = 200
_LISTING_PATHS = ("/", "/{0}/", "/tag/{0}", "/category/{0}/", "/{0}/page/2/", "/{0}/index.html", "/archive")
_ANY_PATHS = ("/", "/{0}", "/{0}.html", "/{0}/{1}", "/{1}", "/{0}/", "/{0}/{0}-{0}-{0}")


def small_pages(lenders: Sequence[Example], count: int) -> Iterator[Example]:
    """Articles and manuals lend their sentences, in whatever language they have, and with them their host."""
    chance = random.Random(0)
    pools: dict[str, list[tuple[Example, list[str]]]] = {}
    for lender in lenders:
        if len(found := _SENTENCE.findall(lender.page.text[:20_000])) >= 8:
            pools.setdefault(lender.source, []).append((lender, found))
    for number in range(count):
        kind, template = _TEMPLATES[number % len(_TEMPLATES)]
        lender, sentences = chance.choice(chance.choice(list(pools.values())))
        writer = _Writer(chance, sentences)
        paths = _LISTING_PATHS if kind == "listing" and chance.random() < 0.4 else _ANY_PATHS
        html = writer.page(template(writer))
        if lender.kind == "documentation":
            html += writer.maybe(f"<meta name=generator content={writer.pick(('DocBook', 'Docutils'))}>")
            if kind != "listing":
                continue
        yield from example(f"http://localhost{writer.path(paths)}", html, kind, "small", lender.host)


def excerpts(articles: Sequence[Example]) -> Iterator[Example]:
    """Parts of articles in bare markup. Without them, whatever is bare and English passes for a manual."""
    chance = random.Random(0)
    for article in articles:
        page, writer = article.page, _Writer(chance, ["Home", "News", "About us", "Contact"])
        paragraphs = page.text.split("\n\n")
        start = chance.randrange(len(paragraphs) // 2 + 1)
        content = "".join(
            f"<h2>{escape(text)}</h2>" if text in page.headings else f"<p>{escape(text)}</p>"
            for text in paragraphs[start : start + len(writer.some(3, 20))]
        )
        if len(content) > _SHORTEST_EXCERPT:
            html = writer.page(content + writer.maybe(writer.links(1, 5)), escape(page.title))
            yield from example(f"http://localhost{writer.path()}", html, "article", "small", article.host)


class _Writer:
    def __init__(self, chance: random.Random, sentences: Sequence[str]) -> None:
        self._chance, self._sentences = chance, sentences
        self.pick = chance.choice
        self._longest_name = self.pick((12, 25, 45, 70))

    def some(self, least: int, most: int) -> range:
        """Small numbers are the likelier."""
        return range(round(least * (most / least) ** self._chance.random()))

    def prose(self, least: int, most: int) -> str:
        return escape(" ".join(self.pick(self._sentences).strip() for _ in self.some(least, most)))

    def name(self) -> str:
        start = self.pick(self._sentences).strip()[: self._chance.randint(5, self._longest_name)]
        return escape(start.rpartition(" ")[0] or start)

    def path(self, forms: Sequence[str] = _ANY_PATHS[1:]) -> str:
        word = "".join(self._chance.choices("abcdefghilmnoprstu", k=6))
        return self.pick(forms).format(word, self._chance.randrange(10 ** self.pick((1, 2, 4))))

    def link(self, anchor: str = "") -> str:
        return f'<a href="{self.path()}">{anchor or self.name()}</a>'

    def links(self, least: int, most: int) -> str:
        box, item = self.pick(
            [("ul", "<li>{}</li>")] * 3 + [("div", "<p>{}</p>"), ("p", "{}<br>"), ("p", "{} ")]
        )
        return f"<{box}>{''.join(item.format(self.link()) for _ in self.some(least, most))}</{box}>"

    def paragraphs(self, least: int, most: int) -> str:
        return "".join(f"<p>{self.prose(1, 8)}</p>" for _ in self.some(least, most))

    def maybe(self, markup: str, chance: float = 0.5) -> str:
        return markup if self._chance.random() < chance else ""

    def page(self, content: str, title: str = "") -> str:
        title = title or self.name()
        content = self.maybe(f"<h1>{title}</h1>", 0.8) + content
        menu = self.maybe(f"<nav>{self.links(2, 8)}</nav>")
        head = self.maybe(f"<title>{title}</title>", 0.9)
        return f"<!doctype html>{head}<body>{menu}{self.pick((content, f'<main>{content}</main>'))}"


def _index(w: _Writer) -> str:
    return w.maybe(f"<p>{w.name()}</p>", 0.3) + w.links(2, 150)


def _introduced_index(w: _Writer) -> str:
    sections = "".join(w.maybe(f"<h2>{w.name()}</h2>") + w.links(10, 40) for _ in w.some(1, 5))
    return f"<p>{w.prose(1, 2)}</p>{sections}"


def _glossed_index(w: _Writer) -> str:
    """As a manual lists its commands or modules, or its terms with their places."""
    forms: Sequence[tuple[str, Callable[[], str]]] = (
        ("dl", lambda: f"<dt>{w.link(w.name()[:16])} — {w.prose(1, 1)[:60]}</dt>"),
        ("ul", lambda: f"<li>{w.link(w.name()[:16])}: {w.prose(1, 1)[:90]}</li>"),
        ("table", lambda: f"<tr><td>{w.link(w.name()[:12])}</td><td>{w.prose(1, 1)[:70]}</td></tr>"),
        ("dl", lambda: f"<dt>{w.name()[:25]}, {', '.join(w.link() for _ in w.some(1, 2))}</dt>"),
    )
    box, form = w.pick(forms)
    return f"{w.maybe(f'<p>{w.prose(1, 2)}</p>')}<{box}>{''.join(form() for _ in w.some(15, 600))}</{box}>"


def _teasers(w: _Writer) -> str:
    more, day = w.name()[:12], w.maybe("<p>2024-03-15</p>", 0.3)
    forms: Sequence[Callable[[], str]] = (
        lambda: f"<article><h2>{w.link()}</h2>{day}<p>{w.prose(1, 2)}</p></article>",
        lambda: f"<h{2 + len(more) % 2}>{w.link()}</h2>{day}<p>{w.prose(1, 2)}</p>",
        lambda: f"<article><h2>{w.link()}</h2>{day}</article>",
        lambda: f"<h2>{w.name()}</h2><p>{w.prose(1, 2)} {w.link(more)}</p>",
        lambda: w.link(f"<h2>{w.name()}</h2><p>{w.prose(1, 2)}</p>"),
        lambda: f"<p>{w.link()}: {w.prose(1, 2)}</p>",
        lambda: f"<li>{w.link()} - {w.prose(1, 1)}</li>",
        lambda: f"<dl><dt>{w.link()}</dt><dd>{w.prose(1, 2)}</dd></dl>",
        lambda: f"<li>{w.link()} {w.link(more)}</li>",
    )
    form = w.pick(forms)
    return "".join(form() for _ in w.some(3, 25)) + w.maybe(f"<div>{w.link('2')}</div>", 0.3)


def _directory(w: _Writer) -> str:
    """As Apache and nginx show a folder."""
    row = w.pick(
        ("{}   2024-03-15 10:{}  {}K\n", "<tr><td>{}</td><td>15-Mar-2024 10:{}</td><td>{}K</td></tr>")
    )
    names = [w.path(("{0}.pdf", "{0}-{1}.tar.gz", "{0}/", "{0}_{1}.html")) for _ in w.some(2, 80)]
    rows = "".join(row.format(w.link(name), w.pick(range(10, 60)), w.pick(range(999))) for name in names)
    head = w.maybe(" ".join(map(w.link, ("Name", "Last modified", "Size", "Description"))))
    box = "table" if "<tr>" in row else "pre"
    server = w.maybe("<address>Apache/2.4.62 (Debian) Server at localhost Port 80</address>")
    return f"<{box}>{head}\n{w.link('Parent Directory')}\n{rows}</{box}>{server}"


def _plain(w: _Writer) -> str:
    return w.paragraphs(1, 8) + w.maybe(f"<p>{w.link()}</p>")


def _with_trailing_links(w: _Writer) -> str:
    same = w.maybe(w.name()[:8])
    return f"<p>{w.prose(1, 8)} {' '.join(w.link(same) for _ in w.some(1, 12 if same else 4))}</p>"


def _short_with_see_also(w: _Writer) -> str:
    text = w.pick((f"{w.prose(1, 1)} {w.prose(1, 4)}", f"{w.prose(1, 1)[:70]}. {w.prose(1, 1)[:90]}."))
    return f"<p>{text}</p>{w.maybe(f'<h2>{w.name()}</h2>')}{w.links(1, 6)}"


def _long_with_see_also(w: _Writer) -> str:
    text = w.pick((f"<p>{w.prose(12, 30)}</p>", w.paragraphs(5, 12)))
    return f"{text}{w.maybe(f'<h2>{w.name()}</h2>')}{w.links(4, 45)}"


def _rich_in_links(w: _Writer) -> str:
    def sentence() -> str:
        return f"{w.prose(1, 1)[:-1]} {' '.join(w.link() for _ in w.some(1, 2))} {w.name()}."

    return "".join(f"<p>{' '.join(sentence() for _ in w.some(1, 3))}</p>" for _ in w.some(1, 30))


def _discussion(w: _Writer) -> str:
    folder, day = w.pick(("user", "members", "u", "profile")), w.maybe(" 2024-03-15 10:30")
    return "".join(
        f'<p><a href="/{folder}{w.path()}">{w.name()[:10]}</a>{day}</p><p>{w.prose(1, 4)}</p>'
        for _ in w.some(3, 20)
    )


_TEMPLATES: Sequence[tuple[Kind, Callable[[_Writer], str]]] = (
    *(("listing", each) for each in (_index, _index, _introduced_index, _directory, *[_teasers] * 4)),
    *[("listing", _glossed_index)] * 2,
    *[("article", _plain)] * 2,
    *(("article", each) for each in (_plain, _with_trailing_links, _with_trailing_links, _rich_in_links)),
    *(("article", each) for each in (_short_with_see_also, _short_with_see_also, _long_with_see_also)),
    ("forum", _discussion),
)
