"""How often an audit's 95% intervals hold the truth, on made-up collections in a real store."""

import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, insert, update

from crawler import audit
from storage import marks, tables
from storage.crawls import start_crawl
from storage.session import Session
from storage.store import open_store


class Case(NamedTuple):
    name: str
    finds: int
    precision: float
    rejected: int
    missed_share: float
    answers: int
    skips_unwanted: float = 0.0
    """The chance that the user skips an unwanted page. A wanted one is never skipped."""
    changes: int = 0
    """Halfway through, so many pages are marked for teaching, and as many cross the line."""


CASES = (
    Case("A small collection", 25, 0.7, 60, 0.15, 30),
    Case("An ordinary one", 150, 0.8, 350, 0.1, 60),
    Case("A poor one", 150, 0.3, 150, 0.3, 60),
    Case("A nearly pure one", 200, 0.97, 400, 0.02, 100),
    Case("A long audit", 400, 0.8, 600, 0.1, 200),
    Case("Teaching halfway through", 150, 0.8, 350, 0.1, 60, changes=10),
    Case("A third of the unwanted pages skipped", 150, 0.7, 150, 0.3, 60, skips_unwanted=1 / 3),
)
FIGURES = ("precision", "missed", "precision now")


def coverage(case: Case, trials: int, seed: int = 0) -> dict[str, float]:
    chance, hits = random.Random(f"{seed} {case.name}"), Counter[str]()
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(Path(folder) / "audit.db", create=True) as store,
        store.session() as session,
        session.transaction(),
    ):
        crawl_id = _make_crawl(session, case)
        for _ in range(trials):
            hits.update(
                name
                for name, holds in zip(FIGURES, _trial(session, crawl_id, case, chance), strict=True)
                if holds
            )
    return {name: hits[name] / trials for name in FIGURES}


def _make_crawl(session: Session, case: Case) -> int:
    crawl_id, ids = start_crawl(session, "audit", (), {}), range(case.finds + case.rejected)
    fetch = {"crawl_id": crawl_id, **dict.fromkeys(("final_url", "first_seen_at", "fetched_at"), "")}
    verdict = dict.fromkeys(("method", "model", "alternatives", "terms"), "")
    session.execute(insert(tables.fetches).values(fetch), [{"id": key} for key in ids])
    unjudged = insert(tables.verdicts).values(on_topic=False, lacks_probes=False, **verdict)
    session.execute(unjudged, [{"id": key} for key in ids])
    return crawl_id


def _trial(session: Session, crawl_id: int, case: Case, chance: random.Random) -> tuple[bool, ...]:
    verdicts, ids = tables.verdicts, range(case.finds + case.rejected)
    for table in (tables.marks, tables.audits):
        session.execute(delete(table))
    session.execute(update(verdicts).values(on_topic=verdicts.c.id < case.finds))
    # The wanted pages of each group come first, as in a crawl, so only a random sample gets them right.
    good = sum(chance.random() < case.precision for _ in range(case.finds))
    missed = sum(chance.random() < case.missed_share for _ in range(case.rejected))
    wanted = {*range(good), *range(case.finds, case.finds + missed)}

    def answer(count: int) -> None:
        answers: dict[int, marks.AuditAnswer] = {
            key: "wanted"
            if key in wanted
            else "skip"
            if chance.random() < case.skips_unwanted
            else "unwanted"
            for key in audit.next_pages(session, crawl_id, count, False, chance)
        }
        marks.save_answers(session, answers)
        given = {key: marks.Mark(key in wanted, False, "") for key in answers if answers[key] != "skip"}
        marks.save_marks(session, crawl_id, given)

    answer(case.answers // 2)
    # Teaching picks the mistakes, and what it moves is no random choice either.
    mistakes = [key for key in ids if (key in wanted) != (key < case.finds)]
    taught, moved = mistakes[: case.changes], mistakes[::-1][: case.changes]
    marks.save_marks(session, crawl_id, {key: marks.Mark(key in wanted, True, "") for key in taught})
    session.execute(update(verdicts).where(verdicts.c.id.in_(moved)).values(on_topic=~verdicts.c.on_topic))
    answer(case.answers - case.answers // 2)

    estimates = audit.estimate_in(session, crawl_id)
    assert estimates is not None
    finds = [key for key, is_find in marks.unmarked_pages(session, crawl_id).items() if is_find]
    finds += [key for key, mark in marks.read_marks(session, crawl_id).items() if mark.is_wanted]
    pairs = (
        (estimates.precision, good / case.finds),
        (estimates.rejected.all_wanted, missed),
        (estimates.precision_now, len(wanted.intersection(finds)) / len(finds)),
    )
    return tuple(figure is not None and figure.low <= truth <= figure.high for figure, truth in pairs)


def main(trials: int = 1000) -> None:
    print("| Case | Finds | Rejected | Answers | Precision | Missed | Precision now |\n" + "|---" * 7 + "|")
    for case in CASES:
        shares = " | ".join(f"{share:.1%}" for share in coverage(case, trials).values())
        print(f"| {case.name} | {case.finds} | {case.rejected} | {case.answers} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
