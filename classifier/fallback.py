"""When a page says too little: which links to ask, and how their answers count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.arrays import Floats, softmax, unit
from classifier.page import Link, Page, Summary
from classifier.reading import Reading
from classifier.urls import looks_like_document
from classifier.verdict import MAX_PROBES

FALLBACKS = ("weighted", "paper", "none")

# The paper's trigger, which we read as the best cosine against the plain centroids.
_PAPER_COSINE = 0.1
# Below this many words a page has next to no text, whatever its title says.
_BARE_WORDS = 10
# Below this many, linked pages are asked if the text leaves doubt.
_SHORT_WORDS = 40
_SURE_SCORE = 0.7


@dataclass(frozen=True)
class Fallback:
    """`paper` joins all linked pages' summaries to the text. `weighted` reads a few, and weighs each apart."""

    kind: str = "weighted"
    bare_weights: Sequence[float] = (1.0, 0.6)
    """Of the page's own logits and of its linked pages', where it has next to no text."""
    short_weights: Sequence[float] = (1.0, 0.3)
    """The same where it has some text. With a linked weight of 0, such a page asks for no links."""

    def __post_init__(self) -> None:
        if self.kind not in FALLBACKS:
            raise ValueError(f"unknown fallback {self.kind!r}")

    @property
    def max_summaries(self) -> int | None:
        """For summaries that are at hand. Probes, which cost a request, are never more than `MAX_PROBES`."""
        return None if self.kind == "paper" else MAX_PROBES

    def wanted_links(self, page: Page, own: Reading, plain_centroids: Floats) -> tuple[Link, ...]:
        """Links in the content come first, in page order: a page leads with what it is about."""
        if page.nofollow or not self._is_needed(page, own, plain_centroids):
            return ()
        return probe_order(page)

    def combine(
        self, page: Page, summaries: Sequence[Summary], read: Callable[[Page], Reading]
    ) -> tuple[list[Reading], Floats]:
        """The page's own reading followed by those that linked pages added, and the logits of all together."""
        own, linked_pages = read(page), summary_pages(page, summaries)
        if self.kind == "paper" and linked_pages:
            parts = [
                part
                for item in linked_pages
                for part in (item.title, item.description, item.keywords, item.text)
            ]
            joined = read(replace(page, text=" ".join([page.text, *parts])))
            return [own, joined], joined.logits
        linked = [reading for reading in map(read, linked_pages) if reading.vector.known_words]
        if self.kind == "none" or not linked:
            return [own], own.logits
        own_weight, linked_weight = self.bare_weights if is_bare(page) else self.short_weights
        return [own, *linked], own_weight * own.logits + linked_weight * pooled(
            [item.logits for item in linked]
        )

    def _is_needed(self, page: Page, own: Reading, plain_centroids: Floats) -> bool:
        if self.kind == "paper":
            words = slice(own.vector.known_words)
            cosines = unit(own.vector.values[words]) @ plain_centroids[own.vector.columns[words]]
            return bool(cosines.max() < _PAPER_COSINE)
        if self.kind == "none" or not is_thin(page, own):
            return False
        return (
            not own.vector.known_words or (self.bare_weights if is_bare(page) else self.short_weights)[1] > 0
        )


def is_thin(page: Page, own: Reading) -> bool:
    """A long page of unknown words is not thin: its links would lead to more of the same."""
    return own.vector.all_words < _SHORT_WORDS and (is_bare(page) or softmax(own.logits).max() < _SURE_SCORE)


def is_bare(page: Page) -> bool:
    text = f"{page.description} {page.text[:1000]}"
    return len(text) < 10 * _BARE_WORDS and len(text.split()) < _BARE_WORDS


def probe_order(page: Page) -> tuple[Link, ...]:
    links = (link for link in page.links if not link.nofollow and not looks_like_document(link.url))
    return tuple(sorted(links, key=lambda link: link.in_menu))


def pooled(linked_logits: Sequence[Floats]) -> Floats:
    """The linked pages are not independent, so their sum is damped."""
    total: Floats = np.sum(linked_logits, axis=0) / np.sqrt(len(linked_logits))
    return total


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
