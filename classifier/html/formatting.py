"""Bound the memory that unclosed formatting tags can take: the parser copies each into every later block."""

import re
from collections import Counter
from math import inf

import numpy as np

from classifier.arrays import Integers

_NAMES = b"a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_ATTRIBUTES = rb"""[^>=]*+(?:=(?:\s*+"[^"]*+"?|\s*+'[^']*+'?|)[^>=]*+)*+"""
_START_TAG = rb"<((?i:%b))(?=[\s/>])(%b)" % (_NAMES, _ATTRIBUTES)
# These can neither hide an end tag nor keep it from closing its element. Icons and code are made of them.
_HARMLESS = rb"""<(?:/?(?:span|svg|use|path|img|br)(?: [\w:-]++="[^"<]*+")*+ ?/?|title>[^<]*+</title)>"""
_TAG = re.compile(_START_TAG)
_CLOSED_TAG = re.compile(rb"%b>[^<]*+(?:%b[^<]*+)*+</(?i:\1)>" % (_START_TAG, _HARMLESS))
_WHOLE_TAG = re.compile(_ATTRIBUTES + b">")
_CLOSED_WITHIN = 2000

_COPIES_OF_A_TAG = 3
_NODE_BYTES, _ATTRIBUTE_BYTES = 400, 160
_MOST_BYTES_PER_CHARACTER = 2 + _ATTRIBUTE_BYTES // 2
_LINK, _OTHER = 1, 2


def copies_fit(data: bytes, starts: Integers, max_bytes: int) -> bool:
    """Whether they do even if each of `starts`, the places of the page's "<", begins a block."""
    if not len(starts) or len(data) < 3:
        return True
    # For every byte but the first, that byte and the next as one number.
    openings = np.ndarray(len(data) - 2, ">u2", data, offset=1, strides=1)
    kinds = _KINDS.take(openings[np.minimum(starts, len(openings) - 1)])
    room = max_bytes / len(starts) - sum(_sizes(data, starts[kinds == _OTHER].tolist(), _COPIES_OF_A_TAG))
    if room < _NODE_BYTES:
        return False
    # Only one link is open at a time, and nearly all are too short to matter.
    short = int(room - _NODE_BYTES) // _MOST_BYTES_PER_CHARACTER
    links = starts[kinds == _LINK].tolist()
    long_links = [start for start in links if not _WHOLE_TAG.match(data, start, start + short)]
    return max(_sizes(data, long_links, 1), default=0) <= room


def _sizes(data: bytes, starts: list[int], most_copies: int) -> list[float]:
    """The bytes that each distinct unclosed tag adds to a block."""
    unclosed: list[tuple[bytes, ...]] = []
    # What looks like a tag may lie within another, so that reading them all could take the square too.
    left_to_read = 4 * len(data)
    for start in starts:
        if not _CLOSED_TAG.match(data, start, start + _CLOSED_WITHIN) and (tag := _TAG.match(data, start)):
            unclosed.append(tag.groups())
            left_to_read -= tag.end() - start
            if left_to_read < 0:
                return [inf]
    counts = Counter(unclosed).items() if unclosed else ()
    return [_size(attributes) * min(count, most_copies) for (_, attributes), count in counts]


def _size(attributes: bytes) -> int:
    return _NODE_BYTES + 2 * len(attributes) + _ATTRIBUTE_BYTES * len(attributes.replace(b"/", b" ").split())


def _kinds_by_opening() -> Integers:
    """What a tag may be, by the two bytes after its "<"."""
    kinds = np.zeros((256, 256), np.uint8)
    for name in _NAMES.split(b"|"):
        seconds = name[1:2] + name[1:2].upper() or b" \t\n\v\f\r/>"
        for first in (name[0], name.upper()[0]):
            kinds[first, list(seconds)] = _LINK if name == b"a" else _OTHER
    return kinds.ravel()


_KINDS = _kinds_by_opening()
