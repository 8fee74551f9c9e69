"""A worker's transactions, through conflicts with other workers and through a restart of the database."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.exc import DBAPIError

from crawler.notices import notices
from storage.crawl.transaction import OverspentError, Transaction, Worker
from storage.store import Store

PATIENCE_SECONDS = 300
# After a restart every worker looks dead until it is back, and its leases must not be taken meanwhile.
_SECONDS_FOR_OTHERS_TO_RETURN = 15
_SHARED_TRIES, _ALL_TRIES = 2, 6
_T = TypeVar("_T")

Clock = Callable[[], float]
"""It gives the seconds since 1970."""


class StoreAwayError(Exception):
    """The connection is lost. Nothing in memory has changed, so the same work may be tried later."""


class Transactions:
    def __init__(self, store: Store, worker: Worker, clock: Clock) -> None:
        self._store = store
        self._worker = worker
        self.clock = clock
        self.run_side_by_side = store.dialect.runs_writers_at_once
        self._away_since: float | None = None
        self._others_back_by = 0.0

    @property
    def knows_who_lives(self) -> bool:
        return self._away_since is None and self.clock() > self._others_back_by

    def run(
        self, work: Callable[[Transaction], _T], rejoin: Callable[[Transaction], None], *, shared: bool
    ) -> _T:
        """Work that keeps meeting conflicts gets the crawl to itself, so it always comes to an end."""
        tries = 0
        while True:
            tries += 1
            try:
                if self._away_since is not None:
                    self._reconnect(rejoin)
                with self._worker.transaction(self.clock, shared=shared and tries <= _SHARED_TRIES) as store:
                    return work(store)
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
            self._away_since = self.clock()
            notices.warning("The database does not answer. Waiting up to %d minutes.", PATIENCE_SECONDS // 60)
        return self.clock() - self._away_since < PATIENCE_SECONDS

    def _reconnect(self, rejoin: Callable[[Transaction], None]) -> None:
        self._worker.session.reconnect()
        with self._worker.transaction(self.clock) as store:
            rejoin(store)
        self._away_since, self._others_back_by = None, self.clock() + _SECONDS_FOR_OTHERS_TO_RETURN
        notices.warning("The database answers again. Going on.")
