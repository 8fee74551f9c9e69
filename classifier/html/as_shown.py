"""Make a page's tree say what a browser shows before any script runs."""

import html
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_XHTML_START = re.compile(r"<\?xml|www\.w3\.org/1999/xhtml")
_START_LENGTH = 2000
_VOID_TAGS = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_EMPTY_TAG = re.compile(rf"""<(?!(?:{_VOID_TAGS})\b)([a-z][\w:]*+)((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+')*+)/>""")
_CDATA_OR_CODE = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_TEMPLATE_TAG = re.compile(r"<(/?)template(?=[\s>])([^<>]*+)>", re.IGNORECASE)
_SHADOW_ROOT = re.compile(r"\sshadowroot(?:mode)?\s*=\s*[\"']?(?:open|closed)", re.IGNORECASE)
_MAX_SHADOW_ROOTS = 500
_MAX_MOVED_CHARACTERS = 4 << 20
_MAX_FORMULAS = 5000
_FORMULA_BOX = re.compile(r"katex|mathjax|mjx|mwe-math", re.IGNORECASE)
_FORMULA_BOX_DEPTH = 3


def as_html(markup: str) -> str:
    """Rewrite what the parser would hide: the text after XHTML's empty tags, and declarative shadow roots."""
    if _XHTML_START.search(markup, 0, _START_LENGTH):
        markup = _EMPTY_TAG.sub(r"<\1\2></\1>", markup)
        if "<![CDATA[" in markup:
            markup = _CDATA_OR_CODE.sub(lambda found: found[0] if found[1] else html.escape(found[2]), markup)
    # Each search of the whole page takes a hundredth of a verdict's time.
    has_roots = "<template" in markup and ("shadowroot" in markup or "shadowRootMode" in markup)
    return _with_open_shadow_roots(markup) if has_roots else markup


def rearrange(tree: LexborHTMLParser) -> None:
    """The tree was parsed from what `as_html` gave."""
    if tree.tags("marquee"):
        _fill_slots(tree)
    for formula in tree.tags("math")[:_MAX_FORMULAS]:
        _show_once(formula)
    if any((script.attrs.get("type") or "").startswith("math/tex") for script in tree.tags("script")):
        _show_sources(tree)


def _with_open_shadow_roots(markup: str) -> str:
    """A marquee closes like a template, whatever is left open in it, but its content is part of the tree."""
    are_roots: list[bool] = []

    def renamed(tag: re.Match[str]) -> str:
        if tag[1]:
            return "</marquee>" if are_roots and are_roots.pop() else tag[0]
        are_roots.append(bool(_SHADOW_ROOT.search(tag[2])))
        return "<marquee shadow-root>" if are_roots[-1] else tag[0]

    return _TEMPLATE_TAG.sub(renamed, markup)


def _fill_slots(tree: LexborHTMLParser) -> None:
    """A host's children stand in its root's slots. One that finds no slot stays where it is."""
    left_to_move = _MAX_MOVED_CHARACTERS
    # Inner roots come first, so that the slots which are left in a root are its own.
    for root in reversed(tree.css("marquee[shadow-root]")[:_MAX_SHADOW_ROOTS]):
        if (host := root.parent) is None:
            continue
        # Moving a node copies it, and a child may be moved once for each host around it.
        if (left_to_move := left_to_move - len(host.html or "")) < 0:
            return
        children: dict[str, list[LexborNode]] = {}
        for child in host.iter(include_text=True):
            if child.mem_id != root.mem_id and not (child.is_empty_text_node and not children):
                name = child.attrs.get("slot") if child.is_element_node else None
                children.setdefault(name or "", []).append(child)
        for slot in root.css("slot:not([filled])"):
            assigned = children.pop(slot.attrs.get("name") or "", [])
            slot.attrs["filled"] = ""
            if not all(child.is_empty_text_node for child in assigned):
                for fallback in list(slot.iter(include_text=True)):
                    fallback.decompose(recursive=False)
                for child in assigned:
                    slot.insert_child(child)
                    child.decompose(recursive=False)


def _show_once(formula: LexborNode) -> None:
    """Typesetters add the formula's source, and a drawing of it made of letters."""
    for source in formula.css("annotation, annotation-xml"):
        source.decompose(recursive=False)
    box, outer = formula, formula.parent
    for _ in range(_FORMULA_BOX_DEPTH):
        if outer is None or not _FORMULA_BOX.search(f"{outer.tag} {outer.attrs.get('class')}"):
            break
        if outer.tag in ("span", "mjx-container", "mjx-assistive-mml"):
            box = outer
        outer = outer.parent
    if box is not formula:
        box.replace_with(" ".join(formula.text().split()))


def _show_sources(tree: LexborHTMLParser) -> None:
    """Until MathJax 2 has run, a formula is only in a script."""
    for script in tree.css('script[type^="math/tex"]')[:_MAX_FORMULAS]:
        before = script.prev
        is_drawn = (
            before is not None and before.is_element_node and "MathJax" in (before.attrs.get("class") or "")
        )
        if not (script.id or (is_drawn and before and before.text(strip=True))):
            script.replace_with(script.text())
