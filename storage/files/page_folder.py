"""A folder with a file for each page: YAML front matter, and then the page's Markdown or text."""

import hashlib
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from classifier.errors import InputError, SkimhoundError
from storage.files.drafts import clear_drafts, draft_in

Facts = Mapping[str, str | float | None]

_FRONT_MATTER = {
    "title": "title",
    "published_at": "date",
    "author": "author",
    "kind": "kind",
    "language": "language",
    "category": "category",
    "label": "category",
    "score": "score",
    "relevance": "relevance",
    "fetched_at": "fetched_at",
    "vanished_at": "vanished_at",
}
_NAME_START, _NAME_END = 30, 50
_SCHEME_OR_ENDING = re.compile(r"^https?://(?:www\.)?|\.(?:x?html?|php|aspx?)$")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# What JSON lets stand, but YAML refuses or takes for a line break, or a terminal obeys.
_TO_ESCAPE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")
_CHECKSUM_LINE = re.compile(rb'^checksum: "(\w+)"\n', re.MULTILINE)


def check_folder(path: str) -> None:
    """Raise InputError now, rather than after the work whose result would go to `path`."""
    folder = Path(path).absolute()
    nearest = next(filter(os.path.lexists, (folder, *folder.parents)), folder)
    if not os.path.isdir(nearest):  # noqa: PTH112
        raise InputError(f'Cannot write to "{path}": "{nearest}" is not a folder.')
    if not os.access(nearest, os.W_OK):
        raise InputError(f'Cannot write to "{path}": "{nearest}" is read-only.')


def file_stem(url: str) -> str:
    """The URL's words, and its hash. It depends on no other page, so a later export gives the same.

    With only small ASCII letters, digits and hyphens, no system reads it as a path or as another name,
    and with the hash it is no device's.
    """
    plain = unicodedata.normalize("NFKD", unquote(_SCHEME_OR_ENDING.sub("", url))).lower()
    words = "-".join(re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", plain))) or "page"
    if len(words) > _NAME_START + _NAME_END:
        words = f"{words[:_NAME_START].rstrip('-')}-{words[-_NAME_END:].lstrip('-')}"
    return f"{words}-{_digest(url.encode(errors='surrogatepass'))}"


def front_matter(record: Mapping[str, Any]) -> Facts:
    """Of a verdict, or of a row of results."""
    return {key: record[name] for name, key in _FRONT_MATTER.items() if name in record}


def page_file(url: str, facts: Facts, body: str) -> bytes:
    return _content({"url": url or None, **facts}, _CONTROLS.sub(" ", body.replace("\r\n", "\n")))


class PageFolder:
    """It replaces only the files of an earlier export that nobody has edited, and deletes none."""

    def __init__(self, path: str, ending: str) -> None:
        self.written = 0
        self.kept: list[Path] = []
        """What stood in the place of a page's file, and is the user's."""
        self._folder, self._ending = Path(path), ending
        self._stems: Counter[str] = Counter()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SkimhoundError(f'Cannot make the folder "{path}": {error.strerror or error}.') from error
        clear_drafts(self._folder)

    def add(self, url: str, facts: Facts, body: str) -> None:
        stem = file_stem(url) if url else f"page-{_digest(body.encode(errors='replace'))}"
        self._stems[stem] += 1
        repeat = f"_{self._stems[stem]}" if self._stems[stem] > 1 else ""
        path = self._folder / f"{stem}{repeat}{self._ending}"
        try:
            if os.path.lexists(path) and not _is_untouched_export(path):
                self.kept.append(path)
                return
            _replace(path, page_file(url, facts, body))
        except OSError as error:
            raise SkimhoundError(f'Cannot write "{path}": {error.strerror or error}.') from error
        self.written += 1


def _content(facts: Facts, body: str) -> bytes:
    lines = "".join(f"{name}: {_yaml(value)}\n" for name, value in facts.items())
    start, rest = (part.encode(errors="replace") for part in (f"---\n{lines}", f"---\n\n{body}\n"))
    return start + f'checksum: "{_digest(start + rest)}"\n'.encode() + rest


def _yaml(value: str | float | None) -> str:
    """A string is always quoted, so that no title is read as a number, a date or a tag."""
    if isinstance(value, float):
        return f"{value:.4f}"  # YAML 1.1 takes 1e-05 for a string.
    return _TO_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_untouched_export(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    content = path.read_bytes().replace(b"\r\n", b"\n")  # As Git may have checked it out.
    found = _CHECKSUM_LINE.search(content)
    return found is not None and found[1].decode() == _digest(content.replace(found[0], b"", 1))


def _replace(path: Path, content: bytes) -> None:
    """Whole or not at all. Unlike `atomic_file`, it does not wait for the disk, as there may be thousands."""
    with draft_in(path.parent, clear_first=False) as draft:
        with draft.open("xb") as file:
            file.write(content)
        draft.replace(path)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
