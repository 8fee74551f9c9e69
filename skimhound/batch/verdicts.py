"""Sources to final verdicts: who works on which, and then the fetching that is left."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from classifier.model import Model
from skimhound.batch.judging import Answer, Extras, FullVerdict
from skimhound.batch.offline import answer_files, answer_pipe
from skimhound.batch.ordering import fetch_in_order
from skimhound.batch.parallel.batches import Judges
from skimhound.batch.parallel.packed_model import PackedModel
from skimhound.batch.parallel.pool import Pool, default_worker_count
from skimhound.batch.problems import Problem
from storage.files.layout import Layout
from storage.files.rows import AnyRow, Row
from storage.files.sources import is_pipe, open_source

if TYPE_CHECKING:
    from crawler.web.fetcher import Fetcher
    from skimhound.batch.parallel.scheduler import Scheduler


class _Source(NamedTuple):
    name: str
    rows: Iterable[AnyRow]

    @property
    def is_on_disk(self) -> bool:
        return not is_pipe(self.name) and os.path.exists(self.name)  # noqa: PTH110


@contextmanager
def classifying(
    names: Sequence[str],
    layout: Layout,
    model: Model,
    packed: PackedModel,
    extras: Extras,
    *,
    delay: float | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> Iterator[Iterator[FullVerdict | Problem]]:
    """One answer for each row, in order. `address` is a Dask scheduler's."""
    sources = [_Source(name, open_source(name, layout)) for name in names]
    with ExitStack() as stack:
        judges, scheduler = Judges(model, extras), None
        if address is not None:
            from skimhound.batch.parallel.scheduler import Scheduler

            scheduler = stack.enter_context(closing(Scheduler(address, packed, layout, extras)))
        elif (count := workers or default_worker_count()) > 1:
            judges = stack.enter_context(closing(Pool(model, packed, count, extras)))
        # Only this process fetches, so that each host's delay holds.
        answers = fetch_in_order(_offline(sources, judges, scheduler), partial(_online, judges), delay)
        yield stack.enter_context(closing(answers))


def _offline(sources: Iterable[_Source], judges: Judges, scheduler: Scheduler | None) -> Iterator[Answer]:
    for is_on_disk, group in groupby(sources, lambda source: source.is_on_disk):
        if is_on_disk and scheduler:
            yield from scheduler.answers(source.name for source in group)
        else:
            rows = chain.from_iterable(source.rows for source in group)
            yield from answer_files(rows, judges) if is_on_disk else answer_pipe(rows, judges)


async def _online(judges: Judges, row: Row, fetcher: Fetcher) -> FullVerdict:
    from crawler.web.probing import classify_with_probes

    page = await fetcher.fetch_page(row.url)
    return judges.final(row, page, *await classify_with_probes(judges.model, page, fetcher))
