"""What a link's words promise before it is followed. All of a page's links are weighed at once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat
from math import log, sqrt
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from classifier.arrays import Floats, Integers
from classifier.languages.detection import language_of_text
from classifier.languages.glossary import Glossary, glossary_of
from classifier.languages.spelling import JOINT, OTHER_SCRIPT
from classifier.page import Link
from classifier.related import load_related_words
from classifier.topic.profile import Profile, Stems
from classifier.topic.senses import Sense, rarest, rarity, senses_of, stem, words_in
from classifier.topic.weights import load_weights, weighed
from classifier.weighting.tokens import fold, is_word, separate

_USUAL_LINKS = 25
_USUAL_PARENT = 0.8
# A rule, and not fitted: a manual's menus are its contents, but on most sites they lead anywhere.
_MENU_HANDICAP = 2.5
# A token that is no word, to stand between texts that are tokenised together.
_BETWEEN = "0between0"
_PAGE_ENDINGS = (".html", ".htm", ".php", ".aspx", ".asp", ".jsp", ".shtml")
_BATCH = 2000
_TEXTS_IN_A_PRODUCT = 32
_TEASER = 300
_DECIDING_WORDS = 6
_ENGLISH_SHARE = 0.75
# Many sites have a folder for each language, such as `de` or `pt-BR`.
_SITE = re.compile(r"\w+://[^/]*(?:/[a-z]{2}(?:[-_]\w+)?/)?")
_ANCHORS_IN_A_SAMPLE = 30

Glossaries = Sequence[Glossary | None]


class Phrases(NamedTuple):
    """Short texts as weighed words. `meanings` has a row for each text, the rest an entry for each word."""

    owners: Integers
    stems: list[str]
    weights: Floats
    """Of length 1 within each text."""
    rows: Integers
    """In the related words, or -1."""
    meanings: Floats

    def total(self, values: Floats) -> Floats:
        """For each text, the sum of its words' values."""
        return np.bincount(self.owners, values, len(self.meanings)).astype(np.float64)

    def along(self, stems: Stems) -> Floats:
        """For each text, its dot product with weighed stems."""
        found = np.fromiter(map(stems.get, self.stems, repeat(0.0)), np.float64, len(self.stems))
        return self.total(self.weights * found)


def glossaries_for(targets: Sequence[tuple[str, str]], is_glossed: bool = True) -> Glossaries:
    """For URLs with their anchors. One is too short to show its language, so like ones are read together."""
    glossaries: list[Glossary | None] = [None] * len(targets)
    groups = defaultdict(list)
    for place, (url, anchor) in enumerate(targets if is_glossed else ()):
        site = _SITE.match(url)
        letters = 0 if anchor.isascii() else 2 if OTHER_SCRIPT.search(anchor) else 1
        groups[site and site[0], letters].append(place)
    for places in groups.values():
        sample = places[:: len(places) // _ANCHORS_IN_A_SAMPLE + 1]
        if glossary := glossary_for(" ".join([targets[place][1] for place in sample])):
            for place in places:
                glossaries[place] = glossary
    return glossaries


def glossary_for(text: str) -> Glossary | None:
    """Words that English has need none."""
    is_english = load_related_words().rows(words_in(text, None)) >= 0
    return (
        None if is_english.sum() >= _ENGLISH_SHARE * len(is_english) else glossary_of(language_of_text(text))
    )


def read_phrases(texts: Sequence[str], glossaries: Glossaries = ()) -> Phrases:
    """`glossaries` has one for each text, if any."""
    related = load_related_words()
    if any(glossaries):
        senses = list(map(_senses_in, texts, glossaries))
        tokens, sizes = [sense.word for each in senses for sense in each], list(map(len, senses))
        rows: Integers = np.array([sense.row for each in senses for sense in each], np.int64)
        weights: Floats = np.array([sense.weight for each in senses for sense in each], np.float32)
    else:
        parts = fold(separate(f" {_BETWEEN} ".join(texts))).split(f" {_BETWEEN} ", len(texts) - 1)
        words = [list(filter(is_word, dict.fromkeys(part.split()))) for part in parts[: len(texts)]]
        tokens, sizes = list(chain.from_iterable(words)), list(map(len, words))
        rows = related.rows(tokens)
        weights = rarity(rows)
    owners = np.arange(len(texts)).repeat(sizes)
    weights = weights / np.sqrt(np.bincount(owners, weights * weights, len(texts)) + 1e-9)[owners]
    known = (rows >= 0).nonzero()[0]
    meanings = _sums(related.vectors, rows[known], weights[known], owners[known], len(texts))
    meanings /= np.sqrt(np.einsum("ij,ij->i", meanings, meanings))[:, None] + 1e-9
    return Phrases(owners, list(map(stem, tokens)), weights, rows, meanings)


@lru_cache(maxsize=1 << 12)
def _senses_in(text: str, glossary: Glossary | None) -> list[Sense]:
    """The heaviest for each stem, as in a profile."""
    words = list(dict.fromkeys(words_in(text, glossary)))
    if not glossary:
        rows = load_related_words().rows(words)
        return list(map(Sense, words, rows.tolist(), rarity(rows).tolist()))
    senses = sorted(
        (sense for word in words for sense in senses_of(word, glossary)), key=attrgetter("weight")
    )
    return list({stem(sense.word): sense for sense in senses}.values())


def _sums(vectors: Floats, rows: Integers, weights: Floats, owners: Integers, count: int) -> Floats:
    """For each text, the weighted sum of its words' vectors. Small matrix products are the quickest way."""
    sums = np.empty((count, vectors.shape[1]), np.float32)
    firsts = range(0, count, _TEXTS_IN_A_PRODUCT)
    for first, (start, end) in zip(firsts, pairwise(owners.searchsorted([*firsts, count])), strict=True):
        block = sums[first : first + _TEXTS_IN_A_PRODUCT]
        mixing = np.zeros((len(block), end - start), np.float32)
        mixing[owners[start:end] - first, np.arange(end - start)] = weights[start:end]
        np.matmul(mixing, vectors.take(rows[start:end], axis=0), out=block)
    return sums


def deciding_words(topic: Profile, text: str, is_glossed: bool = True) -> list[str]:
    """The words of `text` that speak most for the topic, as it first spells them."""
    glossary = glossary_for(text[:5000]) if is_glossed else None
    spelled = (glossary.separate if glossary else separate)(text[:5000]).split()
    words = list({word.lower(): word.replace(JOINT, " ") for word in reversed(spelled)}.values())
    phrases = read_phrases(words, [glossary] * len(words))
    pull = np.sqrt(phrases.along(topic.stems)) + np.maximum(phrases.meanings @ topic.meaning - 0.25, 0)
    return [words[index] for index in np.argsort(-pull)[:_DECIDING_WORDS].tolist() if pull[index] > 0.05]


@lru_cache(maxsize=1 << 14)
def link_words(url: str, anchor: str) -> str:
    """The anchor, and the last part of the path that has letters. Earlier parts are the whole site's."""
    path, _, query = url.split("/", 3)[-1][:300].lower().partition("?")
    for ending in _PAGE_ENDINGS:
        path = path.removesuffix(ending)
    named = (
        part for part in reversed(unquote(path).split("/")) if part != "index" and any(map(str.isalpha, part))
    )
    values = [unquote(item.partition("=")[2]) for item in query.split("&")]
    return " ".join([anchor, next(named, ""), *values])


def with_teasers(links: Sequence[Link], text: str) -> list[Link]:
    """A link that is a paragraph of its own gets the next one as its context, unless that is a link too."""
    anchors, paragraphs = {link.anchor for link in links}, text.split("\n\n")
    teasers = {
        first: second for first, second in pairwise(paragraphs) if first in anchors and second not in anchors
    }
    return [link._replace(context=link.context or teasers.get(link.anchor, "")[:_TEASER]) for link in links]


def link_logits(topic: Profile, links: Sequence[Link], is_glossed: bool = True) -> Floats:
    """The log-odds that each link leads to the topic, if it is found on an on-topic page."""
    batches = (links[start : start + _BATCH] for start in range(0, len(links), _BATCH))
    return np.concatenate([np.zeros(0), *(_logits(topic, batch, is_glossed) for batch in batches)])


def link_inputs(topic: Profile, links: Sequence[Link], is_glossed: bool = True) -> dict[str, Floats]:
    """What the words of each link say of it."""
    # Anchors and contexts are read in one go. Each figure then has a row for the one and for the other.
    glossaries = glossaries_for([(link.url, f"{link.anchor} {link.context}") for link in links], is_glossed)
    said = read_phrases(
        [link_words(link.url, link.anchor) for link in links] + [link.context for link in links],
        [*glossaries, *glossaries],
    )
    by_anchor, by_context = np.sqrt(said.along(topic.stems)).reshape(2, -1)
    inputs: dict[str, Floats] = {
        "anchor stems": by_anchor,
        "context stems": by_context,
        "constant": np.ones(len(links)),
    }
    inputs["very words"] = by_anchor**4
    if not topic.meaning.any():
        return inputs
    anchor_meaning, context_meaning = (said.meanings @ topic.meaning.astype(np.float32)).reshape(2, -1)
    # Rare and unknown names are most often the subject's own. Common ones are linked to from everywhere.
    word_counts = np.maximum(np.bincount(said.owners, minlength=len(said.meanings)), 1)
    unknown = said.total(said.weights**2 * (said.rows < 0))[: len(links)]
    inputs |= {
        "anchor meaning": anchor_meaning,
        "context meaning": context_meaning,
        "rare": (said.total(rarity(said.rows)) / word_counts)[: len(links)] / rarest(),
        "unknown": unknown,
        "unknown stems": by_anchor * np.sqrt(unknown),
        "no context": np.where(said.meanings[len(links) :].any(axis=1), 0.0, 1.0),
    }
    return inputs


def place_inputs(relevance: Floats, crowd: Floats, in_menu: Floats) -> dict[str, Floats]:
    """What its place says of a link: the relevance of its page, and how many links that has in its text."""
    return {"parent": relevance - _USUAL_PARENT, "crowd": np.log(crowd / _USUAL_LINKS), "menu": in_menu}


def place_logits(relevance: Floats, crowd: Floats, in_menu: Floats) -> Floats:
    logits: Floats = weighed(load_weights().linear["place"], place_inputs(relevance, crowd, in_menu))
    return logits - _MENU_HANDICAP * in_menu


def vote_of(relevance: float, crowd: int) -> float:
    """What a link in the main text of such a page adds to the support of its target."""
    return relevance * sqrt(_USUAL_LINKS / max(crowd, 5))


def support_input(support: float) -> float:
    return log(support + 0.1)


def _logits(topic: Profile, links: Sequence[Link], is_glossed: bool) -> Floats:
    coefficients = load_weights().linear["links" if topic.meaning.any() else "links by stems"]
    logits: Floats = weighed(coefficients, link_inputs(topic, links, is_glossed))
    return logits
