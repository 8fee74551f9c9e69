"""A frontier row: all that a crawl knows of one URL."""

from dataclasses import dataclass
from typing import Literal

State = Literal["held", "queued", "leased", "deferred", "waiting", "done"]
"""`deferred` is to be tried again. `waiting` is fetched, and waits for its probes or for the topic."""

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
]

PENDING = ("queued", "leased", "deferred")

NEXT_PAGE = -1
"""The detour of an on-topic listing's next page, which leads to one more even if it is off topic."""

# Ranks lie between 0 and 1, so these come before any link. The lifts order a refresh, which leaves
# alone whatever is below the first.
FRESH_LIFT = 1
FIND_LIFT = 2
NEW_LINK_LIFT = 3
LISTING_LIFT = 5
PROBE_PRIORITY = 10
SEED_PRIORITY = 20
PAID_PRIORITY = 30


@dataclass
class Entry:
    id: int
    url: str
    host_id: int
    state: State
    held_for: HeldFor | None
    depth: int
    parent_id: int | None
    is_seed: bool
    role: str
    awaited: bool
    """A thin page asked for it, whether or not it was wanted already."""
    wanted: bool
    """It is a seed, or an expanded page links to it."""
    expanded: bool
    paid: bool
    """Its share of the budget is taken, so retries, redirects and repeats are free."""
    affinity: float
    """That of the best link to it."""
    votes: int
    """How many expanded pages link to it from their main text."""
    support: float
    """Their votes, each weighted by how much it says."""
    clue: str
    """The anchor text of the best link."""
    damping: float
    """From 0 to 1. It holds back a URL whose like has brought nothing new."""
    rank: float
    tries: int
    retry_at: float | None
    redirects: int
    redirect_url: str | None
    same_as_id: int | None
    """A redirect joined this URL to that row, which has the page."""
    worker_id: str | None
    detour: int
    """The fewest off-topic pages in a row that lead to it, or `NEXT_PAGE`."""
    pattern: int | None
    """It is the same for URLs that look alike."""
    vouched: bool
    """A page that brought something new links to it, so it is not cut with its pattern."""
    is_stale: bool | None
    """Its page brought neither new text nor a way to any. None until there is a page."""
    lift: float
    """What a refresh adds to its priority."""
    due: bool
    """A refresh is to request it again, and has not paid for that yet."""

    @property
    def is_sitemap(self) -> bool:
        return self.role == "sitemap"

    @property
    def is_probe(self) -> bool:
        return self.role == "probe"

    @is_probe.setter
    def is_probe(self, value: bool) -> None:
        self.role = "probe" if value else "page"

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
        return PROBE_PRIORITY if self.awaited else self.lift + self.rank * self.damping

    def move(self, state: State, held_for: HeldFor | None = None) -> None:
        self.state, self.held_for, self.worker_id = state, held_for, None
