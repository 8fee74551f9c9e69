"""One walk over a page's body, which never enters its furniture.

This is the only loop over nodes, and the hottest code there is. On today's pages most nodes are in
menus, so skipping those beats selectors, each of which tests every node.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from classifier.html.boilerplate import Furniture, furniture_by_attributes

BREAK = "\x1e"
"""Stands between blocks. It is white space to `str.split`, so it never shows in text."""

Span = tuple[int, int]
"""From one index of `Outline.parts` up to another."""

_INLINE, _BLOCK, _BOX, _MAIN, _HEADING, _EMPHASIS, _QUOTE, _ANCHOR, _CELL = range(9)
_TEXT, _BREAK, _NO_TEXT, _SIGNAL, _LIKELY_FURNITURE, _FURNITURE = range(9, 15)
_KINDS = {
    tag: kind
    for kind, tags in {
        _BLOCK: "p li dt dd tr pre address center figure figcaption caption summary details fieldset legend",
        _BOX: "div section ul ol dl table form header",
        _MAIN: "main article",
        _HEADING: "h1 h2 h3 h4 h5 h6",
        _EMPHASIS: "b strong em i u big cite dfn",
        _QUOTE: "blockquote",
        _ANCHOR: "a",
        _CELL: "td th",
        _TEXT: "-text",
        _BREAK: "br hr",
        _NO_TEXT: "-comment script style svg img picture iframe noembed noframes select textarea button "
        "video audio canvas template rt annotation",
        _SIGNAL: "input meta title link base",
        _LIKELY_FURNITURE: "noscript",
        _FURNITURE: "nav aside footer dialog",
    }.items()
    for tag in tags.split()
}
_BLOCKS = frozenset({_BLOCK, _BOX, _MAIN, _HEADING, _QUOTE})


@dataclass
class Outline:
    parts: list[str] = field(default_factory=list)
    """The text, in pieces to be joined with nothing between."""
    boxes: list[Span] = field(default_factory=list)
    """Elements that may hold the content. As in every list of spans here, inner ones come first."""
    marked_boxes: list[Span] = field(default_factory=list)
    """Those that say they do: <main>, <article> and role="main"."""
    headings: list[Span] = field(default_factory=list)
    emphasis: list[Span] = field(default_factory=list)
    anchors: list[Span] = field(default_factory=list)
    anchor_nodes: list[LexborNode] = field(default_factory=list)
    skipped: list[tuple[LexborNode, Furniture]] = field(default_factory=list)
    signals: list[LexborNode] = field(default_factory=list)
    """Form fields, and elements of the head that broken markup has pushed into the body."""


def outline_of(root: LexborNode, not_furniture: Container[int] = ()) -> Outline:
    """`not_furniture` holds the `mem_id` of elements to enter, whatever their names."""
    outline = Outline()
    parts = outline.parts
    add, kind_of = parts.append, _KINDS.get
    stack: list[tuple[Iterator[LexborNode], int, int, LexborNode]] = []
    children = root.iter(True)
    while True:
        for node in children:
            kind = kind_of(node.tag, _INLINE)  # type: ignore[arg-type]
            if kind == _TEXT:
                add(node.text_content)  # type: ignore[arg-type]
                continue
            if kind == _NO_TEXT:
                continue
            if kind == _BOX:
                attributes = node.attributes
                if attributes.get("role") == "main":
                    kind = _MAIN
                elif (furniture := furniture_by_attributes(attributes)) and node.mem_id not in not_furniture:
                    outline.skipped.append((node, furniture))
                    add(BREAK)
                    continue
            elif kind >= _BREAK:
                if kind == _SIGNAL:
                    outline.signals.append(node)
                    continue
                if node.mem_id not in not_furniture:
                    if kind != _BREAK:
                        outline.skipped.append(
                            (node, Furniture.SURE if kind == _FURNITURE else Furniture.LIKELY)
                        )
                    add(BREAK if kind != _LIKELY_FURNITURE else " ")
                    continue
                kind = _BOX
            if kind in _BLOCKS:
                add(BREAK)
            stack.append((children, kind, len(parts), node))
            children = node.iter(True)
            break
        else:
            if not stack:
                return outline
            children, kind, start, node = stack.pop()
            if kind == _INLINE:
                continue
            if kind == _BOX:
                outline.boxes.append((start, len(parts)))
            elif kind == _ANCHOR:
                outline.anchors.append((start, len(parts)))
                outline.anchor_nodes.append(node)
                continue
            elif kind == _CELL:
                add(" ")
                continue
            elif kind == _MAIN:
                outline.marked_boxes.append((start, len(parts)))
            elif kind != _BLOCK:
                outline.emphasis.append((start, len(parts)))
                if kind == _EMPHASIS:
                    continue
                if kind == _HEADING:
                    outline.headings.append((start, len(parts)))
            add(BREAK)
