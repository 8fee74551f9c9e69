"""What a request for a page brought: the page, a redirect or a failure. Only a good page replaces another."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from classifier.abstention.walls import says_not_found, wall_reason
from classifier.page import Page
from classifier.urls import looks_like_document, origin_of
from crawler.analysis import Analysis
from crawler.messages import Arrival, Reply
from crawler.policy.bounds import Bounds
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.endings import end_revisit, finish, keep_page
from crawler.policy.events import CompareText, Judge, RecordReply
from crawler.policy.fingerprints import Fingerprint
from crawler.policy.links import want_as_seed
from crawler.policy.redirects import redirect, turn_back
from crawler.policy.sitemaps import MAX_SITEMAPS_PER_SITE
from storage.crawl.changes import Fetch, LinkedPage, PageVersion, Refetch, Validators
from storage.crawl.rows import FrontierRow
from storage.session import timestamp

_LONGEST_NOTICE = 500
_MOST_LINKS_ON_A_NOTICE = 2


def record(events: Sequence[RecordReply], facts: Facts, context: Context) -> Decision:
    decision = Decision(facts, context)
    for row_id, arrival, analysis in events:
        task, reply, now = arrival
        if (row := decision.reclaimed(row_id, task.url)) is None:
            continue
        if not row.first_seen_at and _is_document(arrival):
            row = row._replace(first_seen_at=timestamp(datetime.fromtimestamp(now, UTC)))
        if reply.is_redirect:
            redirect(decision, row, reply, now)
        elif reply.status == 304 and row.has_page:
            decision.changes.refetches[row.id] = Refetch(Fetch(200), is_gone=False)
            end_revisit(decision, row, "unchanged")
        elif isinstance(analysis, Analysis):
            _take_page(decision, row, arrival, analysis)
        else:
            _fail(decision, row, reply, Fetch(reply.status, reply.error, arrival.media_type, analysis), now)
    return decision


def is_mere_notice(analysis: Analysis, former: Page | None) -> bool:
    """A wall, an error message or a near-empty page, served in place of a page that is stored."""
    page = analysis.page
    if former is None or analysis.verdict.category is not None:
        return False
    if wall_reason(page):
        return bool(former.text) and not wall_reason(former)
    is_short = len(page.text) < min(_LONGEST_NOTICE, len(former.text) / 2)
    return is_short and sum(not link.in_menu for link in page.links) <= _MOST_LINKS_ON_A_NOTICE


def _is_document(arrival: Arrival) -> bool:
    task, reply, _ = arrival
    if reply.is_redirect:
        return looks_like_document(reply.location(task.url) or "")
    return arrival.is_success and arrival.format not in ("html", "feed")


def _take_page(decision: Decision, row: FrontierRow, arrival: Arrival, analysis: Analysis) -> None:
    reply = arrival.reply
    changes, page, former = decision.changes, analysis.page, decision.facts.pages.get(row.id)
    fetch = Fetch(reply.status, content_type=arrival.media_type)
    if is_mere_notice(analysis, former):
        note = f"{wall_reason(page) or 'It now has next to no text.'} The earlier text is kept."
        if former and former.url != row.request_url:  # The next refresh must not start at the wall.
            row = turn_back(decision, row, reply, former.url)
        keep_page(decision, row, fetch._replace(skipped_for=note), leads_away=says_not_found(page))
        return
    if row.is_seed and page.lists:
        _plant_what_it_lists(decision, page)
    linked, has_new_text = LinkedPage(page, decision.facts.ids), former is None or page.text != former.text
    validators = Validators(reply.headers.get("etag"), reply.headers.get("last-modified"))
    has_changed = has_new_text and not _is_only_read_anew(decision.facts, row.id, page, validators)
    changes.pages[row.id] = PageVersion(linked, validators, former is None, has_changed)
    if former is None:
        changes.fetches[row.id] = fetch
    else:
        changes.refetches[row.id] = Refetch(fetch, is_gone=False)
        changes.revisits[row.id] = "changed" if has_changed else "unchanged"
    if has_changed and (analysis.record or former):
        changes.records[row.id] = analysis.record
    if has_new_text:
        decision.events.append(CompareText(row.id, linked, analysis.fingerprint or Fingerprint(page), former))
    decision.put(row.moved("waiting", is_stale=False if has_changed else row.is_stale))
    decision.events.append(Judge(row.id, linked, analysis))


def seeds_listed_by(page: Page, bounds: Bounds) -> list[str]:
    """If a seed is an index, its sitemaps are seeds too.

    If it is the feed of another site, so is its first entry, which brings that site into scope.
    """
    urls = [link.url for link in page.links if bounds.may_lead(page.url, link.url)]
    if page.lists == "sitemaps":
        return [url for url in urls if bounds.scope.allows(url) and not bounds.excludes_sitemap(url)][
            :MAX_SITEMAPS_PER_SITE
        ]
    for origin, count in Counter(map(origin_of, urls)).most_common(1):
        if 2 * count > len(page.links) and not bounds.scope.allows(f"{origin}/"):
            return [next(url for url in urls if origin_of(url) == origin)]
    return []


def _plant_what_it_lists(decision: Decision, page: Page) -> None:
    for url in seeds_listed_by(page, decision.context.bounds):
        decision.take_seed_url(url)
        if not (target := decision.owner(decision.facts.ids[url])).is_seed:
            want_as_seed(decision, target)


def _is_only_read_anew(facts: Facts, row_id: int, page: Page, now: Validators) -> bool:
    """Whether the page is known to be the one from which the first release took another text."""
    if (then := facts.outdated.get(row_id)) is None:
        return False
    if page.text.split() == facts.pages[row_id].text.split():
        return True
    if then.etag and now.etag:
        return then.etag.removeprefix("W/") == now.etag.removeprefix("W/")
    return bool(then.last_modified) and then.last_modified == now.last_modified


def _fail(decision: Decision, row: FrontierRow, reply: Reply, fetch: Fetch, now: float) -> None:
    row, pace = row._replace(tries=row.tries + 1), decision.context.pace
    if not reply.is_temporary_failure or row.tries >= pace.tries:
        finish(decision, row, fetch)
    elif row.wanted or reply.concerns_whole_site:
        decision.put(row.moved("deferred", retry_at=now + pace.back_off(row.tries)))
    else:
        # No thin page waits for a broken one, which has the rest of its tries if it is ever wanted.
        finish(decision, row, fetch, held_for="topic")
