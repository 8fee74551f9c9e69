"""Which format a file has: by its ending where that settles it, or else by its first bytes."""

import re
from collections.abc import Callable, Iterator

from storage.files.formats import bookmarks, html_page, json_lines, table, text_page, url_list, warc, workbook
from storage.files.rows import AnyRow
from storage.files.streams import Stream, ending_of

Reader = Callable[[Stream, str], Iterator[AnyRow]]

_BY_ENDING: dict[str, Reader] = {
    **dict.fromkeys(html_page.ENDINGS, html_page.read),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_lines.read),
    ".xlsx": workbook.read,
    **dict.fromkeys((".csv", ".tsv"), table.read),
}
_BINARY = re.compile(r"\A%PDF-|[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r"\A<[!?a-z]|<(?:!doctype html|html|head|body|title)[\s>]", re.IGNORECASE)


def reader_for(stream: Stream, name: str) -> Reader | None:
    """None for a file that is not text, such as a PDF or an image."""
    for module in (warc, workbook, bookmarks):
        if module.matches(stream):
            reader: Reader = module.read
            return reader
    start, ending = stream.start_text, ending_of(name)
    if ending in _BY_ENDING and not start.startswith("%PDF-"):
        return _BY_ENDING[ending]
    if _BINARY.search(start):
        return None
    if re.match(r'\{\s*"', start):
        return json_lines.read
    if not start.startswith("<") and table.matches(start, stream.layout):
        return table.read
    if ending not in text_page.ENDINGS and _MARKUP.search(start):
        return html_page.read
    return url_list.read if url_list.matches(start) else text_page.read
