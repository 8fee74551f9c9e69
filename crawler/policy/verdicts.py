"""Gives each stored page its verdict and relevance. A thin one first waits for the pages that it links to."""

from collections.abc import Iterable, Mapping, Sequence

from classifier.kinds.decision import entries_of
from classifier.page import Link
from classifier.topic.sketch import known_as, unpack
from classifier.verdict import MAX_PROBES
from crawler.analysis import Analysis, Assessment, analyse_page, assess
from crawler.policy import ranking
from crawler.policy.bounds import Bounds
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import Judge, RankQueue, Reassess, Recall
from crawler.policy.links import downloads_to_follow, follow_if_it_leads_on
from crawler.policy.listings import is_bare_listing, looks_like_navigation
from crawler.policy.refreshing import reading_on
from crawler.policy.revising import judge_sketches
from storage.crawl.changes import LinkedPage, Standing
from storage.crawl.rows import NEXT_PAGE, PENDING, PROBE_LIFT, FrontierRow, owner_of

_BUDGET_PER_SAMPLE = 10
_OUT_OF_REACH = ("robots", "unreachable", "trap", "parked", "host-limit", "action")


def judge(events: Sequence[Judge], facts: Facts, context: Context) -> Decision:
    decision, ready = Decision(facts, context), {}
    for event in events:
        row = decision.rows[event.row_id]
        if row.state != "waiting":  # It was recalled twice.
            continue
        wanted_links = event.analysis.verdict.wanted_links
        probes = choose_probes(row.id, event.linked, wanted_links, decision.rows, context.bounds)
        # A probe is one hop: a page that is not wanted for itself makes do with what is stored.
        awaits_probes = row.wanted and _send(decision, row, probes) and event.may_wait
        if context.awaits_topic and row.is_seed and not wanted_links:
            _send_for_samples(decision, row, event.linked)
        if not (awaits_probes or context.awaits_topic):
            ready[row.id] = event, probes
            continue
        if facts.statuses[row.id].standing is None:
            decision.changes.verdicts[row.id] = event.analysis.verdict, Standing()
        if row.is_seed and not (row.expanded or context.awaits_topic):  # Its best links need not wait.
            assessment = assess(context.model, context.topic, event.analysis)
            follow_if_it_leads_on(decision, row, event.linked, _standing(assessment, context))
    standings = _assess(decision, {key: (event.analysis, probes) for key, (event, probes) in ready.items()})
    for row_id, (event, probes) in ready.items():
        _conclude(decision, event, probes, standings[row_id])
    return decision


def reassess(events: Sequence[Reassess], facts: Facts, context: Context) -> Decision:
    decision = Decision(facts, context)
    probes = {event.row_id: stored_probes(event, facts.rows, context.bounds) for event in events}
    _assess(decision, {event.row_id: (event.analysis, probes[event.row_id]) for event in events})
    return decision


def stored_probes(event: Reassess, rows: Mapping[int, FrontierRow], bounds: Bounds) -> dict[int, str]:
    """Of the links that a thin page wants, the first that lead to stored pages."""
    row_id, linked, analysis = event
    stored = (
        link for link in analysis.verdict.wanted_links if owner_of(linked.target_ids[link.url], rows).has_page
    )
    return choose_probes(row_id, linked, stored, rows, bounds)


def recall(events: Sequence[Recall], facts: Facts, context: Context) -> Decision:
    """A page that waits, or lacks its probes, is judged. Any other has its links weighed again."""
    decision = Decision(facts, context)
    for row_id, may_wait in dict.fromkeys(events):
        row, linked = decision.rows[row_id], facts.linked.get(row_id)
        # Once there is a topic, the seeds are recalled, and they lead to the rest.
        if linked is None or context.awaits_topic or not (standing := facts.statuses[row_id].standing):
            continue
        if row.state == "done" and standing.lacks_probes:
            row = decision.put(row.moved("waiting"))
        if row.state == "waiting":
            analysis = analyse_page(context.model, linked.page)
            decision.events.append(Judge(row_id, linked, analysis, not standing.lacks_probes, may_wait))
        elif row.state == "done":
            follow_if_it_leads_on(decision, row, linked, standing)
    return decision


def choose_probes(
    page_id: int,
    linked: LinkedPage,
    links: Iterable[Link],
    rows: Mapping[int, FrontierRow],
    bounds: Bounds,
    most: int = MAX_PROBES,
) -> dict[int, str]:
    """The URL of each link, by its row. Asked again it gives the same, but for what was refused meanwhile."""
    chosen: dict[int, str] = {}
    for link in links:
        if len(chosen) == most:
            break
        if not bounds.refusal(linked.page, link):
            target = owner_of(linked.target_ids[link.url], rows)
            if target.id != page_id and (target.paid or target.held_for not in _OUT_OF_REACH):
                chosen.setdefault(target.id, link.url)
    return chosen


def most_sampled_seeds(context: Context) -> int:
    """With more seeds than this, the budget has no samples to spare for each."""
    return context.plan.max_pages // _BUDGET_PER_SAMPLE


def _assess(
    decision: Decision, pages: Mapping[int, tuple[Analysis, Mapping[int, str]]]
) -> dict[int, Standing]:
    """Give verdicts to these pages, each with its probes. The revision judges them all at once."""
    facts, context, changes = decision.facts, decision.context, decision.changes
    for row_id, (analysis, probes) in pages.items():
        row, summaries = (
            decision.rows[row_id],
            [facts.pages[key].summary(url) for key, url in probes.items() if key in facts.pages],
        )
        assessment = analysis.assessment or assess(context.model, context.topic, analysis, summaries)
        lacks_probes = bool(analysis.verdict.wanted_links) and not row.wanted
        changes.verdicts[row_id] = (
            assessment.verdict,
            _standing(assessment, context, lacks_probes=lacks_probes),
        )
        if sketch := assessment.sketch:
            changes.sketches[row_id] = sketch if row.is_seed else known_as(sketch, row.url)
    marks = [facts.statuses[row_id].mark for row_id in changes.sketches]
    if changes.sketches and (context.revision or marks.count(None) < len(marks)):
        languages = [changes.verdicts[row_id][0].language for row_id in changes.sketches]
        judged = judge_sketches(context, unpack(list(changes.sketches.values())), marks, languages)
        for row_id, (relevance, on_topic) in zip(changes.sketches, judged, strict=True):
            verdict, standing = changes.verdicts[row_id]
            changes.verdicts[row_id] = verdict, standing._replace(relevance=relevance, on_topic=on_topic)
    return {row_id: changes.verdicts[row_id][1] for row_id in pages}


def _standing(assessment: Assessment, context: Context, *, lacks_probes: bool = False) -> Standing:
    """A page in another language keeps its relevance, but is off topic."""
    verdict, relevance, reaches_the_line, is_listing, _ = assessment
    on_topic = reaches_the_line and context.plan.wants_language(verdict.language)
    return Standing(relevance, on_topic, is_listing, lacks_probes, verdict.language)


def _conclude(decision: Decision, event: Judge, probes: Mapping[int, str], standing: Standing) -> None:
    row, (relevance, on_topic, is_listing, lacks_probes, language) = decision.rows[event.row_id], standing
    # A reply is held for as long as its page may be judged again, so under revisions until the run ends.
    if decision.context.plan.warc and not decision.context.learns:
        if on_topic:
            decision.changes.due_records.append(row.id)
        elif not lacks_probes and all(_has_answered(decision.rows[key]) for key in probes):
            decision.changes.records[row.id] = None
    earlier, is_copy, _, mark = decision.facts.statuses[row.id]
    is_content = not (is_listing or is_copy)
    is_find = on_topic and is_content if mark is None else mark
    if relevance is not None and (earlier is None or earlier.relevance is None):
        # A landing page under the line is no miss: its report has yet to tell.
        is_undecided = not on_topic and bool(
            downloads_to_follow(row, event.linked.page, standing, decision.context)
        )
        _count(decision, is_find=is_find, is_miss=not (on_topic or is_undecided))
        if is_content and not is_undecided:
            ranking.learn(decision, row, relevance if decision.context.plan.wants_language(language) else 0.0)
    decision.context = decision.context._replace(unrevised_pages=decision.context.unrevised_pages + 1)
    if event.is_news:
        decision.results[row.id] = is_find
    if decision.context.is_refresh and row.wanted and (is_listing or row.is_seed or row.detour == NEXT_PAGE):
        decision.events += reading_on(row.id, event.linked, decision.context.bounds)
    follow_if_it_leads_on(decision, decision.put(row.moved("done")), event.linked, standing)


def _count(decision: Decision, *, is_find: bool, is_miss: bool) -> None:
    context = decision.context
    if is_find and context.is_searching:  # Links that were tried broadly fall back to their own ranks.
        decision.events.append(RankQueue())
    decision.context = context._replace(
        finds=context.finds + is_find, misses=0 if is_find else context.misses + is_miss
    )


def _has_answered(probe: FrontierRow) -> bool:
    return probe.state in ("done", "waiting")


def _send(decision: Decision, row: FrontierRow, probes: Iterable[int]) -> bool:
    """Queue those that are not fetched yet. Gives whether there is any to wait for."""
    for probe_id in probes:
        decision.changes.probes.append((row.id, probe_id))
        probe = decision.rows[probe_id]
        if probe.paid or probe.is_seed or probe.state not in ("held", "queued"):
            continue
        if not probe.wanted:
            probe = probe._replace(role="probe", parent_id=row.id, depth=row.depth + 1)
        lift = PROBE_LIFT if decision.context.is_refresh else probe.lift
        decision.put(probe.moved("queued", awaited=True, lift=lift))
    return any(decision.rows[probe_id].state in PENDING for probe_id in probes)


def _send_for_samples(decision: Decision, seed: FrontierRow, linked: LinkedPage) -> None:
    """Queue entries from all over a seed that is a bare listing, to form the topic from."""
    plan = decision.context.plan
    count = min(most_sampled_seeds(decision.context) // decision.facts.seed_count, MAX_PROBES)
    if not count or plan.max_depth == 0 or not is_bare_listing(linked.page):
        return
    entries = [link for link in entries_of(linked.page) if not looks_like_navigation(link.url)]
    spread = entries[:: max(len(entries) // count, 1)]
    samples = choose_probes(seed.id, linked, spread, decision.rows, decision.context.bounds, count)
    _send(decision, seed, samples)
    for sample_id in samples:  # A seed's links are wanted for themselves.
        decision.put(decision.rows[sample_id]._replace(role="page"))
