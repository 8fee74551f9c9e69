"""Summaries for the fallback with no network: from the other rows of a file, or from saved pages."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from classifier.errors import InputError
from classifier.page import Summary
from storage.files.formats import plain
from storage.files.rows import OFFLINE_ORIGIN, decoded_rows
from storage.files.sources import read_file


class Neighbours:
    """The summaries of one file's rows, on disk. Add them all, then ask. Close it after use."""

    @cached_property
    def _rows(self) -> sqlite3.Connection:
        # With no name, SQLite uses a temporary file, which goes even if the process is killed.
        rows = sqlite3.connect("", check_same_thread=False)
        rows.execute("CREATE TABLE summaries (address TEXT, summary TEXT)")
        return rows

    def add(self, summary: Summary) -> None:
        fields = json.dumps([summary.title, summary.description, summary.keywords, summary.headings])
        self._rows.execute("INSERT INTO summaries VALUES (?, ?)", (summary.url, fields))

    def summaries(self, urls: Iterable[str], limit: int | None) -> list[Summary]:
        """Of the first `limit` of `urls` that name a row, or of all if it is None."""
        # Only now, as most files have no thin page.
        self._rows.execute("CREATE INDEX IF NOT EXISTS by_address ON summaries (address)")
        return _first_found(self._summary, urls, limit)

    def close(self) -> None:
        if "_rows" in vars(self):  # Each saved page of a folder is a file, and needs none.
            self._rows.close()

    def _summary(self, url: str) -> Summary | None:
        first = "SELECT summary FROM summaries WHERE address = ? ORDER BY rowid LIMIT 1"
        if (found := self._rows.execute(first, (url,)).fetchone()) is None:
            return None
        title, description, keywords, headings = json.loads(found[0])
        return Summary(url, title, description, keywords, tuple(headings))


def saved_summaries(file: Path, urls: Iterable[str], limit: int | None) -> list[Summary]:
    """Of the first `limit` of `urls` that lead from the saved page `file` to another."""
    return _first_found(partial(_saved_summary, file), urls, limit)


def _first_found(
    find: Callable[[str], Summary | None], urls: Iterable[str], limit: int | None
) -> list[Summary]:
    return list(islice(filter(None, map(find, urls)), limit))


def _saved_summary(file: Path, url: str) -> Summary | None:
    if not url.startswith(f"{OFFLINE_ORIGIN}/"):
        return None
    path = unquote(urlsplit(url).path)
    relative = (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
    if not relative.lower().endswith(plain.HTML_ENDINGS):
        return None
    if "\\" in relative or PureWindowsPath(relative).drive:  # Windows would open another disk, or a share.
        return None
    # A link such as /about.html starts at the site's root, which may be any folder above the page.
    for root in file.absolute().parents:
        try:
            if (root / relative).is_file():
                row = next(decoded_rows(read_file(root / relative)), None)
                return row.page().summary(url) if row else None
        except InputError:
            return None
        except OSError:
            continue
    return None
