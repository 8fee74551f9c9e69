"""The lines of a list: within limits, and decoded even if Windows saved them in a code page."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, groupby, islice, repeat
from typing import IO

from classifier.errors import InputError
from classifier.html.limits import MAX_PAGE_BYTES

MAX_LINE = MAX_PAGE_BYTES
MAX_SEPARATORS = 1_000_000
MAX_EMPTY_LINES = 50_000
MAX_SAME_EMPTY_LINES = 1_100_000
"""A spreadsheet may save all of its 1,048,576 rows."""
UNDECODED = "This line is not UTF-8. Save the file as UTF-8, or name its encoding with --encoding."

_CHUNK = 1 << 20
_ENDLESS_LINE = 3 * MAX_LINE
_SAMPLE_LINES, _SAMPLE_SIZE = 200, 1 << 16
_EMPTY = re.compile(r"[\s,;]*+\Z|\s*+#")
_NOT_WESTERN = re.compile(r"[^\x00-\x7f\xa0À-ÖØ-öø-ÿŒœ€£°©®™«»¡¿ºª·•…–—‘’‚“”„]|[À-ÿ]{3}|[a-z][¡¿£][a-z]")
_SURE, _LIKELY = 0.7, 0.2


class RefusedLine(str):
    """Stands in for a line that is past a limit. Its text is the reason."""


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """Raises InputError where there is no sense in reading on."""
    held: list[tuple[str, int]] = []
    empty_size = 0
    lines = iter(partial(text.readline, MAX_LINE + 1), "")
    for line, run in groupby(lines):
        if len(line) <= MAX_LINE and _EMPTY.match(line, 0, _SAMPLE_SIZE):
            # Counted in one go, which is many times quicker than handing each on.
            most = min(MAX_SAME_EMPTY_LINES, MAX_LINE // len(line))
            count = sum(1 for _ in islice(run, most))
            empty_size += count * len(line)
            if count == most or len(held) >= MAX_EMPTY_LINES or empty_size > MAX_LINE:
                raise InputError("It has too long a stretch of empty lines, so the rest was not read.")
            held.append((line, count))
            continue
        for empty, count in held:
            yield from repeat(empty, count)
        held.clear()
        empty_size = 0
        for _ in run:
            if len(line) > MAX_LINE:
                yield RefusedLine(f"This line is longer than {MAX_LINE >> 20} MiB.")
                _skip_line(text, line[-1])
            elif len(line) > MAX_SEPARATORS and sum(map(line.count, ",;\t[{")) > MAX_SEPARATORS:
                yield RefusedLine(f"This line has more than {MAX_SEPARATORS:,} separators.")
            else:
                yield line
    # The last few may be the end of a quoted cell.
    yield from (empty for empty, count in held for _ in range(min(count, _SAMPLE_LINES)))


def _skip_line(text: IO[str], part: str) -> None:
    for _ in range((_ENDLESS_LINE - MAX_LINE) // _CHUNK):
        if not part or part.endswith(("\n", "\r")):
            return
        part = text.readline(_CHUNK)
    raise InputError(f"A line has no end within {_ENDLESS_LINE >> 20} MiB, so the rest was not read.")


def in_code_page(lines: Iterator[str], on_guess: Callable[[str], None]) -> Iterator[str]:
    """Decode again what failed as UTF-8. Lines stay undecoded if the code page cannot be told."""
    for line in lines:
        if is_decoded(line):
            yield line
            if not line.isascii():  # It is UTF-8, and a later bad byte is damage.
                break
            continue
        ahead = [line, *first_lines(lines, _SAMPLE_LINES)]
        codec = _code_page([item for item in ahead if not item.isascii()])
        if codec:
            on_guess(codec)
        for item in chain(ahead, lines):
            yield _decoded(item, codec) if codec and not item.isascii() else item
    yield from lines


def first_lines(lines: Iterator[str], count: int) -> list[str]:
    """Fewer if they are long."""
    taken, size = [], 0
    try:
        for line in lines:
            taken.append(line)
            size += len(line)
            if len(taken) == count or size > _SAMPLE_SIZE or isinstance(line, RefusedLine):
                break
    except InputError as error:  # The lines before it still count.
        taken.append(RefusedLine(error))
    return taken


def is_decoded(text: str) -> bool:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        return False
    return True


def line_problem(line: str) -> str | None:
    if isinstance(line, RefusedLine):
        return str(line)
    return None if is_decoded(line) else UNDECODED


def _decoded(line: str, codec: str) -> str:
    try:
        return line.encode(errors="surrogateescape").decode(codec)
    except UnicodeError:
        return line


def _code_page(lines: list[str]) -> str | None:
    import chardet

    if 2 * sum(map(is_decoded, lines)) >= len(lines):
        return None
    # Addresses say nothing of the language, and would drown the few words that do.
    text = re.sub(r"https?://[!-+\--:<-~]*", "", "".join(line[:_SAMPLE_SIZE] for line in lines))
    sample = text.encode(errors="surrogateescape")
    guess = chardet.detect(sample)
    is_western = not _NOT_WESTERN.search(sample.decode("cp1252", "replace"))
    if guess["encoding"] and guess["confidence"] >= (_SURE if is_western else _LIKELY):
        return str(guess["encoding"]).lower()
    return "windows-1252" if is_western else None
