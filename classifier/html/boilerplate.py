"""Tell furniture (menus, footers, banners) from content, by the names that a page gives its elements."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from selectolax.lexbor import LexborNode

Attributes = Mapping[str, str | None]


class Furniture(IntEnum):
    NO = 0
    LIKELY = 1
    SURE = 2


def _words(text: str, furniture: Furniture) -> dict[bytes, Furniture]:
    return dict.fromkeys(text.encode().split(), furniture)


_NAMES = _words(
    """sidebar related recommended recommendations promo ad ads advert advertisement sponsored toolbar toc
    comments respond disqus modal popup dropdown byline cta author share sharing sharedaddy social
    facets filters buttons btn quantity""",
    Furniture.LIKELY,
) | _words(
    """nav navbar navigation topnav subnav sidenav mainnav menu menubar submenu megamenu topbar masthead
    navheader navfooter navlinks navbox footer breadcrumb breadcrumbs
    pagination pager skip newsletter subscribe signup
    cookie cookies consent gdpr onetrust cookiebot cmplz cky""",
    Furniture.SURE,
)
_NO = Furniture.NO  # Reading it from the class costs as much as the test that returns it.
_NAME_SET = frozenset(_NAMES)
_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu"})
_LETTERS_ONLY = bytes(byte if chr(byte).isalpha() else 32 for byte in range(256)).lower()
# "has-sidebar" and "tag-social" describe the content, and "top-[var(--nav)]" is a style written inline.
_NO_NAME = re.compile(
    r"(?<!\S)(?:\S*[:\[]|(?:is|tag|category)-)\S*|(?<![a-z])(?:has|with|without|no|not)[-_]\S*"
)
_WORD_JOINT = re.compile(r"(?=[A-Z])(?<=[a-z])")
_WORD = re.compile(r"[^\W\d_]+")
_NOTICE_NAME = re.compile("cookie|consent|gdpr|onetrust|cmplz|cky|dialog|modal|popup|signup|subscribe")
_WORDY_NAME = re.compile("comment|respond|disqus|footer|promo|author")
_COMMENTS_NAME = re.compile(r"(?<![a-z])(?:comments|disqus)(?![a-z])")
_CHAPTER_CLASS = re.compile(r"section|(?:ref)?sect\d|chapter|refentry")
_UNSEEN_CLASS = re.compile(
    r"sr-only|screen-reader|visually-?hidden|material-(?:icons|symbols)|mw-editsection"
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_SURE_TAGS = frozenset({"nav", "footer", "dialog"})
_MENU_LINKS = 3
# Sizes are in characters.
_LEAST_SIZE = {Furniture.LIKELY: 1, Furniture.SURE: 300}
_BUTTON_LENGTH = 30
_SENTENCE_LENGTH = 40
_PROSE_PER_LINK = {Furniture.LIKELY: 25, Furniture.SURE: 100}
_NAME_LENGTH = 200
_TELLING_ATTRIBUTES = frozenset({"id", "role", "hidden", "style"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


def furniture_by_attributes(attributes: Attributes) -> Furniture:
    name = attributes.get("class")
    found = _by_name(name[:_NAME_LENGTH]) if name else _NO
    if _TELLING_ATTRIBUTES.isdisjoint(attributes):
        return found
    if attributes.get("role") in _ROLES:
        return Furniture.SURE
    if (name := attributes.get("id")) and (by_id := _by_name(name[:_NAME_LENGTH])) > found:
        return by_id
    if not found and (is_hidden(attributes) or attributes.get("role") == "complementary"):
        return Furniture.LIKELY
    return found


def is_hidden(attributes: Attributes) -> bool:
    return "hidden" in attributes or bool((style := attributes.get("style")) and _HIDDEN_STYLE.search(style))


def is_unseen(attributes: Attributes) -> bool:
    """Of a piece of a line: it is the name of an icon, or a hint for screen readers."""
    name = attributes.get("class")
    return bool(name and _UNSEEN_CLASS.search(name, 0, _NAME_LENGTH))


def may_hold_content(node: LexborNode, furniture: Furniture) -> bool:
    """A name can mislead, so what has the page's title is read, and so is what may be prose."""
    if furniture is Furniture.SURE and (node.tag in _SURE_TAGS or is_notice(node.tag, node.attributes)):
        return node.css_first("h1, main") is not None
    size = len(node.text(strip=True))
    if size < _LEAST_SIZE[furniture]:
        return size > 0 and node.css_first("h1") is not None
    return size > _PROSE_PER_LINK[furniture] * len(node.css("a")) or node.css_first("h1, main") is not None


def is_heading_button(button: LexborNode) -> bool:
    """Such as a question that unfolds its answer."""
    parent = button.parent
    return (parent is not None and parent.tag in HEADINGS) or len(button.text(strip=True)) > _BUTTON_LENGTH


def is_notice(tag: str | None, attributes: Attributes) -> bool:
    """Whether this piece of furniture speaks to the visitor, as a banner or a dialog does."""
    names = f"{attributes.get('id')} {attributes.get('class')} {attributes.get('role')}".lower()
    return tag in ("dialog", "noscript") or bool(_NOTICE_NAME.search(names))


def is_never_the_story(attributes: Attributes) -> bool:
    """Whether this piece of furniture is of a sort that has long prose of its own."""
    names = f"{attributes.get('id')} {attributes.get('class')}".lower()
    return is_hidden(attributes) or is_notice("", attributes) or bool(_WORDY_NAME.search(names))


def holds_comments(attributes: Attributes) -> bool:
    return bool(_COMMENTS_NAME.search(naming_part(f"{attributes.get('id')} {attributes.get('class')}")))


def is_chapter(node: LexborNode) -> bool:
    """A text names its sections for their subjects, which may well be cookies, menus or related species."""
    names = node.attrs.get("class")
    if names and _CHAPTER_CLASS.fullmatch(names):
        return True
    if not names and node.tag == "section" and node.parent is not None and node.parent.tag == "section":
        return True
    level = _opening_heading(node)
    if level is None or not _has_a_paragraph(node):
        return False
    siblings = (_element_from(node.prev, "prev"), _element_from(node.next, "next"))
    return any(each and each.tag == node.tag and _opening_heading(each) == level for each in siblings) or (
        not names and _is_named_for_its_heading(node)
    )


def _opening_heading(node: LexborNode) -> str | None:
    first = _element_from(node.first_child, "next")
    return first.tag if first is not None and first.tag in HEADINGS else None


def _has_a_paragraph(node: LexborNode) -> bool:
    """Of its own, with nothing around it. Comments and teasers each have a box."""
    paragraphs = (child for child in node.iter() if child.tag == "p")
    return any(len(paragraph.text(deep=False)) > _SENTENCE_LENGTH for paragraph in paragraphs)


def _is_named_for_its_heading(node: LexborNode) -> bool:
    heading = _element_from(node.first_child, "next")
    words = _WORD.findall(heading.text().lower()) if heading else []
    return len(words) > 1 and words == _WORD.findall((node.id or "").lower())


def _element_from(node: LexborNode | None, direction: str) -> LexborNode | None:
    while node is not None and not node.is_element_node:
        node = getattr(node, direction)
    return node


def is_site_header(header: LexborNode) -> bool:
    """The header of an article has its title, or few links."""
    return header.css_first("h1, h2, main") is None and len(header.css("a")) >= _MENU_LINKS


def lists_other_pages(node: LexborNode) -> bool:
    """A table of an article's own sections is furniture. One of a chapter's pages is what it has to offer."""
    if "toc" not in f"{node.attrs.get('class')} {node.id}".lower().split():
        return False
    return node.css_first('a[href]:not([href*="#"])') is not None


def naming_part(names: str) -> str:
    """What says in an element's classes or id which part of the page it is, in small letters."""
    return _NO_NAME.sub("", _WORD_JOINT.sub("-", names).lower())


@lru_cache(maxsize=1 << 14)
def _by_name(name: str) -> Furniture:
    encoded = name.encode()
    if not encoded.islower():
        name = _WORD_JOINT.sub("-", name)
        encoded = name.encode()
    if _NAME_SET.isdisjoint(encoded.translate(_LETTERS_ONLY).split()):
        return _NO
    words = naming_part(name).encode().translate(_LETTERS_ONLY).split()
    return max(map(_NAMES.__getitem__, _NAME_SET.intersection(words)), default=_NO)
