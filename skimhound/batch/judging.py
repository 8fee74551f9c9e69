"""The work on one row that needs no other row and no network. Any process can do it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from classifier.errors import SkimhoundError
from classifier.model import Model
from classifier.page import Link, Page, Summary
from classifier.verdict import Verdict
from classifier.weighting.vectorizer import Features
from skimhound.batch.problems import Problem, problem_with
from storage.files.cells import InputRow
from storage.files.neighbours import saved_summaries
from storage.files.rows import AnyRow, Row


class Extras(NamedTuple):
    """What is wanted beside each verdict. It can be sent to a worker."""

    contents: Sequence[str] = ()
    """Of "text" and "markdown"."""
    topic: Mapping[str, Any] | None = None
    line: float = 0.5

    @property
    def fields(self) -> list[str]:
        return [*(("relevance", "on_topic") if self.topic else ()), *self.contents]


@dataclass(frozen=True)
class FullVerdict(Verdict):
    extras: Mapping[str, Any] = field(default_factory=dict, repr=False)
    cells: InputRow | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), **self.extras}


Answer = FullVerdict | Problem | Row
"""A Row has only a URL, and is still to be fetched."""


class ThinPage(NamedTuple):
    """It waits for the summaries of the other rows of its file."""

    record: dict[str, Any]
    links: Sequence[Link]
    wanted_urls: Sequence[str]
    row: Row
    """Without its content."""
    contents: Mapping[str, str]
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


class Judge:
    def __init__(self, model: Model, extras: Extras) -> None:
        self.model, self._extras, self._topic = model, extras, None
        if extras.topic:
            from classifier.topic import restore_topic
            from classifier.topic.stated import StatedTopic

            self._topic = StatedTopic(restore_topic(extras.topic, model))

    def judge(self, task: Task) -> TaskResult:
        if isinstance(task, ThinPage):
            page = Page.from_record(task.record).with_links(task.links)
            features = self.model.features(page)
            verdict = self.model.refine(page, task.summaries, features)
            return TaskResult(self.final(task.row, page, features, verdict, task.summaries, task.contents))
        row = task.decoded()
        if row is None or row.needs_fetch:
            return TaskResult(row)
        try:
            page = row.page()
            is_neighbour = row.url and row.file and not row.is_saved_page
            return TaskResult(self._answer(row, page), page.summary(row.address) if is_neighbour else None)
        except SkimhoundError as error:
            return TaskResult(problem_with(row, str(error)))

    def final(
        self,
        row: Row,
        page: Page,
        features: Features,
        verdict: Verdict,
        summaries: Sequence[Summary] = (),
        contents: Mapping[str, str] | None = None,
    ) -> FullVerdict:
        """Only what is printed, as it may have far to go.

        It has the URL as it was given, not where that redirected to, so that output can be joined to input.
        """
        extras: dict[str, Any] = {}
        if self._topic:
            relevance = self._topic.relevance(page, features, verdict, summaries)
            extras = {"relevance": relevance, "on_topic": relevance >= self._extras.line}
        extras.update(self._contents_of(page) if contents is None else contents)
        printed: dict[str, Any] = vars(verdict) | {"url": row.url, "scores": {}, "wanted_links": ()}
        return FullVerdict(**printed, extras=extras, cells=row.cells)

    def _answer(self, row: Row, page: Page) -> FullVerdict | ThinPage:
        model, features = self.model, self.model.features(page)
        verdict = model.classify_page(page, features)
        if not verdict.wanted_links:
            return self.final(row, page, features, verdict)
        urls = [link.url for link in verdict.wanted_links if link.url != row.address]
        if row.file and not row.is_saved_page:
            bare_row = Row(row.place, row.url, title=row.title, text="", cells=row.cells)
            return ThinPage(page.to_record(), page.links, urls, bare_row, self._contents_of(page))
        summaries = saved_summaries(row.file, urls, model.fallback.max_summaries) if row.file else []
        return self.final(row, page, features, model.refine(page, summaries, features), summaries)

    def _contents_of(self, page: Page) -> dict[str, str]:
        found = {"text": page.text} if "text" in self._extras.contents else {}
        if "markdown" in self._extras.contents:
            from classifier.markdown import to_markdown

            found["markdown"] = to_markdown(page.structure, page.text)
        return found


def failed(task: Task, reason: str) -> TaskResult:
    row = task.row if isinstance(task, ThinPage) else task.decoded()
    return TaskResult(row and problem_with(row, reason, exit_status=1))
