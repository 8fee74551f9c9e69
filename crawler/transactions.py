"""A worker's transactions, through conflicts with other workers and through a restart of the database."""

import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.exc import DBAPIError

from crawler.notices import notices
from storage.crawling.leases import OverspentError
from storage.crawling.ledger import Ledger
from storage.store import Store

PATIENCE_SECONDS = 300
# After a restart every worker looks dead until it is back, and its leases must not be taken meanwhile.
_SECONDS_FOR_OTHERS_TO_RETURN = 15
_SHARED_TRIES, _ALL_TRIES = 2, 6
_T = TypeVar("_T")


class StoreAwayError(Exception):
    """The connection is lost. Nothing in memory has changed, so the same work may be tried later."""


class Transactions:
    def __init__(self, store: Store, ledger: Ledger, rejoin: Callable[[], None]) -> None:
        self._store = store
        self._ledger = ledger
        self._rejoin = rejoin
        self._away_since: float | None = None
        self._others_back_by = 0.0

    @property
    def knows_who_lives(self) -> bool:
        return time.monotonic() > self._others_back_by

    def run(self, work: Callable[[], _T], *, shared: bool) -> _T:
        """Work that keeps meeting conflicts gets the crawl to itself, so it always comes to an end."""
        tries = 0
        while True:
            tries += 1
            try:
                if self._away_since is not None:
                    self._reconnect()
                with self._ledger.transaction(shared=shared and tries <= _SHARED_TRIES):
                    return work()
            except OverspentError:
                continue
            except DBAPIError as error:
                kind = self._store.dialect.failure_kind(error)
                if kind == "disconnected" and self._keeps_waiting():
                    raise StoreAwayError from error
                if kind != "conflict" or tries >= _ALL_TRIES:
                    raise self._store.explain(error) from error

    def _keeps_waiting(self) -> bool:
        if self._away_since is None:
            self._away_since = time.monotonic()
            notices.warning("The database does not answer. Waiting up to %d minutes.", PATIENCE_SECONDS // 60)
        return time.monotonic() - self._away_since < PATIENCE_SECONDS

    def _reconnect(self) -> None:
        self._ledger.session.reconnect()
        with self._ledger.transaction():
            self._rejoin()
        self._away_since, self._others_back_by = None, time.monotonic() + _SECONDS_FOR_OTHERS_TO_RETURN
        notices.warning("The database answers again. Going on.")
