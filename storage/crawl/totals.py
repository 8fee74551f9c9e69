"""What a crawl has to show: counts for its summary, and rows for whoever follows it."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, select

from storage.session import Session
from storage.sql import among
from storage.tables import (
    IS_LIVE_FIND,
    IS_VANISHED_FIND,
    fetches,
    frontier,
    hosts,
    in_other_language,
    pages,
    verdicts,
)
from storage.views import parent, results_of

_RESULTS = results_of(fetches).add_columns(pages.c.text, fetches.c.id).where(among(fetches.c.id, "ids"))


class SeedOutcome(NamedTuple):
    url: str
    held_for: str | None
    status: int | None
    error: str | None
    final_url: str | None


class Counts(NamedTuple):
    pages: int
    on_topic: int
    finds: int
    errors: int
    vanished_finds: int


class Judged(NamedTuple):
    url: str
    category: str | None
    is_find: bool
    """Not if it has vanished."""


class Totals:
    """It sees frontier rows as they were last written, so flush the transaction first."""

    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def results(self, page_ids: Collection[int]) -> list[dict[str, Any]]:
        """Rows of the `results` view in this order, each with its main text."""
        found = {row["id"]: row for row in self._session.execute(_RESULTS, {"ids": page_ids}).mappings()}
        return [
            {name: value for name, value in row.items() if name != "id"}
            | {name: json.loads(row[name] or "[]") for name in ("terms", "alternatives")}
            for row in map(found.__getitem__, page_ids)
        ]

    def counts(self) -> Counts:
        has_failed = fetches.c.error.is_not(None) | (fetches.c.status >= 400)
        counts = select(
            func.count(),
            *(
                func.count().filter(each)
                for each in (verdicts.c.on_topic, IS_LIVE_FIND, has_failed, IS_VANISHED_FIND)
            ),
        )
        judged = counts.outerjoin_from(fetches, verdicts, verdicts.c.id == fetches.c.id)
        return Counts(*self._session.execute(judged.where(fetches.c.crawl_id == self._crawl_id)).one())

    def judged(self) -> dict[int, Judged]:
        """Every page that has a verdict, in a fixed order."""
        found = select(fetches.c.id, frontier.c.url, verdicts.c.category, IS_LIVE_FIND).where(
            fetches.c.crawl_id == self._crawl_id, frontier.c.id == fetches.c.id, verdicts.c.id == fetches.c.id
        )
        return {key: Judged(*rest) for key, *rest in self._session.execute(found.order_by(fetches.c.id))}

    def categories(self) -> Counter[str]:
        in_crawl = fetches.c.crawl_id == self._crawl_id, verdicts.c.id == fetches.c.id
        return self._count(verdicts.c.category, *in_crawl, verdicts.c.category.is_not(None))

    def other_languages(self, wanted: Collection[str]) -> Counter[str]:
        """The pages that are off topic in each language but the `wanted`."""
        if not wanted:
            return Counter()
        in_crawl = fetches.c.crawl_id == self._crawl_id, verdicts.c.id == fetches.c.id
        return self._count(verdicts.c.language, *in_crawl, in_other_language(wanted), ~verdicts.c.on_topic)

    def unfetched(self) -> Counter[str]:
        """By the reason for which they are held, or else by their state."""
        fate = func.coalesce(frontier.c.held_for, frontier.c.state)
        return self._count(
            fate, frontier.c.crawl_id == self._crawl_id, frontier.c.state.not_in(("done", "waiting"))
        )

    def held_urls(self, reason: str, *, on_followed_pages: bool) -> list[str]:
        """Some of them. `on_followed_pages` keeps to those that nothing else seems to hold back."""
        urls = select(func.coalesce(frontier.c.redirect_url, frontier.c.url)).where(
            frontier.c.crawl_id == self._crawl_id,
            frontier.c.held_for == reason,
            parent.c.id == frontier.c.parent_id,
        )
        if on_followed_pages:
            urls = urls.where(frontier.c.wanted | parent.c.expanded)
        return list(self._session.execute(urls.limit(5000)).scalars())

    def unreachable_hosts(self) -> list[str]:
        names = select(hosts.c.name).where(
            frontier.c.crawl_id == self._crawl_id,
            frontier.c.held_for == "unreachable",
            ~frontier.c.is_seed,
            hosts.c.id == frontier.c.host_id,
        )
        return sorted(self._session.execute(names.distinct()).scalars())

    def largest_share(self) -> int:
        """The most that one host has had of the budget."""
        most = select(func.max(hosts.c.requested)).where(hosts.c.crawl_id == self._crawl_id)
        return int(self._session.execute(most).scalar_one())

    def seed_outcomes(self) -> list[SeedOutcome]:
        seeds = (
            select(
                frontier.c.url, frontier.c.held_for, fetches.c.status, fetches.c.error, fetches.c.final_url
            )
            .outerjoin_from(
                frontier, fetches, fetches.c.id == func.coalesce(frontier.c.same_as_id, frontier.c.id)
            )
            .where(frontier.c.crawl_id == self._crawl_id, frontier.c.is_seed)
        )
        return list(map(SeedOutcome._make, self._session.execute(seeds.order_by(frontier.c.id))))

    def _count(self, key: ColumnElement[Any], *conditions: ColumnElement[bool]) -> Counter[str]:
        counts = select(key, func.count()).where(*conditions).group_by(key)
        return Counter(dict(self._session.execute(counts).all()))
