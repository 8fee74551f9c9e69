"""`skimhound.open_crawl`, and the crawl that it gives."""

import json
import sys
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path
from typing import Any, get_args

from classifier.errors import InputError
from classifier.languages.names import language_codes
from classifier.verdict import Kind
from skimhound.api import arguments
from skimhound.api.arguments import StrPath, Texts
from skimhound.moments import moment_of
from storage.files.marks import Answer
from storage.locations import default_db, is_url, without_password
from storage.queries.results import Selection, choose_category, choose_crawl, read_pages
from storage.store import open_store, open_store_to_read


class Crawl:
    """A crawl in a store. Each call opens the store anew, so there is nothing to close."""

    def __init__(self, db: str, name: str) -> None:
        # The script may change its folder later.
        self._db = db if is_url(db) else str(Path(db).expanduser().absolute())
        self.db: str = without_password(self._db)
        self.name: str = name

    @property
    def topic(self) -> str:
        return str(self._overview()["topic"])

    @property
    def pages(self) -> int:
        return int(self._overview()["pages"])

    @property
    def finds(self) -> int:
        return int(self._overview()["finds"])

    @property
    def stop_reason(self) -> str | None:
        """None while it runs."""
        reason: str | None = self._overview()["stop_reason"]
        return reason

    def results(
        self,
        *,
        finds: bool = False,
        on_topic: bool = False,
        category: str | None = None,
        kind: Kind | None = None,
        language: Texts = (),
        search: str | None = None,
        min_relevance: float | None = None,
        since: str | date | timedelta | None = None,
        vanished: bool = False,
        limit: int | None = None,
        offset: int = 0,
        text: bool = False,
        markdown: bool = False,
    ) -> list[dict[str, Any]]:
        """A dict for each page: finds first, and the most relevant first. `pandas.DataFrame` takes the list.

        The filters are those of `skimhound results`. `text` and `markdown` add the fields of those names.
        """
        if kind not in (None, *get_args(Kind)):
            raise InputError(f"kind must be one of {', '.join(get_args(Kind))}, not {kind!r}.")
        least = None if min_relevance is None else arguments.number("min_relevance", min_relevance)
        if not 0 <= (least or 0) <= 1:
            raise InputError(f"min_relevance must be from 0 to 1, not {least}.")
        with open_store_to_read(self._db, to_search=search is not None) as store:
            choose_crawl(store, self.name)
            if category is not None:
                category = choose_category(store, self.name, arguments.text("category", category))
            selection = Selection(
                self.name,
                finds_only=arguments.flag("finds", finds),
                on_topic_only=arguments.flag("on_topic", on_topic),
                category=category,
                kind=kind,
                languages=language_codes(arguments.texts("language", language)),
                search=None if search is None else arguments.text("search", search),
                min_relevance=least,
                since=None if since is None else moment_of(since),
                vanished_only=arguments.flag("vanished", vanished),
                limit=None if limit is None else _rows("limit", limit),
                offset=_rows("offset", offset),
            )
            return read_pages(store, selection, ["text"] * bool(text) + ["markdown"] * bool(markdown))

    def why(self, url: str) -> dict[str, Any]:
        """How the crawl came to a URL, or why it did not: what `skimhound why --format jsonl` prints."""
        from crawler.why import explain

        with open_store_to_read(self._db) as store:
            return _as_json(asdict(explain(store, self.name, arguments.text("url", url))))

    def mark(
        self, *, wanted: Texts = (), unwanted: Texts = (), clear: Texts = (), teach: bool = False
    ) -> dict[str, Any]:
        """Say which pages you want, by their URLs. The topic learns from it, with no request.

        It gives the numbers of `finds` and of `queued` links, and the URLs of finds `gained` and `lost`.
        """
        from crawler.marks import mark_pages

        given: dict[Answer, Texts] = {"wanted": wanted, "unwanted": unwanted, "clear": clear}
        answers = [(url, answer) for answer, urls in given.items() for url in arguments.texts(answer, urls)]
        with open_store(self._db) as store:
            revised = mark_pages(store, self.name, answers, teach=arguments.flag("teach", teach)).revised
        return {
            "finds": revised.finds,
            "gained": revised.gained,
            "lost": revised.lost,
            "queued": revised.queued,
        }

    def report(self) -> dict[str, Any]:
        """How the collection was made: what `skimhound report --format jsonl` prints."""
        from crawler.report import make_report
        from skimhound.methods_report import as_record

        with open_store_to_read(self._db) as store:
            return _as_json(as_record(make_report(store, self.name)))

    def __repr__(self) -> str:
        return f"<Crawl {self.name!r} in {self.db}>"

    def _overview(self) -> dict[str, Any]:
        with open_store_to_read(self._db) as store:
            return choose_crawl(store, self.name)


def open_crawl(db: StrPath | None = None, name: str | None = None) -> Crawl:
    """The crawl of this name in a store, or its latest. `db` is a file or a postgresql:// URL."""
    location = default_db() if db is None else arguments.path("db", db)
    with open_store_to_read(location) as store:
        return Crawl(location, choose_crawl(store, name)["name"])


def _rows(name: str, value: object) -> int:
    if (count := arguments.whole_number(name, value)) < 0:
        raise InputError(f"{name} must be 0 or more, not {count}.")
    return min(count, sys.maxsize)


def _as_json(record: dict[str, Any]) -> dict[str, Any]:
    """With lists in place of tuples."""
    plain: dict[str, Any] = json.loads(json.dumps(record))
    return plain
