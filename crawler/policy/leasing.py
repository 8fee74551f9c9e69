"""Chooses the next requests: the best URLs of the hosts that may be asked now.

A row is leased only when it can be sent at once, so that each choice uses all that is known by then.
"""

from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from classifier.page import Link
from classifier.urls import origin_of
from crawler.hosts.health import Site
from crawler.hosts.outages import Witness
from crawler.messages import Task
from crawler.policy import sitemaps
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.endings import end_revisit, keep_page
from crawler.trails import Trail
from crawler.web.actions import link_acts
from storage.crawl.changes import Fetch, HostChange, Validators
from storage.crawl.rows import (
    FRESH_LIFT,
    LISTING_LIFT,
    NEW_LINK_LIFT,
    PAID_PRIORITY,
    SEED_PRIORITY,
    FrontierRow,
    HeldFor,
)

PROBE_TIMEOUT_SECONDS = 10.0
FAIR_TURN = 4
"""One page in this many goes to the host that has had the fewest, whatever its links' ranks."""

# In misses. After twice as many, a link must promise `_RISE`.
_PATIENCE, _PATIENCE_BY_FIND = 8, 0.25
_PATIENCE_WITHOUT_REVISIONS = 3  # Ranks then know less of the site.
_RISE, _PLAIN_PROMISE = 0.15, 0.7


def least_promise(context: Context) -> float:
    """The rank below which a link is not worth a request. It rises with each miss since the last find.

    When no link reaches it, the subject is exhausted.
    """
    plan, topic = context.plan, context.topic
    if plan.follow == "all" or plan.keep_going or not (context.finds and topic and topic.is_revisable):
        return 0.0
    patience = (_PATIENCE + _PATIENCE_BY_FIND * context.finds) * (1 + plan.tunnel)
    patience *= 1 if context.learns else _PATIENCE_WITHOUT_REVISIONS
    return min(max(context.misses / patience - 1, 0) * _RISE, _PLAIN_PROMISE)


class Load:
    """A worker's requests: those that are open, and those whose replies are still being analysed."""

    def __init__(self, context: Context, opened: Iterable[Task] = (), answered: Iterable[Task] = ()) -> None:
        self._context, self._opened, self._answered = context, tuple(opened), tuple(answered)
        self.room = context.pace.concurrency - len(self._opened)
        self.by_host = Counter([task.host_id for task in self._opened])
        most = context.pace.concurrency_per_host
        self.busy = {
            task.host_id for task in self._opened if task.is_exclusive or self.by_host[task.host_id] >= most
        }
        """The hosts that can take no further request."""
        floors = [task.floor for task in self._opened + self._answered]
        self._floor = max([FRESH_LIFT if context.is_refresh else least_promise(context), *floors])

    @property
    def is_half_full(self) -> bool:
        return 2 * self.room <= self._context.pace.concurrency

    def plus(self, tasks: Iterable[Task]) -> "Load":
        return Load(self._context, (*self._opened, *tasks), self._answered)

    def floor(self, spent: int) -> float:
        """The least priority that may be leased."""
        return self._floor if spent < self._context.budget else PAID_PRIORITY


class Offer(NamedTuple):
    """What the store has ready."""

    now: float
    queues: Mapping[int, Sequence[FrontierRow]]
    """The best rows of each host, best first."""
    shares: Mapping[int, int]
    """How much of the budget each host has had."""
    sites: Mapping[str, Site]
    """By origin."""
    validators: Mapping[int, Validators] = {}
    witness: Witness | None = None
    trails: Mapping[int, Trail] = {}

    def address_of(self, row: FrontierRow) -> str:
        """Empty if the row's own URL will do."""
        trail = self.trails.get(row.id)
        return trail.address if trail and trail.url == row.request_url else row.spelling or ""


def choose_requests(offer: Offer, facts: Facts, load: Load, context: Context) -> Decision:
    """A row that is refused is changed, but gets no task."""
    decision, spent, shares = Decision(facts, context), facts.spent, dict(offer.shares)
    queues = {host_id: deque(rows) for host_id, rows in offer.queues.items() if rows}

    def send(task: Task, change: HostChange) -> Load:
        decision.tasks.append(task)
        decision.changes.change_host(task.host_id, change._replace(is_held=task.is_exclusive or None))
        return load.plus([task])

    if offer.witness:
        load = send(_robots_task(*offer.witness, is_witness=True), HostChange())
    while load.room > 0:
        floor = load.floor(spent)
        best = {key: rows[0].priority for key, rows in queues.items() if key not in load.busy}
        ready = {key: priority for key, priority in best.items() if priority >= floor}
        if not ready:
            break
        host_id = _choose_host(ready, shares, load, context.budget - spent, context)
        queue = queues.pop(host_id)
        row = queue.popleft()
        if queue:  # At the end, so that hosts with equal rows take turns.
            queues[host_id] = queue
        site = offer.sites[origin_of(row.request_url)]
        delay = max(context.plan.delay, site.crawl_delay)
        if _passes(decision, row, site, shares[host_id], offer):
            cost = int(site.robots is not None and row.costs_budget)
            spent, shares[host_id] = spent + cost, shares[host_id] + cost
            load = send(_lease(decision, row, site, offer, delay), HostChange(offer.now + delay, pages=cost))
        elif not queue:  # The host may have more rows that are better than the others'.
            break
    return decision


def _choose_host(
    ready: Mapping[int, float], shares: Mapping[int, int], load: Load, budget_left: int, context: Context
) -> int:
    host_id = max(ready, key=ready.__getitem__)
    if ready[host_id] < SEED_PRIORITY and budget_left % FAIR_TURN == 0:
        host_id = min(ready, key=lambda key: (shares[key], -ready[key]))
    may_pass = ready[host_id] < SEED_PRIORITY or budget_left > context.pace.concurrency
    # Or else a few slow hosts would come to hold every connection.
    if load.by_host[host_id] and load.is_half_full and may_pass:
        host_id = max((key for key in ready if not load.by_host[key]), key=ready.__getitem__, default=host_id)
    return host_id


def _passes(decision: Decision, row: FrontierRow, site: Site, share: int, offer: Offer) -> bool:
    """Whether the row, or its site's robots.txt, is to be requested. If not, the row leaves the queue."""
    url, is_sitemap, plan = row.request_url, row.role == "sitemap", decision.context.plan
    if row.is_seed:  # It may have redirected under another worker.
        decision.take_seed_url(url)
    bounds, limit = decision.context.bounds, plan.max_pages_per_host
    if not bounds.scope.allows(url):
        _refuse(decision, row, "scope")
    elif is_sitemap and not plan.sitemaps:
        sitemaps.put_off(decision, row)
    elif bounds.excludes_sitemap(url) if is_sitemap else not row.is_seed and bounds.excludes(url):
        _refuse(decision, row, "excluded")
    # A redirect, or release 0.1, may have queued it.
    elif not (row.is_seed or is_sitemap) and link_acts(Link(url, "" if row.redirect_url else row.clue)):
        _refuse(decision, row, "action")
    elif site.robots is None:
        return True
    elif site.robots.failure:
        _refuse(decision, row, "unreachable", site.robots.failure)
    elif is_sitemap and not decision.facts.sitemaps[row.id].level:
        sitemaps.take_from_robots(decision, row, site.robots.rules, offer.now)
    elif not site.robots.rules.allows(offer.address_of(row) or url):
        _refuse(decision, row, "robots")
    elif row.costs_budget and site.is_parked:
        _refuse(decision, row, "parked")
    elif row.costs_budget and limit and share >= limit:
        _refuse(decision, row, "host-limit")
    else:
        return True
    return False


def _refuse(decision: Decision, row: FrontierRow, reason: HeldFor, error: str | None = None) -> None:
    row = row._replace(due=False)
    if row.role == "sitemap":
        sitemaps.put_off(decision, row, reason)
    elif row.has_page and error and row.is_seed:
        keep_page(decision, row, Fetch(error=error))
    elif row.has_page:
        end_revisit(decision, row, "refused")
    else:
        decision.put(row.moved("held", reason))
        if error and (row.is_seed or row.paid):
            decision.changes.fetches[row.id] = Fetch(error=error)
        if row.id in decision.changes.fetches or row.redirect_url:
            decision.results[row.id] = False


def _lease(decision: Decision, row: FrontierRow, site: Site, offer: Offer, delay: float) -> Task:
    context, is_sitemap = decision.context, row.role == "sitemap"
    if site.robots is None:
        return _robots_task(origin_of(row.request_url), row.host_id)
    decision.put(row.leased_to(context.worker_id))
    if context.is_refresh and row.costs_budget:
        decision.changes.revisits[row.id] = "asked"
    is_listing = context.is_refresh and row.lift >= LISTING_LIFT
    pairs = zip(("If-None-Match", "If-Modified-Since"), offer.validators.get(row.id, ()), strict=False)
    return Task(
        row.request_url,
        row.host_id,
        row.id,
        timeout=None if row.wanted or is_sitemap else PROBE_TIMEOUT_SECONDS,
        is_sitemap=is_sitemap,
        conditions=tuple(
            (name, value) for name, value in pairs if value and value.isascii() and value.isprintable()
        ),
        earlier_tries=row.tries,
        robots=site.stored if context.plan.render and not is_sitemap else None,
        is_exclusive=bool(delay) or site.needs_care,
        floor=SEED_PRIORITY if is_sitemap else NEW_LINK_LIFT if is_listing else 0,
        # A document that was read is refreshed, also once the crawl only lists new ones.
        reads_documents=not is_sitemap
        and (context.plan.reads_documents or bool(row.has_page and row.first_seen_at)),
        address=offer.address_of(row),
        is_revisit=row.has_page,
        is_return=row.id in offer.trails and row.request_url in offer.trails[row.id].earlier_urls,
    )


def _robots_task(origin: str, host_id: int, *, is_witness: bool = False) -> Task:
    return Task(f"{origin}/robots.txt", host_id, robots_of=origin, is_witness=is_witness, is_exclusive=True)
