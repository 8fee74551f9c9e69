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
_BLOCKS = "h1, h2, h3, h4, h5, h6, p, div, li, dt, dd, th, td, pre, blockquote"
_MOST_PADDING = 100_000


def to_markdown(structure: str, text: str) -> str:
    """From a page's `structure`, or, if it has none, from its `text` as plain paragraphs."""
    root = parse_fragment(_CONTROLS.sub(" ", structure or _as_paragraphs(text)), positions=False)
    for link in root.select("a"):
        if not (_REAL_TARGET.match(link.attr("href") or "") and link.text.strip()):
            link.unwrap()
        elif link.select_one(_BLOCKS) is not None:
            _move_into_blocks(link)
    for table in root.select("table"):
        _prepare_table(table)
    return root.to_markdown(_OPTIONS)


def _as_paragraphs(text: str) -> str:
    paragraphs = (escape(each.strip()).replace("\n", "<br>") for each in _BLANK_LINES.split(text))
    return "".join(f"<p>{each}</p>" for each in paragraphs if each)


def _move_into_blocks(link: Element) -> None:
    """A Markdown link is part of one line, so each line of a card gets its own."""
    for block in link.select(_BLOCKS):
        if block.tag != "pre" and block.text.strip() and block.select_one(_BLOCKS) is None:
            block.wrap_children(Element("a", {"href": link.attr("href")}))
    link.unwrap()


def _prepare_table(table: Element) -> None:
    """A Markdown cell is one line, so a table that only lays out the page becomes its cells' blocks."""
    rows = table.select(":scope > * > tr")
    cells = [row.select(":scope > td, :scope > th") for row in rows]
    grid = _grid(cells)
    if grid is None or table.select_one(_NO_PART_OF_DATA) is not None:
        for part in (*table.select(":scope > *"), *rows, *(cell for own in cells for cell in own), table):
            part.tag = "div"
        return
    # The converter leaves a table as HTML if a cell spans others, or a row is longer than the first.
    for row, own, places in zip(rows, cells, grid, strict=True):
        filler = own[-1].tag if own else "td"
        row.extend([Element(filler) if cell is None else cell for cell in places])


def _grid(cells: list[list[Element]]) -> list[list[Element | None]] | None:
    """Each cell in its column, and None where another spans. A vast table or one column has no grid."""
    grid: list[dict[int, Element | None]] = [{} for _ in cells]
    room = _MOST_PADDING + sum(map(len, cells))
    for number, own in enumerate(cells):
        column = 0
        for cell in own:
            while column in grid[number]:
                column += 1
            width, height = (int(str(cell.attrs.pop(name, 1))) for name in ("colspan", "rowspan"))
            if (room := room - width * min(height, len(cells) - number)) < 0:
                return None
            for row in grid[number : number + height]:
                row |= {place: row.get(place) for place in range(column, column + width)}
            grid[number][column] = cell
    # A column in which no cell starts would be empty.
    columns = sorted({column for row in grid for column, cell in row.items() if cell is not None})
    if len(columns) < 2 or len(columns) * len(grid) > _MOST_PADDING + sum(map(len, cells)):
        return None
    return [[row.get(column) for column in columns] for row in grid]
