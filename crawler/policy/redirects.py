"""Where a redirect takes a row: on to a new URL, to another row's page, or back through a session's gate."""

from classifier.abstention.walls import says_not_found, wall_reason
from crawler.messages import Reply
from crawler.policy.decision import Decision
from crawler.policy.endings import finish, keep_page
from crawler.policy.links import want, want_as_seed
from crawler.web.actions import looks_like_sign_in
from crawler.web.limits import MAX_REDIRECTS
from storage.crawl.changes import Fetch
from storage.crawl.rows import PENDING, FrontierRow


def redirect(decision: Decision, row: FrontierRow, reply: Reply, now: float) -> None:
    """The row goes back to the frontier with its new URL, and so meets every check again."""
    url = reply.location(row.request_url)
    if url is None:
        return finish(
            decision, row, Fetch(error="it redirects to something that is not an HTTP or HTTPS URL")
        )
    if not decision.context.bounds.may_lead(row.request_url, url):
        return finish(decision, row, Fetch(error="it redirects to a private address"))
    target = decision.owner(decision.facts.ids[url])
    # A stored page may have moved back to a URL that once led to it.
    is_loop = url == row.request_url or (target.id == row.id and not row.has_page)
    if (is_loop and not reply.leads_on) or row.redirects >= MAX_REDIRECTS:
        return finish(decision, row, Fetch(error="it redirects in a loop, or too many times"))
    is_another_page = target.id != row.id and (target.paid or target.is_seed)
    bounds, stored = decision.context.bounds, decision.facts.pages
    start = stored[row.id].url if row.has_page else row.url
    if is_another_page and _may_be_at_a_gate(row, reply, decision.rows[decision.facts.ids[url]], target):
        again = turn_back(decision, row, reply, start)
        decision.put(again.moved("deferred", tries=1, retry_at=now + decision.context.pace.back_off(1)))
        return None
    # Sites often send the visitors of a deleted page to their home page.
    if row.has_page and not row.is_seed and (is_another_page or not bounds.admits(url)):
        fetch = Fetch(reply.status, skipped_for=f"It now redirects to {url}.")
        is_wall = looks_like_sign_in(url) or (
            target.id in stored and wall_reason(stored[target.id]) and not says_not_found(stored[target.id])
        )
        return keep_page(decision, turn_back(decision, row, reply, start), fetch, leads_away=not is_wall)
    if row.is_seed:
        decision.take_seed_url(url)
    if row.has_page and url != row.request_url:
        decision.changes.moved_pages.append(row.id)
    if target.id == row.id:
        row = turn_back(decision, row, reply, url)
    row = row.sent_to(url, decision.facts.host_ids[url])._replace(redirects=row.redirects + 1)
    return (_join if is_another_page else _take_over)(decision, row, target, reply)


def _join(decision: Decision, row: FrontierRow, target: FrontierRow, reply: Reply) -> None:
    """The target has a request of its own, and so the page."""
    if row.is_seed:
        want_as_seed(decision, target)
    elif row.wanted:
        want(decision, target, row.parent_id, row.depth, row.detour)
    note = "It redirects to a page that has its own row."
    fetch = Fetch(reply.status, skipped_for=note, duplicate_of_id=target.id)
    finish(decision, row._replace(same_as_id=target.id), fetch)


def _take_over(decision: Decision, row: FrontierRow, target: FrontierRow, reply: Reply) -> None:
    """This row fetches the target, which must then not be fetched again."""
    if target.id != row.id:
        if target.wanted:
            row = want(decision, row, target.parent_id, target.depth, target.detour)
        decision.put(target.moved("done", same_as_id=row.id))
    decision.put(row.moved("queued"))
    if not row.has_page:
        note = "It redirects to a URL that has not been requested."
        decision.changes.fetches[row.id] = Fetch(reply.status, skipped_for=note)


def turn_back(decision: Decision, row: FrontierRow, reply: Reply, url: str) -> FrontierRow:
    """Gives the row at a URL that it had before. Those that it has passed through since are free again."""
    for passed in (reply.earlier_urls | {row.request_url}) - {url}:
        gate = decision.rows[decision.facts.ids[passed]]
        if gate.same_as_id == row.id and not gate.paid:
            decision.put(gate.unjoined())
    return row.sent_to(url, decision.facts.host_ids[url])


def _may_be_at_a_gate(row: FrontierRow, reply: Reply, named: FrontierRow, target: FrontierRow) -> bool:
    """It has just been given a cookie, or is sent where another row is on its way through."""
    is_passage = named.id != target.id and target.state in PENDING
    return not (row.tries or reply.is_permanent_redirect) and (reply.sets_cookie or is_passage)
