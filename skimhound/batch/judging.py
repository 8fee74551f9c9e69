"""The work on one row that needs no other row and no network. Any process can do it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from classifier.errors import SkimhoundError
from classifier.model import Model
from classifier.page import Link, Page, Summary
from classifier.verdict import Verdict
from skimhound.batch.problems import Problem, problem_with
from storage.files.neighbours import saved_summaries
from storage.files.rows import AnyRow, Row

Answer = Verdict | Problem | Row
"""A Row has only a URL, and is still to be fetched."""


class ThinPage(NamedTuple):
    """It waits for the summaries of the other rows of its file."""

    record: dict[str, Any]
    links: Sequence[Link]
    wanted_urls: Sequence[str]
    row: Row
    """Without its content."""
    summaries: Sequence[Summary] = ()

    @property
    def size(self) -> int:
        return len(self.record.get("text", "")) + sum(len(link.url) for link in self.links)


Task = AnyRow | ThinPage


class TaskResult(NamedTuple):
    answer: Answer | ThinPage | None
    """None for what proved to be no row."""
    summary: Summary | None = None
    """For the thin pages of the same file."""


def judge(model: Model, task: Task) -> TaskResult:
    if isinstance(task, ThinPage):
        page = Page.from_record(task.record).with_links(task.links)
        return TaskResult(_final(model.refine(page, task.summaries), task.row))
    row = task.decoded()
    if row is None or row.needs_fetch:
        return TaskResult(row)
    try:
        page = row.page()
        is_neighbour = row.url and row.file and not row.is_saved_page
        return TaskResult(_answer(model, row, page), page.summary(row.address) if is_neighbour else None)
    except SkimhoundError as error:
        return TaskResult(problem_with(row, str(error)))


def failed(task: Task, reason: str) -> TaskResult:
    row = task.row if isinstance(task, ThinPage) else task.decoded()
    return TaskResult(row and problem_with(row, reason, exit_status=1))


def _answer(model: Model, row: Row, page: Page) -> Verdict | ThinPage:
    features = model.features(page)
    verdict = model.classify_page(page, features)
    if not verdict.wanted_links:
        return _final(verdict, row)
    urls = [link.url for link in verdict.wanted_links if link.url != row.address]
    if row.file and not row.is_saved_page:
        return ThinPage(page.to_record(), page.links, urls, Row(row.place, row.url, title=row.title, text=""))
    summaries = saved_summaries(row.file, urls, model.fallback.max_summaries) if row.file else []
    return _final(model.refine(page, summaries, features), row)


def _final(verdict: Verdict, row: Row) -> Verdict:
    """Only what is printed, as it may have far to go."""
    return replace(verdict, url=row.url, scores={}, wanted_links=())
