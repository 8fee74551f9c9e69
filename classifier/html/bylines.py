"""The date and the author that a page's body shows, as against those of its comments and teasers."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from classifier.html.dates import YEAR, parse_date
from classifier.html.linked_data import is_page_type

_MAX_CANDIDATES = 6
_MAX_PROPERTIES = 100
_MAX_ANCESTORS = 12
_NODES_BEFORE, _NODES_AFTER = 12, 160
# Sizes are in characters.
_LINE = 90
_LEAD = 500
_HEADLINE = 28
_TEASER = 700

_PUBLISHED = re.compile(
    r"publi|posted|created|written|asked|veröffentlicht|erstellt|pubblicat|gepubliceerd|опубликов|发布|公開|投稿",
    re.IGNORECASE,
)
_OTHER_DATE = re.compile(
    r"updat|modif|edited|revis|reviewed|last |joined|registered|since|until|expir|deadline|\bevent|\bstart"
    r"|\bends?\b|\bborn|today|effective|retrieved|accessed|©|copyright|aktualisiert|geändert|\bstand\b"
    r"|mise? à jour|actualiza|atualiza|aggiorna|bijgewerkt|обновл|измен|更新|수정",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"(?:^|[\s_-])(?:comments?|commentlist|repl(?:y|ies)|answers?|reviews|related|recent|teasers?|widget"
    r"|sidebar)(?:$|\s|[_-]+(?:list|item|body|meta|date|time|author|area|section|posts?|articles?)\b)",
    re.IGNORECASE,
)
# hAtom's name for the date, and those of common blogs and forums.
_DATE_CLASSES = ".published, .published-date, .publish-date, .entry-date, .post-date, .post_date"
# To Blogger, the post itself is a widget.
_STATE = re.compile(r"\b(?:has|with|no|is|category|tag)[_-]\S+|\bwidget Blog\b")
_HEADINGS = frozenset(("h1", "h2", "h3", "h4"))
_ROWS = frozenset(("li", "tr", "dt", "p", "article"))
_UNREAD = frozenset(("script", "style", "svg", "nav", "aside", "figure", "select", "template", "noscript"))
_BY = re.compile(r"(?:written |posted )?by:?(?: |$)", re.IGNORECASE)
_AUTHOR_CLASS = re.compile(r"author(?:[_-]*(?:name|link))?(?:\s|$)|username", re.IGNORECASE)
_PROFILE = re.compile(r"/(?:u|users?|members?|profiles?|authors?|people|categor\w+|tags?)[/.]|^javascript:")
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*", re.IGNORECASE)


class Byline:
    """Reads no more of the tree than the question needs."""

    def __init__(self, tree: LexborHTMLParser, title: str, own_paths: frozenset[str]) -> None:
        self._tree = tree
        self._own_paths = own_paths
        self._headline = _headline(tree, title)
        self._around_headline = {node.mem_id for node in _ancestors(self._headline, 100)}

    def date(self) -> str:
        return self._marked_date() or self._date_by_headline() or self._first_time() or self._classed_date()

    def authors(self) -> Iterator[str]:
        """Candidates, best first."""
        for node in self._marked("author"):
            if self._is_own(node):
                named = node.css_first('[itemprop~="name"]') or node
                yield named.attrs.get("content") or named.text(separator=" ")
        follows_by = False
        for node, text in self._lines:
            by = _BY.match(text)
            name = text[by.end() :] if by else text
            is_said = (by or follows_by) and name[:1].isupper() and not _is_sentence(name)
            is_marked = _AUTHOR_CLASS.search(f"{node.attrs.get('rel') or ''} {_class_of(node)}")
            if (is_said or is_marked) and self._is_own(node):
                yield name
            follows_by = bool(by and not name)

    @cached_property
    def _lines(self) -> list[tuple[LexborNode, str]]:
        return list(self._lines_after_headline())

    @cached_property
    def _microdata(self) -> list[tuple[LexborNode, list[str]]]:
        nodes = self._tree.css("[itemprop]")[:_MAX_PROPERTIES]
        return [(node, (node.attrs.get("itemprop") or "").split()) for node in nodes]

    def _marked(self, *wanted: str) -> list[LexborNode]:
        nodes = [node for node, names in self._microdata if any(name in names for name in wanted)]
        return nodes[:_MAX_CANDIDATES]

    def _marked_date(self) -> str:
        nodes = self._marked("datePublished", "dateCreated")
        return next((day for node in nodes if (day := _value(node)) and self._is_own(node)), "")

    def _date_by_headline(self) -> str:
        for lines in (self._lines, self._lines_before_headline()):
            label = ""
            for node, text in lines:
                is_time = node.tag == "time"
                day = _value(node) if is_time else parse_date(text) if _is_dateline(text) else ""
                if day and _is_publication(node, f"{label} {text}"):
                    return day if self._is_own(node) else ""
                label = "" if day else text[-30:]
        return ""

    def _first_time(self) -> str:
        """A post's footer, or the first post of a discussion."""
        times = self._tree.tags("time")[:_MAX_CANDIDATES]
        if len(times) > 1 and not self._own_paths and self._headline is None:
            return ""  # A front page.
        for node in times:
            day = _value(node)
            before = node.prev.text()[-30:] if node.prev else ""
            if not day or not _is_publication(node, f"{before} {node.text()}"):
                continue
            if self._is_own(node):
                return day
            if not any(box.tag in _UNREAD for box in _ancestors(node, _MAX_ANCESTORS)):
                break  # What follows a comment or a teaser is more of the same.
        return ""

    def _classed_date(self) -> str:
        """Only the first counts, as later ones are those of replies and teasers."""
        node = self._tree.css_first(_DATE_CLASSES)
        # A note of an edit may be nested in it.
        if node is None or len(text := node.text(deep=False).strip() or node.text().strip()) > _LINE:
            return ""
        before = node.prev.text()[-30:] if node.prev else ""
        is_publication = not _is_sentence(text) and _is_publication(node, f"{before} {text}")
        return _value(node) if is_publication and self._is_own(node) else ""

    def _lines_after_headline(self) -> Iterator[tuple[LexborNode, str]]:
        """Short texts and their elements, up to the body of the text or to another page's headline."""
        prose = 0
        for node in islice(_following(self._headline), _NODES_AFTER):
            tag = node.tag
            if tag == "time":
                yield node, node.text()[:_LINE].strip()
            elif tag in _HEADINGS and self._has_teaser_link(node):
                return
            elif (text := node.text_content) and (text := " ".join(text.split())) and node.parent:
                if len(text) <= _LINE:
                    yield node.parent, text
                elif (prose := prose + len(text)) > _LEAD:
                    return

    def _lines_before_headline(self) -> Iterator[tuple[LexborNode, str]]:
        """Only within the headline's own box, as the head of a site may show today's date."""
        box = self._headline.parent if self._headline else None
        if self._headline is None or box is None or box.tag == "body":
            return
        for node in islice(box.traverse(include_text=True), _NODES_BEFORE):
            if node.mem_id == self._headline.mem_id:
                return
            if node.parent and 0 < len(text := (node.text_content or "").strip()) <= _LINE:
                yield node.parent, text

    def _is_own(self, node: LexborNode) -> bool:
        is_small, has_scope = True, False
        for box in (node, *_ancestors(node, _MAX_ANCESTORS)):
            tag, attributes = box.tag, box.attributes
            if box is not node and not has_scope and (scope := attributes.get("itemtype")):
                has_scope = True
                if "itemprop" in node.attrs and not is_page_type(scope):
                    return False
            if box.mem_id in self._around_headline or tag in ("body", "head", "main"):
                break
            names = _STATE.sub("", f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:500])
            if tag in ("aside", "nav") or _ELSEWHERE.search(names):
                return False
            if tag == "footer" and not any(each.tag == "article" for each in _ancestors(box, 3)):
                return False
            is_small = is_small and len(box.text(strip=True)) <= _TEASER
            if (is_small or tag == "article" or "itemtype" in attributes) and self._is_entry(
                box, is_small and (tag in _ROWS or "itemprop" not in node.attrs)
            ):
                return False
        return True

    def _is_entry(self, box: LexborNode, is_small: bool) -> bool:
        """Whether it stands for another page."""
        neighbours = _neighbours(box)
        headings = [*box.css("h1, h2, h3")[:1], *(node for node in neighbours if node.tag in ("h2", "h3"))]
        if any(map(self._has_teaser_link, headings)):
            return True
        if not is_small:
            return False
        links = [link for link in box.css("a")[:_MAX_CANDIDATES] if self._leads_away(link)]
        # In a row of dated entries, the shortest link is a headline.
        twins = [node for node in neighbours if node.tag == box.tag in _ROWS]
        is_row = any(map(_is_dated, twins)) and _is_dated(box)
        return any(is_row or _is_headline(link) for link in links)

    def _has_teaser_link(self, heading: LexborNode) -> bool:
        link = heading.css_first("a") or next((n for n in _ancestors(heading, 3) if n.tag == "a"), None)
        return link is not None and self._leads_away(link)

    def _leads_away(self, link: LexborNode) -> bool:
        path = path_of(link.attrs.get("href") or "")
        if not path or _PROFILE.search(path) or "author" in (link.attrs.get("rel") or ""):
            return False
        if "#" in (link.attrs.get("href") or "") and _is_only_date(link.text()):
            return False  # A forum links the date of a post to its place in the thread.
        return not any(path.endswith(own) or own.endswith(f"/{path.lstrip('/')}") for own in self._own_paths)


def path_of(url: str) -> str:
    """Enough of a URL to tell whether two name the same page of a site, or of its mirror."""
    return _ORIGIN.sub("", url.strip().partition("#")[0]).rstrip("/").lower()


def _headline(tree: LexborHTMLParser, title: str) -> LexborNode | None:
    """Where there are several, the site's name is one, and the title repeats more of the other."""
    headings = tree.tags("h1")[:3]
    if len(headings) < 2:
        return headings[0] if headings else None
    return max(headings, key=lambda node: len(text) if (text := node.text().strip()) in title else 0)


def _value(node: LexborNode) -> str:
    get = node.attributes.get
    values = (get("datetime"), get("content"), get("title"))
    return next(filter(None, map(parse_date, filter(None, values))), "") or parse_date(node.text())


def _is_dateline(text: str) -> bool:
    return bool(YEAR.search(text)) and not _is_sentence(text)


def _is_only_date(text: str) -> bool:
    return len(text := text.strip()) <= _HEADLINE and bool(YEAR.search(text) and parse_date(text))


def _is_sentence(text: str) -> bool:
    words = [word for word in text.split() if word.isalpha() and word.islower()]
    if _PUBLISHED.search(text[:20]):
        return len(words) > 8
    return len(words) > 3 or (text.endswith((".", "。")) and bool(words))


def _is_publication(node: LexborNode, words: str) -> bool:
    """Its label is what stands before the year, and after any date before that."""
    label = YEAR.split(words)[0]
    around = node.parent.text(deep=False)[:_LEAD].strip() if node.tag == "time" and node.parent else ""
    if _OTHER_DATE.search(label) or _is_sentence(around):
        return False
    names = f"{_class_of(node)} {node.attrs.get('itemprop') or ''}"
    if _PUBLISHED.search(f"{label} {names}"):
        return True
    return not _OTHER_DATE.search(f"{names} {_class_of(node.parent)}".replace("-start", ""))


def _is_headline(link: LexborNode) -> bool:
    text = " ".join(link.text().split())
    return len(text) >= _HEADLINE and not parse_date(text[:_HEADLINE])


def _is_dated(node: LexborNode) -> bool:
    return node.css_first("time") is not None or bool(YEAR.search(node.text(separator=" ")[:_TEASER]))


def _class_of(node: LexborNode | None) -> str:
    return ((node.attributes.get("class") or "") if node else "")[:500]


def _ancestors(node: LexborNode | None, most: int) -> Iterator[LexborNode]:
    for _ in range(most):
        if node is None or (node := node.parent) is None or node.tag == "html":
            return
        yield node


def _neighbours(node: LexborNode) -> list[LexborNode]:
    """The elements just before and just after it."""
    before, after = node.prev, node.next
    if before is not None and before.is_text_node:
        before = before.prev
    if after is not None and after.is_text_node:
        after = after.next
    return [each for each in (before, after) if each is not None]


def _following(start: LexborNode | None) -> Iterator[LexborNode]:
    """The nodes after the end of `start`, in page order."""
    node, enters = start, False
    while node is not None:
        onward = node.first_child if enters else None
        while onward is None and node is not None:
            onward, node = node.next, node.parent
        if (node := onward) is not None:
            yield node
            enters = node.tag not in _UNREAD and node.tag != "time"
