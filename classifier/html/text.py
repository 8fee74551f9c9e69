"""The text of a page's content: paragraphs, headings and emphasis."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_EMPHASIS = _HEADINGS | {"b", "strong", "em", "i", "u", "big", "cite", "dfn", "blockquote"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "section", "article", "header", "blockquote", "pre", "address", "center", "figcaption"),
    *("ul", "ol", "li", "dt", "dd", "table", "tr", "caption", "summary", "form", "hr", "br"),
}
_CELLS = frozenset({"td", "th"})
_SELECTOR = ",".join(sorted(_EMPHASIS | _BLOCKS | _CELLS | {"a"}))
_EMPHASIS_SELECTOR = ",".join(sorted(_EMPHASIS))
# Marks the edges of blocks in the tree. It is white space to `str.split`, so it never shows in text.
_BREAK = "\x1e"
_MAX_HEADINGS = 200
_HEADING_LENGTH = 300


class ContentText(NamedTuple):
    text: str
    headings: tuple[str, ...]
    emphasis: str
    link_share: float


def read_text(content: LexborNode) -> ContentText:
    emphasised, anchors = [], []
    for node in content.css(_SELECTOR):
        tag = node.tag
        if tag == "a":
            anchors.append(node)
            continue
        if tag in _EMPHASIS:
            emphasised.append(node)
        # `.text()` would glue blocks together, and with a separator it would split <b>W</b>ord.
        if tag in _BLOCKS:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
        elif tag in _CELLS:
            node.insert_after(" ")
    blocks = (block.split() for block in content.text().split(_BREAK) if block)
    text = "\n\n".join([" ".join(words) for words in blocks if words])
    headings = [one_line(node.text()) for node in emphasised if node.tag in _HEADINGS][:_MAX_HEADINGS]
    linked = len(one_line(" ".join([node.text() for node in anchors])))
    return ContentText(
        text,
        tuple(heading[:_HEADING_LENGTH] for heading in headings if heading),
        _emphasis(emphasised),
        round(min(linked / len(text), 1.0), 2) if text else 0.0,
    )


def one_line(text: str) -> str:
    return " ".join(text.split())


def _emphasis(nodes: list[LexborNode]) -> str:
    """Nested emphasis counts once."""
    parts, nested = [], set()
    for node in nodes:
        if node.mem_id not in nested:
            parts.append(node.text())
            first = node.first_child
            if first is not None and (first.is_element_node or first.next is not None):
                nested.update([inner.mem_id for inner in node.css(_EMPHASIS_SELECTOR)])
    return one_line(" ".join(parts))
