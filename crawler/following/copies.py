"""Marks a page whose main text another page of the crawl already has."""

import re
from collections import Counter

import numpy as np

from classifier.page import Page
from crawler.following.phrases import key_of, words_of
from storage.crawling.ledger import Ledger
from storage.crawling.novelty import Originals

_FEWEST_WORDS = 15
# A shorter text must be the same to the letter, and under the same title.
_WORDS_TO_COMPARE = 50
_MOST_CANDIDATES = 5
_AGREEMENT = 0.9
_AGREEMENT_WITH_CANONICAL = 0.8
_MOST_DIFFERING_PHRASES = 60
_BANDS = 4
_WORD = re.compile(r"\w+")


class Fingerprint:
    """What a page's text is compared by."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.words = words_of(page.text)
        self.word_count = len(self.words.starts)
        self.phrases = self.words.phrases()
        self.keys = self._keys() if self.word_count >= _FEWEST_WORDS else []

    def _keys(self) -> list[int]:
        """The whole text, the URL that it claims, and pairs of min-hashes, which near copies mostly share."""
        lowest = self.phrases[: 32 * _BANDS].tolist()
        least = {phrase % (2 * _BANDS): phrase for phrase in reversed(lowest)}
        bands = [f"{least.get(band)} {least.get(band + _BANDS)}".encode() for band in range(_BANDS)]
        claimed = (self.page.canonical_url or self.page.url).encode()
        return [key_of(data) for data in (self.page.text.encode(errors="replace"), claimed, *bands)]


class Copies:
    def __init__(self, ledger: Ledger) -> None:
        self._pages = ledger.pages
        self._originals = Originals(ledger.session, ledger.crawl_id)

    def examine(self, page_id: int, text: Fingerprint) -> bool:
        """Gives whether its text is known. The first page is the original, unless it names this one."""
        page = text.page
        if not text.keys:
            return False
        shared: Counter[int] = Counter()
        for key, other_id in self._originals.sharing(text.keys):
            if other_id != page_id:
                shared[other_id] += len(text.keys) if key == text.keys[0] else 1
        candidates = [other_id for other_id, _ in shared.most_common(_MOST_CANDIDATES)]
        for other_id, other_page in (
            self._pages.load_without_links(candidates) if candidates else {}
        ).items():
            if not _agree(text, other := Fingerprint(other_page)):
                continue
            if other_page.canonical_url == page.url and page.canonical_url != other_page.url:
                self._originals.replace(other_id, other.keys, page_id)
                self._originals.add(page_id, text.keys)
            else:
                self._originals.mark_copy(page_id, other_id)
            return True
        self._originals.add(page_id, text.keys)
        return False

    def forget(self, page_id: int, former: Page) -> None:
        self._originals.forget(page_id, Fingerprint(former).keys)

    def is_copy(self, page_id: int) -> bool:
        return self._originals.is_copy(page_id)


def _agree(first: Fingerprint, second: Fingerprint) -> bool:
    one, other = first.page, second.page
    if min(first.word_count, second.word_count) < _WORDS_TO_COMPARE:
        return (one.title, one.text) == (other.title, other.text)
    if one.text == other.text:
        return True
    # Pages made from one template can differ in little but their names.
    if not (_same_name(one.title, other.title) and all(map(_same_name, one.headings[:1], other.headings))):
        return False
    common = len(np.intersect1d(first.phrases, second.phrases, assume_unique=True))
    total = len(first.phrases) + len(second.phrases) - common
    if one.canonical_url == other.url or other.canonical_url == one.url:
        return common >= _AGREEMENT_WITH_CANONICAL * total
    return common >= _AGREEMENT * total and total - common <= _MOST_DIFFERING_PHRASES


def _same_name(first: str, second: str) -> bool:
    """One may add words to the other, as in "Print: ...", but no number, as in "..., part 2"."""
    shorter, longer = sorted((set(_WORD.findall(name.casefold())) for name in (first, second)), key=len)
    return shorter <= longer and not any(map(str.isdigit, longer - shorter))
