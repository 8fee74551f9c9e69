"""When a page says too little: which links to ask, and how their answers count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.arrays import Floats
from classifier.page import Link, Page, Summary
from classifier.urls import looks_like_document

# Below this many words a page has next to no text, whatever its title says.
_BARE_WORDS = 10
# Below this many, linked pages are asked if the text leaves doubt.
_SHORT_WORDS = 40
_SURE_SCORE = 0.7


@dataclass(frozen=True)
class LinkWeights:
    own: float = 1.0
    linked: float = 0.6

    def combine(self, own_logits: Floats, linked_logits: Floats) -> Floats:
        """`linked_logits` has a row for each summary. They are not independent, so their sum is damped."""
        logits: Floats = self.own * own_logits + self.linked * linked_logits.sum(axis=0) / np.sqrt(
            len(linked_logits)
        )
        return logits


def is_thin(page: Page, words: int, best_score: float) -> bool:
    """`words` counts the page's distinct words, known to the model or not."""
    if words >= _SHORT_WORDS:
        return False
    return best_score < _SURE_SCORE or (not page.description and len(page.text.split()) < _BARE_WORDS)


def rank_probes(page: Page) -> tuple[Link, ...]:
    """Links in the content come first, in page order: a page leads with what it is about."""
    links = (link for link in page.links if not link.nofollow and not looks_like_document(link.url))
    return () if page.nofollow else tuple(sorted(links, key=lambda link: link.in_menu))


def summary_pages(page: Page, summaries: Sequence[Summary]) -> list[Page]:
    """Each summary, with the anchor text that led to it, as a small page of its own."""
    anchors = {link.url: link.anchor for link in page.links}
    return [
        Page(
            title=summary.title,
            description=summary.description,
            keywords=summary.keywords,
            text=" ".join([anchors.get(summary.url, ""), *summary.headings]),
            headings=summary.headings,
        )
        for summary in summaries
    ]
