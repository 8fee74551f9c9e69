"""A report's landing page, which may say little more than "Download", and its links to the report."""

import re

from classifier.page import Link, Page
from classifier.urls import looks_like_document, looks_readable

# Sizes are in characters of main text.
_SHORT, _WITH_ABSTRACT = 800, 3000
_MOST_DOWNLOADS = 5
"""A page with more is a list of documents, and each of its links speaks for itself."""
_TEASER = 300

_WORD = re.compile(r"[^\W\d_]+")
_DOWNLOAD = re.compile(
    r"\b(?:download|pdf|full (?:text|report|paper)|herunterladen|volltext|télécharge[rz]|descargar?|scarica"
    r"|baixar|downloaden|pobierz|ladda ner|скачать)\b|ダウンロード|下载|下載|다운로드",
    re.IGNORECASE,
)
_FILLER = frozenset(
    """the this a an as in it of for to our here now click view open read get save free full final report
    paper document file publication study version copy text format size pages kb mb kib mib ko mo
    den die das als bericht le la el il o rapport informe""".split()  # noqa: SIM905
)


def downloads_of(page: Page, *, is_listing: bool) -> list[Link]:
    """The links that may lead to the document which the page is about."""
    found = list(filter(_is_download, page.links))
    if len(found) > _MOST_DOWNLOADS:
        return []
    # A bare landing page may pass for a listing too, but it has few links.
    if is_listing and sum(not link.in_menu for link in page.links) > _MOST_DOWNLOADS:
        return [link for link in found if not _has_own_words(link.anchor)]
    return found


def says_too_little(page: Page, *, is_near: bool) -> bool:
    """Whether its text cannot rule its downloads out. One that `is_near` to the topic may say more."""
    return len(page.text) <= (_WITH_ABSTRACT if is_near else _SHORT)


def stand_in_for(link: Link, page: Page, clue: str) -> Link:
    """What to rank in place of a download. `clue` is the text of the best link to its page."""
    if _has_own_words(link.anchor):
        return link
    name = " ".join(dict.fromkeys(f"{(page.headings or [page.title])[0]} {clue}".split()))
    anchor = ": ".join(filter(None, (link.anchor, name)))
    return Link(link.url, anchor, f"{page.title} {page.description or page.text}"[:_TEASER])


def _is_download(link: Link) -> bool:
    """A side bar may hold the button, but a site's menu also has "Download", and its footer a PDF."""
    if looks_readable(link.url) and not link.in_menu:
        return True
    if not _DOWNLOAD.search(link.anchor):
        return False
    if looks_readable(link.url):
        return not _has_own_words(link.anchor)
    return not (link.in_menu or looks_like_document(link.url) or link.url.endswith((".html", ".htm")))


def _has_own_words(anchor: str) -> bool:
    return not _FILLER.issuperset(_WORD.findall(_DOWNLOAD.sub(" ", anchor.lower())))
