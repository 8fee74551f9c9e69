"""From the lines on a PDF's pages to its paragraphs and headings. A PDF knows only where letters are."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from classifier.formats.prose import BULLET, LONGEST_TITLE, Block, as_title, space_between

_PAGE_NUMBER = re.compile(
    r"(?:page |[-–] ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+| ?[-–])?", re.IGNORECASE
)
_DIGITS = re.compile(r"\d+")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-‐]$")
_OPEN_URL = re.compile(r"(?:https?:|www\.)\S*$")
_REST_OF_URL = re.compile(r"[a-z0-9/~]\S*[/._=-]\w|\S+/(?:\s|$)")
_DOT_LEADER = re.compile(r"(?: ?\.){5,} ?")
_FEWEST_REPEATS = 3
# Distances are in heights of the type.
_SIZE_STEP = 1.12
_MOST_LEADING, _LEADING_SLACK = 2.5, 0.25
_MARGIN_GAP = 1.8
_INDENT = 0.7


class Line(NamedTuple):
    """Places are in points, from the lower left corner of the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


def blocks_of(pages: Sequence[Sequence[Line]]) -> tuple[list[Block], str]:
    """The text without running heads and page numbers, and what looks like the title on its first page."""
    pages = [lines for lines in _without_margins(pages) if lines]
    lines = list(chain.from_iterable(pages))
    if not lines:
        return [], ""
    letters: Counter[float] = Counter()
    for line in lines:
        letters[line.size] += len(line.text)
    body_size, leading = letters.most_common(1)[0][0], _usual_leading(lines)
    words = set(_WORD.findall(" ".join(line.text for line in lines).lower()))
    paragraphs = [(_joined(run, words), run[0].size) for run in _paragraphs(lines, leading)]
    headings = [_is_heading(text, size, body_size) for text, size in paragraphs]
    sizes = sorted({size for (_, size), is_one in zip(paragraphs, headings, strict=True) if is_one})[::-1]
    blocks = [
        Block(text, min(sizes.index(size) + 1, 4) if is_heading else 0)
        for (text, size), is_heading in zip(paragraphs, headings, strict=True)
    ]
    return blocks, _title(pages[0], leading, words)


def _without_margins(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """A running head stands apart, and comes again at the same height. Its first showing is kept."""

    def key(line: Line) -> tuple[str, int]:
        return _DIGITS.sub("", line.text).strip(), round(line.baseline)

    margins = list(map(_in_margins, pages))
    repeats = Counter(key(line) for lines in margins for line in lines)
    seen: set[tuple[str, int]] = set()
    for lines, outer in zip(pages, margins, strict=True):
        dropped = [
            line
            for line in outer
            if _PAGE_NUMBER.fullmatch(line.text)
            or (repeats[key(line)] >= _FEWEST_REPEATS and key(line) in seen)
        ]
        seen.update(map(key, outer))
        yield [line for line in lines if line not in dropped]


def _in_margins(lines: Sequence[Line]) -> list[Line]:
    heights = sorted({round(line.baseline) for line in lines})
    if len(heights) < 2:
        return []
    gaps = {heights[0]: heights[1] - heights[0], heights[-1]: heights[-1] - heights[-2]}
    largest = sorted(line.size for line in lines)[len(lines) // 2] * _SIZE_STEP
    return [
        line
        for line in lines
        if line.size <= largest and gaps.get(round(line.baseline), 0) > _MARGIN_GAP * line.size
    ]


def _usual_leading(lines: Sequence[Line]) -> float:
    """From one line of a paragraph to the next. Lines that stop in mid-sentence show it best."""
    steps = Counter(
        round((line.baseline - following.baseline) / line.size, 1)
        for line, following in pairwise(lines)
        if following.text[0].isalpha() and not following.text[0].isupper()  # Many scripts have no case.
    )
    return next((step for step, _ in steps.most_common() if 0.8 < step <= _MOST_LEADING), 1.3)


def _paragraphs(lines: Sequence[Line], leading: float) -> Iterator[Sequence[Line]]:
    start = 0
    for index in range(1, len(lines)):
        line, following = lines[index - 1], lines[index]
        # The right edge of its column, as far as the lines around it show.
        edge = max(each.right for each in lines[max(index - 3, 0) : index + 2] if each.left <= line.right)
        if _ends_paragraph(line, following, leading, edge):
            yield lines[start:index]
            start = index
    yield lines[start:]


def _ends_paragraph(line: Line, following: Line, leading: float, edge: float) -> bool:
    is_ended = _SENTENCE_END.search(line.text[-8:]) is not None
    is_bullet = BULLET.match(following.text) is not None
    goes_on = not is_ended and not is_bullet and following.text[0].islower()
    step = (line.baseline - following.baseline) / line.size
    if abs(step) < 0.6:  # A raised or lowered letter has split the line.
        return False
    if max(line.size, following.size) > _SIZE_STEP * min(line.size, following.size):
        return True
    if step < 0:  # It is in the next column, or on the next page.
        return not goes_on
    if step > max(leading, 1.2) + _LEADING_SLACK or _DOT_LEADER.search(line.text):
        return True
    if goes_on:
        return False
    next_word = (following.right - following.left) * _first_word_share(following.text)
    room = edge - line.right - next_word
    if is_bullet:
        return is_ended or room > 0 or not following.text[0].isalnum()
    if is_ended:
        return room > 2 * line.size or (room > 0 and following.left - line.left > _INDENT * line.size)
    return room > (edge - line.left) / 3


def _first_word_share(text: str) -> float:
    return (len(text.partition(" ")[0]) if space_between(text[0], text) else 1) / len(text)


def _joined(lines: Sequence[Line], words: Collection[str]) -> str:
    parts = []
    for line, following in pairwise(line.text for line in lines):
        if _OPEN_URL.search(line[-300:]):
            is_cut = line[-1] in "-_=&?" or (line[-1] in "/.:" and _REST_OF_URL.match(following))
            parts.append(line if is_cut else f"{line} ")
        elif line[-1] in "-‐" and (broken := _BROKEN_WORD.search(line[-40:])):
            parts.append(line if _has_hyphen(broken[1], following, words) else line[:-1])
        else:
            parts.append(line + space_between(line, following))
    return _DOT_LEADER.sub(" … ", "".join(parts) + lines[-1].text).strip()


def _has_hyphen(head: str, following: str, words: Collection[str]) -> bool:
    """Whether a word that a line's end has split has a hyphen anyway. The rest of the document tells."""
    found = _WORD.match(following)
    if not found or (found[0][0].isupper() and not head.isupper()):
        return True
    head, tail = head.lower(), found[0].lower()
    return f"{head}-{tail}" in words and head + tail not in words


def _is_heading(text: str, size: float, body_size: float) -> bool:
    is_large = size > _SIZE_STEP * body_size
    return is_large and len(text) <= LONGEST_TITLE and "…" not in text and _has_words(text)


def _has_words(text: str) -> bool:
    return sum(map(str.isalpha, text[:100])) >= 3


def _title(lines: Sequence[Line], leading: float, words: Collection[str]) -> str:
    """The first of the largest type. The lines of a title are often centred, and far apart."""
    worded = [line for line in lines if _has_words(line.text)] or lines
    first = max(worded, key=lambda line: line.size)
    rest = lines[lines.index(first) :]
    run = [first]
    for line, following in pairwise(rest):
        if following.size != line.size or not 0 <= line.baseline - following.baseline < 2 * line.size:
            break
        run.append(following)
    stands_out = any(_SIZE_STEP * line.size < first.size for line in lines)
    if not stands_out or len(_joined(run, words)) > LONGEST_TITLE:
        run = list(next(_paragraphs(rest, leading)))
    return as_title(_joined(run, words))
