"""What the browser asks of a crawl, checked."""

import secrets
from dataclasses import dataclass
from typing import Any, cast, get_args

from classifier.page import Page
from classifier.urls import host_of, normalize_url, origin_of
from crawler.web.scope import ScopeKind
from extension.server.bodies import field, without_secrets
from extension.server.parsing import ParserPool
from extension.server.replies import ApiError

MAX_TABS = 100
MAX_BUDGET = 1_000_000

_MAX_SPARE_SEEDS = 20


@dataclass(frozen=True)
class Order:
    name: str
    max_pages: int
    scope: ScopeKind
    seeds: tuple[str, ...]
    spare_seeds: tuple[str, ...]
    """For when the seeds lead nowhere, as those behind a login or drawn by scripts do."""
    examples: tuple[Page, ...]
    """With none, the topic is "more like the seeds"."""


async def read_order(body: dict[str, Any], parser: ParserPool) -> Order:
    max_pages, scope = field(body, "max_pages", int), field(body, "scope", str, "site")
    if not 1 <= max_pages <= MAX_BUDGET:
        raise ApiError(400, f'"max_pages" must be from 1 to {MAX_BUDGET:,}.')
    if scope not in get_args(ScopeKind):
        raise ApiError(400, f'"scope" must be one of {", ".join(get_args(ScopeKind))}.')
    tabs = _read_tabs(body.get("pages"))
    examples, spare_seeds = [], [f"{origin_of(url)}/" for url, _ in tabs]
    for url, html in tabs:
        if html:
            page, _ = await parser.parse(url, html, to_keep=True)
            if page.text:
                examples.append(page)
            spare_seeds += _plain_links(page)
    seeds = tuple(dict.fromkeys(url for url, _ in tabs))
    site = host_of(seeds[0]).removeprefix("www.").replace(":", "")[:40]
    return Order(
        name=f"{site}-{secrets.token_hex(4)}",
        max_pages=max_pages,
        scope=cast(ScopeKind, scope),
        seeds=seeds,
        spare_seeds=tuple(url for url in dict.fromkeys(spare_seeds) if url not in seeds)[:_MAX_SPARE_SEEDS],
        examples=tuple(examples),
    )


def _read_tabs(pages: object) -> list[tuple[str, str]]:
    if not (isinstance(pages, list) and 1 <= len(pages) <= MAX_TABS):
        raise ApiError(400, f'"pages" must be a list of 1 to {MAX_TABS} objects.')
    tabs = []
    for page in pages:
        if not isinstance(page, dict):
            raise ApiError(400, 'Each of "pages" must be an object with a "url".')
        url = normalize_url(without_secrets(field(page, "url", str)))
        if url is None:
            raise ApiError(400, '"url" must be an http or https URL.')
        tabs.append((url, "" if page.get("html") is None else field(page, "html", str)))
    return tabs


def _plain_links(page: Page) -> list[str]:
    """On the page's own site, and with no query, which behind a login may be an action or a secret."""
    return [
        link.url
        for link in page.links
        if origin_of(link.url) == origin_of(page.url)
        and not (page.nofollow or link.nofollow or link.in_menu or "?" in link.url)
    ]
