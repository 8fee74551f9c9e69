"""Which of a page's blocks are in the main text that its corpus gives."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.corpora import Row
from benchmarks.text_corpora import letters
from classifier.arrays import Floats

_LONG = 30
_SHINGLE = 10
_DISTINCTIVE = 12
_NEAR = 12


def labels_of(texts: Sequence[str], row: Row) -> Floats:
    """From 0 to 1 for each block, or NaN where the corpus does not say."""
    blocks = list(map(letters, texts))
    if "must_contain" in row:
        return _by_snippets(blocks, row)
    wanted = letters(row["main_text"] or "")
    labels = np.where([bool(block) for block in blocks], 0.0, np.nan)
    # For each letter of the wanted text, the block that accounts for it.
    sources = np.full(len(wanted), -1)
    _match_long(blocks, wanted, labels, sources)
    _match_short(blocks, wanted, labels, sources)
    return labels


def _match_long(blocks: Sequence[str], wanted: str, labels: Floats, sources: np.ndarray) -> None:
    """In pieces, as the corpus may have left out a footnote's number or mended a word."""
    place, first_of = 0, {}
    for index, block in sorted(enumerate(blocks), key=lambda pair: len(pair[1]) < 3 * _LONG):
        if len(block) < _LONG:
            continue
        if (whole := wanted.find(block, place)) >= 0 or (whole := wanted.find(block)) >= 0:
            # A pull quote, or a teaser that repeats the lead, is not the text itself.
            is_repeat = (sources[whole : whole + len(block)] >= 0).mean() > 0.9
            labels[index] = np.nan if is_repeat and len(block) >= 2 * _LONG else 1
            if not is_repeat:
                sources[whole : (place := whole + len(block))] = first_of.setdefault(block, index)
            continue
        starts = range(0, len(block) - 2 * _SHINGLE + 1, _SHINGLE)
        found = [at for start in starts if (at := wanted.find(block[start : start + 2 * _SHINGLE])) >= 0]
        new = [at for at in found if sources[at + _SHINGLE] < 0]
        labels[index] = min(max(2 * len(new) / len(starts) - 0.4, 0), 1)
        if labels[index] > 0.5:
            for at in new:
                sources[at : at + 2 * _SHINGLE] = index


def _match_short(blocks: Sequence[str], wanted: str, labels: Floats, sources: np.ndarray) -> None:
    """A word or two may also stand in a menu, so they must fill a gap, near the blocks around that gap."""
    places = defaultdict(list)
    for index, block in enumerate(blocks):
        if 0 < len(block) < _LONG:
            places[block].append(index)
    for block in sorted(places, key=len, reverse=True):
        candidates, at = places[block], wanted.find(block)
        while at >= 0 and candidates:
            end = at + len(block)
            if (sources[at:end] < 0).all():
                before, after = sources[max(at - 300, 0) : at], sources[end : end + 300]
                neighbours = [*before[before >= 0][-1:], *after[after >= 0][:1]]
                distance, best = min(
                    (min((abs(index - other) for other in neighbours), default=_NEAR + 1), index)
                    for index in candidates
                )
                if distance <= _NEAR or len(block) >= _DISTINCTIVE:
                    labels[best], sources[at:end] = 1, best
                    candidates.remove(best)
            at = wanted.find(block, at + 1)


def _by_snippets(blocks: Sequence[str], row: Row) -> Floats:
    labels = np.full(len(blocks), np.nan)
    for label, name in enumerate(("must_not_contain", "must_contain")):
        for snippet in filter(None, map(letters, row[name])):
            found = [index for index, block in enumerate(blocks) if snippet in block]
            if label and found:
                found = [max(found, key=lambda index: len(blocks[index]))]
            labels[found] = label
    return labels
