"""Revises the topic from a sample of the crawl's pages, and judges them all again. It costs no request."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from classifier.related import vectors_version
from classifier.topic import Topic
from classifier.topic.revision import SAMPLE_SIZE, Revision, Sample, is_revision_due
from classifier.topic.sketch import Sketches, key_of, unpack
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import AdoptRevision, RankQueue, Recall, Rejudge, Revise, TakeStock
from storage.crawl.changes import StoredRevision
from storage.crawl.rows import DOWNLOAD, FrontierRow

PAGES_IN_A_STEP = 2000

_MOST_MARKS = 300


def with_topic(context: Context, topic: Topic | None) -> Context:
    """The context under a topic that is not revised yet."""
    if topic and context.plan.min_relevance is not None:
        topic = replace(topic, threshold=context.plan.min_relevance)
    revision = Revision(topic, Sample([])) if topic and topic.unlike else None
    return context._replace(topic=topic, awaits_topic=False, revision=revision)


def is_due(context: Context, more_pages: int = 0) -> bool:
    return context.learns and is_revision_due(context.revised_pages, context.unrevised_pages + more_pages)


def choose_sample(
    pages: Mapping[int, bool], examples: Sequence[int], marks: Mapping[int, bool]
) -> dict[str, Any]:
    """A revision's state: the examples, the latest marks, and other pages as if drawn at random.

    `pages` says whether each is a copy. The draw depends on a page's id alone, so it changes little as the
    crawl grows.
    """
    marked = [[key, is_wanted] for key, is_wanted in marks.items() if key in pages][-_MOST_MARKS:]
    examples = [key for key in examples if key in pages]
    originals = np.array([key for key, is_copy in pages.items() if not is_copy], np.uint64)
    drawn = originals[(originals * np.uint64(0x9E3779B97F4A7C15)).argsort()[:SAMPLE_SIZE]].tolist()
    return {
        "sample": sorted({*drawn, *examples, *(key for key, _ in marked)}),
        "examples": examples,
        "marks": marked,
    }


def revise(_: Sequence[Revise], facts: Facts, context: Context) -> Decision:
    """`facts.revision` is the one to make."""
    assert facts.revision
    decision = adopt((), facts, context._replace(unrevised_pages=0))
    decision.changes.revision = facts.revision._replace(vectors=vectors_version())
    # Under a tunnel, or with every link followed, an off-topic page may lead on too.
    is_strict = context.plan.follow != "all" and not context.plan.tunnel
    queued = (row for row in facts.rows.values() if is_strict and _rests_on_links(row))
    decision.events += [Rejudge(facts.page_ids, {key_of(row.url): row.id for row in queued}), RankQueue()]
    return decision


def adopt(events: Sequence[AdoptRevision], facts: Facts, context: Context) -> Decision:
    """Take up a revision that another worker, an earlier run or the user's marks have made."""
    stored = facts.revision
    if stored is None or context.topic is None:
        return Decision(facts, context)
    revision = Revision(context.topic, _sample(stored, facts.sketches))
    context = context._replace(revision=revision, revision_number=stored.number, revised_pages=stored.pages)
    decision = Decision(facts, context)
    # It may have held rows again that pass for settled here, and changed which pages are finds.
    decision.changes.unsettles = True
    decision.events += [TakeStock()] if events else []
    return decision


def rejudge(events: Sequence[Rejudge], facts: Facts, context: Context) -> Decision:
    """It takes the first few thousand pages, and leaves the rest to the next event."""
    ((page_ids, unsupported),), decision, pages = events, Decision(facts, context), facts.sketched
    sketches, leads_on = unpack([page.sketch for page in pages]), []
    marks, languages = [page.mark for page in pages], [page.language for page in pages]
    judged = judge_sketches(context, sketches, marks, languages)
    for page, (relevance, on_topic) in zip(pages, judged, strict=True):
        if relevance != page.relevance:
            decision.changes.relevances[page.id] = relevance
        if on_topic != page.on_topic:
            decision.changes.crossed[page.id] = on_topic
            decision.events += [Recall(page.id)] if on_topic else []
        # A page in another language is never on topic, but may show the way to a wanted one.
        shows_the_way = page.mark is None and not context.plan.wants_language(page.language)
        if shows_the_way and page.relevance < context.plan.line <= relevance:
            decision.events.append(Recall(page.id))
        leads_on.append(on_topic or page.always_leads_on or shows_the_way)
    owners, keys, _ = sketches.bags["links"]
    linked = set(np.unique(keys[np.array(leads_on, bool).take(owners)]).tolist()) if unsupported else ()
    unsupported = {key: row_id for key, row_id in unsupported.items() if key not in linked}
    if rest := page_ids[PAGES_IN_A_STEP:]:
        decision.events.append(Rejudge(rest, unsupported))
        return decision
    for row_id in unsupported.values():  # No page that is on topic now links to these.
        decision.put(facts.rows[row_id].moved("held", "topic", wanted=False, vouched=False))
    decision.events.append(TakeStock())
    return decision


def take_stock(_: Sequence[TakeStock], facts: Facts, context: Context) -> Decision:
    finds, misses = facts.finds_and_misses
    return Decision(facts, context._replace(finds=finds, misses=misses))


def judge_sketches(
    context: Context, pages: Sketches, marks: Sequence[bool | None], languages: Sequence[str | None]
) -> list[tuple[float, bool]]:
    """The relevance of each page, and whether it is on topic. A mark always wins for its own page."""
    assert context.topic
    line, wants = context.topic.threshold, context.plan.wants_language
    relevances = context.revision.relevance(pages) if context.revision else pages.stated_relevance
    return [
        (relevance, relevance >= line and wants(language)) if mark is None else (float(mark), mark)
        for relevance, mark, language in zip(relevances.tolist(), marks, languages, strict=True)
    ]


def _sample(stored: StoredRevision, sketches: Mapping[int, bytes]) -> Sample:
    ids = [key for key in stored.state["sample"] if key in sketches]
    places = {key: place for place, key in enumerate(ids)}
    return Sample(
        [sketches[key] for key in ids],
        [places[key] for key in stored.state["examples"] if key in places],
        {places[key]: is_wanted for key, is_wanted in stored.state["marks"] if key in places},
    )


def _rests_on_links(row: FrontierRow) -> bool:
    has_other_claim = row.is_seed or row.awaited or row.paid or row.detour == DOWNLOAD
    return row.state == "queued" and row.role == "page" and not has_other_claim
