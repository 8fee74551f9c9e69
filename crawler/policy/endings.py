"""How a request ends that brought no new page."""

from crawler.policy.decision import Decision
from crawler.policy.events import Recall
from storage.crawl.changes import Fetch, Refetch, RevisitOutcome
from storage.crawl.rows import FrontierRow, HeldFor

_GONE = (404, 410)


def finish(decision: Decision, row: FrontierRow, fetch: Fetch, held_for: HeldFor | None = None) -> None:
    if row.has_page:
        keep_page(decision, row, fetch)
        return
    decision.put(row.moved("held" if held_for else "done", held_for))
    decision.changes.fetches[row.id] = fetch
    decision.results[row.id] = False


def keep_page(decision: Decision, row: FrontierRow, fetch: Fetch, *, leads_away: bool = False) -> None:
    """The request for a stored page brought none."""
    is_gone = leads_away or fetch.status in _GONE
    decision.changes.refetches[row.id] = Refetch(fetch, is_gone or None)
    if is_gone:
        end_revisit(decision, row, "missing" if decision.facts.statuses[row.id].has_vanished else "vanished")
    else:
        end_revisit(decision, row, "failed")


def end_revisit(decision: Decision, row: FrontierRow, outcome: RevisitOutcome) -> None:
    """The stored page stays as it is."""
    decision.put(row.moved("done"))
    decision.changes.revisits[row.id] = outcome
    if not row.expanded:  # The crawl may have been planned anew while the row was out.
        decision.events.append(Recall(row.id))
    if outcome != "refused":
        decision.results[row.id] = False
