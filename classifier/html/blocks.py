"""An outline's blocks and elements, measured, as arrays."""

from bisect import bisect_left, bisect_right
from collections.abc import Set
from itertools import pairwise

import numpy as np

from classifier.arrays import Flags, Integers
from classifier.html.boilerplate import is_never_the_story
from classifier.html.outline import Outline, Span

PREFORMATTED = frozenset({"pre", "xmp", "listing"})
PARAGRAPH, _STORY = 80, 400
STORY_PARAGRAPHS = 3


class Blocks:
    """Sizes are in characters. Arrays have one value for each block, unless they say otherwise."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        parts, starts = outline.parts, outline.block_starts
        self.tags, self.attributes, furniture, parents, firsts = zip(*outline.elements, strict=True)
        self.parents: Integers = np.array(parents)
        """For each element, as are `firsts`, `ends` and `furniture`."""
        self.firsts: Integers = np.array(firsts)
        self.ends: Integers = np.array(outline.element_ends)
        self.furniture: Integers = np.fromiter(furniture, np.intp, len(furniture))
        self.starts: Integers = np.array(starts, np.intp)
        self.owners: Integers = np.array(outline.block_owners, np.intp)

        raw = ["".join(parts[start:end]) for start, end in pairwise([*starts, len(parts)])]
        self.texts = [
            _lines_of_code(text) if self.tags[owner] in PREFORMATTED else _line(text)
            for text, owner in zip(raw, outline.block_owners, strict=True)
        ]
        self._part_sizes = np.fromiter(map(len, map(str.strip, parts)), np.intp, len(parts))
        self.sizes = self._per_block(self._part_sizes)
        self.link_sizes = self.sizes_within(outline.anchors)
        self.prose: Integers = self.sizes - self.link_sizes
        """The size of the text outside links."""
        self.in_furniture = self.inside((self.furniture > 0) & ~self._wrappers())
        self.free_prose = self.per_element(self.prose * ~self.in_furniture)
        """For each element, its prose outside furniture."""
        self.marked = [
            index
            for index in (2 * self.free_prose > self.free_prose[0]).nonzero()[0].tolist()
            if not index or self._says_it_is_main(index)
        ] or [0]
        """The body, and then ever smaller elements that are marked as the content and have most of it."""

    def __len__(self) -> int:
        return len(self.texts)

    def sizes_within(self, spans: list[Span]) -> Integers:
        if not spans:
            return np.zeros_like(self.sizes)
        starts, ends, _, _ = zip(*spans, strict=True)
        is_within = _depths(np.array(starts), np.array(ends), len(self._part_sizes)) > 0
        return self._per_block(self._part_sizes * is_within)

    def tagged(self, tags: Set[str]) -> Flags:
        """Which elements have one of these tags."""
        return np.fromiter(map(tags.__contains__, self.tags), bool, len(self.tags))

    def inside(self, elements: Flags | Integers) -> Flags:
        """Which blocks lie in any of these elements."""
        return _depths(self.firsts[elements], self.ends[elements], len(self)) > 0

    def holding(self, spans: list[Span], blocks: Flags, *, empty: bool = False) -> Flags:
        """Which spans start in these blocks. If `empty`, one with no text counts by the text before it."""
        has_text = np.array([span[0] < span[1] for span in spans], bool)
        places = self.starts.searchsorted(np.array([span[0] for span in spans], np.intp) + has_text) - 1
        held: Flags = np.append(blocks, False)[places] & (has_text | empty)
        return held

    def text_between(self, start: int, end: int) -> str:
        """These parts as one line."""
        parts, starts = self.outline.parts, self.outline.block_starts
        if end == start + 1:
            return _line(parts[start])
        cuts = starts[bisect_right(starts, start) : bisect_left(starts, end)]
        return _line(" ".join("".join(parts[low:high]) for low, high in pairwise([start, *cuts, end])))

    def per_element(self, values: Integers) -> Integers:
        totals = np.concatenate([[0], values.cumsum()])
        summed: Integers = totals[self.ends] - totals[self.firsts]
        return summed

    def at(self, spans: list[Span]) -> Integers:
        """The block in which each span starts. A span with no text may have -1."""
        return self.starts.searchsorted([span[0] for span in spans], "right") - 1

    def _says_it_is_main(self, element: int) -> bool:
        return self.tags[element] in ("main", "article") or self.attributes[element].get("role") == "main"

    def _wrappers(self) -> Flags:
        """An element that has the page's title and much of its prose is no furniture, whatever its name."""
        prose = self.per_element(self.prose)
        is_wrapper: Flags = (self.furniture > 0) & (3 * prose > prose[0])
        for index in is_wrapper.nonzero()[0].tolist():
            within = self.tags[index : self.firsts.searchsorted(self.ends[index])]
            is_wrapper[index] = "h1" in within or "main" in within
        is_wrapper[self._around_a_story(self.inside((self.furniture > 0) & ~is_wrapper))] = True
        return is_wrapper

    def _around_a_story(self, in_furniture: Flags) -> list[int]:
        """Nor is one around a run of paragraphs that outweighs the rest of the page, as in a "share-zone"."""
        running = self.prose * (self.prose >= PARAGRAPH)
        elsewhere = int(running @ ~in_furniture)
        if int(running @ in_furniture) <= max(elsewhere, _STORY):
            return []
        is_paragraph = self.tagged({"p"})[self.owners]
        boxes = np.where(is_paragraph, self.parents[self.owners], self.owners)
        sizes, others = (np.bincount(boxes, running * flags) for flags in (in_furniture, ~in_furniture))
        around = [int(sizes.argmax())]
        is_long = sizes.max() > max(elsewhere, _STORY, 3 * others.max())
        if not is_long or np.count_nonzero(running[boxes == around[0]]) < STORY_PARAGRAPHS:
            return []
        while around[-1]:
            around.append(int(self.parents[around[-1]]))
        named = [index for index in around if self.furniture[index]]
        return [] if any(is_never_the_story(self.attributes[index]) for index in named) else named

    def _per_block(self, values: Integers) -> Integers:
        return np.add.reduceat(values, self.starts) if len(self.starts) else self.starts


def one_line(text: str) -> str:
    return " ".join(text.split())


def _line(text: str) -> str:
    # A pilcrow that ends a block is a manual's link to that block.
    line = text.strip().removesuffix("¶").rstrip().replace("\n", " ")
    # Most need no more, which is far cheaper. The plain space is the only white space that is printable.
    return line if "  " not in line and line.isprintable() else one_line(line)


def _lines_of_code(text: str) -> str:
    return "\n".join(map(str.rstrip, text.splitlines())).strip("\n")


def _depths(starts: Integers, ends: Integers, length: int) -> Integers:
    """How many of these ranges hold each index."""
    return (np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)).cumsum()[:-1]
