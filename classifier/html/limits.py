"""Refuse pages that would take absurd time or memory to parse. The parser cannot be interrupted.

Its cost can grow with the square of a page's tags. A quick look shows that nearly every page is safe even
at worst. The few others are first parsed on trial, by a process that stops itself at the limits.
"""

import re
import subprocess
import sys
from collections import Counter

from classifier.errors import PageRefusedError
from classifier.html import trial

MAX_PAGE_BYTES = 32 << 20
MAX_TAGS = 500_000
MAX_DEPTH = 5000

_SAFE_TAGS = 20_000
_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+"[^"]*+"?|=\s*+'[^']*+'?|=)*+"""
# The parser copies an unclosed one of these into every later block. It always matches, so it scans once.
_FORMATTING = re.compile(
    rb"<(?=[abcefinstuABCEFINSTU])(?i:(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
    rb"(" + _ATTRIBUTES + rb")(>[^<]*+</\1>)?)"
)
_COPIES_OF_A_TAG = 3
_NODE_BYTES, _ATTRIBUTE_BYTES = 400, 160
_LONG_STRETCH = 8192
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z][^\s/>]*+(?:[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+){1000}"""
)


def encode_within_limits(html: str) -> bytes:
    """The page as the parser takes it. Raises PageRefusedError if it is past a limit."""
    data = html[: MAX_PAGE_BYTES + 1].encode("utf-8", "replace")
    if len(data) > MAX_PAGE_BYTES:
        raise PageRefusedError(f"The page is larger than {MAX_PAGE_BYTES >> 20} MiB.")
    tags = data.count(b"<")
    if tags > MAX_TAGS:
        raise PageRefusedError(f"The page has more than {MAX_TAGS:,} tags.")
    if tags > _SAFE_TAGS or tags * _bytes_copied_per_block(data) > trial.MAX_BYTES or _has_crowded_tag(data):
        _parse_on_trial(data)
    return data


def refuse_depth() -> PageRefusedError:
    return PageRefusedError(f"The page's tags are nested, or left unclosed, more than {MAX_DEPTH:,} deep.")


def _bytes_copied_per_block(data: bytes) -> int:
    """At worst. Only one link is open at a time."""
    unclosed = Counter(
        (name, attributes) for name, attributes, closed in _FORMATTING.findall(data) if not closed
    )
    total = largest_link = 0
    for (name, attributes), count in unclosed.items():
        size = (
            _NODE_BYTES + 2 * len(attributes) + _ATTRIBUTE_BYTES * len(attributes.replace(b"/", b" ").split())
        )
        if name in b"aA":
            largest_link = max(largest_link, size)
        else:
            total += size * min(count, _COPIES_OF_A_TAG)
    return total + largest_link


def _has_crowded_tag(data: bytes) -> bool:
    """Each attribute is compared with all before it. Thousands of them leave a stretch with no bracket."""
    starts = {
        data.rfind(b"<", 0, offset)
        for offset in range(0, len(data) - _LONG_STRETCH, _LONG_STRETCH)
        if data.find(b"<", offset, offset + _LONG_STRETCH) < 0
    }
    return any(_CROWDED_TAG.match(data, max(start, 0)) for start in starts)


def _parse_on_trial(data: bytes) -> None:
    status = subprocess.run(
        [sys.executable, "-P", trial.__file__], input=data, capture_output=True
    ).returncode
    if status == trial.TOO_SLOW:
        raise PageRefusedError(
            "The page's tags are so nested or crowded that parsing it would take too long."
        )
    if status != 0:
        raise PageRefusedError(
            "The page has so many unclosed tags that parsing it would take too much memory."
        )
