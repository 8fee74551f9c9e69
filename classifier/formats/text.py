"""Plain text as a page, and how to tell it from the scripts and data that sites serve under its type."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from classifier.formats.prose import BULLET, LONGEST_TITLE, Block, as_title, clean, page_of, space_between
from classifier.page import Page

_FOR_MACHINES = re.compile(
    r"(?:^|/)(?:robots|ads|app-ads|security|requirements[\w-]*|cmakelists|(?:md5|sha\d+)sums?)(?:\.txt)?$"
    r"|\.(?:[cm]?js|ts|css|map|jsonl?|ndjson|xml|ya?ml|toml|ini|cfg|conf|[ct]sv|dat|log|sql|bib|ris|ics|vtt|srt"
    r"|py|rb|pl|sh|bat|ps1|[ch](?:pp)?|cc|java|go|rs|patch|diff|asc|sig|pem|md5|sha\d+)$",
    re.IGNORECASE,
)
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19]")
_CODE_START = re.compile(
    rb"\s*(?:[{]|\[\s*[\[{\"\d]\S*\s*[,:]|#!|/[*/]|<[?!a-zA-Z]+[\s>]|user-agent:)", re.IGNORECASE
)
_CODE_SIGN = re.compile(rb"[{}]|\w\(\)|;\r?$|\w ?= ?[\w\"']", re.MULTILINE)
_RULE_OR_URL = re.compile(rb"([-=*_.#~+])\1{2,}|https?://\S+")
_LETTER, _DIGIT = re.compile(rb"[A-Za-z\x80-\xff]"), re.compile(rb"\d")
_BYTES_PER_CODE_SIGN = 50
_FEWEST_ROWS = 4

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_UNDERLINE = re.compile(r"([-=*_~#])\1{2,}")
_MARKED_HEADING = re.compile(r"(#{1,6}) +(.*)")
_NAMED_TITLE = re.compile(r"^(?:title|subject): *[\"']?(.*[^\s\"'])", re.IGNORECASE | re.MULTILINE)
_COLUMNS = re.compile(r"\S {5,}\S")
# Text that was wrapped by hand or by a program has lines of such lengths.
_NARROWEST, _WIDEST = 50, 135


def looks_like_prose(start: bytes, url: str) -> bool:
    """Whether a file that begins so was written for people to read."""
    if _FOR_MACHINES.search(url.partition("?")[0]):
        return False
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "ignore").encode()
    start = start.removeprefix(codecs.BOM_UTF8)
    if _BINARY.search(start) or _CODE_START.match(start) or _is_table(start.splitlines()[:-1]):
        return False
    start = _RULE_OR_URL.sub(b"", start)
    has_words = len(_LETTER.findall(start)) > 2 * len(_DIGIT.findall(start))
    return has_words and len(_CODE_SIGN.findall(start)) <= len(start) / _BYTES_PER_CODE_SIGN


def parse_text(text: str, url: str, own_url: str) -> Page:
    text = _COLOUR_CODE.sub("", text)
    lines = text.splitlines()
    lengths = sorted(len(line.rstrip()) for line in lines[:2000] if line.strip())
    width = max(lengths[len(lengths) * 9 // 10] if lengths else 0, _NARROWEST)
    runs = (list(run) for is_filled, run in groupby(lines, lambda line: bool(line.strip())) if is_filled)
    blocks = [block for run in runs for block in _blocks(run, width) if block.text]
    return replace(page_of(blocks, url, own_url), title=_title(text[:2000], blocks))


def _is_table(rows: Sequence[bytes]) -> bool:
    """Each row has as many separators, and no space after them."""
    for separator in (rb",\S", rb";\S", rb"\S\t"):
        counts = {len(re.findall(separator, row)) for row in rows}
        if len(rows) >= _FEWEST_ROWS and min(counts) > 0 and len(counts) <= 2:
            return True
    return False


def _blocks(lines: Sequence[str], width: int) -> Iterator[Block]:
    """Of lines that have no empty one between them. Only those that were wrapped are joined."""
    parts: list[str] = []
    for line, following in pairwise([*lines, ""]):
        words, next_words = clean(line), clean(following)
        if _UNDERLINE.fullmatch(words):
            continue
        marked, is_short = _MARKED_HEADING.fullmatch(words), len(words) <= LONGEST_TITLE
        if is_short and (marked or (not parts and _UNDERLINE.fullmatch(next_words))):
            yield Block("".join(parts).strip())
            yield (
                Block(marked[2].rstrip("# "), len(marked[1]))
                if marked
                else Block(words, 2 - ("=" in following))
            )
            parts = []
            continue
        parts.append(words)
        if width > _WIDEST or BULLET.match(next_words):
            yield Block("".join(parts).strip())
            parts = []
        elif len(line.rstrip()) + len(next_words.partition(" ")[0]) < 0.7 * width or _COLUMNS.search(line):
            parts.append("\n")
        elif not (words.endswith("-") and words[-2:-1].isalpha()):
            parts.append(space_between(words, next_words))
    yield Block("".join(parts).strip())


def _title(start: str, blocks: Sequence[Block]) -> str:
    if named := _NAMED_TITLE.search(start[:1000]):
        return as_title(clean(named[1]))
    # An RFC or a memo begins with a head that is set in two columns.
    head = {clean(line) for line in start.splitlines() if _COLUMNS.search(line)}
    firsts = (block.text.partition("\n")[0] for block in blocks[:5])
    return as_title(next((line for line in firsts if line not in head and any(map(str.isalpha, line))), ""))
