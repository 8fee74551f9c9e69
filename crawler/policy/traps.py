"""Holds back URLs that look like those which brought no new text, and in the end cuts them off.

A link on a page that did bring something is never cut, so only a site's endless parts are.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from crawler.policy.bounds import Bounds
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import CheckDeadEnd
from crawler.policy.fingerprints import Words, key_of
from storage.crawl.changes import Pattern, PatternSweep
from storage.crawl.rows import FrontierRow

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


@lru_cache(maxsize=1 << 14)
def pattern_key(url: str) -> int | None:
    pattern = pattern_of(url)
    return None if pattern is None else key_of(pattern.encode())


def damping(stale_run: int) -> float:
    return next((factor for least, factor in _DAMPING_BY_STALE_PAGES if stale_run >= least), 1.0)


def examine(decision: Decision, url: str, words: Words, *, is_known: bool) -> bool:
    """Count a page for or against its pattern. Gives whether it has new text."""
    key, changes = pattern_key(url), decision.changes
    if key is None:
        return not is_known
    before, stored = changes.patterns.get(key) or decision.facts.patterns.get(key, Pattern())
    seen = np.frombuffer(stored, "<u4")
    phrases = words.without(_DATE_OR_COUNTER).phrases()[:_PHRASES_PER_PAGE]
    is_repeated = np.isin(seen, phrases, assume_unique=True)
    is_new = not is_known and len(phrases) - int(is_repeated.sum()) >= _NEW_PHRASES_NEEDED
    after = 0 if is_new else before + 1
    latest = np.concatenate([phrases, seen[~is_repeated]])[:_PHRASES_PER_PATTERN]
    changes.patterns[key] = Pattern(after, latest.astype("<u4").tobytes())
    if damping(after) != damping(before):
        changes.sweeps.append(PatternSweep(key, "damp", damping(after) / damping(before)))
    if after == STALE_PAGES_TO_CUT:
        changes.sweeps.append(PatternSweep(key, "cut"))
    elif is_new and before >= STALE_PAGES_TO_CUT:
        changes.sweeps.append(PatternSweep(key, "reopen"))
    return is_new


def check_dead_ends(events: Sequence[CheckDeadEnd], facts: Facts, context: Context) -> Decision:
    """A page is stale unless it leads to another pattern that still gives, as an archive's articles are."""

    def still_gives(key: int | None) -> bool:
        if key is None:
            return True
        is_cut = facts.patterns.get(key, Pattern()).stale_run >= STALE_PAGES_TO_CUT
        return not is_cut and key not in facts.barren_patterns

    decision = Decision(facts, context)
    for event in events:
        if not any(map(still_gives, ways_out(event, facts.rows, context.bounds))):
            decision.put(facts.rows[event.row_id]._replace(is_stale=True))
    return decision


def ways_out(event: CheckDeadEnd, rows: Mapping[int, FrontierRow], bounds: Bounds) -> set[int | None]:
    """The patterns, but for its own, of the URLs that the page was the first to link to."""
    page, ids = event.linked
    targets = (rows[ids[link.url]] for link in page.links if not (link.in_menu or bounds.refusal(page, link)))
    keys = {pattern_key(target.url) for target in targets if target.parent_id == event.row_id}
    return keys - ({pattern_key(rows[event.row_id].url)} - {None})
