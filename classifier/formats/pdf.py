"""A PDF as a page. It is read in a helper process, which is ended if that takes too much time or memory."""

import atexit
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from classifier.errors import HelperDiedError, HelperStartError, PageRefusedError, TimeLimitError
from classifier.formats.prose import Block, page_of, web_url
from classifier.page import Link, Page
from classifier.processes import Helper, HelperPool
from classifier.urls import resolve_url

MAX_PDF_BYTES = 100 << 20
MAX_PDF_PAGES = 5000
MAX_PDF_SECONDS = 180.0
MAX_PDF_MEMORY_BYTES = 1 << 30
PDFS_AT_ONCE = 2

DAMAGED = "The PDF is damaged, and cannot be read."

_JUNK_TITLE = re.compile(
    r"microsoft (?:office )?(?:word|powerpoint|excel)\b(?: - .*| document)?"
    r"|.*\.(?:docx?|rtf|odt|pptx?|xlsx?|pdf|indd|qx[dp]|pmd|cdr|ai|psd|e?ps|dvi|tex|fm|txt|html?|tmp|tiff?|jpe?g)"
    r"|\W*(?:untitled|unknown|unnamed|anonymous|unspecified|none|null|(?:no |document )?title|new|blank|draft"
    r"|document|doc|dokument|slide|folie|layout|book|print|scan(?:ned)?|(?:powerpoint )?presentation"
    r"|unbenannt|ohne titel|sans titre|sin título)(?: document| presentation)?[\W\d]*"
    r"|about:blank|\w+://\S*|[a-z]:\\.*|\S*_\S*|[\W\d]*",
    re.IGNORECASE,
)
# What programs fill in, and the names of accounts.
_JUNK_AUTHOR = re.compile(
    r"\b(?:admin(?:istrator)?|user|owner|author|unknown|anonymous|unspecified|customer|default)\b|[\\_@[]",
    re.IGNORECASE,
)
# Authors leave out the scheme of a web or mail address far more often than they link to a file like this.
_BARE_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/")
_NO_PATH = re.compile(r"[^/]*@|.*://")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(\b(?:published|publication date|date of publication|issued)(?: online| on)?:? )?"
    rf"\b(?:(\d{{4}})-(\d\d)-(\d\d)|(?:{_DAY} {_MONTH}|{_MONTH} {_DAY}),? (\d{{4}}))\b",
    re.IGNORECASE,
)

_helpers = HelperPool("classifier.formats.pdfium", max_idle=PDFS_AT_ONCE)
_turns = threading.BoundedSemaphore(PDFS_AT_ONCE)
atexit.register(_helpers.close)


class Contents(NamedTuple):
    """What the helper gives back."""

    blocks: Sequence[Block]
    printed_title: str
    first_page: str
    """Its text, line by line."""
    metadata: Mapping[str, str]
    links: Sequence[Link]


@dataclass(eq=False)
class _Reading:
    data: bytes
    helper: Helper | None = None
    is_abandoned: bool = False


_readings: set[_Reading] = set()


def too_large(limit: int = MAX_PDF_BYTES) -> str:
    size = f"{limit:,} bytes" if limit % (1 << 20) else f"{limit >> 20} MiB"
    return f"The PDF is too large: the limit on its size is {size}."


def check_pdf(data: bytes) -> None:
    """Raises PageRefusedError for what shows without reading it."""
    if len(data) > MAX_PDF_BYTES:
        raise PageRefusedError(too_large())
    # PDFium would make what it can of a file without its end, and a part would pass for the whole.
    end = max(data.rfind(b"%%EOF"), data.rfind(b"startxref"))
    if end < 0 or data.find(b" 0 obj", end) >= 0:
        raise PageRefusedError("This is not a whole PDF: it is damaged or cut short.")


def parse_pdf(
    data: bytes,
    url: str,
    own_url: str,
    *,
    max_pages: int = MAX_PDF_PAGES,
    seconds: float = MAX_PDF_SECONDS,
    memory_bytes: int = MAX_PDF_MEMORY_BYTES,
) -> Page:
    """Raises PageRefusedError, with the reason. It waits for the helper, so keep it off an event loop."""
    check_pdf(data)
    try:
        contents = _in_helper(data, max_pages, seconds, memory_bytes)
    except HelperStartError as error:
        raise PageRefusedError(f"A PDF must be read in another process. {error}") from error
    except TimeLimitError as error:
        raise PageRefusedError(f"The PDF takes more than {seconds:g} seconds to read.") from error
    except HelperDiedError as error:
        reason = f"The PDF is damaged, or takes more than {memory_bytes >> 20:,} MiB of memory to read."
        raise PageRefusedError(reason) from error
    metadata, title = contents.metadata, contents.metadata["Title"]
    return replace(
        page_of(contents.blocks, url, own_url, _resolved(contents.links, own_url)),
        title=contents.printed_title if _JUNK_TITLE.fullmatch(title) else title,
        description="" if _JUNK_TITLE.fullmatch(metadata["Subject"]) else metadata["Subject"],
        keywords=metadata["Keywords"],
        author=_author(metadata["Author"], contents.first_page),
        published_at=_published_at(metadata["CreationDate"], contents.first_page),
    )


def abandon_pdf(data: bytes) -> None:
    """Frees the thread that is parsing this very object, if any, so that the program can end."""
    for reading in _readings.copy():
        if reading.data is data:
            reading.is_abandoned = True
            if helper := reading.helper:
                helper.kill()


def _in_helper(data: bytes, max_pages: int, seconds: float, memory_bytes: int) -> Contents:
    _readings.add(reading := _Reading(data))
    try:
        with _turns, _helpers.borrow() as helper:
            reading.helper = helper
            try:
                if reading.is_abandoned:
                    raise PageRefusedError("The PDF was not read, as the work was stopped.")
                return helper.call(_extract, data, max_pages, seconds=seconds, max_bytes=memory_bytes)
            finally:
                reading.helper = None
    finally:
        _readings.remove(reading)


def _extract(data: bytes, max_pages: int) -> Contents:
    from classifier.formats.pdfium import extract

    return extract(data, max_pages)


def _resolved(links: Sequence[Link], own_url: str) -> Iterator[Link]:
    for link in links:
        url = web_url(f"http://{link.url}" if _BARE_HOST.match(link.url) else link.url)
        if url := url or (None if _NO_PATH.match(link.url) else resolve_url(own_url, link.url)):
            yield link._replace(url=url)


def _author(named: str, first_page: str) -> str:
    """A single word is as a rule the account of whoever saved the file, unless the first page has it too."""
    is_name = " " in named or (named != named.lower() and named in first_page.split())
    return named if is_name and not _JUNK_AUTHOR.search(named) else ""


def _published_at(created: str, first_page: str) -> str:
    """A day that the first page shows. The file's own may be years later, and so only confirms one."""
    made, lines = created.removeprefix("D:")[:8], set(first_page.splitlines())
    agreed, datelines = "", set()
    for found in _DATE.finditer(first_page.replace("\n", " ")):
        label, year, month, day, day_first, name_second, name_first, day_second, year_last = found.groups()
        number = int(month) if month else _MONTHS.index((name_first or name_second).lower()) + 1
        with suppress(ValueError):
            printed = date(int(year or year_last), number, int(day or day_first or day_second)).isoformat()
            if label:
                return printed
            if made == printed.replace("-", ""):
                agreed = printed
            elif found[0] in lines:
                datelines.add(printed)
    # A day that was still to come is that of an event or a deadline.
    if not agreed and len(datelines) == 1 and (day := datelines.pop()).replace("-", "") < made:
        return str(day)
    return agreed
