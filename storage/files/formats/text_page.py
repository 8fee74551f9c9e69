"""One page of plain text."""

from collections.abc import Iterator

from classifier.html.decoding import decode_html
from storage.files.rows import Place, Row
from storage.files.streams import Stream

ENDINGS = (".txt", ".md")


def read(stream: Stream, name: str) -> Iterator[Row]:
    yield Row(Place(name), url=name, text=decode_html(stream.read(), "text/plain"))
