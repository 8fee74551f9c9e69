"""Stores what a request for a page that is already stored brought. Only a good page replaces it."""

from collections.abc import Callable
from dataclasses import replace

from classifier.page import Page
from crawler.steps.expansion import Expander
from crawler.steps.judging import Judge
from crawler.steps.reading import Reading
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger
from storage.crawling.pages import Fetch, Validators
from storage.crawling.refreshes import Outcome

_GONE = (404, 410)
_LONGEST_NOTICE = 500
_MOST_LINKS_ON_A_NOTICE = 2


class Reviser:
    def __init__(
        self, ledger: Ledger, expander: Expander, judge: Judge, report: Callable[[Entry], None]
    ) -> None:
        self._ledger = ledger
        self._pages = ledger.pages
        self._expander = expander
        self._judge = judge
        self._report = report

    def confirm(self, entry: Entry) -> None:
        """The site says that the page is as it was."""
        self._pages.update_fetch(entry, Fetch(200), is_gone=False)
        self._conclude(entry, "unchanged")

    def revise(self, entry: Entry, fetch: Fetch, reading: Reading, validators: Validators) -> None:
        former = self._pages.load_without_links([entry.id])[entry.id]
        if _is_mere_notice(reading, former):
            self.keep(
                entry, replace(fetch, skipped_for="It now has next to no text, so the earlier is kept.")
            )
            return
        has_changed = reading.page.text != former.text
        linked = self._expander.register(entry, reading.page)
        self._pages.update_fetch(entry, fetch, is_gone=False)
        self._pages.save_page(entry, linked, *validators)
        self._ledger.refreshes.conclude(entry.id, "changed" if has_changed else "unchanged")
        if has_changed:
            self._ledger.replies.hold(entry.id, reading.record)
            self._judge.note_change(entry, former, reading.page)
        if self._judge.consider(entry, linked, reading):
            self._report(entry)

    def keep(self, entry: Entry, fetch: Fetch, *, leads_away: bool = False) -> None:
        """The request brought no page."""
        is_gone = leads_away or fetch.status in _GONE
        was_gone = self._pages.has_vanished(entry.id)
        self._pages.update_fetch(entry, fetch, is_gone=is_gone or was_gone)
        self._conclude(entry, ("missing" if was_gone else "vanished") if is_gone else "failed")

    def refuse(self, entry: Entry, error: str | None) -> None:
        """It may not be requested, or its site does not answer."""
        if error and entry.is_seed:
            self.keep(entry, Fetch(error=error))
        else:
            self._conclude(entry, "refused")

    def _conclude(self, entry: Entry, outcome: Outcome) -> None:
        entry.move("done")
        self._ledger.frontier.save(entry)
        self._ledger.hosts.touch([entry.host_id])
        self._ledger.refreshes.conclude(entry.id, outcome)
        if not entry.expanded:  # The crawl may have been planned anew while the row was out.
            self._expander.to_revisit.append(entry.id)
        if outcome != "refused":
            self._report(entry)


def _is_mere_notice(reading: Reading, former: Page) -> bool:
    """A challenge, a login form or an empty shell, served as if it were the page."""
    page = reading.page
    return (
        reading.verdict.category is None
        and len(page.text) < min(_LONGEST_NOTICE, len(former.text) / 2)
        and sum(not link.in_menu for link in page.links) <= _MOST_LINKS_ON_A_NOTICE
    )
