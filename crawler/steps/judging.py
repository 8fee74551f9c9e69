"""Gives each stored page its verdict and relevance, and decides whether its links are followed."""

from collections.abc import Callable
from functools import cached_property

from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Page
from classifier.topic import Topic, build_topic, restore_topic
from classifier.verdict import MAX_PROBES
from crawler.following.assessment import assess
from crawler.following.copies import Copies, Fingerprint
from crawler.following.listings import is_bare_listing
from crawler.options import Plan
from crawler.steps.expansion import Expander
from crawler.steps.probes import Prober
from crawler.steps.reading import Reading
from storage import crawls
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger
from storage.crawling.pages import LinkedPage, Standing

_BUDGET_PER_SAMPLE = 10


class Judge:
    def __init__(
        self,
        ledger: Ledger,
        plan: Plan,
        model: Model,
        expander: Expander,
        prober: Prober,
        report: Callable[[Entry], None],
    ) -> None:
        self._ledger = ledger
        self._plan = plan
        self._copies = Copies(ledger)
        self._model = model
        self._expander = expander
        self._prober = prober
        self._report = report
        self.topic: Topic | None = None
        self.awaits_topic = True
        self.adopt_topic()

    def consider(self, entry: Entry, linked: LinkedPage, reading: Reading, *, may_wait: bool = True) -> bool:
        """Conclude a page, or leave it waiting for its probes or the topic. Gives whether it is concluded."""
        verdict, is_new = reading.verdict, not entry.has_page
        if is_new:
            self._examine(entry, linked, reading.fingerprint or Fingerprint(linked.page))
        is_thin = bool(verdict.wanted_links)
        probes = self._prober.choose(entry, linked, verdict.wanted_links) if is_thin else {}
        # A probe is one hop: a page that is not wanted for itself makes do with what is stored.
        awaits_probes = is_thin and entry.wanted and self._prober.send(entry, probes) and may_wait
        if (
            self.awaits_topic
            and entry.is_seed
            and not is_thin
            and self._samples
            and is_bare_listing(linked.page)
        ):
            self._prober.send_for_samples(entry, linked, self._samples)
        if awaits_probes or self.awaits_topic:
            entry.move("waiting")
            self._ledger.frontier.save(entry)
            if self._ledger.pages.standing(entry.id) is None:
                self._ledger.pages.save_verdict(entry.id, verdict, None, Standing(False, False))
            return False
        summaries = self._prober.summaries(probes) if probes else ()
        verdict, relevance, on_topic, is_listing = reading.assessment or assess(
            self._model, self.topic, linked.page, summaries, verdict
        )
        standing = Standing(on_topic, is_thin and not entry.wanted, is_listing)
        is_first_time = is_new or self._ledger.pages.relevance(entry.id) is None
        self._ledger.pages.save_verdict(entry.id, verdict, relevance, standing)
        if self._plan.warc:
            has_all_probes = all(target.state == "done" for _, target in probes.values())
            is_final = has_all_probes and not standing.lacks_probes
            self._ledger.replies.settle(entry.id, on_topic=on_topic, is_final=is_final)
        if self.topic and is_first_time and not (is_listing or self._copies.is_copy(entry.id)):
            self._expander.ranker.learn(entry, relevance or 0.0)
        entry.move("done")
        if self._expander.may_expand(entry, standing):
            self._expander.expand(entry, linked, standing, self.topic, relevance)
        else:
            self._ledger.frontier.save(entry)
        return True

    def note_change(self, entry: Entry, former: Page, page: Page) -> None:
        """A stored page has another text. Its pattern is left alone, as a small edit is no sign of a trap."""
        self._copies.forget(entry.id, former)
        self._copies.examine(entry.id, Fingerprint(page))
        entry.is_stale = False

    def settle(self, *, may_wait: bool = True) -> None:
        """Conclude the waiting pages that can be, and expand stored pages that are now wanted."""
        if self.awaits_topic:
            return
        while True:
            while self._expander.to_revisit:
                self._revisit(self._ledger.frontier.get(self._expander.to_revisit.popleft()))
            ready = self._ledger.frontier.waiting_ids(ready_only=may_wait)
            if not ready:
                return
            for page_id in ready:
                self._resume(self._ledger.frontier.get(page_id), may_wait)

    def adopt_topic(self) -> None:
        """Another worker may have formed it."""
        self.topic = self._stored_topic()
        self.awaits_topic = self.topic is None

    def form_topic(self) -> None:
        """Make the topic "more like the seeds". What a thin seed links to stands in for it."""
        self._ledger.on_rollback(self._await_topic)
        frontier = self._ledger.frontier
        seed_ids = [seed.id for seed in frontier.seeds()]
        probe_ids = [probe for seed_id in seed_ids for probe in frontier.probe_ids(seed_id)]
        examples = list(self._ledger.pages.load_without_links(seed_ids + probe_ids).values())
        if not examples:
            return
        try:
            self.topic = topic = build_topic(self._model, examples=examples)
            crawls.save_topic(self._ledger.session, self._ledger.crawl_id, topic.to_dict(), "like the seeds")
        except InputError as error:
            if self._plan.follow != "all":
                raise InputError(f"The seeds give no topic. {error}") from error
        self.awaits_topic = False

    def _await_topic(self) -> None:
        self.topic, self.awaits_topic = None, True

    def _stored_topic(self) -> Topic | None:
        crawl = crawls.find_crawl(self._ledger.session, self._ledger.name)
        return restore_topic(crawl.topic, self._model) if crawl and crawl.topic else None

    @cached_property
    def _samples(self) -> int:
        """How many entries of each seed the budget can spare, before there is a topic to rank them by."""
        affordable = self._plan.max_pages // (_BUDGET_PER_SAMPLE * len(self._ledger.frontier.seeds()))
        return 0 if self._plan.max_depth == 0 else min(affordable, MAX_PROBES)

    def _examine(self, entry: Entry, linked: LinkedPage, text: Fingerprint) -> None:
        """Compare a page that has just arrived with those before it."""
        is_known = self._copies.examine(entry.id, text)
        has_new_text = self._expander.traps.examine(entry, text.words, is_known=is_known)
        entry.is_stale = not (
            has_new_text or entry.is_seed or self._expander.leads_somewhere_new(entry, linked)
        )

    def _resume(self, entry: Entry, may_wait: bool) -> None:
        if entry.state != "waiting":  # Another worker was first.
            return
        linked = self._ledger.pages.load(entry.id)
        earlier = self._ledger.pages.standing(entry.id)
        was_reported = earlier is not None and earlier.lacks_probes
        reading = Reading(linked.page, self._model.classify_page(linked.page))
        if self.consider(entry, linked, reading, may_wait=may_wait) and not was_reported:
            self._report(entry)

    def _revisit(self, entry: Entry) -> None:
        standing = self._ledger.pages.standing(entry.id)
        if standing is None or entry.state != "done":
            return
        if standing.lacks_probes:
            entry.move("waiting")
            self._ledger.frontier.save(entry)
        elif self._expander.may_expand(entry, standing):
            pages = self._ledger.pages
            self._expander.expand(
                entry, pages.load(entry.id), standing, self.topic, pages.relevance(entry.id)
            )
