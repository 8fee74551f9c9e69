"""Tell furniture (menus, footers, banners) from content, by the names that a page gives its elements."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from selectolax.lexbor import LexborNode


class Furniture(IntEnum):
    NO = 0
    LIKELY = 1
    """Often furniture, but it is taken as content if the page has little else."""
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
_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu"}
)
_LETTERS_ONLY = bytes(byte if chr(byte).isalpha() else 32 for byte in range(256)).lower()
# "has-sidebar" and "tag-social" describe the content; they do not name furniture.
_DESCRIBING = re.compile(r"(?<!\S)(?:is|tag|category)-\S*|(?<![a-z])(?:has|with|without|no|not)[-_]\S*")
_WORD_JOINT = re.compile(r"(?=[A-Z])(?<=[a-z])")
_NOTICE_NAME = re.compile("cookie|consent|gdpr|onetrust|cmplz|cky|dialog|modal|popup|signup|subscribe")
_CHAPTER_CLASS = re.compile(r"section|(?:ref)?sect\d|chapter|refentry")
_MENU_LINKS = 3
_NAME_LENGTH = 200
_TELLING_ATTRIBUTES = frozenset({"id", "role", "hidden", "style"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


def furniture_by_attributes(attributes: Mapping[str, str | None]) -> Furniture:
    name = attributes.get("class")
    found = _by_name(name[:_NAME_LENGTH]) if name else _NO
    if _TELLING_ATTRIBUTES.isdisjoint(attributes):
        return found
    if attributes.get("role") in _ROLES:
        return Furniture.SURE
    if (name := attributes.get("id")) and (by_id := _by_name(name[:_NAME_LENGTH])) > found:
        return by_id
    if not found and ("hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style") or "")):
        return Furniture.LIKELY
    return found


def is_notice(tag: str | None, attributes: Mapping[str, str | None]) -> bool:
    """Whether this piece of furniture speaks to the visitor, as a banner or a dialog does."""
    names = " ".join(attributes.get(key) or "" for key in ("id", "class", "role")).lower()
    return tag in ("dialog", "noscript") or bool(_NOTICE_NAME.search(names))


def is_chapter(node: LexborNode) -> bool:
    """A manual names its sections for their subjects, which may well be cookies, menus or comments."""
    if names := node.attrs.get("class"):
        return bool(_CHAPTER_CLASS.fullmatch(names))
    return node.tag == "section" and node.parent is not None and node.parent.tag == "section"


def is_site_header(header: LexborNode) -> bool:
    """The header of an article has its title, or few links."""
    return header.css_first("h1, h2, main") is None and len(header.css("a")) >= _MENU_LINKS


def lists_other_pages(node: LexborNode) -> bool:
    """A table of an article's own sections is furniture. One of a chapter's pages is what it has to offer."""
    if "toc" not in f"{node.attrs.get('class')} {node.id}".lower().split():
        return False
    return node.css_first('a[href]:not([href*="#"])') is not None


@lru_cache(maxsize=1 << 14)
def _by_name(name: str) -> Furniture:
    encoded = name.encode()
    if not encoded.islower():
        name = _WORD_JOINT.sub("-", name)
        encoded = name.encode()
    if _NAME_SET.isdisjoint(encoded.translate(_LETTERS_ONLY).split()):
        return _NO
    # A class with a colon or a bracket is a style written inline, such as "top-[var(--nav)]".
    naming = " ".join(part for part in name.lower().split() if not (":" in part or "[" in part))
    naming = _DESCRIBING.sub("", naming)
    words = naming.encode().translate(_LETTERS_ONLY).split()
    return max(map(_NAMES.__getitem__, _NAME_SET.intersection(words)), default=_NO)
