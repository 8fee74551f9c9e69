"""Rows to pages, and to labelled pages."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from classifier.errors import InputError, SkimhoundError
from classifier.page import Page
from skimhound.batch.ordering import fetch_in_order
from skimhound.batch.problems import Problem, ProblemReport, problem_with
from storage.files.rows import Row

if TYPE_CHECKING:
    from crawler.web.fetcher import Fetcher

_HOW_TO_LABEL = (
    'Give each row a "label", or put each page in a sub-folder named for its category. '
    "If a column holds the labels, name it with --column label=NAME, or by its number."
)


class LabelledPage(NamedTuple):
    page: Page
    label: str
    row: Row
    """Without its content."""


def label_key(label: str) -> str:
    """The same however a label was typed: letter case, spacing, Unicode form, a full stop at its end."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def read_pages(
    rows: Iterable[Row], report: ProblemReport, delay: float | None = None
) -> Iterator[tuple[Row, Page]]:
    """Parse or fetch each row's page. What is yielded holds no HTML and no DOM, so many can be kept."""
    for found in fetch_in_order(map(_parse, rows), _fetch, delay):
        if isinstance(found, Problem):
            report.add(found)
        else:
            row, page = found
            yield replace(row, html=None, text=None, pdf=None), page.with_links(page.links).with_structure("")


def read_labelled_pages(
    rows: Iterable[Row], report: ProblemReport, delay: float | None = None
) -> list[LabelledPage]:
    unlabelled = []

    def worth_reading(row: Row) -> bool:
        if row.label is None and row.problem is None:
            unlabelled.append(row.place)
            return False
        return True

    pages = [
        LabelledPage(page, row.label, row)
        for row, page in read_pages(filter(worth_reading, rows), report, delay)
        if row.label
    ]
    if unlabelled:
        others = f", nor have {len(unlabelled) - 1:,} more" if unlabelled[1:] else ""
        message = f"{unlabelled[0]}: This page has no label{others}. {_HOW_TO_LABEL}"
        if not pages:
            raise InputError(message)
        report.error(message)
    return pages


def _parse(row: Row) -> tuple[Row, Page] | Problem | Row:
    try:
        return row if row.needs_fetch else (row, row.page())
    except SkimhoundError as error:
        return problem_with(row, str(error))


async def _fetch(row: Row, fetcher: Fetcher) -> tuple[Row, Page]:
    return row, await fetcher.fetch_page(row.url)
