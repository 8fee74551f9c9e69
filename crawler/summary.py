"""How a crawl is going, and how it ended."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from classifier.errors import SkimhoundError
from crawler.hosts.health import parked_among
from crawler.options import Plan
from crawler.policy.decision import Context
from crawler.web.scope import Scope
from storage.crawl.refreshes import RefreshReport
from storage.crawl.rows import PENDING
from storage.crawl.sitemaps import SitemapReport
from storage.crawl.totals import SeedOutcome
from storage.crawl.transaction import Transaction

_SECONDS_BETWEEN_RECOUNTS = 10
_PAGES_TO_TELL, _NEARLY_ALL = 30, 0.85

StopReason = Literal["finished", "budget", "exhausted", "time", "interrupted", "unavailable", "failed"]


@dataclass
class Progress:
    """Counts over the crawl's whole life."""

    name: str
    max_pages: int
    pages: int
    finds: int
    """On-topic pages that are neither listings nor duplicates."""
    refreshed: int | None = None
    """In a refresh, what it has spent. `max_pages` is then its budget."""


class Tally:
    """Counts the pages that a worker concludes, and keeps their rows for whoever wants them."""

    def __init__(self, store: Transaction, budget: int) -> None:
        counts = store.totals.counts()
        self.progress = Progress(store.worker.name, budget, counts.pages, counts.finds)
        self.keeps_results = True
        self._results: list[dict[str, Any]] = []
        self._counted_at, self._revision = store.now, 0

    def prepare(
        self, store: Transaction, results: Mapping[int, bool], context: Context
    ) -> Callable[[], None]:
        """Call it at the end of a transaction, and what it gives after the commit."""
        progress, now = self.progress, store.now
        if results and self.keeps_results:
            store.frontier.flush()
        rows = store.totals.results(results) if results and self.keeps_results else []
        refreshed = store.spent() if context.is_refresh else None
        # Adding up misses other workers' pages, and counts twice one that was tried again. Counting anew
        # takes longer as the crawl grows.
        is_due = results and now - self._counted_at > _SECONDS_BETWEEN_RECOUNTS + progress.pages / 1000
        is_revised, revision = context.revision_number != self._revision, context.revision_number
        counts = store.totals.counts() if is_revised or is_due else None

        def count() -> None:
            self._results += rows
            self._revision = revision
            progress.max_pages, progress.refreshed = context.budget, refreshed
            if refreshed is None:
                progress.pages += len(results)
                progress.finds += sum(results.values())
            if counts:
                progress.finds = counts.finds
            if counts and is_due:
                progress.pages, self._counted_at = counts.pages, now

        return count

    def take_results(self) -> list[dict[str, Any]]:
        """The rows of `results` that were concluded since the last call."""
        results, self._results = self._results, []
        return results


@dataclass(frozen=True)
class CrawlSummary:
    """Counts are over the crawl's whole life, apart from `new_pages` and `seconds`."""

    name: str
    db: str
    topic: str
    stop_reason: StopReason
    max_pages: int
    pages: int
    on_topic: int
    finds: int
    errors: int
    new_pages: int
    seconds: float
    categories: Counter[str]
    other_languages: Counter[str]
    """The pages that `--language` keeps out, by their language."""
    queued: int
    held: Counter[str]
    """The URLs that were not followed, by reason."""
    seeds: tuple[SeedOutcome, ...]
    parked: tuple[str, ...]
    unreachable: tuple[str, ...]
    """The hosts that did not answer, and have links waiting."""
    wider: tuple[str, ...]
    """The options that would give a finished crawl more links."""
    obstacle: str | None
    """Why a crawl is `unavailable`."""
    refresh: RefreshReport | None = None
    """With it, `max_pages` and `queued` are the refresh's."""
    sitemaps: SitemapReport | None = None
    passes_none: bool = False
    """It has no find, unless a seed is one."""
    deeper: tuple[str, ...] = ()
    """The options that would take such a crawl across off-topic pages."""
    vanished_finds: int = 0
    """They are not among `finds`."""
    signed_in_by: tuple[str, ...] = ()
    """How its login is given, which a later run must give again."""

    @property
    def progress(self) -> Progress:
        return Progress(
            self.name, self.max_pages, self.pages, self.finds, self.refresh and self.refresh.requested
        )

    @property
    def passes_nearly_all(self) -> bool:
        return self.pages >= _PAGES_TO_TELL and self.on_topic >= _NEARLY_ALL * (self.pages - self.errors) > 0


def summarise(
    store: Transaction,
    plan: Plan,
    *,
    db: str,
    ending: StopReason,
    obstacle: str | None,
    left_in_refresh: int | None,
    earlier_pages: int,
    seconds: float,
) -> CrawlSummary:
    """`left_in_refresh` is None unless the run was a refresh."""
    store.flush()
    totals, is_refresh = store.totals, left_in_refresh is not None
    counts, held = totals.counts(), totals.unfetched()
    pending = sum(held.pop(state, 0) for state in PENDING)
    queued = pending if left_in_refresh is None else left_in_refresh
    reason = ending
    if ending == "finished" and queued:
        reason = "budget" if is_refresh or store.spent() >= plan.max_pages else "exhausted"
    passes_none = (
        reason in ("finished", "budget", "exhausted") and not store.revisions.has_find_beyond_seeds()
    )
    can_tunnel = passes_none and held["topic"] and plan.follow != "all"
    return CrawlSummary(
        name=store.worker.name,
        db=db,
        topic=store.crawl().topic_description,
        stop_reason=reason,
        max_pages=plan.refresh_budget if is_refresh else plan.max_pages,
        **counts._asdict(),
        new_pages=counts.pages - earlier_pages,
        seconds=seconds,
        categories=totals.categories(),
        other_languages=totals.other_languages(plan.language),
        queued=queued,
        held=held,
        seeds=tuple(totals.seed_outcomes()),
        parked=tuple(parked_among(store.origins.refusal_streaks())),
        unreachable=tuple(totals.unreachable_hosts()),
        wider=_wider_options(store, plan, held) if reason == "finished" and not is_refresh else (),
        obstacle=obstacle,
        refresh=store.refreshes.report() if is_refresh else None,
        sitemaps=store.sitemaps.report() if plan.sitemaps else None,
        passes_none=passes_none,
        deeper=("--tunnel", str(plan.tunnel + 1), *_more_pages(store, plan)) if can_tunnel else (),
        signed_in_by=tuple(store.crawl().options.get("signed_in_by", ())),
    )


def no_seed_error(summary: CrawlSummary) -> SkimhoundError | None:
    problems = [seed_problem(seed) for seed in summary.seeds]
    if not all(problems):
        return None
    if (news := summary.refresh) and (news.new or news.changed or news.unchanged or news.vanished):
        return None
    others = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    return SkimhoundError(f"No seed could be fetched. {summary.seeds[0].url}: {problems[0]}{others}.")


def refresh_news(report: RefreshReport) -> str:
    counts = {
        f"new (finds: {report.new_finds:,})" if report.new_finds else "new": report.new,
        "changed": report.changed,
        "unchanged": report.unchanged,
        "vanished": report.vanished,
        "still missing": report.missing,
        "failed": report.failed,
        "not checked": report.unchecked,
    }
    return f"Refresh: {', '.join(f'{n:,} {words}' for words, n in counts.items() if n) or 'no page'}."


def seed_problem(seed: SeedOutcome) -> str | None:
    if seed.held_for == "robots":
        return "the site's robots.txt forbids it"
    if seed.held_for == "parked":
        return "its site is parked"
    if seed.held_for == "host-limit":
        return "its host has had its share of pages"
    if seed.status == 401:
        return "the site answered HTTP 401, as it wants a login that it accepts"
    if seed.status is not None and seed.status >= 400:
        return f"the site answered HTTP {seed.status}"
    return seed.error


def _wider_options(store: Transaction, plan: Plan, held: Counter[str]) -> tuple[str, ...]:
    """As they are typed: the smallest step that gives a crawl more links, or none if nothing would."""
    flags = () if held["host-limit"] else _first_step(store, plan, held)
    limit = plan.max_pages_per_host
    if limit and (flags or held["host-limit"]) and (most := store.totals.largest_share()) >= limit:
        flags += ("--max-pages-per-host", str(2 * most))
    return flags and flags + _more_pages(store, plan)


def _more_pages(store: Transaction, plan: Plan) -> tuple[str, ...]:
    return ("--max-pages", str(2 * spent)) if (spent := store.spent()) >= plan.max_pages else ()


def _first_step(store: Transaction, plan: Plan, held: Counter[str]) -> tuple[str, ...]:
    deeper = () if plan.max_depth is None else ("--max-depth", str(plan.max_depth + 1))
    if held["depth"]:
        return deeper
    follow_all = () if plan.follow == "all" else ("--follow", "all")
    if held["topic"] and follow_all:
        return follow_all + deeper
    for reason in ("scope", "excluded"):
        if urls := store.totals.held_urls(reason, on_followed_pages=True):
            return _admitting(store, reason, urls) + deeper
        if urls := store.totals.held_urls(reason, on_followed_pages=False):
            return _admitting(store, reason, urls) + follow_all + deeper
    return ()


def _admitting(store: Transaction, reason: str, urls: list[str]) -> tuple[str, ...]:
    if reason == "excluded":
        return "--include=", "--exclude="
    domains = Scope("domain", (seed.request_url for seed in store.frontier.seeds()))
    return "--scope", "domain" if any(map(domains.allows, urls)) else "web"
