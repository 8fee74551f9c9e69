"""When a page says too little: which links to ask, and how their answers count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.abstention import has_only_empty_words
from classifier.arrays import Floats, softmax, unit
from classifier.evidence import Evidence
from classifier.page import Link, Page, Summary
from classifier.urls import looks_like_document
from classifier.verdict import MAX_PROBES

FALLBACKS = ("weighted", "paper", "none")
VOTE_WEIGHT = 3.0

# The paper's trigger, which we read as the best cosine against the plain centroids.
_PAPER_COSINE = 0.1
# Below this many words a page has next to no text, whatever its title says.
_BARE_WORDS = 10
# Below this many, linked pages are asked if the text leaves doubt.
_SHORT_WORDS = 40
_SURE_SCORE = 0.7
_VOTE_DECAY = 0.8


@dataclass(frozen=True)
class Fallback:
    """`paper` joins all linked pages' summaries to the text. `weighted` has a few of them vote."""

    kind: str = "weighted"
    bare_weights: Sequence[float] = (1.0, 1.0)
    """Of the page's own logits and of its linked pages', where it has next to no text."""
    short_weights: Sequence[float] = (0.9, 0.6)
    """The same where it has some text. With a linked weight of 0, such a page asks for no links."""
    influence: Sequence[Sequence[float]] | None = None
    """From votes (rows) to logits (columns). With None, a vote counts for its own category alone."""

    def __post_init__(self) -> None:
        if self.kind not in FALLBACKS:
            raise ValueError(f"unknown fallback {self.kind!r}")

    @property
    def max_summaries(self) -> int | None:
        """For summaries that are at hand. Probes, which cost a request, are never more than `MAX_PROBES`."""
        return None if self.kind == "paper" else MAX_PROBES

    def wanted_links(self, page: Page, own: Evidence, plain_centroids: Floats) -> tuple[Link, ...]:
        if page.nofollow or not self._is_needed(page, own, plain_centroids):
            return ()
        return probe_order(page)

    def combine(
        self, page: Page, own: Evidence, summaries: Sequence[Summary], read: Callable[[Page], Evidence]
    ) -> tuple[list[Evidence], Floats]:
        """The page's own evidence, then what linked pages added; and the logits of all together."""
        anchors = {link.url: link.anchor for link in page.links}
        linked_pages = [summary_page(summary, anchors.get(summary.url, "")) for summary in summaries]
        if self.kind == "paper" and linked_pages:
            parts = [f"{item.title} {item.description} {item.keywords} {item.text}" for item in linked_pages]
            joined = read(replace(page, text=" ".join([page.text, *parts])))
            return [own, joined], joined.logits
        linked = [item for item in map(read, linked_pages) if item.vector.known_words]
        if self.kind == "none" or not linked:
            return [own], own.logits
        support = votes([item.logits for item in linked])
        logits = VOTE_WEIGHT * support if self.influence is None else support @ np.array(self.influence)
        own_weight, linked_weight = self._weights(page, own)
        return [own, *linked], own_weight * own.logits + linked_weight * logits

    def _weights(self, page: Page, own: Evidence) -> Sequence[float]:
        if not own.vector.known_words or has_only_empty_words(own):
            return (0.0, 1.0)
        return self.bare_weights if is_bare(page) else self.short_weights

    def _is_needed(self, page: Page, own: Evidence, plain_centroids: Floats) -> bool:
        if self.kind == "paper":
            words = own.vector.words
            cosines = unit(own.vector.values[words]) @ plain_centroids[own.vector.columns[words]]
            return bool(cosines.max() < _PAPER_COSINE)
        return self.kind == "weighted" and is_thin(page, own) and self._weights(page, own)[1] > 0


def is_thin(page: Page, own: Evidence) -> bool:
    """A long page of unknown words is not thin: its links would lead to more of the same."""
    return own.vector.all_words < _SHORT_WORDS and (is_bare(page) or softmax(own.logits).max() < _SURE_SCORE)


def is_bare(page: Page) -> bool:
    text = f"{page.description} {page.text[:1000]}"
    return len(text) < 10 * _BARE_WORDS and len(text.split()) < _BARE_WORDS


def probe_order(page: Page) -> tuple[Link, ...]:
    """A page leads with what it is about and closes with related pages, so those links come first."""
    links = [link for link in page.links if not link.nofollow and not looks_like_document(link.url)]
    content = [link for link in links if not link.in_menu]
    first, rest = content[:3], content[3:]
    # A menu is the same on every page, so it speaks only for one that has nothing else.
    return (*first, *rest[-2:], *rest[:-2]) if content or not is_bare(page) else tuple(links)


def votes(linked_logits: Sequence[Floats]) -> Floats:
    """For each category, the linked pages' support. Roots keep one very sure page from deciding alone."""
    weights = _VOTE_DECAY ** np.arange(len(linked_logits))
    support: Floats = unit(weights) @ np.sqrt(softmax(np.array(linked_logits)))
    return support


def summary_page(summary: Summary, anchor: str = "") -> Page:
    """A summary, with the anchor text that led to it, as a small page of its own."""
    return Page(
        title=summary.title,
        description=summary.description,
        keywords=summary.keywords,
        text=" ".join([anchor, *summary.headings]),
        headings=summary.headings,
    )
