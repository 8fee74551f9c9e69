"""A report on a crawl in words: for the terminal, as one HTML page, or as a record for programs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from html import escape
from typing import Any

from crawler.audit import Estimates, Group, Interval
from crawler.report import Report
from skimhound.output import counted
from skimhound.terminal import printable

Line = tuple[str, str]

LIMITS = (
    "Nothing here speaks for pages that were never fetched, so this is no measure of how much of the subject "
    "was found."
)

_OUTCOMES = {
    "find": "finds",
    "vanished": "finds that have since vanished",
    "off_topic": "off topic",
    "other_language": "in a language that the crawl leaves out",
    "listing": "on topic, but listings",
    "duplicate": "duplicates",
    "marked_unwanted": "marked unwanted",
    "failed": "failed, or an error reply",
    "not_judged": "not judged, as they could not be read or still wait",
}
_NOT_FETCHED = {
    "queued": "still queued",
    "leased": "being requested",
    "deferred": "to be tried again",
    "topic": "linked only from pages that were not followed",
    "scope": "outside the scope",
    "depth": "too deep",
    "nofollow": "marked nofollow",
    "document": "documents or media files",
    "address": "at a private address",
    "robots": "forbidden by robots.txt",
    "unreachable": "on a host that could not be reached",
    "excluded": "excluded by a pattern",
    "host-limit": "over a host's limit",
    "parked": "on a host that kept refusing",
    "trap": "like URLs that brought no new text",
    "action": "links that would act, as by logging out",
}
_ENDINGS = {
    None: "It is still running.",
    "finished": "It ran out of links to follow.",
    "exhausted": "It ended by itself, as the subject was exhausted.",
    "budget": "It spent its budget.",
    "time": "It used up its time.",
}
_STYLE = """
:root { color-scheme: light dark; }
body { max-width: 52rem; margin: 2.5rem auto; padding: 0 1.25rem; font: 15px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 2rem 0 0.5rem; border-bottom: 1px solid #8886; font-size: 1.15rem; }
th { width: 9rem; padding: 0.15rem 1rem 0.15rem 0; font-weight: 600; text-align: left; vertical-align: top; }
td { padding: 0.15rem 0; overflow-wrap: anywhere; }
table { width: 100%; table-layout: fixed; }
"""


def as_record(report: Report) -> dict[str, Any]:
    audit = report.audit
    figures = {
        "precision": audit and audit.precision,
        "precision_now": audit and audit.precision_now,
        "wanted_among_rejected": audit and audit.rejected.all_wanted,
    }
    return (
        asdict(report)
        | {name: _rounded(figure) if figure else None for name, figure in figures.items()}
        | {"audit": audit and _audit_record(audit), "limits": LIMITS}
    )


def as_text(report: Report, audit_command: str) -> Iterator[str]:
    yield printable(f"Report on the crawl {report.crawl}")
    for heading, lines in _sections(report, audit_command).items():
        yield f"\n{heading}"
        yield from (printable(f"  {label:<15} {text}") for label, text in lines)


def as_html(report: Report, audit_command: str) -> str:
    sections = _sections(report, audit_command)
    if report.marks:
        sections["Each mark"] = [
            (mark["mark"] + ("" if mark["teaches"] else " (audit)"), mark["url"]) for mark in report.marks
        ]
    body = "".join(
        f"<h2>{heading}</h2>\n<table>\n"
        + "".join(
            f'<tr><th scope="row">{_text(label)}</th><td>{_text(text)}</td></tr>\n' for label, text in lines
        )
        + "</table>\n"
        for heading, lines in sections.items()
    )
    title = _text(f"Report on the crawl {report.crawl}")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{title}</h1>
{body}</body>
</html>"""


def _sections(report: Report, audit_command: str) -> dict[str, list[Line]]:
    unfetched = sum(report.not_fetched.values())
    return {
        "Quality": [*_quality(report, audit_command), ("Not known", LIMITS)],
        "Method": list(_method(report)),
        f"Requested: {counted(report.pages, 'page')}": _counts(report.outcomes, _OUTCOMES),
        f"Seen but not fetched: {counted(unfetched, 'URL')}": _counts(report.not_fetched, _NOT_FETCHED),
    }


def _quality(report: Report, audit_command: str) -> Iterator[Line]:
    audit = report.audit
    if audit is None or not (audit.precision or audit.rejected.all_wanted):
        yield "Precision", f"Not known, as no random sample has been answered. Run: {audit_command}"
        return
    finds, rejected = audit.finds, audit.rejected
    if audit.is_outdated:
        yield "Outdated", f"The collection has changed much since this audit. Draw a new one: {audit_command}"
    if audit.precision:
        yield "Precision", f"{_percent(audit.precision)} of {counted(finds.pages, 'find')}, as judged."
    else:
        yield "Precision", "Not known, as the audit has no answer on a find."
    yield "", _sample(finds)
    if audit.precision_now and audit.precision_now != audit.precision:
        now = f"{_percent(audit.precision_now)} of {counted(report.finds, 'find')}"
        yield "Precision now", f"{now}, with each marked page counted as you marked it."
    if missed := rejected.all_wanted:
        about = f"About {missed.estimate:,.0f} (95% interval: {missed.low:,.0f} to {missed.high:,.0f})"
        figure = f"{missed.low:,.0f}" if missed.low == missed.high else about
        yield "Missed", f"{figure} wanted among {counted(rejected.pages, 'rejected page')}."
    else:
        yield "Missed", "Not known, as the audit has no answer on a rejected page."
    yield "", _sample(rejected)
    revision = f", under revision {audit.revision}" if audit.revision else ""
    yield "Audit", f"Number {audit.number}, drawn at random on {_moment(audit.drawn_at)}{revision}."
    yield "", "Duplicates, and pages that had a mark by then, were left out."
    if finds.skipped or rejected.skipped:
        yield "", "The intervals allow for each skipped page to be either wanted or unwanted."
    if finds.joined or finds.left or rejected.joined or rejected.left:
        yield (
            "Since then",
            f"Besides its answers, {finds.joined:,} joined the finds and {finds.left:,} left them; "
            f"{rejected.joined:,} joined the rejected pages and {rejected.left:,} left them.",
        )


def _sample(group: Group) -> str:
    return f"In the sample: {group.wanted:,} wanted, {group.unwanted:,} unwanted, {group.skipped:,} skipped."


def _method(report: Report) -> Iterator[Line]:
    yield from (("" if number else "Seeds", seed) for number, seed in enumerate(report.seeds))
    yield "Topic", report.topic
    yield from (("", f"{name}: {_value(value)}") for name, value in report.stated_topic.items())
    options = (
        f"{name.replace('_', '-')}: {_value(value)}"
        for name, value in report.options.items()
        if value is not None and value is not False and value not in ([], ())
    )
    yield "Options", "; ".join(options) + " (as last run)"
    if report.models:
        yield "Model", ", ".join(report.models)
    yield "Begun", _moment(report.created_at)
    if report.first_fetched_at and report.last_fetched_at:
        yield "Fetched", f"{_moment(report.first_fetched_at)} to {_moment(report.last_fetched_at)}"
    yield "Last run", _ENDINGS.get(report.stop_reason, f"It stopped early ({report.stop_reason}).")
    if report.revisions:
        last = report.revisions[-1]
        vectors = f", with the word vectors {last['vectors']}" if last["vectors"] else ""
        yield "Revisions", f"{last['number']:,}, the last on {_moment(last['created_at'])}{vectors}"
    else:
        yield "Revisions", "none"
    marks = Counter((mark["teaches"], mark["mark"]) for mark in report.marks)
    for label, teaches, purpose in (("Marks", True, "for teaching"), ("", False, "in audits")):
        yield (
            label,
            f"{marks[teaches, 'wanted']:,} wanted and {marks[teaches, 'unwanted']:,} unwanted {purpose}",
        )
    yield "Reported", f"{_moment(report.reported_at)}, by Skimhound {report.version}"


def _counts(counts: dict[str, int], words: dict[str, str]) -> list[Line]:
    return [(f"{count:,}", words.get(name, name)) for name, count in Counter(counts).most_common()]


def _audit_record(audit: Estimates) -> dict[str, Any]:
    record = {name: value for name, value in asdict(audit).items() if not name.startswith("precision")}
    for name in ("finds", "rejected"):
        del record[name]["all_wanted"]
    return record


def _rounded(figure: Interval) -> dict[str, float]:
    return {name: round(value, 4) for name, value in figure._asdict().items()}


def _percent(share: Interval) -> str:
    return f"{share.estimate:.0%} (95% interval: {share.low:.0%} to {share.high:.0%})"


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "yes" if value is True else str(value)


def _moment(timestamp: str) -> str:
    return f"{timestamp[:16].replace('T', ' ')} UTC"


def _text(text: str) -> str:
    return escape(printable(text))
