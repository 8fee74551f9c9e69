"""Rows, pages and contexts for decisions, which need no database and no clock."""

from copy import deepcopy
from functools import cache

from classifier.html.parsing import parse_html
from classifier.topic import build_topic
from classifier.topic.experience import Experience
from crawler.analysis import analyse_page
from crawler.messages import Pace
from crawler.options import Plan
from crawler.policy.bounds import Bounds
from crawler.policy.decision import Context, Facts
from storage.crawl.changes import LinkedPage
from storage.crawl.rows import FrontierRow
from storage.personal.models import open_model

ORIGIN, WORKER, NOW = "http://site.test", "me", 1000.0
PATHS = [f"/{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]


def url(row_id):
    """Row 1 is /a, row 2 is /b, and so on."""
    return ORIGIN + PATHS[row_id - 1]


IDS = {url(row_id): row_id for row_id in range(1, len(PATHS) + 1)}


def row(row_id, state="held", **fields):
    """One that is not held is wanted, and one that has been out is paid for."""
    usual = {
        "url": url(row_id),
        "host_id": 1,
        "held_for": "topic" if state == "held" else None,
        "wanted": state != "held",
        "paid": state not in ("held", "queued"),
        "worker_id": WORKER if state == "leased" else None,
    }
    return FrontierRow(row_id, state=state, **usual | fields)


def facts(*rows, **fields):
    return Facts({each.id: each for each in rows}, **fields)


@cache
def model():
    return open_model()


@cache
def health_topic():
    return build_topic(model(), categories=["Health"])


def context(pace=None, **options):
    plan = Plan(**{"delay": 0} | options)
    bounds = Bounds(plan, [url(1)])
    return Context(
        plan, pace or Pace(), model(), bounds, WORKER, Experience(), health_topic(), seeds_answered=True
    )._replace(finds=1)  # So it is no longer searching for its subject.


def analysed(row_id, html):
    page = parse_html(html, url(row_id))
    return analyse_page(model(), page.with_structure(page.structure).with_links(page.links))


def linked(row_id, html, ids=IDS):
    return LinkedPage(analysed(row_id, html).page, ids)


def decide(step, events, known, given=None):
    """Every decision is checked to leave what it is given as it was."""
    given = given or context()

    def inputs():
        return known, given.plan, given.bounds.scope.sites, given.experience.to_dict(), given.observations

    before = deepcopy(inputs())
    decision = step(events, known, given)
    assert inputs() == before
    return decision


def states(decision):
    """Of the rows that it changes. A held row shows its reason."""
    return {key: each.held_for or each.state for key, each in decision.changes.rows.items()}


def raised(decision):
    return [(type(event).__name__, getattr(event, "row_id", None)) for event in decision.events]
