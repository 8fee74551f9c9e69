"""Gives each stored page a new verdict, and then plans the frontier again."""

from collections.abc import Callable, Sequence

from classifier.model import Model
from classifier.page import Link, Summary
from classifier.topic import Topic
from classifier.verdict import MAX_PROBES
from crawler.following.assessment import assess
from crawler.options import Plan
from crawler.steps.bounds import Bounds
from crawler.steps.expansion import Expander
from crawler.steps.judging import Judge
from crawler.steps.probes import Prober
from storage.crawling.ledger import Ledger
from storage.crawling.pages import LinkedPage, Standing
from storage.rescoring import (
    Judged,
    forget_link_ranks,
    keeping_refusals,
    stored_page_ids,
)

OnProgress = Callable[[int, int], None]
"""Takes the pages judged so far, and how many there are."""


class Rescorer:
    def __init__(
        self, ledger: Ledger, seeds: tuple[str, ...], plan: Plan, model: Model, topic: Topic | None
    ) -> None:
        self._ledger = ledger
        self._model = model
        self._topic = topic
        self._bounds = bounds = Bounds(plan, seeds)
        for seed in ledger.frontier.seeds():
            bounds.scope.add(seed.request_url)
        forget_link_ranks(ledger.session, ledger.crawl_id)
        self._expander = Expander(ledger, plan, bounds)
        self._judge = Judge(ledger, plan, model, self._expander, Prober(ledger, bounds), lambda _: None)

    def run(self, pages: Sequence[Judged], on_progress: OnProgress) -> None:
        for done, page in enumerate(pages):
            on_progress(done, len(pages))
            self._judge_again(page)
        # So that `why`, `sites` and `documents` answer for the new topic before the crawl is resumed.
        with keeping_refusals(self._ledger.session, self._ledger.crawl_id):
            self._expander.start_over()
            self._judge.settle()

    def _judge_again(self, old: Judged) -> None:
        entry, linked = self._ledger.frontier.get(old.id), self._ledger.pages.load(old.id)
        first = self._model.classify_page(linked.page)
        summaries = self._summaries(old.id, linked, first.wanted_links)
        verdict, relevance, on_topic, is_listing = assess(
            self._model, self._topic, linked.page, summaries, first
        )
        standing = Standing(on_topic, bool(first.wanted_links) and not entry.wanted, is_listing)
        self._ledger.pages.save_verdict(old.id, verdict, relevance, standing)

    def _summaries(self, page_id: int, linked: LinkedPage, wanted: Sequence[Link]) -> list[Summary]:
        """Of the links that a thin page wants, the first that lead to stored pages."""
        urls = [link.url for link in wanted if not self._bounds.refusal(linked.page, link)]
        if not urls:
            return []
        stored = stored_page_ids(self._ledger.session, (linked.target_ids[url] for url in urls))
        chosen: dict[int, str] = {}
        for url in urls:
            target_id = stored.get(linked.target_ids[url], page_id)
            if target_id != page_id and len(chosen) < MAX_PROBES:
                chosen.setdefault(target_id, url)
        pages = self._ledger.pages.load_without_links(chosen)
        return [pages[target_id].summary(url) for target_id, url in chosen.items()]
