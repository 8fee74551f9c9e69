"""Choose the part of a page's outline that is its main text."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from selectolax.lexbor import LexborNode

from classifier.html.boilerplate import Furniture, is_notice
from classifier.html.outline import BREAK, Outline, Span, outline_of
from classifier.page import SHORT_PROSE

# Sizes are in characters of prose, which is text outside links.
_ENOUGH_PROSE = 1000
_WRAPPED_PROSE = 200
_MARKED_SHARE = 0.5
_BOX_SHARE = 0.8
_MAX_WRAPPERS = 4
_MAX_HEADINGS = 200
_HEADING_LENGTH = 300
_NEVER_REPEATED = 60
_MAX_NOTICES = 20
_NOTICE_LENGTH = 1000


@dataclass(frozen=True)
class Content:
    text: str = ""
    headings: tuple[str, ...] = ()
    emphasis: str = ""
    link_share: float = 0.0
    anchors: tuple[LexborNode, ...] = ()
    """The links that are in no menu."""
    signals: tuple[LexborNode, ...] = ()
    notices: str = ""
    buttons: str = ""


class _Measured:
    """An outline, and running totals that give the size of any span at once."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.whole: Span = (0, len(outline.parts))
        self._sizes = list(map(len, map(str.strip, outline.parts)))
        prose = self._sizes.copy()
        for start, end in _outermost(outline.anchors, self.whole):
            prose[start:end] = [0] * (end - start)
        self._prose = [0, *accumulate(prose)]
        self.total_prose = self._prose[-1]

    def link_share(self, span: Span) -> float:
        size = sum(self._sizes[span[0] : span[1]])
        return round(1 - self.prose(span) / size, 2) if size else 0.0

    def prose(self, span: Span) -> int:
        return self._prose[span[1]] - self._prose[span[0]]

    def innermost(self, spans: Iterable[Span], within: Span, share: float) -> Span:
        """The first of `spans` that has this share of the prose in `within`; failing that, `within`."""
        prose, needed = self._prose, share * self.prose(within)
        for start, end in spans:
            if prose[end] - prose[start] > needed and within[0] <= start and end <= within[1]:
                return start, end
        return within


def read_content(body: LexborNode) -> Content:
    measured = _measure_body(body)
    outline = measured.outline
    menu_free = measured.innermost(reversed(outline.marked_boxes), measured.whole, _MARKED_SHARE)
    marked = measured.innermost(outline.marked_boxes, measured.whole, _MARKED_SHARE)
    if measured.prose(marked) < _ENOUGH_PROSE:
        # With little prose the links may be the content, so only the widest marked part narrows it.
        marked = main = menu_free
    else:
        main = measured.innermost(outline.boxes, marked, _BOX_SHARE)

    def texts(spans: list[Span]) -> list[str]:
        return ["".join(outline.parts[start:end]) for start, end in _outermost(spans, marked)]

    headings = [text[:_HEADING_LENGTH] for text in _lines(texts(outline.headings)[:_MAX_HEADINGS])]
    anchors = zip(outline.anchor_nodes, outline.anchors, strict=True)
    return Content(
        text="\n\n".join(_paragraphs(outline, main)),
        headings=tuple(headings),
        emphasis=" ".join(_lines(texts(outline.emphasis))),
        link_share=measured.link_share(main),
        anchors=tuple([node for node, (start, _) in anchors if menu_free[0] <= start <= menu_free[1]]),
        signals=tuple(outline.signals),
        buttons=_short_texts(outline.buttons) if measured.prose(main) < SHORT_PROSE else "",
        notices=_notices(outline) if measured.prose(main) < _WRAPPED_PROSE else "",
    )


def one_line(text: str) -> str:
    return " ".join(text.split())


def _lines(texts: Iterable[str]) -> list[str]:
    """`one_line` of each that is not blank. Most need no more than stripping, which is far cheaper."""
    lines = [text.replace("\n", " ") for text in filter(None, map(str.strip, texts))]
    # The plain space is the only white space that counts as printable.
    return [line if "  " not in line and line.isprintable() else one_line(line) for line in lines]


def _paragraphs(outline: Outline, main: Span) -> list[str]:
    """A long one that comes again is a quotation, a signature or a copy for another screen size."""
    paragraphs: list[str] = []
    seen: set[str] = set()
    place, last = main
    for start, end in [*_outermost(outline.preformatted, main), (last, last)]:
        # A pilcrow that ends a block is a manual's link to that block.
        flowing = "".join(outline.parts[place:start]).replace(f"¶{BREAK}", BREAK)
        for paragraph in _lines(flowing.split(BREAK)):
            if paragraph not in seen:
                paragraphs.append(paragraph)
                if len(paragraph) >= _NEVER_REPEATED:
                    seen.add(paragraph)
        lines = "\n".join(filter(None, "".join(outline.parts[start:end]).split(BREAK))).splitlines()
        if kept := "\n".join(map(str.rstrip, lines)).strip("\n"):
            paragraphs.append(kept)
        place = end
    return paragraphs


def _notices(outline: Outline) -> str:
    return _short_texts([node for node, _ in outline.skipped if is_notice(node.tag, node.attributes)])


def _short_texts(nodes: list[LexborNode]) -> str:
    texts = (one_line(node.text(separator=" "))[:_NOTICE_LENGTH] for node in nodes[:_MAX_NOTICES])
    return one_line(" ".join(texts))


def _measure_body(body: LexborNode) -> _Measured:
    """A wrapper around the content can be named like furniture. It shows by how little is left without it."""
    wrappers: set[int] = set()
    measured = _Measured(outline_of(body))
    for _ in range(_MAX_WRAPPERS):
        if measured.total_prose >= _ENOUGH_PROSE and measured.outline.headings:
            break
        found = {
            node.mem_id
            for node, furniture in measured.outline.skipped
            if _wraps_content(node, furniture, measured.total_prose)
        }
        if not found:
            break
        wrappers |= found
        measured = _Measured(outline_of(body, wrappers))
    return measured


def _wraps_content(node: LexborNode, furniture: Furniture, prose_elsewhere: int) -> bool:
    has_title = node.css_first("h1, main") is not None
    if furniture is Furniture.SURE and not has_title:
        return False
    text = node.text()
    if len(text) <= prose_elsewhere or len(one_line(text)) <= prose_elsewhere:
        return False
    if has_title:
        return True
    totals = accumulate(len(paragraph.text()) for paragraph in node.css("p")[:500])
    return any(total > max(2 * prose_elsewhere, _WRAPPED_PROSE) for total in totals)


def _outermost(spans: list[Span], within: Span) -> list[Span]:
    """The spans `within`, less those that lie in others, so that nested text counts once."""
    kept: list[Span] = []
    first, last = within
    before = last + 1
    for span in reversed(spans):
        if first <= span[0] < before and span[1] <= last:
            kept.append(span)
            before = span[0]
    return kept[::-1]
