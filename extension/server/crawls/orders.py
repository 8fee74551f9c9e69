"""What the browser asks of a crawl, checked."""

import secrets
from dataclasses import dataclass
from typing import Any, cast, get_args

from classifier.errors import InputError
from classifier.page import Page
from classifier.urls import host_of, normalize_url, origin_of, user_url
from crawler.options import CrawlOptions
from crawler.web.scope import ScopeKind
from extension.server.bodies import field, read_tab, without_secrets
from extension.server.parsing import ParserPool
from extension.server.replies import ApiError
from storage.files.streams import is_decoded

MAX_TABS = 100
MAX_BUDGET = 1_000_000

_MAX_SPARE_SEEDS = 20
_MAX_WORDS_CHARACTERS = 1000


@dataclass(frozen=True)
class Order:
    name: str
    options: CrawlOptions
    """All but the store and the model."""
    spare_seeds: tuple[str, ...] = ()
    """For when the seeds lead nowhere, as those behind a login or drawn by scripts do."""


async def read_order(body: dict[str, Any], parser: ParserPool) -> Order:
    """With no words and no tab's content, the topic is "more like the seeds"."""
    max_pages, scope, about = _budget(body), _scope(body, "site"), field(body, "about", str, "").strip()
    if len(about) > _MAX_WORDS_CHARACTERS or not is_decoded(about):
        raise ApiError(400, f'"about" must be a few words, in at most {_MAX_WORDS_CHARACTERS} characters.')
    tabs = [] if "seeds" in body and "pages" not in body else _read_tabs(body.get("pages"))
    examples, spare_seeds = [], [f"{origin_of(url)}/" for url, _ in tabs]
    for url, content in tabs:
        if content:
            page = await parser.parse(url, content, to_keep=True)
            examples += [page] if page.text else []
            spare_seeds += _plain_links(page)
    typed = _read_seeds(body["seeds"]) if "seeds" in body else []
    seeds = tuple(dict.fromkeys([*(url for url, _ in tabs), *typed]))
    name = f"{host_of(seeds[0]).removeprefix('www.').replace(':', '')[:40]}-{secrets.token_hex(4)}"
    options = CrawlOptions(
        seeds, about=about or None, like=tuple(examples), name=name, scope=scope, max_pages=max_pages
    )
    return Order(
        name, options, tuple(url for url in dict.fromkeys(spare_seeds) if url not in seeds)[:_MAX_SPARE_SEEDS]
    )


def read_resumption(name: str, body: dict[str, Any]) -> Order:
    """What is not given stays as the crawl had it."""
    if not (name.strip() and name.isprintable()):
        raise ApiError(404, "There is no crawl of that name in this store.")
    options = CrawlOptions(
        name=name,
        max_pages=_budget(body) if "max_pages" in body else None,
        scope=_scope(body) if "scope" in body else None,
        keep_going=field(body, "keep_going", bool) if "keep_going" in body else None,
        refresh=field(body, "refresh", bool, False),
    )
    return Order(name, options)


def _budget(body: dict[str, Any]) -> int:
    if not 1 <= (max_pages := field(body, "max_pages", int)) <= MAX_BUDGET:
        raise ApiError(400, f'"max_pages" must be from 1 to {MAX_BUDGET:,}.')
    return max_pages


def _scope(body: dict[str, Any], default: str | None = None) -> ScopeKind:
    if (scope := field(body, "scope", str, default)) not in get_args(ScopeKind):
        raise ApiError(400, f'"scope" must be one of {", ".join(get_args(ScopeKind))}.')
    return cast(ScopeKind, scope)


def _read_seeds(seeds: object) -> list[str]:
    if not (
        isinstance(seeds, list) and 1 <= len(seeds) <= MAX_TABS and all(type(url) is str for url in seeds)
    ):
        raise ApiError(400, f'"seeds" must be a list of 1 to {MAX_TABS} addresses.')
    try:
        return [user_url(without_secrets(url.strip())) for url in seeds]
    except InputError as error:
        raise ApiError(400, str(error)) from None


def _read_tabs(pages: object) -> list[tuple[str, str | bytes]]:
    if not (isinstance(pages, list) and 1 <= len(pages) <= MAX_TABS):
        raise ApiError(400, f'"pages" must be a list of 1 to {MAX_TABS} objects.')
    tabs = []
    for page in pages:
        if not isinstance(page, dict):
            raise ApiError(400, 'Each of "pages" must be an object with a "url".')
        url = normalize_url(without_secrets(field(page, "url", str)))
        if url is None:
            raise ApiError(400, '"url" must be an http or https URL.')
        tabs.append((url, "" if page.get("html") is None and "pdf" not in page else read_tab(page).content))
    return tabs


def _plain_links(page: Page) -> list[str]:
    """On the page's own site, and with no query, which behind a login may be an action or a secret."""
    return [
        link.url
        for link in page.links
        if origin_of(link.url) == origin_of(page.url)
        and not (page.nofollow or link.nofollow or link.in_menu or "?" in link.url)
    ]
