"""Stores what a request for a page brought: the page, a redirect, or a failure."""

from collections.abc import Callable

from crawler.steps.bounds import Bounds
from crawler.steps.expansion import Expander
from crawler.steps.judging import Judge
from crawler.steps.messages import Pace, Reply
from crawler.steps.reading import Reading
from crawler.steps.revisiting import Reviser
from crawler.web.limits import MAX_REDIRECTS
from storage.crawling.entry import Entry, HeldFor
from storage.crawling.ledger import Ledger
from storage.crawling.pages import Fetch, Validators


class Recorder:
    def __init__(
        self,
        ledger: Ledger,
        pace: Pace,
        bounds: Bounds,
        expander: Expander,
        judge: Judge,
        report: Callable[[Entry], None],
    ) -> None:
        self._ledger = ledger
        self._frontier = ledger.frontier
        self._pace = pace
        self._bounds = bounds
        self._expander = expander
        self._judge = judge
        self._report = report
        self.reviser = Reviser(ledger, expander, judge, report)

    def record(self, entry: Entry, reply: Reply, reading: Reading | str | None, now: float) -> None:
        content_type = reply.headers.get("content-type", "").partition(";")[0].strip().lower()[:100] or None
        if reply.is_redirect:
            self._redirect(entry, reply)
        elif reply.status == 304 and entry.has_page:
            self.reviser.confirm(entry)
        elif isinstance(reading, Reading):
            fetch = Fetch(reply.status, content_type=content_type)
            validators = Validators(reply.headers.get("etag"), reply.headers.get("last-modified"))
            if entry.has_page:
                self.reviser.revise(entry, fetch, reading, validators)
                return
            linked = self._expander.register(entry, reading.page)
            self._ledger.pages.save_fetch(entry, fetch)
            self._ledger.pages.save_page(entry, linked, *validators)
            if reading.record:
                self._ledger.replies.hold(entry.id, reading.record)
            if self._judge.consider(entry, linked, reading):
                self._report(entry)
        else:
            self._fail(entry, reply, Fetch(reply.status, reply.error, content_type, skipped_for=reading), now)

    def _fail(self, entry: Entry, reply: Reply, fetch: Fetch, now: float) -> None:
        entry.tries += 1
        if not reply.is_temporary_failure or entry.tries >= self._pace.tries:
            self._finish(entry, fetch)
        elif entry.wanted or reply.concerns_whole_site:
            entry.retry_at = now + self._pace.back_off(entry.tries)
            entry.move("deferred")
            self._frontier.save(entry)
        else:
            # No thin page waits for a broken one, which has the rest of its tries if it is ever wanted.
            self._finish(entry, fetch, held_for="topic")

    def _finish(self, entry: Entry, fetch: Fetch, held_for: HeldFor | None = None) -> None:
        if entry.has_page:
            self.reviser.keep(entry, fetch)
            return
        entry.move("held" if held_for else "done", held_for)
        self._frontier.save(entry)
        self._ledger.pages.save_fetch(entry, fetch)
        self._report(entry)

    def _redirect(self, entry: Entry, reply: Reply) -> None:
        """The row goes back to the frontier with its new URL, and so meets every check again."""
        url = reply.location(entry.request_url)
        if url is None:
            return self._finish(
                entry, Fetch(error="it redirects to something that is not an HTTP or HTTPS URL")
            )
        if not self._bounds.may_lead(entry.request_url, url):
            return self._finish(entry, Fetch(error="it redirects to a private address"))
        target = self._frontier.owner(self._frontier.get(self._frontier.add({url: "topic"}, entry)[url]))
        # A stored page may have moved back to a URL that once led to it.
        is_loop = url == entry.request_url or (target.id == entry.id and not entry.has_page)
        if is_loop or entry.redirects >= MAX_REDIRECTS:
            return self._finish(entry, Fetch(error="it redirects in a loop, or too many times"))
        if entry.has_page and not entry.is_seed and self._leads_away(entry, target, url):
            fetch = Fetch(reply.status, skipped_for=f"It now redirects to {url}.")
            return self.reviser.keep(entry, fetch, leads_away=True)
        if entry.is_seed:
            self._bounds.scope.add(url)
        entry.redirect_url, entry.host_id = url, self._ledger.hosts.id_of(url)
        entry.redirects += 1
        if entry.has_page:
            self._ledger.pages.forget_validators(entry.id)  # They are those of another URL.
        if target.id == entry.id:
            entry.move("queued")
            return self._frontier.save(entry)
        if target.paid or target.is_seed:
            return self._join(entry, target, reply)
        self._take_over(entry, target)
        if entry.has_page:
            return None
        note = "It redirects to a URL that has not been requested."
        return self._ledger.pages.save_fetch(entry, Fetch(reply.status, skipped_for=note))

    def _leads_away(self, entry: Entry, target: Entry, url: str) -> bool:
        """Sites often send the visitors of a deleted page to their home page."""
        is_another_page = target.id != entry.id and (target.paid or target.is_seed)
        return is_another_page or not self._bounds.scope.allows(url) or self._bounds.excludes(url)

    def _join(self, entry: Entry, target: Entry, reply: Reply) -> None:
        """The target has a request of its own, and so the page."""
        entry.same_as_id = target.id
        if entry.is_seed:
            self._expander.want_as_seed(target)
        elif entry.wanted and self._expander.want(target, entry.parent_id, entry.depth, entry.detour):
            self._frontier.save(target)
        note = "It redirects to a page that has its own row."
        self._finish(entry, Fetch(reply.status, skipped_for=note, duplicate_of_id=target.id))

    def _take_over(self, entry: Entry, target: Entry) -> None:
        """This row fetches the target, which must then not be fetched again."""
        if target.wanted:
            self._expander.want(entry, target.parent_id, target.depth, target.detour)
        entry.move("queued")
        target.same_as_id = entry.id
        target.move("done")
        self._frontier.save(entry, target)
        self._ledger.hosts.touch([target.host_id])
