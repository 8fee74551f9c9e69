"""Crawls the tasks with the real engine, answered from memory, and records what it saw."""

import random
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from math import log
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from benchmarks.finds.tasks import Task
from classifier.topic.links import support_input
from classifier.topic.weights import load_weights, weighed
from crawler import analysis
from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.policy.ranking import promises
from crawler.run import Run
from storage.crawl.transaction import Transaction
from tools.fit_topics.stated import ORIGIN, without_glossaries

WAYS = ("seeds", "one seed", "about")

_LARGEST_BUDGET = 130
_PAGES_BETWEEN_LOOKS = 12
_LINKS_IN_A_LOOK = 50


class Queue(NamedTuple):
    """Some of the queued links at one moment."""

    revised_pages: int
    targets: list[tuple[str, str]]
    promises: np.ndarray
    """The log-odds by all but the support."""
    affinities: np.ndarray
    """The log-odds by the best link alone."""
    supports: np.ndarray
    labels: np.ndarray


class Record(NamedTuple):
    """Labels are 1 for wanted, 0 for unwanted, and NaN for what counts neither way."""

    task: Task
    way: str
    topic: dict[str, Any]
    paths: list[str]
    """In the order of fetching, as are the next three."""
    sketches: list[bytes]
    labels: np.ndarray
    is_find: np.ndarray
    examples: list[int]
    queues: list[Queue]


def crawl_site(tasks: Sequence[Task], number: int) -> list[Record]:
    """The tasks of one site share their pages, so each is parsed and counted only once.

    `number` is the round's. Each has another page as the one seed. Only the first spends all its budget,
    and it does without glossaries, so that the weights serve the languages that have none.
    """
    parse, analyse, fingerprint = analysis.read_page, analysis.analyse_page, analysis.Fingerprint
    parsed, analysed = cache(parse), {}

    def analyse_once(model: Any, page: Any) -> Any:
        if page.url not in analysed:
            analysed[page.url] = analyse(model, page)
        return analysed[page.url]

    with ExitStack() as patches:
        if not number:
            patches.enter_context(without_glossaries())
        patches.enter_context(mock.patch.object(analysis, "read_page", lambda *reply, **_: parsed(*reply)))
        patches.enter_context(mock.patch.object(analysis, "analyse_page", analyse_once))
        patches.enter_context(mock.patch.object(analysis, "Fingerprint", cache(fingerprint)))
        return [_crawl(task, way, number) for task in tasks for way in WAYS]


def _crawl(task: Task, way: str, number: int) -> Record:
    site, opaque = task.site, way == "one seed" and task.site.package is not None
    # The wiki has no home page, so there the words start from seeds.
    starts = {
        "seeds": task.seeds,
        "one seed": task.seeds[-number:][:1],
        "about": [task.home] if task.home else task.seeds[:3],
    }[way]
    chance, queues, asked = random.Random(task.name), [], []

    def label(url: str) -> float:
        path = site.path_at(url, opaque)
        return np.nan if path in task.neutral else float(path in task.wanted)

    with tempfile.TemporaryDirectory() as folder:
        options = CrawlOptions(
            seeds=tuple(ORIGIN + site.address(path, opaque) for path in starts),
            about=task.about if way == "about" else None,
            max_pages=min(task.budget if site.package else len(task.wanted), _LARGEST_BUDGET),
            keep_going=not number,
            delay=0,
            db=f"{folder}/fit.db",
        )
        run, looked_at = Run(options, Pace()), 0
        engine, session = run.engine, run.worker.session
        engine.tally.keeps_results = False

        def store() -> Transaction:
            return Transaction.outside(session, run.worker.crawl_id, run.worker.name, time.time())

        while not engine.is_over:
            tasks = engine.next_tasks()
            if len(asked) >= looked_at + _PAGES_BETWEEN_LOOKS:
                looked_at = len(asked)
                with session.snapshot():
                    queues.append(_look(store(), engine.context, label, chance))
            asked += [each.row_id for each in tasks if each.row_id]
            engine.receive(
                [
                    Arrival(each, _reply(site.page(site.path_at(each.url, opaque), opaque)), time.time())
                    for each in tasks
                ]
            )
        engine.revise_at_last()
        with session.snapshot():
            reader = store()
            sketches, judged, topic = (
                reader.revisions.sketches(asked),
                reader.totals.judged(),
                reader.crawl().topic,
            )
        run.finish()
    urls = [judged[key].url for key in asked if key in sketches]
    return Record(
        task,
        way,
        topic,
        [site.path_at(url, opaque) for url in urls],
        [sketches[key] for key in asked if key in sketches],
        np.array(list(map(label, urls))),
        np.array([judged[key].is_find for key in asked if key in sketches]),
        [place for place, url in enumerate(urls) if url in topic["examples"]],
        [queue for queue in queues if queue.targets],
    )


def _look(store: Transaction, context: Any, label: Any, chance: random.Random) -> Queue:
    best = store.frontier.best_queued_ids(1000)
    ids = best[: _LINKS_IN_A_LOOK // 2]
    ids += chance.sample(best[len(ids) :], min(len(ids), len(best) - len(ids)))
    rows = [
        row
        for row in store.frontier.rows(ids).values()
        if 0 < row.affinity < 1 and not np.isnan(label(row.url))
    ]
    supports = np.array([support_input(row.support) for row in rows])
    return Queue(
        context.revised_pages,
        [(row.url, row.clue) for row in rows],
        promises(rows, context) - weighed(load_weights().linear["place"], {"support": supports}),
        np.array([log(row.affinity / (1 - row.affinity)) for row in rows]),
        supports,
        np.array([label(row.url) for row in rows]),
    )


def _reply(body: bytes | None) -> Reply:
    return Reply(404) if body is None else Reply(200, {"content-type": "text/html; charset=utf-8"}, body)
