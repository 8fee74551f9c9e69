"""What PDFium reads in a PDF. It is not thread-safe and cannot be interrupted: only a helper imports this."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import pypdfium2
import pypdfium2.raw as api

from classifier.errors import PageRefusedError
from classifier.formats.layout import Line, blocks_of
from classifier.formats.pdf import DAMAGED, Contents
from classifier.formats.prose import clean, context_of
from classifier.html.links import MAX_LINKS
from classifier.page import Link

_LOCKED = "The PDF is locked: it needs a password."
# PDFium joins the halves of a hyphenated word, and leaves U+FFFE or U+0002 where the line ended.
_LINE = re.compile("[^\\s\ufffe\x02][^\r\n\ufffe\x02]*[\ufffe\x02]?")
_HYPHENS = ("\ufffe", "\x02", "\xad")
_ANCHOR_LENGTH = 200
_MOST_CHARACTERS = 30_000_000
# A scan may have a stamp or a page number as text.
_WORDS_OF_A_STAMP = 15


def extract(data: bytes, max_pages: int) -> Contents:
    """Raises PageRefusedError if there is no text to be had."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > max_pages:
                raise PageRefusedError(
                    f"The PDF has {len(document):,} pages, and the limit is {max_pages:,}."
                )
            return _contents(document)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY)
        raise PageRefusedError(_LOCKED if is_locked else DAMAGED) from None


def _contents(document: Any) -> Contents:
    pages: list[list[Line]] = []
    links: list[Link] = []
    characters = pictures = 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
            text = text_page.get_text_range(errors="surrogatepass")
            if (characters := characters + len(text)) > _MOST_CHARACTERS:
                raise PageRefusedError(f"The PDF has more than {_MOST_CHARACTERS:,} characters of text.")
            pages.append(list(_lines(text_page, text)))
            links += islice(_links(document, page, text_page, text), MAX_LINKS - len(links))
            pictures += len(pages[-1]) <= 3 and _is_picture(page)
    blocks, title = blocks_of(pages)
    if not blocks and not pictures:
        raise PageRefusedError("The PDF has no text: it is empty, drawn, scanned or damaged.")
    if not blocks or (2 * pictures > len(pages) and _count_words(pages) < _WORDS_OF_A_STAMP):
        raise PageRefusedError(
            "The PDF is scanned: its pages are images with no text, and Skimhound has no OCR."
        )
    metadata = {key: _metadata(document, key) for key in document.METADATA_KEYS}
    return Contents(blocks, title, "\n".join(line.text for line in pages[0]), metadata, links)


def _count_words(pages: list[list[Line]]) -> int:
    return len({word for lines in pages for line in lines for word in line.text.split() if word.isalpha()})


def _metadata(document: Any, key: str) -> str:
    try:
        return clean(document.get_metadata_value(key)[:1000])
    except UnicodeError:
        return ""


def _lines(text_page: Any, text: str) -> Iterator[Line]:
    handle, box, matrix = text_page.raw, api.FS_RECTF(), api.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    read = start = 0
    for found in _LINE.finditer(text):
        spelt = found[0].rstrip()
        start, read = start + _units(text[read : found.start()]), found.start()
        if not (words := clean(spelt[:-1] + "-" if spelt.endswith(_HYPHENS) else spelt)):
            continue
        first, middle, last = (
            api.FPDFText_GetCharIndexFromTextIndex(handle, start + _units(spelt[:place]))
            for place in (0, spelt.rfind(" ", 0, len(spelt) // 2) + 1, len(spelt) - 1)
        )
        # By a word in the middle, as a line may begin with a bullet or the mark of a footnote.
        api.FPDFText_GetMatrix(handle, middle, matrix)
        api.FPDFText_GetCharOrigin(handle, middle, x, y)
        size = abs(api.FPDFText_GetFontSize(handle, middle)) * math.hypot(matrix.c, matrix.d)
        # Turned so that the line runs from left to right, also in a table that lies on its side.
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        ends: list[float] = []
        for index in (first, last):
            api.FPDFText_GetLooseCharBox(handle, index, box)
            ends += box.left * cos + box.bottom * sin, box.right * cos + box.top * sin
        places = min(ends), max(ends), y.value * cos - x.value * sin, max(round(size, 1), 1)
        yield Line(words, *places) if all(map(math.isfinite, places)) else Line(words, 0, 0, 0, 1)


def _units(text: str) -> int:
    """PDFium counts in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _links(document: Any, page: Any, text_page: Any, text: str) -> Iterator[Link]:
    """Their URLs are as the PDF spells them."""
    position, link, box = ctypes.c_int(0), api.FPDF_LINK(), api.FS_RECTF()
    flowing = ""
    while api.FPDFLink_Enumerate(page, position, link):
        action = api.FPDFLink_GetAction(link)
        if not action or api.FPDFAction_GetType(action) != api.PDFACTION_URI:
            continue
        target = ctypes.create_string_buffer(api.FPDFAction_GetURIPath(document, action, None, 0))
        api.FPDFAction_GetURIPath(document, action, target, len(target))
        api.FPDFLink_GetAnnotRect(link, box)
        (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
        # Only the middle of its height, as it may touch the lines above and below.
        inset = min((top - bottom) / 3, 4)
        anchor = clean(text_page.get_text_bounded(left + 1, bottom + inset, right - 1, top - inset))
        flowing = flowing or clean(text)
        place = flowing.find(anchor) if anchor else -1
        context = context_of(flowing, place, place + len(anchor)) if place >= 0 else ""
        yield Link(target.value.decode("utf-8", "replace"), anchor[:_ANCHOR_LENGTH], context)


def _is_picture(page: Any) -> bool:
    """Whether images cover much of it."""
    bounds = (image.get_bounds() for image in page.get_objects([api.FPDF_PAGEOBJ_IMAGE]))
    area: float = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > page.get_width() * page.get_height() / 3)
