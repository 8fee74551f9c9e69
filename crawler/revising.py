"""Revises a stored crawl's topic from outside it, as the user's marks do. The crawl may be running."""

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from classifier.model import Model
from classifier.topic.revision import most_instructive
from classifier.topic.sketch import unpack
from crawler.messages import Pace
from crawler.options import CrawlOptions, Plan
from crawler.policy import events
from crawler.run import open_work, revise_on_request
from storage.crawl.totals import Judged
from storage.crawl.transaction import Transaction
from storage.crawls import named_crawl
from storage.personal.models import open_model
from storage.session import Session
from storage.store import Store

_CANDIDATES = 200


class Revised(NamedTuple):
    finds: int
    gained: list[str]
    """The URLs that have become finds."""
    lost: list[str]
    queued: int


class Reviser:
    """It keeps the crawl's model open, so that later calls are quick."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name
        self._models: dict[str | None, Model] = {}
        with store.session() as session:
            self._crawl_id = named_crawl(session, name).id

    def model(self, plan: Plan) -> Model:
        """A rescore may have given the crawl another since the last call."""
        if plan.model not in self._models:
            self._models[plan.model] = open_model(plan.model)
        return self._models[plan.model]

    def revise(self, write: Callable[[Session, int], None]) -> Revised:
        """One transaction, which calls `write` first.

        If that changes only marks that do not teach, as an audit's answers, no other page moves.
        """
        with self._store.session() as session, session.transaction(self._crawl_id):
            store = Transaction.outside(session, self._crawl_id, self._name, time.time())
            plan = self._plan(session)
            work = open_work(store, plan, Pace(), self.model(plan))
            before, earlier_marks = store.totals.judged(), store.revisions.marks()
            write(session, self._crawl_id)
            changed = dict(earlier_marks.items() ^ (marks := store.revisions.marks()).items())
            teaches = any(
                each.get(key, (False, False))[1] for key in changed for each in (earlier_marks, marks)
            )
            if work.context.topic and teaches:
                revise_on_request(work)
            elif work.context.topic and changed:
                work.reassess(set(store.revisions.unsketched_ids()).intersection(changed))
                work.decide([events.Rejudge(sorted(changed), {})])
            store.flush()
            gained, lost, finds = compare_finds(before, store.totals.judged())
            return Revised(finds, gained, lost, store.totals.unfetched()["queued"])

    def most_instructive(self, count: int, skip: Collection[int] = ()) -> list[int]:
        """The ids of the unmarked pages whose marks would teach most."""
        with self._store.session() as session, session.snapshot():
            store = Transaction.outside(session, self._crawl_id, self._name, time.time())
            plan = self._plan(session)
            ids = store.revisions.nearest_the_line(
                plan.line, plan.language, len(skip) + max(count, _CANDIDATES)
            )
            ids = [key for key in ids if key not in skip]
            pages = {page.id: page for page in store.revisions.pages(ids[:_CANDIDATES])}
        # Pages of the first release have no sketch until the first mark.
        if count > len(pages) or not pages:
            return ids[:count]
        sketches = unpack([page.sketch for page in pages.values()])
        order = most_instructive(sketches, [page.relevance for page in pages.values()], plan.line, count)
        return [list(pages)[place] for place in order]

    def _plan(self, session: Session) -> Plan:
        return CrawlOptions().plan(named_crawl(session, self._name).options)


def compare_finds(before: dict[int, Judged], after: dict[int, Judged]) -> tuple[list[str], list[str], int]:
    """The URLs of the finds that were gained, those that were lost, and how many there are now."""
    pairs = [(before[key], new) for key, new in after.items()]
    return (
        [new.url for old, new in pairs if new.is_find and not old.is_find],
        [new.url for old, new in pairs if old.is_find and not new.is_find],
        sum(new.is_find for new in after.values()),
    )
