"""The reason for each fate of a URL, and the arguments of `crawl` that would change it."""

from typing import NamedTuple, assert_never

from classifier.urls import host_of
from crawler.options import Plan
from crawler.steps.bounds import Bounds
from crawler.web.scope import Scope
from storage.crawling.entry import HeldFor
from storage.queries.trail import Step, Trail

Arguments = tuple[str, ...]


class Reason(NamedTuple):
    text: str
    remedy: Arguments | None = None
    """Empty if resuming is enough, and None if there is nothing to change, or no way to."""


def fetch_reason(trail: Trail, plan: Plan, seeds: tuple[str, ...]) -> Reason:
    step = trail.steps[-1]
    if step.state in ("done", "waiting"):
        return Reason(f"{_why_requested(step)} {_outcome(step)}")
    if step.state == "leased":
        return Reason("It is being requested, or was when the crawl was killed.", ())
    if step.state == "deferred":
        return Reason(f"Try {step.tries} failed in a way that may pass, so it will be tried again.", ())
    spent = trail.budget_spent
    budget = ("--max-pages", str(2 * spent)) if spent >= plan.max_pages else ()
    if step.held_for is None:
        stop = (
            f"The budget of {plan.max_pages:,} is spent." if budget else "The crawl has not come to it yet."
        )
        text, remedy = Reason(f"It is queued, with {trail.queued_ahead:,} ranked ahead of it. {stop}", ())
    else:
        text, remedy = _held(step.held_for, trail, plan, seeds)
    if step.is_from_sitemap:
        text = f"The sitemap {step.sitemap} lists it. {text}"
    if step.redirect_url:
        text = f"It redirects to {step.redirect_url}, which was not fetched. {text}"
    return Reason(text, None if remedy is None else remedy + budget)


def links_reason(trail: Trail, plan: Plan) -> Reason | None:
    """Why a page's links were followed, or not. None where there is no page."""
    step = trail.steps[-1]
    if trail.page is None:
        return None
    if not trail.links:
        return Reason("It has no links.")
    if trail.page.nofollow:
        return Reason("Not followed: the page says nofollow, in a meta tag or a header.")
    if not step.expanded:
        text, remedy = _not_expanded(step)
        return Reason(f"Not followed: it {text}.", remedy)
    if plan.max_depth is not None and step.depth >= plan.max_depth:
        return Reason(
            f"Not followed: it is at the greatest depth, {plan.max_depth}.",
            ("--max-depth", str(step.depth + 1)),
        )
    if step.is_seed or step.on_topic:
        return Reason(f"Followed, as it is {'a seed' if step.is_seed else 'on topic'}.")
    allowance = "--follow all" if plan.follow == "all" else f"--tunnel {plan.tunnel}"
    if plan.follow != "all" and not plan.tunnel:
        return Reason("Followed in part, as it continues a listing that is on topic.")
    return Reason(f"Followed although it is off topic, under {allowance}.")


def scope_remedy(url: str, seeds: tuple[str, ...]) -> Arguments:
    return "--scope", "domain" if Scope("domain", seeds).allows(url) else "web"


def _held(held_for: HeldFor, trail: Trail, plan: Plan, seeds: tuple[str, ...]) -> Reason:
    *before, step = trail.steps
    url = step.redirect_url or step.url
    host = host_of(url)
    match held_for:
        case "topic":
            if step.fetched_at:
                return Reason(f"It was only a probe, so it had one try. {_outcome(step)}", (url,))
            if step.is_from_sitemap:
                return Reason("Only a run with --sitemaps follows that.", ("--sitemaps",))
            if not before or (before[-1].expanded and (before[-1].on_topic or before[-1].is_seed)):
                return Reason("No page whose links are followed leads to it.", (url,))
            text, remedy = _not_expanded(before[-1])
            return Reason(f"No page whose links are followed leads to it: {before[-1].url} {text}.", remedy)
        case "scope":
            text = f"It is outside the crawl's scope, which is the seeds' {plan.scope}."
            if not before or before[-1].expanded or step.is_from_sitemap:
                return Reason(text, scope_remedy(url, seeds))
            more, remedy = _not_expanded(before[-1])
            return Reason(f"{text} Also, {before[-1].url} {more}.", scope_remedy(url, seeds) + (remedy or ()))
        case "depth":
            depth = max(min(step.depth, len(before)), (plan.max_depth or 0) + 1)
            if plan.max_depth is None:
                return Reason("It is deeper than Scrapy's DEPTH_LIMIT allowed. Resume the crawl without it.")
            text = f"It is at depth {depth}, and the crawl goes no deeper than {plan.max_depth}."
            return Reason(text, ("--max-depth", str(depth)))
        case "nofollow":
            return Reason("The link, or the page that has it, says nofollow. It can be a seed.", (url,))
        case "document":
            return Reason("It ends like a document or a media file. `skimhound documents` lists those.")
        case "address":
            return Reason(f"{host} is a private address, which only a seed may have.", (url,))
        case "robots":
            return Reason(f"The robots.txt of {host} forbids it. No option overrides that.")
        case "unreachable":
            detail = f" ({step.error})" if step.error else ""
            return Reason(f"The robots.txt of {host} could not be had{detail}. The next run asks again.", ())
        case "excluded":
            return _excluded(url, plan)
        case "host-limit":
            limit = plan.max_pages_per_host or 1
            text = f"{host} has had the {limit:,} that --max-pages-per-host allows."
            return Reason(text, ("--max-pages-per-host", str(2 * limit)))
        case "parked":
            return Reason(f"{host} kept refusing the crawler, and was parked. The next run asks again.", ())
        case "trap":
            text = "URLs like it brought no new text, as in a calendar or an endless query. It can be a seed."
            return Reason(text, (url,))
        case _:
            assert_never(held_for)


def _excluded(url: str, plan: Plan) -> Reason:
    faults: dict[str, str] = {}
    if Bounds(Plan(include=plan.include), ()).excludes(url):
        faults["--include"] = f"It matches no --include pattern ({', '.join(plan.include)})."
    if matched := [item for item in plan.exclude if Bounds(Plan(exclude=[item]), ()).excludes(url)]:
        faults["--exclude"] = f"It matches --exclude {matched[0]}."
    if not faults:
        return Reason("An --include or --exclude pattern of an earlier run ruled it out.", ())
    # An empty pattern replaces those that the crawl has.
    return Reason(" ".join(faults.values()), tuple(word for flag in faults for word in (flag, "")))


def _not_expanded(step: Step) -> Reason:
    """The text completes "The page ..."."""
    if step.state == "waiting":
        return Reason("waits for its probes, or for the topic to be formed", ())
    if not step.wanted:
        how = "was requested only as a probe" if step.is_probe else "was fetched under earlier options"
        return Reason(f"{how}, and no page whose links are followed leads to it", ("--follow", "all"))
    if step.on_topic or step.is_seed:
        return Reason("has not had its links weighed yet", ())
    tunnel = max(step.detour, 0) + 1
    return Reason(f"is off topic (relevance {step.relevance or 0:.2f})", ("--tunnel", str(tunnel)))


def _why_requested(step: Step) -> str:
    if step.is_seed:
        return "It is a seed."
    if step.is_probe:
        return "It was requested as a probe, to classify a thin page that links to it."
    if step.is_from_sitemap:
        return f"The sitemap {step.sitemap} lists it."
    return "A page whose links were followed links to it."


def _outcome(step: Step) -> str:
    if step.error:
        return f"The request failed: {step.error.rstrip('.')}."
    if step.skipped_for:
        return step.skipped_for
    if step.state == "waiting":
        return "It waits for its probes, or for the topic to be formed."
    if step.duplicate_of:
        return f"It is a duplicate of {step.duplicate_of}, and so no find."
    if step.relevance is None:
        return "The crawl has no topic."
    if not step.on_topic:
        return "It is off topic."
    return "It is on topic, but as a listing it is no find." if step.is_listing else "It is on topic: a find."
