"""Rows to answers with no network. Each row is read and parsed once, even where thin pages need it."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby
from tempfile import SpooledTemporaryFile
from typing import cast

from classifier.errors import SkimhoundError
from skimhound.batch.judging import Answer, TaskResult, ThinPage
from skimhound.batch.parallel.batches import Judges, judge_in_order
from storage.files.neighbours import Neighbours
from storage.files.rows import AnyRow

HELD_IN_MEMORY_BYTES = 4 << 20


def answer_pipe(rows: Iterable[AnyRow], judges: Judges) -> Iterator[Answer]:
    """Each answer is given before the next row is asked for. A row in no file is never a ThinPage."""
    return (cast(Answer, answer) for row in rows if (answer := judges.judge(row).answer))


def answer_files(rows: Iterable[AnyRow], judges: Judges) -> Iterator[Answer]:
    """Reads some way ahead of the answers that it gives."""
    limit = judges.model.fallback.max_summaries
    by_file = groupby(judge_in_order(((row.file, row) for row in rows), judges), lambda pair: pair[0])
    answers = chain.from_iterable(
        _with_neighbours((cast(TaskResult, result) for _, result in judged), limit) for _, judged in by_file
    )
    pairs = ((None, answer) if isinstance(answer, ThinPage) else (answer, None) for answer in answers)
    for finished, refined in judge_in_order(pairs, judges):
        yield cast(Answer, refined.answer if refined else finished)


def _with_neighbours(results: Iterable[TaskResult], limit: int | None) -> Iterator[Answer | ThinPage]:
    """A thin page may link to the last row of its file, so it and all that follow are held until then."""
    held_count = 0
    with on_disk(), closing(Neighbours()) as neighbours, SpooledTemporaryFile(HELD_IN_MEMORY_BYTES) as held:
        for answer, summary in results:
            if summary:
                neighbours.add(summary)
            if answer and (held_count or isinstance(answer, ThinPage)):
                pickle.dump(answer, held)
                held_count += 1
            elif answer:
                yield answer
        held.seek(0)
        for _ in range(held_count):
            waiting = pickle.load(held)
            if isinstance(waiting, ThinPage):
                waiting = waiting._replace(summaries=neighbours.summaries(waiting.wanted_urls, limit))
            yield waiting


@contextmanager
def on_disk() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SkimhoundError(
            f"Cannot write a temporary file: {cause}. Set TMPDIR to another folder."
        ) from error
