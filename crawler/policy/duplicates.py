"""Compares a page that has just arrived with those before it, and marks it if it is a copy of one."""

from collections import Counter
from collections.abc import Mapping, Sequence

from crawler.policy import traps
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import CheckDeadEnd, CompareText
from crawler.policy.fingerprints import Fingerprint, are_copies

_MOST_CANDIDATES = 5
# A key that a site's template gives to every page says nothing, so only a few pages keep it.
_PAGES_PER_KEY = 3


def compare(events: Sequence[CompareText], facts: Facts, context: Context) -> Decision:
    decision = Decision(facts, context)
    originals = _Originals(decision)
    for row_id, linked, fingerprint, former in events:
        if former:
            originals.forget(row_id, Fingerprint(former).keys)
        is_known = originals.examine(row_id, fingerprint)
        if former:  # Its pattern is left alone, as a small edit is no sign of a trap.
            continue
        row = decision.rows[row_id]
        if not traps.examine(decision, row.url, fingerprint.words, is_known=is_known) and not row.is_seed:
            decision.events.append(CheckDeadEnd(row_id, linked))
    return decision


def candidates(page_id: int, keys: Sequence[int], pages_by_key: Mapping[int, Sequence[int]]) -> list[int]:
    """The pages that share most of its keys. The first key is that of the whole text."""
    shared: Counter[int] = Counter()
    for key in keys:
        for other_id in pages_by_key.get(key, ()):
            if other_id != page_id:
                shared[other_id] += len(keys) if key == keys[0] else 1
    return sorted(other_id for other_id, _ in shared.most_common(_MOST_CANDIDATES))


class _Originals:
    """The pages that are no copies, by their keys, as one decision leaves them."""

    def __init__(self, decision: Decision) -> None:
        self._changes = decision.changes
        self._stored = decision.facts.pages
        self._by_key = {key: list(ids) for key, ids in decision.facts.pages_by_key.items()}
        self._arrived: dict[int, Fingerprint] = {}

    def examine(self, page_id: int, text: Fingerprint) -> bool:
        """Gives whether its text is known. The first page is the original, unless it names this one."""
        for other_id in candidates(page_id, text.keys, self._by_key):
            other = self._arrived.get(other_id) or Fingerprint(self._stored[other_id])
            if not are_copies(text, other):
                continue
            if other.page.canonical_url == text.page.url and text.page.canonical_url != other.page.url:
                self.forget(other_id, other.keys)
                self._changes.replaced_originals.append((other_id, page_id))
                self._add(page_id, text)
            else:
                self._changes.originals[page_id] = other_id
            return True
        self._add(page_id, text)
        return False

    def forget(self, page_id: int, keys: Sequence[int]) -> None:
        self._changes.originals[page_id] = None
        for key in keys:
            self._by_key[key] = [other_id for other_id in self._by_key.get(key, ()) if other_id != page_id]
            self._changes.added_text_keys.discard((key, page_id))
            self._changes.dropped_text_keys.add((key, page_id))

    def _add(self, page_id: int, text: Fingerprint) -> None:
        self._arrived[page_id] = text
        for key in text.keys:
            if len(holders := self._by_key.setdefault(key, [])) < _PAGES_PER_KEY and page_id not in holders:
                holders.append(page_id)
                self._changes.added_text_keys.add((key, page_id))
