"""Refuse pages that would take absurd time or memory to parse. The parser cannot be interrupted.

Its cost can grow with the square of a page's tags. A quick look shows that nearly every page is safe even
at worst. The few others are first parsed on trial, by a process that stops itself at the limits.
"""

import re
import sys
from collections import Counter
from functools import cache
from itertools import repeat

import numpy as np

from classifier.arrays import Flags, Integers
from classifier.errors import PageRefusedError
from classifier.html import trial

MAX_PAGE_BYTES = 32 << 20
MAX_TAGS = 500_000
MAX_DEPTH = 5000

_SAFE_TAGS = 20_000
_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+"[^"]*+"?|=\s*+'[^']*+'?|=)*+"""
# The parser copies an unclosed one of these into every later block.
_FORMATTING_NAMES = b"a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
# The last group matches if it is closed with only text and plain spans inside.
_FORMATTING = re.compile(
    rb"<(?i:(%b))(?=[\s/>])(%b)(>[^<]*+(?:<span(?: [^<>=]*+=\"[^<>\"]*+\")?+>[^<]*+</span>[^<]*+)*+</\1>)?"
    % (_FORMATTING_NAMES, _ATTRIBUTES)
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
    is_bracket = np.frombuffer(data, np.uint8) == ord("<")
    tags = np.count_nonzero(is_bracket)
    if tags > MAX_TAGS:
        raise PageRefusedError(f"The page has more than {MAX_TAGS:,} tags.")
    starts = is_bracket.nonzero()[0]
    if tags > _SAFE_TAGS or _may_copy_too_much(data, starts) or _has_crowded_tag(data, starts):
        _parse_on_trial(data)
    return data


def refuse_depth() -> PageRefusedError:
    return PageRefusedError(f"The page's tags are nested, or left unclosed, more than {MAX_DEPTH:,} deep.")


def _may_copy_too_much(data: bytes, starts: Integers) -> bool:
    """At worst, every tag starts a block. Only one link is open at a time."""
    unclosed: list[tuple[bytes, bytes]] = []
    # What looks like a tag may lie within another, so that reading them all could take the square too.
    left_to_read = 4 * len(data)
    for tag in filter(None, map(_FORMATTING.match, repeat(data), _formatting_starts(data, starts))):
        name, attributes, closed = tag.groups()
        if not closed:
            unclosed.append((name, attributes))
        left_to_read -= len(attributes)
        if left_to_read < 0:
            return True
    total = largest_link = 0
    for (name, attributes), count in Counter(unclosed).items():
        size = (
            _NODE_BYTES + 2 * len(attributes) + _ATTRIBUTE_BYTES * len(attributes.replace(b"/", b" ").split())
        )
        if name in b"aA":
            largest_link = max(largest_link, size)
        else:
            total += size * min(count, _COPIES_OF_A_TAG)
    return len(starts) * (total + largest_link) > trial.MAX_BYTES


def _formatting_starts(data: bytes, starts: Integers) -> list[int]:
    """Those of `starts` whose next two bytes may begin a formatting tag."""
    codes = np.frombuffer(data, np.uint8)
    first, second = codes.take(starts + 1, mode="clip"), codes.take(starts + 2, mode="clip")
    found: list[int] = starts[_formatting_openings()[first, second]].tolist()
    return found


@cache
def _formatting_openings() -> Flags:
    table = np.zeros((256, 256), bool)
    for name in _FORMATTING_NAMES.split(b"|"):
        seconds = name[1:2] + name[1:2].upper() or b" \t\n\v\f\r/>"
        table[np.ix_([name[0], name.upper()[0]], list(seconds))] = True
    return table


def _has_crowded_tag(data: bytes, starts: Integers) -> bool:
    """Each attribute is compared with all before it. Thousands of them leave a stretch with no bracket."""
    stretches = np.concatenate([starts[1:], [len(data)]]) - starts
    return any(map(_CROWDED_TAG.match, repeat(data), starts[stretches > _LONG_STRETCH].tolist()))


def _parse_on_trial(data: bytes) -> None:
    import subprocess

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
