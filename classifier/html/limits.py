"""Refuse pages that would take absurd time or memory to parse. The parser cannot be interrupted.

Its cost can grow with the square of a page's tags. A quick look shows that nearly every page is safe even
at worst. The few others are first parsed on trial, by a process that stops itself at the limits.
"""

import re
from itertools import repeat

import numpy as np

from classifier.arrays import Integers
from classifier.errors import PageRefusedError
from classifier.html.formatting import copies_fit

MAX_PAGE_BYTES = 32 << 20
MAX_TAGS = 500_000
MAX_DEPTH = 5000
MAX_PARSING_SECONDS = 1.0
MAX_PARSING_BYTES = 250 << 20

_SAFE_TAGS = 20_000
_LONG_STRETCH = 8192
# Within all of these, the dearest pages that we could make take about a tenth of a second.
QUICK_BYTES, _QUICK_TAGS, _QUICK_COPIED_BYTES = 2 << 20, 6000, 50 << 20
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z][^\s/>]*+(?:[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+){1000}"""
)


class SlowPageError(Exception):
    """The page may be slow to parse, and the caller asked for none such. It can try again in a thread."""


def encode_within_limits(html: str, *, only_if_quick: bool = False) -> bytes:
    """The page as the parser takes it. Raises PageRefusedError if it is past a limit."""
    data = html[: MAX_PAGE_BYTES + 1].encode("utf-8", "replace")
    if len(data) > MAX_PAGE_BYTES:
        raise PageRefusedError(f"The page is larger than {MAX_PAGE_BYTES >> 20} MiB.")
    if only_if_quick:
        if may_be_slow(data):
            raise SlowPageError
    elif needs_trial(data):
        from classifier.html.trial import parse_on_trial

        parse_on_trial(data, MAX_PARSING_SECONDS, MAX_PARSING_BYTES)
    return data


def needs_trial(data: bytes) -> bool:
    starts = _tag_starts(data)
    return (
        len(starts) > _SAFE_TAGS
        or not copies_fit(data, starts, MAX_PARSING_BYTES)
        or _has_crowded_tag(data, starts)
    )


def may_be_slow(data: bytes) -> bool:
    """Whether parsing could hold up an event loop. A page that cannot needs no trial either."""
    if len(data) > QUICK_BYTES:
        return True
    starts = _tag_starts(data)
    return (
        len(starts) > _QUICK_TAGS
        or not copies_fit(data, starts, _QUICK_COPIED_BYTES)
        or _has_crowded_tag(data, starts)
    )


def refuse_depth() -> PageRefusedError:
    return PageRefusedError(f"The page's tags are nested, or left unclosed, more than {MAX_DEPTH:,} deep.")


def _tag_starts(data: bytes) -> Integers:
    is_bracket = np.frombuffer(data, np.uint8) == ord("<")
    # A large page is counted first, as the places could take eight times its size.
    if len(data) > MAX_TAGS and np.count_nonzero(is_bracket) > MAX_TAGS:
        raise PageRefusedError(f"The page has more than {MAX_TAGS:,} tags.")
    starts: Integers = is_bracket.nonzero()[0]
    return starts


def _has_crowded_tag(data: bytes, starts: Integers) -> bool:
    """Each attribute is compared with all before it. Thousands of them leave a stretch with no bracket."""
    is_long = starts[1:] - starts[:-1] > _LONG_STRETCH
    return any(map(_CROWDED_TAG.match, repeat(data), starts[:-1][is_long].tolist() + starts[-1:].tolist()))
