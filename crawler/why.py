"""Says why a crawl did or did not fetch a URL, and which arguments of `crawl` would change that."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, assert_never

from classifier.errors import SkimhoundError
from classifier.formats.reading import may_be_document, may_be_feed
from classifier.languages.names import NAMES
from classifier.topic import Topic, restore_topic
from classifier.urls import host_of, looks_like_pdf, user_url
from classifier.verdict import relevance_text
from classifier.weighting.terms import url_words
from crawler.marks import deciding_words
from crawler.options import CrawlOptions, Plan
from crawler.policy.bounds import Bounds
from crawler.policy.downloads import downloads_of
from crawler.web.scope import Scope
from storage.crawl.rows import DOWNLOAD, HeldFor
from storage.crawls import CrawlRecord, named_crawl
from storage.personal.models import open_model
from storage.queries.trail import Step, Trail, crawls_that_fetched, known_spelling, trace
from storage.session import Session
from storage.store import Store
from storage.views import NOT_HTML

Arguments = tuple[str, ...]


class Reason(NamedTuple):
    text: str
    remedy: Arguments | None = None
    """Empty if resuming is enough, and None if there is nothing to change, or no way to."""


@dataclass(frozen=True)
class Explanation:
    crawl: str
    url: str
    state: str
    """`fetched`, `failed`, `held`, `queued`, `leased`, `deferred`, `waiting` or `unseen`."""
    reason: str
    remedy: Arguments | None
    """What to add to `crawl --name` to have it fetched, or its links followed."""
    held_for: str | None = None
    path: list[dict[str, Any]] = field(default_factory=list)
    rank: float | None = None
    anchor: str | None = None
    link_words: list[str] = field(default_factory=list)
    title: str | None = None
    relevance: float | None = None
    on_topic: bool = False
    page_words: list[str] = field(default_factory=list)
    category: str | None = None
    category_words: list[str] = field(default_factory=list)
    links_reason: str | None = None
    links: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    mark: str | None = None
    was_on_topic: bool | None = None
    """What it was when first judged, if it has crossed the line since."""
    language: str | None = None


def explain(store: Store, name: str, typed_url: str) -> Explanation:
    url = user_url(typed_url)
    with store.session() as session:
        crawl = named_crawl(session, name)
        plan = CrawlOptions().plan(crawl.options)
        known = known_spelling(session, crawl.id, url)
        if known is None:
            return _unseen(session, crawl, plan, url)
        trail = trace(session, crawl.id, known)
    notes = [] if known == url else [f"The crawl has not seen {url}, but it has seen {known}."]
    if (owner := trail.steps[-1].url) != known:
        notes.append(f"A redirect joins {known} to {owner}.")
    try:
        topic = restore_topic(crawl.topic, open_model(plan.model)) if crawl.topic else None
    except SkimhoundError as error:
        topic = None
        notes.append(f"The deciding words need the crawl's model. {error}")
    return _seen(crawl, plan, topic, trail, notes)


def _seen(crawl: CrawlRecord, plan: Plan, topic: Topic | None, trail: Trail, notes: list[str]) -> Explanation:
    step, page = trail.steps[-1], trail.page
    fetch, links = _fetch_reason(trail, plan, crawl.seeds), _links_reason(trail, plan)
    anchor = step.clue or step.anchor
    link_text = f"{anchor} {url_words(step.url).partition('/')[2]}"
    if step.method == "links":
        notes.append("It has little text, so the pages that it links to decided its category.")
    if step.reason:
        notes.append(f"It has no category. {step.reason}")
    if step.redirect_url and step.state != "held" and not step.same_as_id:
        notes.append(f"It redirects to {step.redirect_url}.")
    if step.sitemap and not step.is_from_sitemap:
        notes.append(f"The sitemap {step.sitemap} lists it too.")
    if step.vanished_at:
        notes.append(f"A refresh found it gone at {step.vanished_at}. Its last text and verdict are kept.")
    if step.mark and not step.teaches:
        notes.append("Its mark is an answer to an audit, so it teaches nothing about other pages.")
    if step.was_on_topic is not None and not _is_in_other_language(step, plan):
        notes.append(_crossing(step))
    return Explanation(
        crawl=crawl.name,
        url=step.url,
        state=_state(step),
        reason=fetch.text,
        remedy=links.remedy if links and not _is_in_other_language(step, plan) else fetch.remedy,
        held_for=step.held_for,
        path=_path(trail),
        rank=None if step.is_seed else round(step.rank, 4),
        anchor=None if step.is_seed else anchor,
        link_words=deciding_words(topic, "" if step.is_seed else link_text),
        title=page.title if page else None,
        relevance=step.relevance,
        on_topic=bool(step.on_topic),
        page_words=deciding_words(topic, f"{page.title} {page.text}" if page else ""),
        category=step.category,
        category_words=json.loads(step.terms or "[]"),
        links_reason=links.text if links else None,
        links=dict(trail.links.most_common()),
        notes=notes,
        mark=step.mark,
        was_on_topic=step.was_on_topic,
        language=step.language,
    )


def _crossing(step: Step) -> str:
    first = f"It was {'on' if step.was_on_topic else 'off'} topic when first judged"
    since = "crossed the line and come back" if step.was_on_topic == step.on_topic else "crossed the line"
    if step.on_topic or step.is_seed:
        return f"{first}, and has since {since}."
    return f"{first}, and has since {since}. Its links may have been followed under an earlier revision."


def _has_fallen(step: Step) -> bool:
    """Whether it is off topic, but was on topic at some time."""
    return step.was_on_topic is not None and not step.on_topic


def _is_in_other_language(step: Step, plan: Plan) -> bool:
    """Whether that keeps it off topic, which it does not if the page has a mark."""
    return step.relevance is not None and not (step.mark or plan.wants_language(step.language))


def _in_other_language(step: Step, plan: Plan) -> Reason:
    """The text completes "The page ..."."""
    assert step.language
    text = f"is in {NAMES[step.language]}, and the crawl keeps to {plan.language_names}"
    would_pass = (step.relevance or 0) >= plan.line
    return Reason(text, ("--language", ",".join([*plan.language, step.language])) if would_pass else None)


def _path(trail: Trail) -> list[dict[str, Any]]:
    """`via` says what each step is: a `seed`, a `link`, a site's `sitemap`, or an `entry` of a list."""
    path: list[dict[str, Any]] = []
    for before, step in zip((None, *trail.steps), trail.steps, strict=False):
        via = "seed" if before is None else "entry" if _is_list_of_urls(before) else "link"
        if step.is_from_sitemap:
            path.append({"url": step.sitemap, "anchor": "", "relevance": None, "via": "sitemap"})
            via = "entry"
        path.append({"url": step.url, "anchor": step.anchor, "relevance": step.relevance, "via": via})
    return path


def _unseen(session: Session, crawl: CrawlRecord, plan: Plan, url: str) -> Explanation:
    notes = [f"The crawl {other} requested it." for other in crawls_that_fetched(session, url)[:5]]
    if not Scope(plan.scope, crawl.seeds).allows(url):
        notes.append(f"A link to it would also need {' '.join(_scope_remedy(url, crawl.seeds))}.")
    reason = "No page that this crawl fetched links to it. It can be a seed."
    return Explanation(crawl.name, url, "unseen", reason, (url,), notes=notes)


def _state(step: Step) -> str:
    if step.state != "done":
        return step.state
    return "failed" if step.status is None or step.status >= 400 else "fetched"


def _fetch_reason(trail: Trail, plan: Plan, seeds: tuple[str, ...]) -> Reason:
    step = trail.steps[-1]
    if step.state in ("done", "waiting"):
        text = f"{_why_requested(trail)} {_outcome(step, plan)}"
        if _is_in_other_language(step, plan):
            return Reason(text, _in_other_language(step, plan).remedy)
        if (
            not plan.reads_documents
            and NOT_HTML in (step.skipped_for or "")
            and may_be_document(step.content_type)
        ):
            return Reason(f"{text} This crawl only lists documents.", ("--documents", "read"))
        return Reason(text)
    if step.state == "leased":
        return Reason("It is being requested, or was when the crawl was killed.", ())
    if step.state == "deferred":
        return Reason(f"Try {step.tries} failed in a way that may pass, so it will be tried again.", ())
    spent = trail.budget_spent
    budget = ("--max-pages", str(2 * spent)) if spent >= plan.max_pages else ()
    if step.held_for is None and trail.stop_reason == "exhausted":
        stop = "The crawl ended before it, as the subject seemed exhausted."
        text, remedy = Reason(
            f"It is queued, with {trail.queued_ahead:,} ranked ahead of it. {stop}", ("--keep-going",)
        )
    elif step.held_for is None:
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


def _links_reason(trail: Trail, plan: Plan) -> Reason | None:
    """Why a page's links were followed, or not. None where there is no page."""
    step = trail.steps[-1]
    if trail.page is None:
        return None
    if not trail.links:
        return Reason("It has no links.")
    if trail.page.nofollow:
        return Reason("Not followed: the page says nofollow, in a meta tag or a header.")
    if not step.expanded:
        text, remedy = _not_expanded(step, plan)
        return Reason(f"Not followed{' any more' * _has_fallen(step)}: it {text}.", remedy)
    if plan.max_depth is not None and step.depth >= plan.max_depth:
        return Reason(
            f"Not followed: it is at the greatest depth, {plan.max_depth}.",
            ("--max-depth", str(step.depth + 1)),
        )
    if step.is_seed or step.on_topic:
        return Reason(f"Followed, as it is {'a seed' if step.is_seed else 'on topic'}.")
    allowance = "--follow all" if plan.follow == "all" else f"--tunnel {plan.tunnel}"
    if plan.follow != "all" and not plan.tunnel:
        if _is_in_other_language(step, plan):
            return Reason(f"Followed only as far as they may lead to pages in {plan.language_names}.")
        if _has_fallen(step):
            return Reason("Followed under an earlier revision, by which it was on topic.")
        if plan.reads_documents and downloads_of(trail.page, is_listing=bool(step.is_listing)):
            return Reason(
                "Only its downloads were followed, as it may be a report's landing page.", ("--tunnel", "1")
            )
        return Reason("Followed in part, as it continues a listing that is on topic.")
    return Reason(f"Followed although it is off topic, under {allowance}.")


def _scope_remedy(url: str, seeds: tuple[str, ...]) -> Arguments:
    return "--scope", "domain" if Scope("domain", seeds).allows(url) else "web"


def _held(held_for: HeldFor, trail: Trail, plan: Plan, seeds: tuple[str, ...]) -> Reason:
    *before, step = trail.steps
    url = step.redirect_url or step.url
    host = host_of(url)
    match held_for:
        case "topic":
            if step.fetched_at:
                return Reason(f"It was only a probe, so it had one try. {_outcome(step, plan)}", (url,))
            if step.is_from_sitemap:
                return Reason("Only a run with --sitemaps follows that.", ("--sitemaps",))
            if not before or (before[-1].expanded and (before[-1].on_topic or before[-1].is_seed)):
                return Reason("No page whose links are followed leads to it.", (url,))
            text, remedy = _not_expanded(before[-1], plan)
            text = f"No page whose links are followed leads to it: {before[-1].url} {text}."
            if _has_fallen(before[-1]):
                text += " That page was on topic earlier, so this link may have been queued and held again."
            return Reason(text, remedy)
        case "scope":
            text = f"It is outside the crawl's scope, which is the seeds' {plan.scope}."
            if not before or before[-1].expanded or step.is_from_sitemap:
                return Reason(text, _scope_remedy(url, seeds))
            more, remedy = _not_expanded(before[-1], plan)
            return Reason(
                f"{text} Also, {before[-1].url} {more}.", _scope_remedy(url, seeds) + (remedy or ())
            )
        case "depth":
            depth = max(min(step.depth, len(before)), (plan.max_depth or 0) + 1)
            if plan.max_depth is None:
                return Reason("It is deeper than Scrapy's DEPTH_LIMIT allowed. Resume the crawl without it.")
            text = f"It is at depth {depth}, and the crawl goes no deeper than {plan.max_depth}."
            return Reason(text, ("--max-depth", str(depth)))
        case "nofollow":
            return Reason("The link, or the page that has it, says nofollow. It can be a seed.", (url,))
        case "document":
            if looks_like_pdf(url) and not plan.reads_documents:
                return Reason(
                    "It ends like a PDF, and this crawl only lists documents.", ("--documents", "read")
                )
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
        case "action":
            text = "The link to it looks like one that acts, as by logging out or deleting. It can be a seed."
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


def _not_expanded(step: Step, plan: Plan) -> Reason:
    """The text completes "The page ..."."""
    if step.state == "waiting":
        return Reason("waits for its probes, or for the topic to be formed", ())
    if not step.wanted:
        how = "was requested only as a probe" if step.is_probe else "was fetched under earlier options"
        return Reason(f"{how}, and no page whose links are followed leads to it", ("--follow", "all"))
    if step.on_topic or step.is_seed:
        return Reason("has not had its links weighed yet", ())
    tunnel = max(step.detour, 0) + 1
    if _is_in_other_language(step, plan):
        return Reason(_in_other_language(step, plan).text, ("--tunnel", str(tunnel)))
    text = (
        "is marked unwanted"
        if step.mark == "unwanted"
        else f"is off topic (relevance {relevance_text(step.relevance or 0)})"
    )
    return Reason(text, ("--tunnel", str(tunnel)))


def _why_requested(trail: Trail) -> str:
    *before, step = trail.steps
    if step.is_seed:
        return "It is a seed."
    if step.is_probe:
        return "It was requested as a probe, to classify a thin page that links to it."
    if step.is_from_sitemap:
        return f"The sitemap {step.sitemap} lists it."
    if step.detour == DOWNLOAD:
        return "A page offers it as its download."
    if before and _is_list_of_urls(before[-1]):
        return f"{before[-1].url} lists it."
    if before and (before[-1].is_seed or before[-1].on_topic):
        return (
            f"The crawl found a link to it on {'a seed' if before[-1].is_seed else 'a page about the topic'}."
        )
    return "The crawl found a link to it on a page that it passed through."


def _is_list_of_urls(step: Step) -> bool:
    """A feed, or a sitemap that was read as a page."""
    return may_be_feed(step.content_type) and bool(step.is_listing)


def _outcome(step: Step, plan: Plan) -> str:
    if step.mark:
        return f"You marked it {step.mark}, so it is {'a' if step.mark == 'wanted' else 'no'} find."
    if step.error:
        return f"The request failed: {step.error.rstrip('.')}."
    if step.same_as_id and step.duplicate_of:
        return f"It only redirects to {step.duplicate_of}, which is listed by itself, so it is no find."
    if step.skipped_for:
        return step.skipped_for
    if step.state == "waiting":
        return "It waits for its probes, or for the topic to be formed."
    if step.duplicate_of:
        return f"It is a duplicate of {step.duplicate_of}, and so no find."
    if step.relevance is None:
        return "The crawl has no topic."
    if _is_in_other_language(step, plan):
        text, remedy = _in_other_language(step, plan)
        ending = "Otherwise it would be on topic." if remedy else "It would be off topic in any language."
        return f"It {text}, so it is no find. {ending}"
    if not step.on_topic:
        return "It is off topic."
    return "It is on topic, but as a listing it is no find." if step.is_listing else "It is on topic: a find."
