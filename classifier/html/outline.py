"""One walk over a page's body, which never enters its furniture.

This is the only loop over nodes, and the hottest code there is. On today's pages most nodes are in
menus, so skipping those beats selectors, each of which tests every node.
"""

from collections.abc import Container
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from classifier.html.boilerplate import (
    Furniture,
    furniture_by_attributes,
    is_chapter,
    is_site_header,
    lists_other_pages,
)
from classifier.html.limits import MAX_DEPTH, refuse_depth

_SHALLOW = 25

BREAK = "\x1e"
"""Stands between blocks. It is white space to `str.split`, so it never shows in text."""

Span = tuple[int, int]
"""From one index of `Outline.parts` up to another."""

# The order matters. Blocks start at _MAIN, plain ones at _BLOCK, and from _BREAK on nothing is entered.
_INLINE, _EMPHASIS, _ANCHOR, _CELL, _MAIN, _PRE, _HEADING, _QUOTE, _BLOCK, _BOX = range(10)
_BREAK, _NO_TEXT, _SIGNAL, _BUTTON, _HEADER, _LIKELY_FURNITURE, _FURNITURE = range(10, 17)
_SAMPLE = LexborHTMLParser("<p><!-- comment -->")
_COMMENT_ID = next(_SAMPLE.css("p")[0].iter(include_text=True)).tag_id
# By number, as reading a node's tag name makes a new string each time.
_KINDS = {_COMMENT_ID: _NO_TEXT} | {
    _SAMPLE.create_node(tag).tag_id: kind
    for kind, tags in {
        _BLOCK: "p li dt dd tr address center figure figcaption caption summary details fieldset legend",
        _BOX: "div section ul ol dl table form",
        _MAIN: "main article",
        _HEADING: "h1 h2 h3 h4 h5 h6",
        _EMPHASIS: "b strong em i u big cite dfn",
        _QUOTE: "blockquote",
        _ANCHOR: "a",
        _CELL: "td th",
        _PRE: "pre",
        _BREAK: "br hr",
        _NO_TEXT: "script style svg img picture iframe noembed noframes select textarea "
        "video audio canvas template rt",
        _SIGNAL: "input meta title link base",
        _BUTTON: "button",
        _HEADER: "header",
        _LIKELY_FURNITURE: "noscript",
        _FURNITURE: "nav aside footer dialog",
    }.items()
    for tag in tags.split()
}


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
    preformatted: list[Span] = field(default_factory=list)
    anchors: list[Span] = field(default_factory=list)
    anchor_nodes: list[LexborNode] = field(default_factory=list)
    skipped: list[tuple[LexborNode, Furniture]] = field(default_factory=list)
    buttons: list[LexborNode] = field(default_factory=list)
    signals: list[LexborNode] = field(default_factory=list)
    """Form fields, and elements of the head that broken markup has pushed into the body."""


def outline_of(root: LexborNode, not_furniture: Container[int] = ()) -> Outline:
    """`not_furniture` holds the `mem_id` of elements to enter, whatever their names."""
    outline = Outline()
    parts = outline.parts
    kind_of = _KINDS.get
    open_elements: list[tuple[LexborNode, int, int]] = []
    # White space and plain breaks that follow a break say nothing, and would be most of the parts.
    after_break, open_pres = False, 0
    node = root.first_child
    while True:
        while node is not None:
            text = node.text_content
            if text is not None:
                if not (after_break and text.isspace()) or open_pres:
                    parts.append(text)
                    after_break = False
                node = node.next
                continue
            kind = kind_of(node.tag_id, _INLINE)
            if kind >= _BOX:
                if kind == _HEADER:
                    # It looks at all that is inside, which must not be repeated at every depth.
                    kind = _FURNITURE if len(open_elements) < _SHALLOW and is_site_header(node) else _BOX
                if kind == _BOX:
                    if attributes := node.attributes:
                        if "role" in attributes and attributes["role"] == "main":
                            kind = _MAIN
                        elif (
                            (furniture := furniture_by_attributes(attributes))
                            and node.mem_id not in not_furniture
                            and not is_chapter(node)
                            and not (len(open_elements) < _SHALLOW and lists_other_pages(node))
                        ):
                            kind = _FURNITURE if furniture is Furniture.SURE else _LIKELY_FURNITURE
                elif kind >= _LIKELY_FURNITURE and node.mem_id in not_furniture:
                    kind = _BOX
            if kind < _BREAK:
                if kind >= _MAIN and not (after_break and kind >= _BLOCK):
                    parts.append(BREAK)
                    after_break = True
                    open_pres += kind == _PRE
                open_elements.append((node, kind, len(parts)))
                node = node.first_child
                if len(open_elements) > MAX_DEPTH:
                    raise refuse_depth()
                continue
            if kind == _SIGNAL:
                outline.signals.append(node)
            elif kind == _BUTTON:
                outline.buttons.append(node)
            elif kind != _NO_TEXT:
                parts.append(BREAK)
                after_break = True
                if kind != _BREAK:
                    outline.skipped.append((node, Furniture.SURE if kind == _FURNITURE else Furniture.LIKELY))
            node = node.next
        if not open_elements:
            return outline
        element, kind, start = open_elements.pop()
        node = element.next
        if kind == _INLINE:
            continue
        if kind >= _BLOCK:
            if kind == _BOX:
                outline.boxes.append((start, len(parts)))
            if after_break:
                continue
        elif kind == _ANCHOR:
            outline.anchors.append((start, len(parts)))
            outline.anchor_nodes.append(element)
            continue
        elif kind == _CELL:
            parts.append(" ")
            after_break = False
            continue
        elif kind == _MAIN:
            outline.marked_boxes.append((start, len(parts)))
        elif kind == _PRE:
            outline.preformatted.append((start, len(parts)))
            open_pres -= 1
        else:
            outline.emphasis.append((start, len(parts)))
            if kind == _EMPHASIS:
                continue
            if kind == _HEADING:
                outline.headings.append((start, len(parts)))
        parts.append(BREAK)
        after_break = True
