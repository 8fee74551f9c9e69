"""A page's main text as bare HTML, which keeps its headings, lists, tables, code and links."""

import re
from bisect import bisect_left, bisect_right
from html import escape
from itertools import accumulate
from urllib.parse import quote

import numpy as np
from selectolax.lexbor import LexborNode

from classifier.arrays import Flags
from classifier.html.blocks import Blocks
from classifier.urls import Resolve

_INLINE = {"a": "a", "b": "strong", "strong": "strong", "u": "", "big": ""}
_INLINE |= dict.fromkeys(("em", "i", "cite", "dfn"), "em") | dict.fromkeys(
    ("code", "tt", "kbd", "samp"), "code"
)
_KEPT = "h1 h2 h3 h4 h5 h6 p ul ol li dl dt dd table tr th td pre blockquote"
_BLOCKS = {tag: tag for tag in _KEPT.split()} | {"xmp": "pre", "listing": "pre"}
_NUMBERS = {"td": ("colspan", "rowspan"), "th": ("colspan", "rowspan"), "ol": ("start",)}
_NUMBER = re.compile(r"[2-9]|[1-9][0-9]{1,5}")
_LANGUAGE = re.compile(
    r"\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text|plain)([a-z][a-z0-9+#]{0,19})"
)
_PREFORMATTED = re.compile("(<pre>.*?</pre>)", re.DOTALL)


def structure_of(blocks: Blocks, kept: Flags, resolve: Resolve) -> str:
    if not kept.any():
        return ""
    outline, starts = blocks.outline, blocks.outline.block_starts
    is_kept = np.append(False, kept).repeat(np.diff([0, *starts, len(outline.parts)])).tolist()
    # The parser leaves no NUL in text.
    texts = [
        part if wanted and part != "¶" else "" for part, wanted in zip(outline.parts, is_kept, strict=True)
    ]
    pieces = escape("\0".join(texts), quote=False).split("\0")
    sizes = [0, *accumulate(map(len, map(str.strip, texts)))]
    before, after = [""] * len(pieces), [""] * len(pieces)
    breaks = {0}
    # The outer elements come first. These are where the latest row and the latest piece of code start.
    row_start = code_start = len(pieces)
    for start, end, tag, node in reversed(outline.spans):
        if sizes[start] == sizes[end] and not (tag in ("td", "th") and start >= row_start):
            continue
        if end > code_start:
            continue
        if tag in _INLINE:
            name = _INLINE[tag]
            if tag != "a" and end > start + 1 and bisect_right(starts, start) < bisect_left(starts, end):
                continue  # Markdown has no emphasis or inline code across blocks.
            opening = _link(node, resolve) if tag == "a" else name and f"<{name}>"
        else:
            name = _BLOCKS.get(tag, "div")
            opening = f"<{name}{_numbers(node, _NUMBERS[tag])}>" if tag in _NUMBERS else f"<{name}>"
            breaks.update((start, end))
        closing = opening and f"</{name}>"
        if name == "tr":
            row_start = start
        elif name == "pre":
            opening, closing = f"<pre><code{_language(node)}>", "</code></pre>"
        elif name == "div" and before[start].endswith(opening) and after[end - 1].startswith(closing):
            continue
        if name in ("pre", "code"):
            code_start = start
        before[start] += opening
        after[end - 1] = closing + after[end - 1]
    for start in blocks.starts[kept][1:].tolist():
        if start not in breaks:
            before[start] = ("<div></div>" if start in outline.blank_lines else "<br>") + before[start]
    markup = "".join(map("".join, zip(before, pieces, after, strict=True)))
    return "".join(
        each if number % 2 else " ".join(each.split())
        for number, each in enumerate(_PREFORMATTED.split(markup))
    )


def _link(node: LexborNode, resolve: Resolve) -> str:
    """A link to a place on the same page is left out."""
    address, mark, fragment = (node.attrs.get("href") or "").strip().partition("#")
    url = address if address.startswith("mailto:") else address and resolve(address)
    return f'<a href="{escape(url)}{mark}{quote(fragment, "%/:=&")}">' if url else ""


def _numbers(node: LexborNode, names: tuple[str, ...]) -> str:
    values = node.attributes
    return "".join(f' {name}="{values[name]}"' for name in names if _NUMBER.fullmatch(values.get(name) or ""))


def _language(pre: LexborNode) -> str:
    outer = pre.parent
    nodes = (pre.css_first("code"), pre, outer, outer.parent if outer is not None else None)
    found = _LANGUAGE.search(" ".join(node.attrs.get("class") or "" for node in nodes if node is not None))
    return f' class="language-{found[1]}"' if found else ""
