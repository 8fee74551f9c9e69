"""A page's main text as GitHub-flavoured Markdown. Whatever the page says stays text."""

import re
from html import escape

from turbohtml import Element, Markdown, parse_fragment

_OPTIONS = Markdown(tables=Markdown.Tables(header="detect", cell_blocks="text"))
# They could redraw a terminal, or cannot be written as UTF-8.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_BLANK_LINES = re.compile(r"\n\s*\n")
# A saved page's own links lead to a host under .invalid, which stands in for the site that it lacks.
_REAL_TARGET = re.compile(r"https?://(?![^/]*\.invalid(?:/|$))|mailto:", re.IGNORECASE)
_NO_PART_OF_DATA = "table, h1, h2, h3"
_MOST_PADDING = 100_000


def to_markdown(structure: str, text: str) -> str:
    """From a page's `structure`, or, if it has none, from its `text` as plain paragraphs."""
    root = parse_fragment(_CONTROLS.sub(" ", structure or _as_paragraphs(text)), positions=False)
    for link in root.select("a"):
        if not (_REAL_TARGET.match(link.attr("href") or "") and link.text.strip()):
            link.unwrap()
    for table in root.select("table"):
        _prepare_table(table)
    return root.to_markdown(_OPTIONS)


def _as_paragraphs(text: str) -> str:
    paragraphs = (escape(each.strip()).replace("\n", "<br>") for each in _BLANK_LINES.split(text))
    return "".join(f"<p>{each}</p>" for each in paragraphs if each)


def _prepare_table(table: Element) -> None:
    """A Markdown cell is one line, so a table that only lays out the page becomes its cells' blocks."""
    rows = table.select(":scope > * > tr")
    cells = [row.select(":scope > td, :scope > th") for row in rows]
    width = max(map(len, cells), default=0)
    padding = sum(width - len(own) for own in cells)
    if width < 2 or padding > _MOST_PADDING or table.select_one(_NO_PART_OF_DATA) is not None:
        for part in (*table.select(":scope > *"), *rows, *(cell for own in cells for cell in own), table):
            part.tag = "div"
        return
    # The converter leaves a table as HTML if a row is longer than the first.
    for row, own in zip(rows, cells, strict=True):
        row.extend(Element(own[-1].tag if own else "td") for _ in range(width - len(own)))
