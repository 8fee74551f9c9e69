"""A sketch is what a revision needs of a page, in a kilobyte or two: its words, its address and its links.

A crawl stores one for each page, so that all can be judged again in a moment, with no parsing or counting.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from classifier.arrays import Floats, Integers
from classifier.languages.glossary import Glossary
from classifier.page import Link, Page
from classifier.related import load_related_words
from classifier.topic.links import glossaries_for, link_words, read_phrases
from classifier.topic.profile import Profile
from classifier.topic.senses import stems_in

Sketch = bytes

VIEWS = ("stems", "title", "url", "links")
"""The ways in which two pages can be alike, apart from their meaning. Each is a bag of keys."""

IN_PROSE, IN_LIST, IN_MENU = 1, 2, 3
"""Where a link stands."""

NAMED_RELEVANCE = 0.8
"""The least for a page whose title has the user's very words."""

_STEMS = 160
_MOST_TOKENS = 40
_ENTRY = np.dtype([("key", "<u4"), ("value", "u1"), ("view", "u1")])
_NUMBERING = re.compile(r"\D{0,12}?((?:\d+|[A-Z])(?:\.\d+)*)[.:]?\s")
_URL_JOINT = re.compile(r"[/._?&=-]+")


class Match(NamedTuple):
    """How a page stands to what the user stated, before anything is learnt of its site."""

    similarity: float
    """To the topic's words and examples, or else to its categories. From 0 to 1."""
    ceiling: float = 1.0
    """Its categories allow no higher relevance."""
    floor: float = 0.0
    """It has at least this relevance, by what it lists or by a category that is enough by itself."""
    is_listing: bool = False
    names_topic: bool = False
    """Its title has the user's very words, or it is one of the examples."""

    @property
    def relevance(self) -> float:
        own = max(self.similarity, NAMED_RELEVANCE * self.names_topic)
        return round(max(min(own, self.ceiling), self.floor), 4)


class Bag(NamedTuple):
    """The keys of many pages, one page's after another's."""

    owners: Integers
    keys: Integers
    values: Floats


class Sketches(NamedTuple):
    """Many sketches as arrays, with a row for each."""

    keys: Integers
    """Of the URL by which other pages link to each."""
    matches: NDArray[np.void]
    """With the fields of `Match`."""
    meanings: Floats
    bags: dict[str, Bag]
    """By view. The values of `links` say where each stands."""

    @property
    def size(self) -> int:
        return len(self.keys)

    @property
    def stated_relevance(self) -> Floats:
        """As `Match.relevance`."""
        return self.bounded(
            np.maximum(self.matches["similarity"], NAMED_RELEVANCE * self.matches["names_topic"])
        )

    def bounded(self, own: Floats) -> Floats:
        """The relevance of pages that are so near to the topic, given their ceilings and floors."""
        relevance: Floats = np.maximum(np.minimum(own, self.matches["ceiling"]), self.matches["floor"])
        return relevance.astype(np.float64).round(4)


@lru_cache(maxsize=1 << 16)
def key_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def sketch_page(page: Page, profile: Profile, match: Match) -> Sketch:
    stems = sorted(profile.stems.items(), key=lambda item: item[1], reverse=True)[:_STEMS]
    scale = 255 / stems[0][1] if stems else 0
    entries = [(key_of(word), max(round(weight * scale), 1), 0) for word, weight in stems]
    entries += [
        (key, 1, 1) for key in _title_keys(page.title or " ".join(page.headings[:1]), profile.glossary)
    ]
    entries += [(key, 1, 2) for key in _url_keys(page.url)]
    entries += [(key_of(link.url), _place(link), 3) for link in page.links]
    meaning = np.rint(profile.meaning * 127 / (np.abs(profile.meaning).max() or 1))
    return (
        np.array((key_of(page.url), tuple(match), meaning), _head()).tobytes()
        + np.array(entries, _ENTRY).tobytes()
    )


def known_as(sketch: Sketch, url: str) -> Sketch:
    """For a page that is linked to by a URL that redirects."""
    return key_of(url).to_bytes(4, "little") + sketch[4:]


def unpack(sketches: Sequence[Sketch]) -> Sketches:
    size = _head().itemsize
    heads = np.frombuffer(b"".join([sketch[:size] for sketch in sketches]), _head())
    entries = np.frombuffer(b"".join([sketch[size:] for sketch in sketches]), _ENTRY)
    lengths = [(len(sketch) - size) // _ENTRY.itemsize for sketch in sketches]
    owners = np.arange(len(sketches)).repeat(lengths)
    keys, values, views = (
        entries["key"].astype(np.int64),
        entries["value"].astype(np.float32),
        entries["view"].copy(),
    )
    chosen = [(views == number).nonzero()[0] for number in range(len(VIEWS))]
    bags = {view: Bag(owners[at], keys[at], values[at]) for view, at in zip(VIEWS, chosen, strict=True)}
    meanings = heads["meaning"].astype(np.float32)
    meanings /= np.sqrt(np.einsum("ij,ij->i", meanings, meanings))[:, None] + 1e-9
    return Sketches(heads["key"].astype(np.int64), heads["match"], meanings, bags)


def sketch_links(targets: Sequence[tuple[str, str]], promises: Floats, is_glossed: bool = True) -> Sketches:
    """Pages that are not fetched yet, each by its URL and the text of a link to it."""
    glossaries = glossaries_for(targets, is_glossed)
    phrases = read_phrases([link_words(url, anchor) for url, anchor in targets], glossaries)
    matches = np.zeros(len(targets), _head()["match"])
    matches["similarity"], matches["ceiling"] = promises, 1
    bags = {
        "stems": Bag(phrases.owners, _keys(map(key_of, phrases.stems)), phrases.weights),
        "title": _bag(list(map(_title_keys, [anchor for _, anchor in targets], glossaries))),
        "url": _bag([_url_keys(url) for url, _ in targets]),
        "links": _bag([]),
    }
    return Sketches(_keys(key_of(url) for url, _ in targets), matches, phrases.meanings, bags)


@cache
def _head() -> np.dtype[np.void]:
    match = [(name, "?" if kind is bool else "<f4") for name, kind in Match.__annotations__.items()]
    return np.dtype(
        [("key", "<u4"), ("match", match), ("meaning", "i1", load_related_words().vectors.shape[1])]
    )


def _place(link: Link) -> int:
    return IN_MENU if link.in_menu else IN_PROSE if len(link.context) > 3 else IN_LIST


@lru_cache(maxsize=1 << 13)
def _title_keys(title: str, glossary: Glossary | None) -> tuple[int, ...]:
    """Its stems, and the chapters that a number such as "12.3." puts it in."""
    tokens = stems_in(title[:1000], glossary)[:_MOST_TOKENS]
    if numbering := _NUMBERING.match(title):
        parts = numbering[1].split(".")
        tokens += [f"§{parts[:end]}" for end in (1, 2)]
    return tuple(dict.fromkeys(map(key_of, tokens)))


@lru_cache(maxsize=1 << 13)
def _url_keys(url: str) -> tuple[int, ...]:
    """Each of its beginnings, and each of its parts."""
    _, _, host, path = f"{unquote(url[:500]).lower()}/".split("/", 3) if url.count("/") > 1 else ("",) * 4
    joints = islice(_URL_JOINT.finditer(path), _MOST_TOKENS)
    tokens = [
        host,
        *(f"{host}/{path[: joint.start()]}" for joint in joints),
        *_URL_JOINT.split(path)[:_MOST_TOKENS],
    ]
    return tuple(dict.fromkeys(map(key_of, tokens)))


def _keys(keys: Iterable[int]) -> Integers:
    return np.fromiter(keys, np.int64)


def _bag(keys: Sequence[Sequence[int]]) -> Bag:
    owners = np.arange(len(keys)).repeat(list(map(len, keys))) if keys else np.zeros(0, np.int64)
    return Bag(owners, _keys(chain.from_iterable(keys)), np.ones(len(owners), np.float32))
