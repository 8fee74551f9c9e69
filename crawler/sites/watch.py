"""Draws the consequences of each reply for its site."""

import time
from functools import partial

from classifier.urls import origin_of
from crawler.sites.outages import WITNESSES_NEEDED, Outages
from crawler.sites.parking import Parking
from crawler.sites.retry_after import retry_after
from crawler.sites.robots_gate import RobotsGate
from crawler.sites.setbacks import Setbacks
from crawler.steps.messages import Pace, Reply, Task
from storage.crawling.ledger import Ledger


class SiteWatch:
    def __init__(self, ledger: Ledger, pace: Pace) -> None:
        self._ledger = ledger
        self._setbacks = Setbacks(pace.tries)
        self.gate = RobotsGate(ledger)
        self.outages = Outages(pace.tries)
        self.parking = Parking(ledger)

    def needs_care(self, url: str) -> bool:
        """Whether the site should get only one request at a time."""
        origin = origin_of(url)
        return self._setbacks.is_strained(origin) or self.parking.is_wary(origin)

    def robots_task(self, url: str, host_id: int) -> Task:
        """Should it fail, the sites that have answered other workers help to tell whose fault that is."""
        origins, origin = self._ledger.origins, origin_of(url)
        if origins.has_answered(origin):
            self.outages.heard_of(origin, host_id)
        if self.outages.lacks_witnesses:
            for other in origins.some_that_answered(WITNESSES_NEEDED):
                self.outages.heard_of(other, self._ledger.hosts.id_of(other))
        return self.gate.task_for(url, host_id)

    def is_outage_hopeless(self) -> bool:
        """Whether no worker has had an answer for too long. Call it inside a transaction."""
        self.outages.count_patience_from(self._ledger.origins.last_answer_at())
        return self.outages.is_hopeless(time.time())

    def observe(self, task: Task, reply: Reply, now: float) -> float:
        """Gives the seconds for which the host is to be left alone."""
        if task.robots_of:
            pause = self._after_robots(task.robots_of, task, reply, now)
        else:
            pause = self._after_page(origin_of(task.url), task, reply, now)
        return max(pause, retry_after(reply, now))

    def _after_robots(self, origin: str, task: Task, reply: Reply, now: float) -> float:
        if reply.is_temporary_failure:
            if pause := self.outages.failed(origin, now, as_witness=task.is_witness):
                return pause
            self._end_setbacks(origin, was_down=True)
        elif reply.status is not None:
            if self.outages.answered(origin, task.host_id, now):
                self._end_setbacks(origin, was_down=True)
                self._ledger.write_later(partial(self._ledger.leases.requeue_unreachable, task.host_id))
            self._setbacks.passed_check(origin)
        self.gate.receive(origin, reply, now)
        return 0

    def _after_page(self, origin: str, task: Task, reply: Reply, now: float) -> float:
        if not reply.is_temporary_failure:
            if reply.status is not None:
                was_down = self.outages.answered(origin, task.host_id, now)
                self._end_setbacks(origin, was_down=was_down)
            return 0
        pause = self._setbacks.failed(origin, task, reply, now)
        if self._setbacks.is_hopeless(origin, now):
            self._end_setbacks(origin, was_down=True)
            self.gate.close(origin, reply.error or f"the site keeps answering HTTP {reply.status}", now)
            return 0
        if self._setbacks.calls_for_check(origin, reply):
            self.gate.ask_again(origin)
        return pause

    def _end_setbacks(self, origin: str, *, was_down: bool) -> None:
        if entry_ids := self._setbacks.end(origin, was_down=was_down):
            self._ledger.write_later(partial(self._ledger.leases.pardon, entry_ids))
