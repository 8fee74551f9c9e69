"""What the network that finds the main text is told of a page's blocks."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from classifier.arrays import Flags, Floats, Integers
from classifier.html.blocks import Blocks
from classifier.html.boilerplate import HEADINGS, Attributes, Furniture, is_hidden, naming_part

ALL_BEFORE, ALL_AFTER = 8, 11
"""The places of these two among a block's ranges."""

_SAMPLE_LENGTH = 160
_OPENING_LENGTH = 40
_NAME_LENGTH = 200
_NAME_WORD = re.compile(r"[a-z]{2,}")
_PUNCTUATION = " .,:;!?\"'“”«»()[]|-–…"
_CHARACTER_CLASSES = (
    " ",
    ".!?。！？؟।",
    ",;，、،；",
    ":：",
    "|›»·•/>→©®",
    "$€£¥%",
    '"“”„「」',
    "()[]{}=_（）",
    "…",
)
_UPPER, _DIGIT, _WIDE, _CLASS_COUNT = range(len(_CHARACTER_CLASSES) + 1, len(_CHARACTER_CLASSES) + 5)


class Claims(NamedTuple):
    """What a page says of its content, outside its body."""

    title: str = ""
    description: str = ""
    article_body: str = ""


class Inputs(NamedTuple):
    """Arrays of NumPy, or of PyTorch in fitting. B counts the blocks, and E the elements."""

    numbers: Any
    """(B, features)."""
    sizes: Any
    """(B, 1). Each block's share of the page's text."""
    words: Any
    """(B, 3). The numbers of each block's first two words and its last."""
    lows: Any
    """(B, ranges). With `highs`, the ranges of blocks around each: its boxes, neighbours and page."""
    highs: Any
    names: Any
    """The numbers of the words in all the elements' names."""
    name_starts: Any
    """(E,). With `name_ends`, each element's range in `names`."""
    name_ends: Any
    shares: Any
    """(E, 1). Each element's share of the page's prose."""
    closing_order: Any
    """(E,)."""
    opened: Any
    """(B,). How many elements have opened before each block, and in `closed` how many have closed."""
    closed: Any
    nearest: Any
    """(B, 2). Each block's own element, and the box around it."""


def inputs_of(
    blocks: Blocks,
    claims: Claims,
    number_name: Callable[[str], Sequence[int]],
    number_word: Callable[[str], int],
) -> Inputs:
    """The page must have a block. A name or word that the network does not know has no number, or 0."""
    samples = [text[:_SAMPLE_LENGTH] for text in blocks.texts]
    shares, last_classes = _character_shares(samples, blocks.texts)
    # A Chinese character says about as much as two or three letters.
    scale: Floats = 1 + 1.5 * shares[:, _WIDE]
    sizes, prose = scale * blocks.sizes + 1, scale * blocks.prose
    names = list(map(_name_of, blocks.tags, blocks.attributes))
    element_prose = blocks.per_element(blocks.prose)
    element_shares = element_prose / max(element_prose[0], 1)
    boxes = _boxes_around(blocks, element_shares)
    is_heading = blocks.inside(np.array([tag in HEADINGS for tag in blocks.tags]))
    lows, highs = _ranges(blocks, boxes, is_heading)
    numbers = [
        shares,
        last_classes,
        _own_numbers(blocks, claims, sizes, prose, is_heading),
        _range_numbers(sizes, prose, lows, highs),
        np.log(np.array(list(map(Counter(names).__getitem__, names))))[np.c_[blocks.owners, boxes[:, :3]]],
    ]
    numbered = list(map(number_name, names))
    name_ends = np.fromiter(map(len, numbered), np.intp, len(names)).cumsum()
    closing_order, places = blocks.ends.argsort(), np.arange(len(blocks))
    return Inputs(
        numbers=np.concatenate(numbers, axis=1, dtype=np.float32),
        sizes=(sizes / sizes.sum()).astype(np.float32)[:, None],
        words=np.array(list(map(number_word, chain.from_iterable(map(_words_of, samples))))).reshape(-1, 3),
        lows=lows,
        highs=highs,
        names=np.fromiter(chain.from_iterable(numbered), np.intp),
        name_starts=np.concatenate([[0], name_ends[:-1]]),
        name_ends=name_ends,
        shares=element_shares.astype(np.float32)[:, None],
        closing_order=closing_order,
        opened=blocks.firsts.searchsorted(places, "right"),
        closed=blocks.ends[closing_order].searchsorted(places, "right"),
        nearest=np.stack([blocks.owners, boxes[:, 0]], axis=1),
    )


def words_in_name(name: str) -> set[str]:
    """Of an element's name, as `inputs_of` passes it on. The tag is a word too, in brackets."""
    tag, _, rest = name.partition(" ")
    return {f"<{tag}>", *chain.from_iterable(map(_words_in_class, rest.split()))}


@lru_cache(maxsize=1 << 15)
def _words_in_class(name: str) -> list[str]:
    """Sites combine few classes in many ways."""
    return _NAME_WORD.findall(naming_part(name))


def _name_of(tag: str, attributes: Attributes) -> str:
    if not attributes:
        return tag
    get = attributes.get
    name = f"{tag} {(get('class') or '')[:_NAME_LENGTH]}"
    if len(attributes) == 1 and "class" in attributes:
        return name
    # The id of a heading or a section is mostly its title.
    own_id = None if tag in HEADINGS else get("id")
    hidden = "hidden" if is_hidden(attributes) else None
    others = (own_id, get("role"), get("itemprop"), get("data-testid"), hidden)
    return f"{name} {' '.join(filter(None, others))[:_NAME_LENGTH]}"


def _words_of(sample: str) -> tuple[str, str, str]:
    first, _, rest = sample[:_OPENING_LENGTH].lower().partition(" ")
    last = rest.rpartition(" ")[2] if len(sample) < _OPENING_LENGTH else ""
    return first.strip(_PUNCTUATION), rest.partition(" ")[0].strip(_PUNCTUATION), last.strip(_PUNCTUATION)


def _character_shares(samples: list[str], texts: list[str]) -> tuple[Floats, Floats]:
    """Each class's share of a block's opening, and whether the block ends in it."""
    lengths = np.fromiter(map(len, samples), np.intp, len(samples))
    cells = np.arange(len(samples)).repeat(lengths) * _CLASS_COUNT + _classes("".join(samples))
    counts = np.bincount(cells, minlength=len(samples) * _CLASS_COUNT).reshape(-1, _CLASS_COUNT)
    shares = counts / np.maximum(lengths, 1)[:, None]
    shares[:, 1:_UPPER] **= 0.5
    return shares, np.eye(_CLASS_COUNT)[_classes("".join([text[-1:] or " " for text in texts]))]


def _classes(text: str) -> Integers:
    return _class_table().take(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), mode="clip")


@cache
def _class_table() -> Integers:
    table = np.zeros(1 << 16, np.uint8)
    table[0x3040:0xA000] = table[0xAC00:0xD7B0] = _WIDE
    table[[code for code in range(0x530) if chr(code).isupper()]] = _UPPER
    table[ord("0") : ord("9") + 1] = _DIGIT
    for number, characters in enumerate(_CHARACTER_CLASSES, 1):
        table[list(map(ord, characters))] = number
    return table


def _own_numbers(blocks: Blocks, claims: Claims, sizes: Floats, prose: Floats, is_heading: Any) -> Floats:
    texts, count = blocks.texts, len(blocks)
    title, description, body = (
        claims.title,
        claims.description[:_OPENING_LENGTH],
        claims.article_body[:20_000],
    )
    title_share = np.array([len(text) if text in title else 0 for text in texts]) / (len(title) + 1)
    headline = (title_share * (1 + is_heading)).argmax()
    from_headline = (np.arange(count) - headline) * (title_share[headline] > 0.2)
    in_body = (
        [len(text) > _OPENING_LENGTH and text[:_OPENING_LENGTH] in body for text in texts] if body else 0
    )
    links = np.bincount(blocks.at(blocks.outline.anchors) + 1, minlength=count + 1)[1:]
    columns = [
        np.log(sizes),
        np.log1p(prose),
        np.minimum(sizes, 300),
        blocks.link_sizes / np.maximum(blocks.sizes, 1),
        np.log1p(links),
        blocks.sizes_within(blocks.outline.emphasis) / np.maximum(blocks.sizes, 1),
        np.log(list(map(Counter(texts).__getitem__, texts))),
        is_heading,
        title_share,
        np.sign(from_headline),
        np.log1p(abs(from_headline)),
        [description in text for text in texts] if len(description) == _OPENING_LENGTH else 0,
        np.subtract(in_body, 0.5 * (bool(body) & (sizes > _OPENING_LENGTH))),
        blocks.in_furniture,
        blocks.inside(blocks.furniture == Furniture.SURE) & blocks.in_furniture,
        np.log1p(blocks.free_prose[0]),
        len(blocks.marked) > 1,
        *_in_likely_boxes(blocks),
    ]
    numbers = np.empty((len(columns), count))
    for row, column in zip(numbers, columns, strict=True):
        row[:] = column
    return numbers.T


def _in_likely_boxes(blocks: Blocks) -> Flags:
    """Whether a block is in the widest and the smallest marked part, and in the boxes with most of that."""
    widest, smallest, prose = blocks.marked[:2][-1], blocks.marked[-1], blocks.free_prose
    within = prose[smallest : blocks.firsts.searchsorted(blocks.ends[smallest])]
    boxes = [smallest + (within >= share * prose[smallest]).nonzero()[0][-1] for share in (0.8, 0.51)]
    places, chosen = np.arange(len(blocks)), np.array([[widest, smallest, *boxes]]).T
    is_within: Flags = (blocks.firsts[chosen] <= places) & (places < blocks.ends[chosen])
    return is_within & ~blocks.in_furniture


def _boxes_around(blocks: Blocks, shares: Floats) -> Integers:
    """Four ever larger elements around each block, then the smallest with a tenth and half of the prose."""
    counts, parents, own = blocks.ends - blocks.firsts, blocks.parents, np.arange(len(blocks.parents))
    # Wrappers that add nothing are passed over, so that a box means the same on every site.
    larger = parents[_fixed_point(np.where(counts[parents] > counts, own, parents))]
    boxes = [np.where(counts > 1, own, larger)[blocks.owners]]
    for _ in range(3):
        boxes.append(larger[boxes[-1]])
    boxes += (_fixed_point(np.where(shares >= least, own, parents))[boxes[0]] for least in (0.1, 0.5))
    return np.stack(boxes, axis=1)


def _fixed_point(steps: Integers) -> Integers:
    while not np.array_equal(further := steps[steps], steps):
        steps = further
    return steps


def _ranges(blocks: Blocks, boxes: Integers, is_heading: Any) -> tuple[Integers, Integers]:
    """The boxes, what comes before and after at three distances, and the last heading."""
    count, places = len(blocks), np.arange(len(blocks))[:, None]
    reach = np.array([1, 5, count])
    after_heading = np.maximum.accumulate((places + 1) * is_heading[:, None])
    lows = [blocks.firsts[boxes], places - reach, (places + 1).repeat(3, 1), after_heading - 1]
    highs = [blocks.ends[boxes], places.repeat(3, 1), places + 1 + reach, after_heading]
    return np.concatenate(lows, axis=1).clip(0), np.concatenate(highs, axis=1).clip(0, count)


def _range_numbers(sizes: Floats, prose: Floats, lows: Integers, highs: Integers) -> Floats:
    all_sizes, all_prose = (np.concatenate([[0], values.cumsum()]) for values in (sizes, prose))
    size, own_prose = all_sizes[highs] - all_sizes[lows], all_prose[highs] - all_prose[lows]
    columns = [
        np.log1p(own_prose),
        np.log1p(own_prose / np.maximum(highs - lows, 1)),
        own_prose / (size + 1),
        own_prose[:, :6] / (all_prose[-1] + 1),
    ]
    return np.concatenate(columns, axis=1)
