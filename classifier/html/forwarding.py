"""Where a page sends its reader on to: by a meta tag, a `Refresh` header or a plain script."""

import re
from collections.abc import Iterator
from math import prod

from selectolax.lexbor import LexborHTMLParser

from classifier.page import Page
from classifier.urls import as_given, normalize_url, resolve_url

MOST_SECONDS = 10
_STUB_LENGTH, _STUB_LINKS, _SHELL_LENGTH = 400, 3, 150
_SCRIPT_LENGTH, _MOST_SCRIPTS = 2000, 20

_REFRESH = re.compile(r"\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`$]*+`)|/\*.*?\*/|(?://|<!--)[^\n]*""", re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
# In what follows, each string has been replaced by its number, between NULs.
_STRING = r"\0(\d+)\0"
_MOVE = re.compile(
    r"(?<![\w.$,])(?<!var )(?<!let )(?<!const )(?<!, )(?:(?:window|document|self|top|parent)\.)*location"
    rf"(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*(?:(?:window\.)?location\.origin\s*\+\s*)?(?:{_STRING}|([\w$]+))"
    r"(?:\s*\+\s*(?:window\.)?location\.(?:hash|search))*[ \t]*(?:[;)},\r\n]|$)"
)
_CONDITION = re.compile(r"\b(?:if|switch|while|for|catch|class)\b|\?|&&|\|\|")
_FUNCTION = re.compile(r"\)\s*\{|=>")
_NAMED = re.compile(r"\bfunction\s+([\w$]+)")
_CALLED_AT_ONCE = re.compile(
    rf"(?:(?:setTimeout|ready|\$|jQuery)\s*\(|onload\s*=|^\s*[(!]|\(\s*{_STRING}\s*,)\s*(?:function\b|\(\s*\)\s*=>)"
)
_DELAY = re.compile(r",\s*(\d[\d\s*e]{0,30})\)")


def read_refresh(content: str) -> tuple[float, str]:
    """The seconds and the target of a meta tag or header. The target is empty if the page only reloads."""
    if not (parts := _REFRESH.match(content)):
        return 0, ""
    seconds, target = float(parts[1].partition(".")[0] or 0), parts[2]
    return seconds, target[1:].partition(target[0])[0] if target[:1] in ("'", '"') else target.strip()


def _is_stub(page: Page) -> bool:
    """Whether it has no content of its own."""
    return len(page.text) < _STUB_LENGTH and sum(not link.in_menu for link in page.links) <= _STUB_LINKS


def forward_of(page: Page, refresh_header: str | None = None) -> str | None:
    """The normalised URL that a stub leads to within a few seconds. None for any other page."""
    seconds, target = read_refresh(refresh_header or "")
    url = page.forward or (resolve_url(page.url, target) if target and seconds <= MOST_SECONDS else None)
    own = normalize_url(page.url) or ""
    return url if url and as_given(url) != as_given(own) and _is_stub(page) else None


def find_forward(tree: LexborHTMLParser, text: str) -> str:
    """As the markup spells it. Only a page with next to no `text` is asked."""
    if len(text) >= _STUB_LENGTH:
        return ""
    meta = tree.css_first("meta[http-equiv=refresh i]")
    seconds, target = read_refresh((meta.attrs.get("content") or "") if meta is not None else "")
    # Most readers never follow one in <noscript>, so even a little text is the page's own.
    stays = len(text) >= _SHELL_LENGTH and tree.css_first("noscript meta[http-equiv=refresh i]") is not None
    if target and seconds <= MOST_SECONDS and not stays:
        return target
    on_load = (tree.body.attrs.get("onload") or "") if tree.body is not None else ""
    return next(filter(None, (_target_of_script(f"{script}\n;{on_load}") for script in _scripts(tree))), "")


def _scripts(tree: LexborHTMLParser) -> Iterator[str]:
    """The last is empty, for a page that has only an `onload`."""
    for node in tree.css("script:not([src])")[:_MOST_SCRIPTS]:
        if (kind := (node.attrs.get("type") or "").lower()) in ("", "module") or "script" in kind:
            yield node.text()
    yield ""


def _target_of_script(script: str) -> str:
    """A move counts only if nothing has to happen for it, such as a click or a test of the browser."""
    if len(script) > _SCRIPT_LENGTH or "location" not in script:
        return ""
    strings: list[str] = []

    def numbered(match: re.Match[str]) -> str:
        if not match[1]:
            return " "
        strings.append(_ESCAPE.sub(lambda each: each[3] or chr(int(each[1] or each[2], 16)), match[1][1:-1]))
        return f"\0{len(strings) - 1}\0"

    code = _STRING_OR_COMMENT.sub(numbered, script.replace("\0", ""))
    if _CONDITION.search(code) or not _is_soon(code) or not _are_all_called(code, strings):
        return ""
    if not (move := _MOVE.search(code)):
        timed = re.search(rf"setTimeout\s*\(\s*{_STRING}", code)
        return _target_of_script(strings[int(timed[1])]) if timed else ""
    if move[2]:
        move = re.search(rf"(?<![\w.$]){re.escape(move[2])}\s*=\s*{_STRING}\s*(?:[;,\n]|$)", code)
    return strings[int(move[1])] if move else ""


def _is_soon(code: str) -> bool:
    """A delay that cannot be read may be any."""
    try:
        delays = [prod(map(float, delay.split("*"))) for delay in _DELAY.findall(code)]
    except ValueError:
        return False
    return len(delays) >= code.count("setTimeout") and max(delays, default=0) <= 1000 * MOST_SECONDS


def _are_all_called(code: str, strings: list[str]) -> bool:
    events = _CALLED_AT_ONCE.findall(code)
    called = sum(not each or strings[int(each)] in ("load", "DOMContentLoaded") for each in events)
    spelt_out = re.sub(_STRING, lambda each: strings[int(each[1])], code)
    for name in map(re.escape, _NAMED.findall(code)):
        called += bool(
            re.search(rf"(?:setTimeout\s*\(|onload\s*=)\s*{name}\b|(?:^|[;}}])\s*{name}\(\)", spelt_out)
        )
    return called >= len(_FUNCTION.findall(code))
