"""What every decision takes, and what it gives."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from classifier.model import Model
from classifier.page import Link, Page
from classifier.topic import Topic
from classifier.topic.experience import Experience, Observation
from classifier.topic.revision import Revision
from crawler.messages import Pace, Task
from crawler.options import Plan
from crawler.policy.bounds import Bounds
from crawler.policy.events import Event
from storage.crawl.changes import (
    Changes,
    LinkedPage,
    PageStatus,
    Pattern,
    SitemapFile,
    SketchedPage,
    StoredRevision,
    Validators,
)
from storage.crawl.rows import FrontierRow, owner_of


class Context(NamedTuple):
    """What a worker has in mind. A decision may give a new one, which counts once it is committed."""

    plan: Plan
    pace: Pace
    model: Model
    bounds: Bounds
    worker_id: str
    experience: Experience
    topic: Topic | None = None
    awaits_topic: bool = False
    seeds_answered: bool = False
    is_refresh: bool = False
    plants_sitemaps: bool = False
    follows_sitemaps_again: bool = False
    observations: tuple[Observation, ...] = ()
    """What `experience` has yet to learn from."""
    ranked_at: int = 0
    """How many pages it had learnt from when the queue was last ranked."""
    revision: Revision | None = None
    revision_number: int = 0
    revised_pages: int = 0
    unrevised_pages: int = 0
    """Those that this worker has judged since it last revised the topic."""
    finds: int = 0
    misses: int = 0
    """The off-topic pages since the last find."""

    @property
    def learns(self) -> bool:
        """Whether the topic is revised as the crawl grows. One of categories alone waits for marks."""
        topic = self.topic
        return topic is not None and topic.is_revisable and bool(topic.similarities or topic.unlike)

    @property
    def is_searching(self) -> bool:
        """Whether it has yet to come upon its subject."""
        return not self.finds and self.plan.follow != "all" and bool(self.topic and self.topic.is_revisable)

    @property
    def budget(self) -> int:
        return self.plan.refresh_budget if self.is_refresh else self.plan.max_pages

    @property
    def is_steady(self) -> bool:
        """Until then a reply may change the whole crawl, so workers take turns."""
        return self.seeds_answered and not self.awaits_topic


class Facts(NamedTuple):
    """What the store knows that bears on some events. A step gets only the fields that it needs."""

    rows: Mapping[int, FrontierRow] = {}
    """With each row, the one that a redirect has joined it to."""
    ids: Mapping[str, int] = {}
    """Rows by URL."""
    host_ids: Mapping[str, int] = {}
    """Hosts by URL."""
    pages: Mapping[int, Page] = {}
    """Without their links."""
    outdated: Mapping[int, Validators] = {}
    """Those of `pages` whose text the first release took."""
    linked: Mapping[int, LinkedPage] = {}
    statuses: Mapping[int, PageStatus] = {}
    settled: Mapping[int, int] = {}
    """As in `Changes`. A link that cannot change its target has no row here."""
    pages_by_key: Mapping[int, Sequence[int]] = {}
    patterns: Mapping[int, Pattern] = {}
    barren_patterns: Collection[int] = ()
    sitemaps: Mapping[int, SitemapFile] = {}
    known_sitemaps: Collection[str] = ()
    listed: Mapping[int, Sequence[Link]] = {}
    """By sitemap."""
    seed_count: int = 0
    spent: int = 0
    last_old_id: int = 0
    """Rows with a greater id were first seen in this refresh."""
    planned_under: str | None = None
    page_ids: Sequence[int] = ()
    sketches: Mapping[int, bytes] = {}
    sketched: Sequence[SketchedPage] = ()
    revision: StoredRevision | None = None
    finds_and_misses: tuple[int, int] = (0, 0)
    unlike: Sequence[Page] = ()
    stored_topic: Mapping[str, Any] | None = None


class Decision:
    """A step's answer. While it is being made, it shows each row as the step has left it so far."""

    def __init__(self, facts: Facts, context: Context) -> None:
        self.facts = facts
        self.context = context
        self.changes = Changes()
        self.events: list[Event] = []
        """What there is to decide next."""
        self.tasks: list[Task] = []
        """The requests to make."""
        self.results: dict[int, bool] = {}
        """The rows that the user is to hear of, and whether each is a find."""
        self.rows = dict(facts.rows)

    def owner(self, row_id: int) -> FrontierRow:
        return owner_of(row_id, self.rows)

    def put(self, row: FrontierRow) -> FrontierRow:
        self.rows[row.id] = self.changes.rows[row.id] = row
        return row

    def take_seed_url(self, url: str) -> None:
        self.context = self.context._replace(bounds=self.context.bounds.with_seed(url))

    def reclaimed(self, row_id: int, url: str) -> FrontierRow | None:
        """The leased row that a reply is for. None if another worker has taken it over."""
        row, worker_id = self.rows[row_id], self.context.worker_id
        if not row.awaits_reply(url, worker_id):
            return None
        return row if row.state == "leased" else self.put(row.leased_to(worker_id))
