"""Short forms of a training page, from which a model learns how far to trust little text."""

from dataclasses import replace

from classifier.fallback import summary_page
from classifier.page import Page

_LENGTHS = (4, 8, 20, 40)


def opening_of(page: Page, turn: int) -> Page:
    """A thin page on the same subject: the title and the first few words. Lengths take turns."""
    words = _LENGTHS[turn % len(_LENGTHS)]
    text = " ".join(page.text.split(maxsplit=words)[:words])
    return replace(page, text=text, description="", keywords="", headings=(), emphasis="")


def brief_of(page: Page, turn: int) -> Page:
    """The page as the fallback sees it from another. Plain text has no summary, so it gives its opening."""
    return summary_page(page.summary()) if has_summary(page) else Page(text=opening_of(page, turn).text)


def has_summary(page: Page) -> bool:
    return bool(page.title or page.description or page.headings)
