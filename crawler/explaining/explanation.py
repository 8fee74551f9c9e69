"""The whole answer to "why this URL?", as plain data."""

import json
from dataclasses import dataclass, field
from typing import Any

from classifier.errors import InputError, SkimhoundError
from classifier.topic import Topic, restore_topic
from classifier.urls import user_url
from classifier.weighting.terms import url_words
from crawler.explaining.reasons import Arguments, fetch_reason, links_reason, scope_remedy
from crawler.options import CrawlOptions, Plan
from crawler.web.scope import Scope
from storage.crawls import CrawlRecord, find_crawl
from storage.personal.models import open_model
from storage.queries.trail import Step, Trail, crawls_that_fetched, known_spelling, trace
from storage.session import Session
from storage.store import Store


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


def explain(store: Store, name: str, typed_url: str) -> Explanation:
    url = user_url(typed_url)
    with store.session() as session:
        crawl = find_crawl(session, name)
        if crawl is None:
            raise InputError(f"There is no crawl named {name} in {store.location}.")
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
    fetch, links = fetch_reason(trail, plan, crawl.seeds), links_reason(trail, plan)
    anchor = step.clue or step.anchor
    link_text = f"{anchor} {url_words(step.url).partition('/')[2]}"
    if step.method == "links":
        notes.append("It has little text, so the pages that it links to decided its category.")
    if step.reason:
        notes.append(f"It has no category. {step.reason}")
    if step.redirect_url and step.state != "held":
        notes.append(f"It redirects to {step.redirect_url}.")
    if step.sitemap and not step.is_from_sitemap:
        notes.append(f"The sitemap {step.sitemap} lists it too.")
    if step.vanished_at:
        notes.append(f"A refresh found it gone at {step.vanished_at}. Its last text and verdict are kept.")
    return Explanation(
        crawl=crawl.name,
        url=step.url,
        state=_state(step),
        reason=fetch.text,
        remedy=links.remedy if links else fetch.remedy,
        held_for=step.held_for,
        path=_path(trail),
        rank=None if step.is_seed else round(step.rank, 4),
        anchor=None if step.is_seed else anchor,
        link_words=_words(topic, "" if step.is_seed else link_text),
        title=page.title if page else None,
        relevance=step.relevance,
        on_topic=bool(step.on_topic),
        page_words=_words(topic, f"{page.title} {page.text}" if page else ""),
        category=step.category,
        category_words=json.loads(step.terms or "[]"),
        links_reason=links.text if links else None,
        links=dict(trail.links.most_common()),
        notes=notes,
    )


def _path(trail: Trail) -> list[dict[str, Any]]:
    path: list[dict[str, Any]] = []
    for step in trail.steps:
        if step.is_from_sitemap:
            path.append({"url": step.sitemap, "anchor": "", "relevance": None})
        path.append({"url": step.url, "anchor": step.anchor, "relevance": step.relevance})
    return path


def _unseen(session: Session, crawl: CrawlRecord, plan: Plan, url: str) -> Explanation:
    notes = [f"The crawl {other} requested it." for other in crawls_that_fetched(session, url)[:5]]
    if not Scope(plan.scope, crawl.seeds).allows(url):
        notes.append(f"A link to it would also need {' '.join(scope_remedy(url, crawl.seeds))}.")
    reason = "No page that this crawl fetched links to it. It can be a seed."
    return Explanation(crawl.name, url, "unseen", reason, (url,), notes=notes)


def _state(step: Step) -> str:
    if step.state != "done":
        return step.state
    return "failed" if step.status is None or step.status >= 400 else "fetched"


def _words(topic: Topic | None, text: str) -> list[str]:
    """One spelling of each."""
    words = topic.deciding_words(text) if topic and text else []
    return list({word.casefold(): word for word in words}.values())
