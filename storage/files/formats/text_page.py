"""One page of plain text."""

from collections.abc import Iterator

from classifier.html.decoding import decode_html
from storage.files.rows import Place, Row
from storage.files.streams import Stream

ENDINGS = (".txt", ".md")


def read(stream: Stream, name: str) -> Iterator[Row]:
    content, encoding = stream.whole(), stream.encoding
    text = content.decode(encoding, "replace") if encoding else decode_html(content, "text/plain")
    yield Row(Place(name), url=name, text=text)
