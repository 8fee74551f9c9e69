"""The steps that decide on events, in their order, and the unit of work that takes events through them."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from crawler import facts
from crawler.analysis import analyse_page
from crawler.policy import (
    duplicates,
    events,
    links,
    planning,
    ranking,
    refreshing,
    replies,
    revising,
    sitemaps,
    traps,
    verdicts,
)
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import Event
from storage.crawl.transaction import Transaction


class Step(NamedTuple):
    read: Callable[[Transaction, Any, Context], Facts]
    decide: Callable[[Any, Facts, Context], Decision]
    batch: int = 64


STEPS: dict[type, Step] = {
    # A page's way. Each of these leads to a later one.
    events.RecordReply: Step(facts.for_replies, replies.record),
    events.CompareText: Step(facts.for_texts, duplicates.compare),
    events.CheckDeadEnd: Step(facts.for_dead_ends, traps.check_dead_ends),
    events.Judge: Step(facts.for_verdicts, verdicts.judge),
    # A revision of the topic, which judges the stored pages again.
    events.Reassess: Step(facts.for_stored_pages, verdicts.reassess),
    events.Revise: Step(facts.for_revision, revising.revise),
    events.AdoptRevision: Step(facts.for_later_revision, revising.adopt),
    events.Rejudge: Step(facts.for_rejudging, revising.rejudge, batch=1),
    events.TakeStock: Step(facts.for_stock, revising.take_stock),
    # The rest of a page's way.
    events.RankQueue: Step(facts.for_queue, ranking.rank_queue),
    events.FollowLinks: Step(facts.for_links, links.follow, batch=8),
    events.ReadOn: Step(facts.for_reading_on, refreshing.read_on),
    # A stored page is judged, or has its links followed, once more.
    events.Recall: Step(facts.for_recalls, verdicts.recall, batch=8),
    # What one sitemap names is taken in before the next is recorded, as they share their site's limits.
    events.AddSitemap: Step(facts.for_new_sitemaps, sitemaps.add),
    events.FollowSitemap: Step(facts.for_listed, sitemaps.follow, batch=1),
    events.RecordSitemap: Step(facts.for_sitemap_reply, sitemaps.record, batch=1),
    # The crawl as a whole.
    events.PlantSeeds: Step(facts.for_seeds, planning.plant_seeds),
    events.Replan: Step(facts.for_plan, planning.replan),
    events.FormTopic: Step(facts.for_topic, planning.form_topic),
    events.StartSitemaps: Step(facts.for_sitemaps, sitemaps.start),
}
"""For each kind of event: what is read from the store, and the pure function that decides."""


class UnitOfWork:
    """The decisions of one transaction. If it is rolled back, this is thrown away with it."""

    def __init__(self, store: Transaction, context: Context) -> None:
        self.store = store
        self.context = context
        self.results: dict[int, bool] = {}
        if context.is_refresh:
            store.charge_to_refresh()

    def decide(self, pending: Iterable[Event]) -> None:
        """Take events through their steps, with all that they lead to. The earliest step goes first."""
        queues: dict[type, deque[Event]] = {kind: deque() for kind in STEPS}
        while True:
            for event in pending:
                queues[type(event)].append(event)
            if (kind := next(filter(queues.__getitem__, STEPS), None)) is None:
                return
            step, queue = STEPS[kind], queues[kind]
            batch = [queue.popleft() for _ in range(min(step.batch, len(queue)))]
            known = step.read(self.store, batch, self.context)
            pending = self.apply(step.decide(batch, known, self.context))

    def apply(self, decision: Decision) -> list[Event]:
        self.store.apply(decision.changes)
        self.context = decision.context
        self.results |= decision.results
        return decision.events

    def take_up_waiting(self, *, may_wait: bool = True) -> None:
        """Raise the events that wait for the seeds, for the topic, or for a page's last probe."""
        frontier = self.store.frontier
        if not self.context.seeds_answered and not (may_wait and frontier.has_pending_seeds()):
            self.context = self.context._replace(seeds_answered=True)
            self.decide([events.Replan()])
        if self.context.seeds_answered and self.context.awaits_topic:
            self.decide([events.FormTopic(may_wait)])
        self.recall_ready_pages(may_wait=may_wait)
        if self.context.is_steady and (self.context.plants_sitemaps or self.context.follows_sitemaps_again):
            self.decide([events.StartSitemaps()])

    def reassess(self, page_ids: Iterable[int]) -> None:
        """Analyse stored pages anew, with no request."""
        for page_id in page_ids:
            linked = self.store.pages.with_links(page_id)
            self.decide([events.Reassess(page_id, linked, analyse_page(self.context.model, linked.page))])

    def recall_ready_pages(self, *, may_wait: bool = True) -> None:
        while not self.context.awaits_topic and (
            ready := self.store.frontier.waiting_ids(ready_only=may_wait)
        ):
            self.decide(events.Recall(page_id, may_wait) for page_id in ready)
