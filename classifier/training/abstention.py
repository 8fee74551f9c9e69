"""Fit the limits at which a model abstains to what its own kind of page looks like."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from classifier.abstention import Abstention, strength
from classifier.arrays import Floats
from classifier.evidence import Evidence
from classifier.languages.detection import language_of
from classifier.page import Page

_LANGUAGE_SAMPLE = 2000
_LANGUAGE_SHARE = 0.02
# Lists and tables show no language in any corpus. With many such pages, a model must allow any.
_UNKNOWN_SHARE = 0.3
_REFUSED_SHARE = 0.05
# A scorer that lacks a third of a few pages is much weaker than the final one, which would refuse far fewer.
_REFUSED_SHARE_OF_FEW = 0.12
_FEW_PAGES = 300
# Training pages are more alike than the pages to come, so the limits keep clear of the usual.
_MOST_OF_USUAL_STRENGTH = 0.55
_MOST_OF_LOW_KNOWN_SHARE = 0.6
_FULL_PAGE_WORDS = 100


def fit_abstention(pages: Sequence[Page], held_out: Sequence[Evidence]) -> Abstention:
    """`held_out` has the evidence of whole training pages, each by a scorer that did not see it."""
    evidence = [item for item in held_out if item.vector.known_words]
    if not evidence:
        return Abstention()
    shares, strengths = _known_shares(evidence), list(map(strength, evidence))
    refused = _REFUSED_SHARE_OF_FEW if len(evidence) < _FEW_PAGES else _REFUSED_SHARE
    weak, usual = np.quantile(strengths, [refused, 0.5]).tolist()
    words = np.median([item.vector.all_words for item in evidence])
    return Abstention(
        languages=_languages(pages[:: len(pages) // _LANGUAGE_SAMPLE + 1]),
        usual_known_share=round(max(float(np.median(shares)), 0.8), 4),
        least_known_share=round(_MOST_OF_LOW_KNOWN_SHARE * float(np.quantile(shares, _REFUSED_SHARE)), 4),
        least_strength=round(min(weak, _MOST_OF_USUAL_STRENGTH * usual), 4),
        usual_words=min(int(words), _FULL_PAGE_WORDS),
    )


def _known_shares(evidence: Sequence[Evidence]) -> Floats:
    """A word counts as known only if another page has it too, as it would be on a new page."""
    columns = [item.vector.columns[item.vector.words] for item in evidence]
    is_shared = np.bincount(np.concatenate(columns)) > 1
    known = np.array([is_shared[own].sum() for own in columns])
    shares: Floats = known / np.array([item.vector.all_words for item in evidence])
    return shares


def _languages(pages: Sequence[Page]) -> list[str]:
    counts = Counter(map(language_of, pages))
    if counts[None] >= _UNKNOWN_SHARE * len(pages):
        return []
    return sorted(code for code, count in counts.items() if code and count >= _LANGUAGE_SHARE * len(pages))
