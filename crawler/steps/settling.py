"""Takes up whatever was waiting: for the seeds, for the topic, for probes, or for a change of rules."""

import json
from collections.abc import Callable
from functools import partial

from crawler.options import Plan
from crawler.sitemaps.reader import SitemapReader
from crawler.steps.bounds import Bounds
from crawler.steps.expansion import Expander
from crawler.steps.judging import Judge
from storage import crawls
from storage.crawling.ledger import Ledger


class Settler:
    def __init__(
        self,
        ledger: Ledger,
        plan: Plan,
        bounds: Bounds,
        expander: Expander,
        judge: Judge,
        sitemaps: SitemapReader,
        has_budget: Callable[[], bool],
    ) -> None:
        self._ledger = ledger
        self._plan = plan
        self._bounds = bounds
        self._expander = expander
        self._judge = judge
        self._sitemaps = sitemaps
        self._has_budget = has_budget
        self.seeds_answered = False
        self.sitemaps_to_plant = False
        self._sitemaps_to_follow_again = False

    @property
    def is_steady(self) -> bool:
        """Until then a reply may change the whole crawl, so workers take turns."""
        return self.seeds_answered and not self._judge.awaits_topic

    def settle(self, *, may_wait: bool = True) -> None:
        if not self.is_steady:
            self._ledger.on_rollback(partial(vars(self).update, vars(self).copy()))
            self._settle_seeds(may_wait)
        self._judge.settle(may_wait=may_wait)
        if self.is_steady and (self.sitemaps_to_plant or self._sitemaps_to_follow_again):
            self._settle_sitemaps()
            self._judge.settle(may_wait=may_wait)

    def follow_new_rules(self) -> None:
        """If the frontier was planned under other rules, plan it again from the stored pages."""
        plan, session, seeds = self._plan, self._ledger.session, self._ledger.frontier.seeds()
        for seed in seeds:  # One that redirects widens the scope.
            self._bounds.scope.add(seed.request_url)
        limits = [plan.follow, plan.tunnel, plan.max_depth, plan.include, plan.exclude, plan.sitemaps]
        record = crawls.find_crawl(session, self._ledger.name)
        assert record
        rules = json.dumps([*limits, len(record.seeds), sorted(self._bounds.scope.sites)])
        if record.options.get("planned_under") != rules:
            crawls.save_options(session, record.id, record.options | {"planned_under": rules})
            self._expander.start_over()
            self._sitemaps_to_follow_again = plan.sitemaps

    def _settle_seeds(self, may_wait: bool) -> None:
        frontier, judge = self._ledger.frontier, self._judge
        if not self.seeds_answered:
            if may_wait and frontier.has_pending_seeds():
                return
            self.seeds_answered = True
            self.follow_new_rules()
        if judge.awaits_topic:
            judge.adopt_topic()
        if judge.awaits_topic and not (may_wait and frontier.has_pending_probes()):
            judge.form_topic()

    def _settle_sitemaps(self) -> None:
        """They wait for the seeds, which say where the sites are and may give the topic."""
        if self._sitemaps_to_follow_again:
            self._sitemaps.follow_again(self._judge.topic)
        if self.sitemaps_to_plant and self._has_budget():
            self._sitemaps.plant()
        self.sitemaps_to_plant = self._sitemaps_to_follow_again = False
