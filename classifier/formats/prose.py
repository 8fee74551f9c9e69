"""What PDFs and plain text share: clean characters, whole paragraphs, and the URLs in them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

from classifier.html.links import MAX_LINKS
from classifier.page import Link, Page
from classifier.urls import normalize_url

LONGEST_TITLE = 200

BULLET = re.compile(r"[•◦▪■●‣∙·*–—-]\s|\(?(?:\d{1,2}|[a-z])\)\s|\d{1,2}\.\s|\[\d{1,3}\]\s")
"""The start of an item in a list."""

_OPENING_LENGTH = 80
_CONTEXT_LENGTH = 60
_MOST_HEADINGS = 100
# Controls, soft hyphens, characters of no width, lone surrogates, and the private glyphs of a font.
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\uf8ff\ufffe\uffff]")
# Ligatures, Arabic letters in their joined forms, and radicals that fonts give in place of Han characters.
_GLYPH_FORMS = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_URL = re.compile(
    r"(?:https?://|(?<![\w@./-])www\.)[^\s<>\"“”‘’«»`|\u3000-\u303f\uff00-\uffef]+", re.IGNORECASE
)


class Block(NamedTuple):
    text: str
    level: int = 0
    """That of a heading, from 1. It is 0 for a paragraph."""


def clean(line: str) -> str:
    """With single spaces, and with letters in place of their ligatures."""
    if not (line.isascii() and line.isprintable()):
        line = _GLYPH_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), line)
        line = unicodedata.normalize("NFC", _UNPRINTABLE.sub("", line))
    return " ".join(line.split())


def space_between(line: str, following: str) -> str:
    """Chinese, Japanese and Thai are written with none."""
    return "" if _UNSPACED.match(line[-1:]) and _UNSPACED.match(following) else " "


def as_title(text: str) -> str:
    """A paragraph that is too long to be a title gives its first words."""
    text = " ".join(text[: 2 * LONGEST_TITLE].split())
    if len(text) <= LONGEST_TITLE:
        return text
    opening = text[:_OPENING_LENGTH]
    return opening.partition(". ")[0] if ". " in opening[20:] else opening.rpartition(" ")[0] or opening


def page_of(blocks: Sequence[Block], url: str, own_url: str, marked_links: Iterable[Link] = ()) -> Page:
    """Without a title. Its links are the marked ones, and the URLs that its text spells out."""
    headings = tuple(block.text for block in blocks if block.level)[:_MOST_HEADINGS]
    return Page(
        url=url,
        text="\n\n".join(block.text for block in blocks),
        headings=headings,
        emphasis=" ".join(headings),
        find_links=partial(_links, blocks, tuple(marked_links), normalize_url(own_url)),
        find_structure=partial(_structure, blocks),
    )


def context_of(text: str, start: int, end: int) -> str:
    """The words on both sides of a span. A cut may fall inside a word, so the outermost word goes."""
    before = text[max(start - _CONTEXT_LENGTH, 0) : start].split()[start > _CONTEXT_LENGTH :]
    after = text[end : end + _CONTEXT_LENGTH].split()
    return " ".join(before + (after[:-1] if len(text) > end + _CONTEXT_LENGTH else after))


def web_url(spelt: str) -> str | None:
    return normalize_url(f"http://{spelt}" if spelt[:4].lower() == "www." else spelt)


def _links(blocks: Sequence[Block], marked: Sequence[Link], own_url: str | None) -> list[Link]:
    links = {link.url: link for link in reversed(marked)}
    links = {link.url: links[link.url] for link in marked}
    # What a marked link shows may be only the start of its URL, where the line ends.
    shown = {url for link in marked for _, _, url in _urls_in(link.anchor)}
    for text, _ in blocks:
        for start, end, url in _urls_in(text):
            if url not in links and url not in shown:
                links[url] = Link(url, "", context_of(text, start, end))
        if len(links) > MAX_LINKS:
            break
    return [link for link in links.values() if link.url != own_url][:MAX_LINKS]


def _urls_in(text: str) -> Iterator[tuple[int, int, str]]:
    for found in _URL.finditer(text) if "://" in text or "www." in text else ():
        spelt = found[0].partition("](")[0].rstrip(".,;:!?'*")
        # A bracket at its end belongs to the sentence, unless the URL has opened it.
        for opening, closing in ("()", "[]", "{}", "()"):
            if spelt.count(closing) > spelt.count(opening):
                spelt = spelt[: spelt.rindex(closing)].rstrip(".,;:!?'*")
        if url := web_url(spelt):
            yield found.start(), found.start() + len(spelt), url


def _structure(blocks: Sequence[Block]) -> str:
    tags = (f"h{block.level}" if block.level else "p" for block in blocks)
    texts = (escape(block.text, quote=False).replace("\n", "<br>") for block in blocks)
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(tags, texts, strict=True))
