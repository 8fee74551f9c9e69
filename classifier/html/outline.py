"""One walk over a page's body, which cuts its text into blocks and never enters its menus.

This is the only loop over nodes, and the hottest code there is. On today's pages most nodes are in
menus, so skipping those beats selectors, each of which tests every node.
"""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from classifier.html.boilerplate import (
    Attributes,
    Furniture,
    furniture_by_attributes,
    is_chapter,
    is_heading_button,
    is_site_header,
    is_unseen,
    lists_other_pages,
    may_hold_content,
)
from classifier.html.limits import MAX_DEPTH, refuse_depth

Span = tuple[int, int, str, LexborNode]
"""From one index of `Outline.parts` up to another, and the element with its tag."""

Element = tuple[str, Attributes, Furniture, int, int]
"""Its tag, its attributes, what they make it, the index of its parent, and that of its first block."""

# A look at all that is inside an element must not be repeated at every depth.
_MAX_NESTED_LOOKS = 8

# The order matters. Elements start at _CELL, they break the text from _PRE on, and from _BOX on they may be
# furniture. From _BREAK on nothing is entered.
_INLINE, _SPAN, _CODE, _EMPHASIS, _ANCHOR, _CELL, _PRE, _HEADING, _BLOCK, _MAIN = range(10)
_BOX, _HEADER, _BUTTON, _LIKELY_FURNITURE, _FURNITURE, _BREAK, _NO_TEXT, _SIGNAL = range(10, 18)
_SAMPLE = LexborHTMLParser("<p><!-- comment -->")
_COMMENT_ID = next(_SAMPLE.css("p")[0].iter(include_text=True)).tag_id
_UNKNOWN = (_INLINE, "")
# By number, as reading a node's tag name makes a new string each time.
_KINDS = {_COMMENT_ID: (_NO_TEXT, "")} | {
    _SAMPLE.create_node(tag).tag_id: (kind, tag)
    for kind, tags in {
        _SPAN: "span",
        _CODE: "code tt kbd samp",
        _EMPHASIS: "b strong em i u big cite dfn",
        _ANCHOR: "a",
        _CELL: "td th",
        _PRE: "pre xmp listing",
        _HEADING: "h1 h2 h3 h4 h5 h6",
        _BLOCK: "p li dt dd tr address center figure figcaption caption summary details fieldset legend "
        "blockquote hgroup",
        _MAIN: "main article",
        _BOX: "div section ul ol dl table form",
        _HEADER: "header",
        _BUTTON: "button",
        _LIKELY_FURNITURE: "noscript aside",
        _FURNITURE: "nav footer dialog",
        _BREAK: "br hr",
        _NO_TEXT: "script style svg img picture iframe noembed noframes select textarea "
        "video audio canvas template rt rp",
        _SIGNAL: "input meta title link base",
    }.items()
    for tag in tags.split()
}
_NO, _LIKELY, _SURE = Furniture  # Reading one from the class costs as much as the test that returns it.


@dataclass
class Outline:
    parts: list[str] = field(default_factory=list)
    """The text, in pieces to be joined with nothing between."""
    block_starts: list[int] = field(default_factory=list)
    """The first part of each block. A block is a run of text that no line break divides."""
    block_owners: list[int] = field(default_factory=list)
    """The innermost element of each."""
    blank_lines: set[int] = field(default_factory=set)
    """The parts that come after a rule or a second line break."""
    elements: list[Element] = field(default_factory=list)
    """Those in which a block starts, outer ones first. The first is the body."""
    element_ends: list[int] = field(default_factory=list)
    """The block after each one's last."""
    spans: list[Span] = field(default_factory=list)
    """The elements that have text. As in every list of spans here, inner ones come first."""
    emphasis: list[Span] = field(default_factory=list)
    anchors: list[Span] = field(default_factory=list)
    anchors_in_furniture: list[bool] = field(default_factory=list)
    furniture: list[LexborNode] = field(default_factory=list)
    buttons: list[LexborNode] = field(default_factory=list)
    signals: list[LexborNode] = field(default_factory=list)
    """Form fields, and elements of the head that broken markup has pushed into the body."""


def outline_of(body: LexborNode | None) -> Outline:
    """A page of frames has no body."""
    outline = Outline(elements=[("body", {}, _NO, 0, 0)], element_ends=[0])
    parts, starts, owners = outline.parts, outline.block_starts, outline.block_owners
    elements, ends, spans = outline.elements, outline.element_ends, outline.spans
    kind_of = _KINDS.get
    open_nodes: list[tuple[LexborNode, int, str, int]] = []
    looked_into: list[int] = []
    attributes: Attributes
    # White space that follows a break says nothing, and would be most of the parts.
    after_break, in_pre, owner, open_furniture = True, False, 0, 0
    node = body.first_child if body is not None else None
    while True:
        while node is not None:
            text = node.text_content
            if text is not None:
                if not after_break:
                    parts.append(text)
                elif in_pre or not text.isspace():
                    starts.append(len(parts))
                    owners.append(owner)
                    parts.append(text)
                    after_break = False
                node = node.next
                continue
            kind, tag = kind_of(node.tag_id, _UNKNOWN)
            if kind >= _BREAK:
                if kind == _SIGNAL:
                    outline.signals.append(node)
                elif kind == _BREAK:
                    if in_pre and not after_break:
                        parts.append("\n")
                    elif after_break or tag == "hr":
                        outline.blank_lines.add(len(parts))
                        after_break = True
                    else:
                        after_break = True
                node = node.next
                continue
            if kind == _SPAN:
                if not in_pre and is_unseen(node.attributes):
                    node = node.next
                    continue
            elif kind >= _CELL:
                attributes, furniture = node.attributes, _NO
                if kind == _BUTTON:
                    outline.buttons.append(node)
                    if in_pre or len(looked_into) == _MAX_NESTED_LOOKS or not is_heading_button(node):
                        node = node.next
                        continue
                    looked_into.append(len(elements))
                elif in_pre:
                    kind = _INLINE if kind == _CELL else _BREAK
                elif kind >= _BOX:
                    if attributes:
                        furniture = furniture_by_attributes(attributes)
                    if furniture or kind > _BOX:
                        may_look = len(looked_into) < _MAX_NESTED_LOOKS
                        furniture, attributes = _furniture_of(node, kind, attributes, furniture, may_look)
                        if furniture:
                            outline.furniture.append(node)
                            if not (may_look and may_hold_content(node, furniture)):
                                after_break = True
                                node = node.next
                                continue
                            open_furniture += 1
                        if may_look:
                            looked_into.append(len(elements))
                if not in_pre:
                    elements.append((tag, attributes, furniture, owner, len(starts)))
                    owner = len(ends)
                    ends.append(0)
                    if kind != _CELL:
                        after_break, in_pre = True, kind == _PRE
            open_nodes.append((node, kind, tag, len(parts)))
            node = node.first_child
            if len(open_nodes) > MAX_DEPTH:
                raise refuse_depth()
        if not open_nodes:
            ends[0] = len(starts)
            return outline
        closed, kind, tag, start = open_nodes.pop()
        node = closed.next
        if kind <= _SPAN:
            continue
        if kind == _ANCHOR:
            outline.anchors.append((start, len(parts), tag, closed))
            outline.anchors_in_furniture.append(open_furniture > 0)
        elif kind == _BREAK:
            # Some sites make an element of each line of code.
            if not (after_break or parts[-1].endswith("\n")):
                parts.append("\n")
            continue
        elif kind >= _CELL:
            if looked_into and looked_into[-1] == owner:
                looked_into.pop()
            if kind == _CELL:
                parts.append(" ")
            else:
                after_break, in_pre = True, False
            _, _, furniture, parent, first = elements[owner]
            if furniture:
                open_furniture -= 1
            if first < len(starts):
                ends[owner] = len(starts)
            else:
                elements.pop()
                ends.pop()
            owner = parent
        if start < len(parts):
            spans.append((start, len(parts), tag, closed))
            if kind in (_EMPHASIS, _HEADING) or tag == "blockquote":
                outline.emphasis.append(spans[-1])


def _furniture_of(
    node: LexborNode, kind: int, attributes: Attributes, by_name: Furniture, may_look: bool
) -> tuple[Furniture, Attributes]:
    """A chapter loses its names, as they tell of its subject and not of its part in the page."""
    if attributes.get("role") == "main":
        return _NO, attributes
    if kind == _FURNITURE or (kind == _HEADER and may_look and is_site_header(node)):
        return _SURE, attributes
    if kind == _LIKELY_FURNITURE:
        return max(by_name, _LIKELY), attributes
    if by_name and (is_chapter(node) or (may_look and lists_other_pages(node))):
        return _NO, {}
    return by_name, attributes
