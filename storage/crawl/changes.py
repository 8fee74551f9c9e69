"""The plain values that pass between the store and a crawl's decisions. A decision gives `Changes`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from classifier.page import Page
from classifier.verdict import Verdict
from storage.crawl.rows import FrontierRow
from storage.files.warc.writer import Record

RevisitOutcome = Literal["due", "asked", "refused", "changed", "unchanged", "vanished", "missing", "failed"]
"""What a refresh made of a stored page. `missing` had vanished before."""

IN_MENUS, EVERYWHERE = 1, 2
"""Where a link can no longer change a settled row."""


class Fetch(NamedTuple):
    status: int | None = None
    error: str | None = None
    content_type: str | None = None
    skipped_for: str | None = None
    """Why a reply was not classified."""
    duplicate_of_id: int | None = None


class Refetch(NamedTuple):
    """A later request for a page that is stored."""

    fetch: Fetch
    is_gone: bool | None
    """None if the request does not tell."""


class Validators(NamedTuple):
    etag: str | None = None
    last_modified: str | None = None


class LinkedPage(NamedTuple):
    page: Page
    target_ids: Mapping[str, int]
    """The frontier row of each link's URL."""


class PageVersion(NamedTuple):
    linked: LinkedPage
    validators: Validators = Validators()
    is_first: bool = True
    has_new_text: bool = True


class Standing(NamedTuple):
    """What a page is to the crawl's topic."""

    relevance: float | None = None
    """None while it waits, or where the crawl has no topic."""
    on_topic: bool = False
    is_listing: bool = False
    lacks_probes: bool = False
    """It is thin, but was fetched only as a probe, and so had none itself."""
    language: str | None = None


class PageStatus(NamedTuple):
    standing: Standing | None = None
    """None until it has a verdict."""
    is_copy: bool = False
    has_vanished: bool = False
    mark: bool | None = None
    """Whether the user wants it, if they have said."""


class SketchedPage(NamedTuple):
    id: int
    sketch: bytes
    relevance: float
    on_topic: bool
    language: str | None
    mark: bool | None
    always_leads_on: bool
    """It is a seed, or continues a listing."""


class StoredRevision(NamedTuple):
    number: int
    vectors: str
    pages: int
    state: Mapping[str, Any]
    """Which pages and marks it was made from."""


class Visited(NamedTuple):
    """A URL that was requested, as a refresh weighs it."""

    id: int
    is_seed: bool
    expanded: bool
    wanted: bool
    status: int | None
    vanished_at: str | None
    on_topic: bool | None
    """None if it gave no page."""
    is_listing: bool | None
    is_find: bool
    is_feed: bool = False


class Pattern(NamedTuple):
    """What the pages whose URLs look alike have brought."""

    stale_run: int = 0
    """How many of the latest had no new text."""
    phrases: bytes = b""
    """Hashes of their latest text."""


class PatternSweep(NamedTuple):
    """A change to every URL of a pattern that is not requested yet."""

    pattern: int
    action: Literal["damp", "cut", "reopen"]
    factor: float = 1.0


class SitemapFile(NamedTuple):
    seed_id: int
    """The seed whose site has it."""
    level: int
    """0 for robots.txt, 1 for a sitemap named there, and one more for each index on the way."""
    urls: int | None = None
    """How many it lists. None until it is read."""
    problem: str | None = None
    may_pass: bool = False
    """The next run tries it again."""


class StoredRobots(NamedTuple):
    status: int
    body: bytes
    expires_at: float


class HostChange(NamedTuple):
    rests_until: float = 0.0
    cuts_rest_short: bool = False
    pages: int = 0
    """What is added to its share of the budget."""
    is_held: bool | None = None
    """A host that takes one request at a time is held by the worker whose request is open."""

    def then(self, later: "HostChange") -> "HostChange":
        return HostChange(
            later.rests_until if later.cuts_rest_short else max(self.rests_until, later.rests_until),
            self.cuts_rest_short or later.cuts_rest_short,
            self.pages + later.pages,
            self.is_held if later.is_held is None else later.is_held,
        )


@dataclass
class Changes:
    """Keys are the ids of frontier rows, unless a field says otherwise."""

    rows: dict[int, FrontierRow] = field(default_factory=dict)
    """They include the row of each fetch and page."""
    settled: dict[int, int] = field(default_factory=dict)
    """Rows that need not be read again for links `IN_MENUS`, or `EVERYWHERE`."""
    unsettles: bool = False
    """Rows that passed for settled are held again."""
    probes: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of a thin page and a row that speaks for it."""
    pardoned: list[int] = field(default_factory=list)
    """They get their tries back, as their site was at fault."""

    fetches: dict[int, Fetch] = field(default_factory=dict)
    refetches: dict[int, Refetch] = field(default_factory=dict)
    pages: dict[int, PageVersion] = field(default_factory=dict)
    moved_pages: list[int] = field(default_factory=list)
    """Their validators are those of another URL."""
    verdicts: dict[int, tuple[Verdict, Standing]] = field(default_factory=dict)
    sketches: dict[int, bytes] = field(default_factory=dict)
    relevances: dict[int, float] = field(default_factory=dict)
    crossed: dict[int, bool] = field(default_factory=dict)
    """Pages that a revision moves across the line, and whether each is on topic now."""
    revisits: dict[int, RevisitOutcome] = field(default_factory=dict)
    added_revisits: dict[int, float] = field(default_factory=dict)
    """The lifts of rows that the refresh did not set out to visit."""
    records: dict[int, Record | None] = field(default_factory=dict)
    """Replies that the store holds for a WARC file. None drops one."""
    due_records: list[int] = field(default_factory=list)

    added_text_keys: set[tuple[int, int]] = field(default_factory=set)
    """Pairs of a key and a page."""
    dropped_text_keys: set[tuple[int, int]] = field(default_factory=set)
    originals: dict[int, int | None] = field(default_factory=dict)
    """The page that each is a copy of."""
    replaced_originals: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of a page that passed for the original, and the page that it and its copies are copies of."""
    patterns: dict[int, Pattern] = field(default_factory=dict)
    """By pattern."""
    sweeps: list[PatternSweep] = field(default_factory=list)

    sitemaps: dict[int, SitemapFile] = field(default_factory=dict)
    listed: dict[int, tuple[int, str]] = field(default_factory=dict)
    """The sitemap that lists each row, and its title there."""

    hosts: dict[int, HostChange] = field(default_factory=dict)
    """By host."""
    revived_hosts: list[int] = field(default_factory=list)
    robots: dict[str, StoredRobots | None] = field(default_factory=dict)
    """By origin. None has every worker ask for it again."""
    ended_refusals: set[str] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)
    """An origin for each time that it has turned the crawler away since."""

    topic: Mapping[str, Any] | None = None
    """One that was formed from the seeds."""
    revision: StoredRevision | None = None
    experience: Mapping[str, Any] | None = None
    planned_under: str | None = None
    """New rules. With them nothing is wanted but the seeds, until pages are expanded again."""

    def change_host(self, host_id: int, change: HostChange) -> None:
        self.hosts[host_id] = self.hosts.get(host_id, HostChange()).then(change)
