"""What there is to decide. A reply is an event, and so is each piece of work that a decision leads to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classifier.formats.sitemaps import Sitemap
from classifier.page import Link, Page
from crawler.analysis import Analysis
from crawler.messages import Arrival
from crawler.policy.fingerprints import Fingerprint
from storage.crawl.changes import LinkedPage, SitemapFile


class RecordReply(NamedTuple):
    """The request for a page or a probe has ended."""

    row_id: int
    arrival: Arrival
    analysis: Analysis | str | None
    """Or why the reply is not classified, or None if there was no reply."""


class CompareText(NamedTuple):
    """A page has a text that the crawl has not compared with the others yet."""

    row_id: int
    linked: LinkedPage
    fingerprint: Fingerprint
    former: Page | None = None
    """What was stored of it before."""


class CheckDeadEnd(NamedTuple):
    """A page brought no new text, but may lead to some."""

    row_id: int
    linked: LinkedPage


class Judge(NamedTuple):
    row_id: int
    linked: LinkedPage
    analysis: Analysis
    is_news: bool = True
    """Whether the user has yet to hear of the page."""
    may_wait: bool = True


class RankQueue(NamedTuple):
    """Enough was learnt about links for the queue to be ranked anew."""


class Reassess(NamedTuple):
    """A stored page needs a new verdict and sketch, with no request."""

    row_id: int
    linked: LinkedPage
    analysis: Analysis


class Revise(NamedTuple):
    """The crawl has grown or is ending, or the user's marks have changed."""


class AdoptRevision(NamedTuple):
    """There may be a later revision in the store."""


class Rejudge(NamedTuple):
    page_ids: Sequence[int]
    unsupported: Mapping[int, int]
    """By the keys of their URLs, the queued rows that no on-topic page so far has turned out to link to."""


class TakeStock(NamedTuple):
    """The counts of finds and misses are to be read anew."""


class Routes(NamedTuple):
    """A detour is a count of off-topic pages in a row. A link is followed if its own is within `--tunnel`."""

    detour: int = 0
    exceptions: Mapping[str, int] = {}
    stand_ins: Mapping[str, Link] = {}
    """What to rank in place of a link to a next page or a download, whose own words say nothing."""
    leanings: Mapping[str, float] = {}
    """What to add to the log-odds of a link that seems to lead to a wanted language, or away from it."""
    grace: int = 0
    """By how much a detour may pass `--tunnel`."""

    def detour_of(self, link: Link) -> int:
        return self.exceptions.get(link.url, self.detour)


class FollowLinks(NamedTuple):
    row_id: int
    linked: LinkedPage
    relevance: float
    routes: Routes = Routes()
    is_listing: bool = False
    is_sitemap: bool = False
    """Then the row is that of the site's seed, which stands in as the parent."""


class ReadOn(NamedTuple):
    """A refresh has fetched a page of a list, which has a next page."""

    row_id: int
    newest_entry_id: int
    next_ids: Sequence[int]


class RecordSitemap(NamedTuple):
    row_id: int
    arrival: Arrival
    sitemap: Sitemap | None


class AddSitemap(NamedTuple):
    url: str
    file: SitemapFile


class FollowSitemap(NamedTuple):
    row_id: int
    links: Sequence[Link]


class Recall(NamedTuple):
    """A stored page has all its probes now, or has come to be wanted, or nearer to a seed or the topic."""

    row_id: int
    may_wait: bool = True


class PlantSeeds(NamedTuple):
    urls: Sequence[str]


class Replan(NamedTuple):
    """The frontier may have been planned under other options, or before a seed redirected."""


class FormTopic(NamedTuple):
    may_wait: bool = True


class StartSitemaps(NamedTuple):
    """The seeds have answered, which say where the sites are and may give the topic."""


Event = (
    RecordReply
    | CompareText
    | CheckDeadEnd
    | Judge
    | RankQueue
    | Reassess
    | Revise
    | AdoptRevision
    | Rejudge
    | TakeStock
    | FollowLinks
    | ReadOn
    | RecordSitemap
    | AddSitemap
    | FollowSitemap
    | Recall
    | PlantSeeds
    | Replan
    | FormTopic
    | StartSitemaps
)
