"""The work on one row that needs no other row and no network. Any process can do it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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


@dataclass(frozen=True)
class VerdictWithContents(Verdict):
    contents: Mapping[str, str] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), **self.contents}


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


def judge(model: Model, task: Task, contents: Sequence[str] = ()) -> TaskResult:
    """`contents` names what is wanted beside the verdict: "text", "markdown" or both."""
    if isinstance(task, ThinPage):
        page = Page.from_record(task.record).with_links(task.links)
        return TaskResult(final_verdict(model.refine(page, task.summaries), task.row, task.contents))
    row = task.decoded()
    if row is None or row.needs_fetch:
        return TaskResult(row)
    try:
        page = row.page()
        is_neighbour = row.url and row.file and not row.is_saved_page
        answer = _answer(model, row, page, contents_of(page, contents))
        return TaskResult(answer, page.summary(row.address) if is_neighbour else None)
    except SkimhoundError as error:
        return TaskResult(problem_with(row, str(error)))


def failed(task: Task, reason: str) -> TaskResult:
    row = task.row if isinstance(task, ThinPage) else task.decoded()
    return TaskResult(row and problem_with(row, reason, exit_status=1))


def contents_of(page: Page, names: Sequence[str]) -> dict[str, str]:
    found = {"text": page.text} if "text" in names else {}
    if "markdown" in names:
        from classifier.markdown import to_markdown

        found["markdown"] = to_markdown(page.structure, page.text)
    return found


def final_verdict(verdict: Verdict, row: Row, contents: Mapping[str, str]) -> Verdict:
    """Only what is printed, as it may have far to go.

    It has the URL as it was given, not where that redirected to, so that output can be joined to input.
    """
    verdict = replace(verdict, url=row.url, scores={}, wanted_links=())
    return VerdictWithContents(**vars(verdict), contents=contents) if contents else verdict


def _answer(model: Model, row: Row, page: Page, contents: Mapping[str, str]) -> Verdict | ThinPage:
    features = model.features(page)
    verdict = model.classify_page(page, features)
    if not verdict.wanted_links:
        return final_verdict(verdict, row, contents)
    urls = [link.url for link in verdict.wanted_links if link.url != row.address]
    if row.file and not row.is_saved_page:
        bare_row = Row(row.place, row.url, title=row.title, text="")
        return ThinPage(page.to_record(), page.links, urls, bare_row, contents)
    summaries = saved_summaries(row.file, urls, model.fallback.max_summaries) if row.file else []
    return final_verdict(model.refine(page, summaries, features), row, contents)
