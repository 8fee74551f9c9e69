"""Reads a sitemap: XML or plain text, gzipped or not. A broken one gives what came before the fault."""

import codecs
import io
import zlib
from dataclasses import dataclass, field
from xml.parsers import expat

from classifier.urls import normalize_url, resolve_url
from crawler.web.limits import MAX_SITEMAP_BYTES

MAX_URLS_PER_SITEMAP = 50_000

_MAX_NESTING = 16
_MAX_VALUE_CHARACTERS = 4096
_MAX_TITLE_CHARACTERS = 200
_NO_SITEMAP = "it is not a sitemap"


class _UnreadableError(Exception):
    pass


@dataclass
class Sitemap:
    titles: dict[str, str] = field(default_factory=dict)
    """By normalised URL. Most are empty."""
    is_index: bool = False
    problem: str | None = None
    _entries: int = 0

    def add(self, url: str | None, title: str = "") -> None:
        self._entries += 1
        if self._entries > MAX_URLS_PER_SITEMAP:
            raise _UnreadableError(f"it has more than {MAX_URLS_PER_SITEMAP:,} entries")
        if url:
            self.titles.setdefault(url, " ".join(title.split())[:_MAX_TITLE_CHARACTERS])


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    sitemap = Sitemap()
    try:
        if body.startswith(b"\x1f\x8b"):
            unpacker = zlib.decompressobj(wbits=31)
            body = unpacker.decompress(body, MAX_SITEMAP_BYTES + 1)
            sitemap.problem = None if unpacker.eof else "its gzip is cut short"
        if len(body) > MAX_SITEMAP_BYTES:
            sitemap.problem = f"it is larger than {MAX_SITEMAP_BYTES:,} bytes"
        body = body[:MAX_SITEMAP_BYTES].removeprefix(codecs.BOM_UTF8).lstrip()
        if body.startswith((b"<", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            _XmlReader(sitemap, url).read(body)
        else:
            _read_lines(sitemap, body, is_whole=sitemap.problem is None)
    except _UnreadableError as error:
        sitemap.problem = str(error)
    except zlib.error:
        sitemap.problem = "its gzip is broken"
    except (expat.ExpatError, ValueError, LookupError):  # The last two are for its encoding.
        sitemap.problem = sitemap.problem or "its XML is broken"
    return sitemap


def _read_lines(sitemap: Sitemap, body: bytes, *, is_whole: bool) -> None:
    for line in io.BytesIO(body):
        if is_whole or line.endswith(b"\n"):
            text = line.decode(errors="replace").strip()
            sitemap.add(normalize_url(text) if 0 < len(text) <= _MAX_VALUE_CHARACTERS else None)
    if not sitemap.titles:
        raise _UnreadableError(sitemap.problem or _NO_SITEMAP)


class _XmlReader:
    """It builds no tree, and refuses a document type, without which there are no entities."""

    def __init__(self, sitemap: Sitemap, url: str) -> None:
        self._sitemap = sitemap
        self._url = url
        self._depth = 0
        self._text = self._location = self._title = ""

    def read(self, body: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._add_text
        parser.Parse(body, True)

    def _refuse_doctype(self, name: str, *_: object) -> None:
        raise _UnreadableError(_NO_SITEMAP if name.lower() == "html" else "it declares a document type")

    def _start(self, tag: str, _: object) -> None:
        self._depth += 1
        self._text = ""
        if self._depth == 1:
            name = tag.rpartition(":")[2]
            if name not in ("urlset", "sitemapindex"):
                raise _UnreadableError(_NO_SITEMAP)
            self._sitemap.is_index = name == "sitemapindex"
        elif self._depth > _MAX_NESTING:
            raise _UnreadableError("its XML is nested too deeply")

    def _add_text(self, text: str) -> None:
        if len(self._text) <= _MAX_VALUE_CHARACTERS:
            self._text += text

    def _end(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if self._depth == 2:
            location = self._location
            self._sitemap.add(resolve_url(self._url, location) if location else None, self._title)
            self._location = self._title = ""
        elif name == "loc" and self._depth == 3 and len(self._text) <= _MAX_VALUE_CHARACTERS:
            self._location = self._location or self._text.strip()
        elif name == "title" and (not self._title or tag == "news:title"):  # Or an image's, or a video's.
            self._title = self._text
        self._depth -= 1
