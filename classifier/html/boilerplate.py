"""Find the part of a page that is its content, and cut menus, footers and banners out of it."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

_FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "dialog", "menu"})
_FURNITURE_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu"}
)
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:(?:top|main|sub|side|site|mega)?(?:nav|menu)(?:bar|igation|header|footer|s)?"
    r"|footer|masthead|sidebar|breadcrumbs?|cookies?|consent|gdpr|onetrust|modal|popup|share|sharing|social"
    r"|related|recommended|newsletter|subscribe|signup|promo|ads?|advert\w*|sponsored|pagination|pager|toolbar"
    r"|comments|respond|disqus|toc|skip|sr-only|screen-reader|visually-?hidden|site-header|topbar"
    r"|author-(?:box|bio)|byline|cta)(?![a-z])"
)
# "has-sidebar" and "tag-social" describe the content; they do not name furniture.
_DESCRIBING_CLASS = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category)[-_]\S*")
_WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CONTAINERS = "div, section, ul, header, form, table, nav, aside, footer, dialog, menu, main, article"

# Something named like furniture that holds this share of the text is a wrapper around the content.
_WRAPPER_SHARE = 0.5
# A marked main part is believed if it has this share of what is left.
_MAIN_SHARE = 0.4


def find_content(body: LexborNode) -> LexborNode:
    """Detach the furniture from `body`, and return the node that holds the main text."""
    furniture, marked = [], []
    for node in body.css(_CONTAINERS):
        tag, attributes = node.tag, node.attributes
        if tag in ("main", "article") or attributes.get("role") == "main":
            marked.append(node)
        elif tag in _FURNITURE_TAGS or (attributes and _is_furniture(attributes)):
            furniture.append(node)
    if furniture:
        _detach(furniture, body)
    return _main_part(marked, body) if marked else body


def _is_furniture(attributes: dict[str, str | None]) -> bool:
    get = attributes.get
    return bool(
        ((name := get("class")) and _names_furniture(name[:300]))
        or ((name := get("id")) and _names_furniture(name[:300]))
        or get("role") in _FURNITURE_ROLES
        or "hidden" in attributes
        or ((style := get("style")) and _HIDDEN_STYLE.search(style))
    )


@lru_cache(maxsize=1 << 15)
def _names_furniture(name: str) -> bool:
    return bool(_FURNITURE_NAME.search(_DESCRIBING_CLASS.sub("", _WORD_JOINT.sub("-", name).lower())))


def _detach(furniture: list[LexborNode], body: LexborNode) -> None:
    limit = _WRAPPER_SHARE * _text_size(body)
    # Innermost first: each piece of text is then measured about once, and a wrapper without its menus.
    for node in reversed(furniture):
        if node.tag == "nav" or _text_size(node) <= limit or _is_mostly_links(node):
            # Not recursive, so that the links inside can still be read.
            node.decompose(recursive=False)


def _is_mostly_links(node: LexborNode) -> bool:
    return sum(map(_text_size, node.css("a"))) > 0.7 * _text_size(node) and node.css_first("h1, main") is None


def _main_part(marked: list[LexborNode], body: LexborNode) -> LexborNode:
    """The innermost marked part that holds most of the text."""
    content, needed = body, _MAIN_SHARE * _text_size(body)
    attached = {node.mem_id for node in body.css("main, article, [role=main]")}
    for node in marked[:50]:
        if node.mem_id in attached and (size := _text_size(node)) > needed:
            content, needed = node, max(needed, 0.6 * size)
    return content


def _text_size(node: LexborNode) -> int:
    text = node.text(skip_empty=True)
    return len(text) - text.count(" ") - text.count("\t")
