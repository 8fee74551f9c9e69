"""One saved web page."""

from collections.abc import Iterator

from storage.files.rows import Place, Row
from storage.files.streams import Stream

ENDINGS = (".html", ".htm", ".xhtml")


def read(stream: Stream, name: str) -> Iterator[Row]:
    yield Row(Place(name), url=name, html=stream.whole())
