"""A saved feed or sitemap. Each entry is a URL to fetch."""

from collections.abc import Iterator

from classifier.formats.sitemaps import MAX_SITEMAP_BYTES, lists_pages, parse_sitemap
from classifier.urls import origin_of
from storage.files.rows import OFFLINE_ORIGIN, Place, Row
from storage.files.streams import Stream


class _Entry(Place):
    def __str__(self) -> str:
        return f"{self.file}, entry {self.line}"


def matches(stream: Stream) -> bool:
    return lists_pages(stream.start)


def read(stream: Stream, name: str) -> Iterator[Row]:
    named = f"text/xml; charset={stream.layout.encoding}" if stream.layout.encoding else None
    listed = parse_sitemap(stream.read(MAX_SITEMAP_BYTES + 1), f"{OFFLINE_ORIGIN}/", named)
    for number, url in enumerate(listed.titles, 1):
        if origin_of(url) == OFFLINE_ORIGIN:
            problem = "Its link is relative, and the file has no address. Give the file's URL instead."
            yield Row(_Entry(name, number), url.removeprefix(OFFLINE_ORIGIN), problem=problem)
        else:
            yield Row(_Entry(name, number), url)
    if listed.problem:
        yield Row(Place(name), name, problem=f"Not all of it can be read: {listed.problem}.")
