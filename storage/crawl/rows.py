"""A frontier row, which is all that a crawl knows of one URL, and the states that it may go through."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from classifier.urls import Url, as_linked

Role = Literal["page", "probe", "sitemap"]
"""A probe is a page that was requested only because a thin page asked for it."""

State = Literal["held", "queued", "leased", "deferred", "waiting", "done"]
"""`deferred` is to be tried again. `waiting` is fetched, and waits for its verdict."""

HeldFor = Literal[
    "topic",
    "scope",
    "depth",
    "nofollow",
    "document",
    "address",
    "robots",
    "unreachable",
    "excluded",
    "host-limit",
    "parked",
    "trap",
    "action",
]

MOVES: Mapping[State, frozenset[State]] = {
    # A row is done with no request when a redirect joins it to another, or a stored page is refused.
    "held": frozenset({"held", "queued", "done"}),
    "queued": frozenset({"held", "queued", "leased", "done"}),
    "leased": frozenset({"held", "queued", "deferred", "waiting", "done"}),
    "deferred": frozenset({"queued", "done"}),
    "waiting": frozenset({"done"}),
    # A refresh or a later run requests it again, it gets the probes that it lacked, or it is joined no more.
    "done": frozenset({"held", "queued", "waiting"}),
}

PENDING: tuple[State, ...] = ("queued", "leased", "deferred")

NEXT_PAGE = -1
"""The detour of an on-topic listing's next page, which leads to one more even if it is off topic."""
DOWNLOAD = -2
"""The detour of a landing page's document, which is wanted whatever that page turns out to be."""

# A probe goes before most links, but never before one that is more likely on topic than not.
PROBE_PRIORITY = 0.5
# Ranks lie between 0 and 1, so the rest come before any link. The lifts order a refresh, which leaves
# alone whatever is below the first.
FRESH_LIFT = 1
FIND_LIFT = 2
NEW_LINK_LIFT = 3
PROBE_LIFT = 4
LISTING_LIFT = 5
FEED_LIFT = 7
SEED_PRIORITY = 20
PAID_PRIORITY = 30


class IllegalMoveError(Exception):
    """A fault in Skimhound. The transaction fails, so the store stays sound."""


def move(source: State, target: State, held_for: HeldFor | None = None) -> dict[str, Any]:
    """The columns that a move sets. Every change of state, of one row or of many, goes through here."""
    if target not in MOVES[source]:
        raise IllegalMoveError(f"A row that is {source} cannot become {target}.")
    if (target == "held") != (held_for is not None):
        raise IllegalMoveError("A row has a reason to be held when it is held, and only then.")
    return {"state": target, "held_for": held_for, "worker_id": None}


class FrontierRow(NamedTuple):
    id: int
    url: str

    affinity: float = 0.0
    """That of the best link to it."""
    votes: int = 0
    """How many expanded pages link to it from their main text."""
    support: float = 0.0
    """Their votes, each weighted by how much it says."""
    clue: str = ""
    """The anchor text of the best link."""
    damping: float = 1.0
    """From 0 to 1. It holds back a URL whose like has brought nothing new, or in an unwanted language."""
    rank: float = 0.0

    state: State = "held"
    held_for: HeldFor | None = "topic"
    worker_id: str | None = None
    paid: bool = False
    """Its share of the budget is taken, so retries, redirects and repeats are free."""
    expanded: bool = False
    """Its page's links were followed."""
    is_stale: bool | None = None
    """Its page brought neither new text nor a way to any. None until there is a page."""

    role: Role = "page"
    host_id: int = 0
    """Of the next request, so a redirect changes it."""
    depth: int = 0
    parent_id: int | None = None
    is_seed: bool = False
    awaited: bool = False
    """A thin page asked for it, whether or not it was wanted already."""
    wanted: bool = False
    """It is a seed, or an expanded page links to it."""
    tries: int = 0
    retry_at: float | None = None
    redirects: int = 0
    redirect_url: str | None = None
    same_as_id: int | None = None
    """A redirect joined this URL to that row, which has the page."""
    detour: int = 0
    """The fewest off-topic pages in a row that lead to it, or `NEXT_PAGE` or `DOWNLOAD`."""
    pattern: int | None = None
    """It is the same for URLs that look alike."""
    vouched: bool = False
    """A page that brought something new links to it, so it is not cut with its pattern."""
    lift: float = 0.0
    """What a refresh adds to its priority."""
    due: bool = False
    """A refresh is to request it again, and has not paid for that yet."""
    first_seen_at: str | None = None
    """Only a document has it: from when its URL, or else its reply, showed it to be one."""
    spelling: str | None = None
    """How a link spelt `request_url`, if otherwise. Some servers mind."""

    @property
    def has_page(self) -> bool:
        return self.is_stale is not None

    @property
    def costs_budget(self) -> bool:
        return self.due or not self.paid

    @property
    def request_url(self) -> str:
        return self.redirect_url or self.url

    @property
    def priority(self) -> float:
        if self.due:
            return self.lift
        if self.paid:
            return PAID_PRIORITY
        if self.is_seed:
            return SEED_PRIORITY
        return self.lift + max(self.rank * self.damping, PROBE_PRIORITY if self.awaited else 0)

    def moved(self, state: State, held_for: HeldFor | None = None, **changes: Any) -> "FrontierRow":
        return self._replace(**move(self.state, state, held_for) | changes)

    def sent_to(self, url: str, host_id: int) -> "FrontierRow":
        spelling = spelling_of(url) if isinstance(url, Url) or url != self.request_url else self.spelling
        return self._replace(
            redirect_url=None if url == self.url else url, host_id=host_id, spelling=spelling
        )

    def unjoined(self) -> "FrontierRow":
        """A redirect only passed through its URL, so the page there is not that of the other row."""
        return (
            self.moved("queued", same_as_id=None)
            if self.wanted
            else self.moved("held", "topic", same_as_id=None)
        )

    def leased_to(self, worker_id: str) -> "FrontierRow":
        return self.moved("leased", worker_id=worker_id, paid=True, due=False)

    def awaits_reply(self, url: str, worker_id: str) -> bool:
        """A lease that was taken back still counts, unless another worker has the row by now."""
        is_unclaimed = self.state == "queued" and not self.costs_budget
        return self.request_url == url and (self.worker_id == worker_id or is_unclaimed)


def spelling_of(url: str) -> str | None:
    return spelling if (spelling := as_linked(url)) != url else None


def owner_of(row_id: int, rows: Mapping[int, FrontierRow]) -> FrontierRow:
    """The row that has, or will have, the page at this one's URL."""
    row = rows[row_id]
    while row.same_as_id is not None:
        row = rows[row.same_as_id]
    return row
