"""Rows to final verdicts, the fallback included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from classifier.verdict import Verdict
from skimhound.batch.ordering import map_rows
from skimhound.batch.problems import Problem
from storage.files.layout import AUTOMATIC, Layout
from storage.files.neighbours import Neighbours
from storage.files.rows import Row

if TYPE_CHECKING:
    from classifier.model import Model
    from crawler.web.fetcher import Fetcher


def classify_rows(
    model: Model, rows: Iterable[Row], delay: float | None = None, layout: Layout = AUTOMATIC
) -> Iterator[Verdict | Problem]:
    """One answer for each row, in order. Only a row that has nothing but a URL costs requests."""
    neighbours = Neighbours(layout)

    def offline(row: Row) -> Verdict:
        page = row.page()
        verdict = model.classify_page(page)
        if not verdict.wanted_links:
            return verdict
        summaries = neighbours.summaries(row, verdict.wanted_links, model.fallback.max_summaries)
        return model.refine(page, summaries)

    async def online(row: Row, fetcher: Fetcher) -> Verdict:
        from crawler.web.probing import classify_with_probes

        return await classify_with_probes(model, await fetcher.fetch_page(row.url), fetcher)

    with closing(neighbours):
        for row, answer in map_rows(rows, offline, online, delay):
            # The URL as it was given, not where it redirected to, so that output can be joined to input.
            yield answer if isinstance(answer, Problem) else replace(answer, url=row.url)
