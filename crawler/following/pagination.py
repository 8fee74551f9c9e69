"""Finds the link to a listing's next page, by its anchor or by the number in its URL."""

import re

from classifier.page import Link, Page

_NEXT = re.compile(
    r"\W*(?:(?:next|older|earlier|(?:load|show) more|more(?= \w))(?: (?:page|posts|entries|stories|articles"
    r"|results|news|\d+))?|weiter|nächste(?: seite)?|ältere \w+|(?:page )?suivante?|siguiente|próxim[ao]"
    r"|successiv[ao]|volgende|następna|nästa|далее|следующая|次へ|次のページ|下一页|下一頁|다음)\W*|[>›»→]",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"(?:[/?&_-](?:page|paged|pg|seite|pagina)[/=_-]?)(\d{1,6})(?!\d)", re.IGNORECASE)
_ENDING = re.compile(r"(?:/index)?\.\w{3,4}$|[/?&]+$")


def next_pages(page: Page) -> list[Link]:
    stem, number = _place(page.url)
    return [link for link in page.links if _NEXT.fullmatch(link.anchor) or _comes_after(stem, number, link)]


def _comes_after(stem: str, number: int, link: Link) -> bool:
    if not link.url.startswith(stem.partition("?")[0]):
        return False
    return _place(link.url) == (stem, number + 1) or (link.anchor == "2" and number == 1)


def _place(url: str) -> tuple[str, int]:
    """The URL of a listing without its page number, and that number."""
    found = _PAGE_NUMBER.search(url, url.find("/", len("https://")))
    if found is None:
        return _ENDING.sub("", url), 1
    rest = url[found.end() :]
    if found[0][0] == "?" and rest[:1] == "&":
        rest = "?" + rest[1:]
    return _ENDING.sub("", url[: found.start()] + rest), int(found[1])
