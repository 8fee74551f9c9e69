"""Holds back URLs that look like those which brought no new text, and in the end cuts them off.

A link on a page that did bring something is never cut, so only a site's endless parts are.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from crawler.following.phrases import Words, key_of
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger
from storage.crawling.novelty import Patterns

STALE_PAGES_TO_CUT = 20

# Powers of two, so that undoing one is exact.
_DAMPING_BY_STALE_PAGES = ((8, 1 / 64), (3, 1 / 8))
_NEW_PHRASES_NEEDED = 8
_PHRASES_PER_PAGE = 1024
_PHRASES_PER_PATTERN = 3072
_MOST_SEGMENTS = 12
_MOST_PARAMETERS = 2
_DIGITS = re.compile(r"\d+")
_DATE_OR_COUNTER = re.compile(rb"\W*(?:\d{1,4}(?:[-/:]\d{1,4})*|\d\d?\.\d\d?\.\d+|\d{6,})(?:st|nd|rd|th)?\W*")


def pattern_of(url: str) -> str | None:
    """What a URL has in common with its look-alikes. None if it has no number, query or repeat."""
    address, _, query = url.partition("?")
    _, _, host, *segments = address.split("/")
    named = [segment for segment in segments if segment and not segment.isdigit()]
    if len(segments) > _MOST_SEGMENTS or len(named) - len(set(named)) >= 2:
        return f"{host} repeating"
    shape = ["#" if _DIGITS.search(segment) else segment for segment in segments]
    if not query and "#" not in shape:
        return None
    names = sorted(
        {_DIGITS.sub("#", item.partition("=")[0]) if "=" in item else "" for item in query.split("&")}
    )
    # Filters combine in too many ways to be counted apart.
    return f"{host}/{'/'.join(shape)}?{'&'.join(names) if len(names) <= _MOST_PARAMETERS else '*'}"


def _key(url: str) -> int | None:
    pattern = pattern_of(url)
    return None if pattern is None else key_of(pattern.encode())


def _damping(stale_run: int) -> float:
    return next((damping for least, damping in _DAMPING_BY_STALE_PAGES if stale_run >= least), 1.0)


class Traps:
    def __init__(self, ledger: Ledger) -> None:
        self._patterns = Patterns(ledger.session, ledger.crawl_id, ledger.hosts)

    def examine(self, entry: Entry, words: Words, *, is_known: bool) -> bool:
        """Count a page for or against its pattern. Gives whether it has new text."""
        pattern = _key(entry.url)
        if pattern is None:
            return not is_known
        before, stored = self._patterns.load(pattern)
        seen = np.frombuffer(stored, "<u4")
        phrases = words.without(_DATE_OR_COUNTER).phrases()[:_PHRASES_PER_PAGE]
        is_repeated = np.isin(seen, phrases, assume_unique=True)
        is_new = not is_known and len(phrases) - int(is_repeated.sum()) >= _NEW_PHRASES_NEEDED
        after = 0 if is_new else before + 1
        latest = np.concatenate([phrases, seen[~is_repeated]])[:_PHRASES_PER_PATTERN]
        self._patterns.save(pattern, after, latest.astype("<u4").tobytes())
        if _damping(after) != _damping(before):
            self._patterns.damp(pattern, _damping(after) / _damping(before))
        if after == STALE_PAGES_TO_CUT:
            self._patterns.cut(pattern)
        elif is_new and before >= STALE_PAGES_TO_CUT:
            self._patterns.reopen(pattern)
        return is_new

    def leads_out(self, entry: Entry, urls: Iterable[str]) -> bool:
        """Whether any of these URLs is of another pattern that still gives, as an archive's articles are."""
        patterns = set(map(_key, urls))
        if None in patterns:
            return True
        others = {pattern for pattern in patterns - {_key(entry.url)} if pattern is not None}
        runs = self._patterns.stale_runs(others)
        return any(
            runs.get(pattern, 0) < STALE_PAGES_TO_CUT
            and not self._patterns.is_barren(pattern, STALE_PAGES_TO_CUT)
            for pattern in others
        )

    def weigh(self, targets: Sequence[Entry]) -> set[int]:
        """Set each entry's pattern and damping. Gives the ids of those whose pattern is cut."""
        for target in targets:
            if target.pattern is None:
                target.pattern = _key(target.url)
        runs = self._patterns.stale_runs({target.pattern for target in targets if target.pattern is not None})
        cut = set()
        for target in targets:
            run = 0 if target.pattern is None else runs.get(target.pattern, 0)
            target.damping = _damping(run)
            if run >= STALE_PAGES_TO_CUT:
                cut.add(target.id)
        return cut
