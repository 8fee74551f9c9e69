"""What a crawl tells the user at its end."""

from collections.abc import Sequence

from classifier.languages.names import NAMES
from classifier.urls import origin_of, site_of
from crawler.summary import CrawlSummary, refresh_news, seed_problem
from skimhound.output import counted
from skimhound.shell import command_for_crawl, command_for_store
from skimhound.terminal import say
from storage.crawl.refreshes import RefreshReport
from storage.crawl.sitemaps import SitemapReport

_MAX_SEED_NOTES = 5
_MAX_NAMED_SITES = 20
_HELD = {
    "scope": "out of scope",
    "topic": "only on off-topic pages",
    "robots": "forbidden by robots.txt",
    "depth": "beyond the depth limit",
    "excluded": "by --include or --exclude",
    "host-limit": "by --max-pages-per-host",
    "parked": "on parked sites",
    "unreachable": "on sites that did not answer",
    "trap": "like others that brought no new text",
    "nofollow": "marked nofollow",
    "action": "that would act, as by logging out",
    "document": "to documents or media",
    "address": "to private addresses",
}


def print_summary(summary: CrawlSummary, *, with_commands: bool = True) -> None:
    """The commands to run next are of no use in a script."""
    _print_seed_notes(summary)
    if summary.sitemaps:
        _print_sitemaps(summary.sitemaps)
    left = counted(summary.queued, "link")
    say(
        {
            "finished": f"Finished: no {'new ' if summary.refresh else ''}links are left to follow.",
            "budget": f"Stopped: the budget of {counted(summary.max_pages, 'page')} is spent; {left} left.",
            "exhausted": f"Finished: the subject seems exhausted, with {left} left of little promise.",
            "time": f"Stopped: the time is up; {left} left.",
            "unavailable": f"Stopped: {summary.obstacle}; {left} left.",
        }.get(summary.stop_reason, f"Interrupted, with {left} left.")
    )
    if summary.refresh:
        _print_refresh(summary, summary.refresh)
    else:
        _print_counts(summary)
    _print_troubled_sites(summary)
    if not with_commands:
        if doubt := _doubt(summary):
            say(doubt)
    elif summary.refresh:
        _print_steps_after_refresh(summary, summary.refresh)
    else:
        say(f"See the results: {_command('results', summary)}")
        say(f"Or in your browser: {command_for_store('serve', summary.db, '--open')}")
        _print_doubts(summary)
        _print_next_step(summary)


def _print_counts(summary: CrawlSummary) -> None:
    errors = f", {counted(summary.errors, 'error')}" if summary.errors else ""
    run = f" This run: {counted(summary.new_pages, 'page')} in {summary.seconds:.1f} s." * bool(
        summary.new_pages
    )
    say(f"{counted(summary.pages, 'page')}, {counted(summary.finds, 'find')} ({summary.topic}){errors}.{run}")
    _print_vanished(summary)
    if (others := summary.on_topic - summary.finds - summary.vanished_finds) > 0:
        say(f"On topic too, as listings or duplicates: {others:,}.")
    if left_out := summary.other_languages.most_common(5):
        by_language = ", ".join(f"{NAMES[code]} {n:,}" for code, n in left_out)
        say(f"Kept out by --language: {counted(summary.other_languages.total(), 'page')} ({by_language}).")
    if top := summary.categories.most_common(5):
        say(f"Top categories: {', '.join(f'{name} {n:,}' for name, n in top)}.")
    if reasons := [why for why in _HELD if summary.held[why]]:
        say(f"Links held back: {', '.join(f'{summary.held[why]:,} {_HELD[why]}' for why in reasons)}.")


def _print_vanished(summary: CrawlSummary) -> None:
    if summary.vanished_finds:
        say(f"Finds that have vanished, and are not counted: {summary.vanished_finds:,}.")


def _doubt(summary: CrawlSummary) -> str | None:
    """Where the line between on and off topic may be in the wrong place."""
    if summary.refresh:
        return None
    if summary.passes_nearly_all:
        return "Warning: nearly every page passed. That is right only if all that it reached is on the topic."
    if summary.passes_none and summary.pages - summary.errors > len(summary.seeds):
        return f"Warning: no page {'but a seed ' if summary.finds else ''}is a find."
    return None


def _print_doubts(summary: CrawlSummary) -> None:
    if doubt := _doubt(summary):
        say(doubt)
        review = _command("review", summary)
        if summary.passes_nearly_all:
            say(f"If not, state a narrower one with --about or --unlike, or mark a few pages: {review}")
        else:
            changes = "words, seeds or languages" if summary.other_languages else "words or seeds"
            say(f"Try other {changes}, or mark the pages that came nearest: {review}")
    if summary.deeper:
        say(f"If the subject lies deeper: {_command('crawl', summary, *summary.deeper)}")


def _print_troubled_sites(summary: CrawlSummary) -> None:
    if summary.parked:
        say(f"Parked, for answering 401, 403 or a challenge page again and again: {_some(summary.parked)}.")
    if summary.unreachable:
        say(f"Did not answer: {_some(summary.unreachable)}.")


def _print_sitemaps(report: SitemapReport) -> None:
    read = f"Read {counted(report.files, 'sitemap')}, with {counted(report.urls, 'URL')}."
    say(read if report.files else "No sitemap could be read.")
    for url, problem in report.problems[:_MAX_SEED_NOTES]:
        say(f"Left out all or part of {url}: {problem}.")
    if len(report.problems) > _MAX_SEED_NOTES:
        say(f"Likewise for {counted(len(report.problems) - _MAX_SEED_NOTES, 'more sitemap')}.")


def _print_refresh(summary: CrawlSummary, report: RefreshReport) -> None:
    say(refresh_news(report))
    say(
        f"It requested {counted(report.requested, 'page')} of {summary.max_pages:,}. The crawl has "
        f"{counted(summary.pages, 'page')} and {counted(summary.finds, 'find')} ({summary.topic})."
    )
    _print_vanished(summary)


def _print_steps_after_refresh(summary: CrawlSummary, report: RefreshReport) -> None:
    since = "--since", report.started_at
    say(f"See what is new or changed: {_command('results', summary, *since)}")
    if report.vanished:
        say(f"See what has vanished: {_command('results', summary, *since, '--vanished')}")
    if summary.stop_reason == "budget":
        larger = "--refresh-pages", str(max(2 * summary.max_pages, report.requested + summary.queued))
        say(f"Refresh again, with more: {_command('crawl', summary, '--refresh', *larger)}")
    elif summary.stop_reason != "finished":
        say(f"Resume: {_command('crawl', summary, '--refresh')}")


def _print_next_step(summary: CrawlSummary) -> None:
    if summary.stop_reason == "budget":
        larger = 2 * max(summary.max_pages, summary.pages)
        say(f"Go on: {_command('crawl', summary, '--max-pages', str(larger))}")
    elif summary.stop_reason == "exhausted":
        say(f"Go on all the same: {_command('crawl', summary, '--keep-going')}")
    elif summary.stop_reason != "finished":
        say(f"Resume: {_command('crawl', summary)}")
    elif summary.held["unreachable"] or summary.held["parked"]:
        say(f"Try those sites again: {_command('crawl', summary)}")
    if summary.wider:
        say(f"Go wider: {_command('crawl', summary, *summary.wider)}")
    if summary.signed_in_by and (summary.wider or summary.stop_reason != "finished"):
        say(f"The login is not stored, so give it again: {' and '.join(summary.signed_in_by)}.")


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MAX_NAMED_SITES
    return ", ".join(names[:_MAX_NAMED_SITES]) + (f" and {rest:,} more" if rest > 0 else "")


def _print_seed_notes(summary: CrawlSummary) -> None:
    notes = []
    for seed in summary.seeds:
        if problem := seed_problem(seed):
            notes.append(f"The seed {seed.url} was not fetched: {problem}.")
        elif seed.final_url and site_of(seed.final_url) != site_of(seed.url):
            notes.append(
                f"The seed {seed.url} redirects to {origin_of(seed.final_url)}, which is now in scope."
            )
    for note in notes[:_MAX_SEED_NOTES]:
        say(note)
    if len(notes) > _MAX_SEED_NOTES:
        say(f"Likewise for {counted(len(notes) - _MAX_SEED_NOTES, 'more seed')}.")


def _command(name: str, summary: CrawlSummary, *flags: str) -> str:
    return command_for_crawl(name, summary.name, summary.db, *flags)
