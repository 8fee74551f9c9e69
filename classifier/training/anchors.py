"""The anchor-text variants: what the other pages of a collection call a page, in their links to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from classifier.errors import InputError
from classifier.page import Page
from classifier.urls import normalize_url
from classifier.weighting.terms import MAX_CHARACTERS
from classifier.weighting.tokens import fold, separate, tokenize

_MAX_ANCHORS = 300
_EMPTY_WORDS = frozenset({"click", "link", "homepage"})
# A word is common if it is in the links to more pages than this share of them, and than this number.
_COMMON_SHARE = 0.01
_COMMON_PAGES = 5


def with_anchor_text(pages: Sequence[Page], variant: str) -> Sequence[Page]:
    """Variant `a` adds to the text and `b` to the title. 2 drops a page's own anchors, and 3 common words."""
    if variant == "none":
        return pages
    anchors = _incoming_anchors(pages)
    if not any(anchors):
        raise InputError(
            "Anchor text needs pages that link to one another, and none of these do. "
            "Give each page as HTML with its http or https URL."
        )
    if variant[1] == "2":
        pages = list(map(_without_own_anchors, pages))
    elif variant[1] == "3":
        anchors = _without_common_words(anchors)
    add = _add_to_text if variant[0] == "a" else _add_to_title
    return [add(page, text) if text else page for page, text in zip(pages, anchors, strict=True)]


def _incoming_anchors(pages: Sequence[Page]) -> list[str]:
    found: defaultdict[str | None, list[str]] = defaultdict(list)
    for page in pages:
        for link in page.links:
            if link.anchor:
                found[link.url].append(link.anchor)
    return [" ".join(found[normalize_url(page.url)][:_MAX_ANCHORS])[: MAX_CHARACTERS // 3] for page in pages]


def _without_own_anchors(page: Page) -> Page:
    """Links are in page order, so each anchor is looked for after the one before."""
    text, kept, start = f" {' '.join(separate(page.text).split())} ", [], 0
    for link in page.links:
        anchor = " ".join(separate(link.anchor).split())
        if anchor and not link.in_menu and (place := text.find(f" {anchor} ", start)) >= 0:
            kept.append(text[start:place])
            start = place + len(anchor) + 1
    return replace(page, text="".join([*kept, text[start:]]).strip())


def _without_common_words(anchors: Sequence[str]) -> list[str]:
    targets = Counter(token for text in anchors for token in set(tokenize(text)))
    limit = max(_COMMON_SHARE * len(anchors), _COMMON_PAGES)
    common = _EMPTY_WORDS | {token for token, count in targets.items() if count > limit}
    return [" ".join(word for word in separate(text).split() if fold(word) not in common) for text in anchors]


def _add_to_text(page: Page, anchors: str) -> Page:
    # Only the start of a long page is read, and the anchors must be within it.
    room = MAX_CHARACTERS - len(f"{page.title} {page.description} {page.keywords}  {anchors}")
    return replace(page, text=f"{page.text[: max(room, 0)]} {anchors}")


def _add_to_title(page: Page, anchors: str) -> Page:
    return replace(page, title=f"{page.title} {anchors}")
