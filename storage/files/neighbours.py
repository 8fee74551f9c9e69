"""Summaries for the fallback with no network: from the other rows of a file, or from saved pages."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple
from itertools import islice
from pathlib import Path
from urllib.parse import unquote, urlsplit

from classifier.errors import InputError
from classifier.page import Link, Summary
from classifier.verdict import MAX_PROBES
from storage.files.formats import html_page
from storage.files.layout import AUTOMATIC, Layout
from storage.files.rows import OFFLINE_ORIGIN, Row
from storage.files.sources import read_file


class Neighbours:
    """Indexes one file at a time, and only once a thin page in it asks. Close it after use."""

    def __init__(self, layout: Layout = AUTOMATIC) -> None:
        # The first reading has given any warnings.
        self._layout = Layout(layout.encoding, layout.columns)
        self._indexed: Path | None = None
        # With no name, SQLite uses a temporary file, which goes even if the process is killed.
        self._index = sqlite3.connect("")
        self._index.execute("CREATE TABLE summaries (address TEXT PRIMARY KEY, summary TEXT)")

    def summaries(self, row: Row, links: Iterable[Link], limit: int | None = MAX_PROBES) -> list[Summary]:
        """Of the first `limit` of `links` whose pages are at hand, or of all if it is None."""
        if row.file is None:
            return []
        find = _saved_summary if row.is_saved_page else self._indexed_summary
        own_address = row.address
        found = (find(row.file, link.url) for link in links if link.url != own_address)
        return list(islice(filter(None, found), limit))

    def close(self) -> None:
        self._index.close()

    def _indexed_summary(self, file: Path, url: str) -> Summary | None:
        if file != self._indexed:
            self._build_index(file)
        found = self._index.execute("SELECT summary FROM summaries WHERE address = ?", (url,)).fetchone()
        if found is None:
            return None
        address, title, description, keywords, headings = json.loads(found[0])
        return Summary(address, title, description, keywords, tuple(headings))

    def _build_index(self, file: Path) -> None:
        summaries = filter(
            None, (_summary(row, row.address) for row in read_file(file, self._layout) if row.url)
        )
        with self._index:
            self._index.execute("DELETE FROM summaries")
            self._index.executemany(
                "INSERT OR IGNORE INTO summaries VALUES (?, ?)",
                ((summary.url, json.dumps(astuple(summary))) for summary in summaries),
            )
        self._indexed = file


def _saved_summary(file: Path, url: str) -> Summary | None:
    if not url.startswith(f"{OFFLINE_ORIGIN}/"):
        return None
    path = unquote(urlsplit(url).path)
    relative = (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
    if not relative.lower().endswith(html_page.ENDINGS):
        return None
    # A link such as /about.html starts at the site's root, which may be any folder above the page.
    for root in file.absolute().parents:
        try:
            if (root / relative).is_file():
                return _summary(next(read_file(root / relative)), url)
        except OSError:
            continue
    return None


def _summary(row: Row, url: str) -> Summary | None:
    try:
        return row.page().summary(url)
    except InputError:
        return None
