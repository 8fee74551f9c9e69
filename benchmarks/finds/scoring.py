"""The ways to state a task's topic, and the figures of one crawl."""

from collections.abc import Collection, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from benchmarks.finds.tasks import Task


class Way(NamedTuple):
    name: str
    seeds: tuple[str, ...]
    about: str | None = None
    opaque: bool = False
    tunnel: int = 0


class Figures(NamedTuple):
    precision: float
    recall: float
    f1: float
    fetched: float
    """The share of the wanted pages that were requested."""
    requests: float
    """Requests for pages that count, for each wanted page."""


def ways(task: Task, tunnel: bool = False) -> list[Way]:
    found = [Way("seeds", task.seeds), Way("one seed", task.seeds[:1], opaque=True)]
    if task.home:
        found.append(Way("home page", (task.home,), task.about))
        if tunnel:
            found.append(Way("home page, --tunnel 1", (task.home,), task.about, tunnel=1))
    return found


def score(task: Task, seeds: Collection[str], finds: Iterable[str], requested: Sequence[str]) -> Figures:
    """All are paths. Seeds and neutral pages count neither way."""
    uncounted = task.neutral.union(seeds)
    wanted, found = task.wanted - uncounted, set(finds) - uncounted
    requests = [path for path in requested if path not in uncounted]
    right = len(found & wanted)
    return Figures(
        precision=right / max(len(found), 1),
        recall=right / len(wanted),
        f1=2 * right / (len(found) + len(wanted)),
        fetched=len(wanted.intersection(requests)) / len(wanted),
        requests=len(requests) / len(wanted),
    )


def mean(figures: Iterable[Figures]) -> Figures:
    return Figures(*map(fmean, zip(*figures, strict=True)))


def user_wants(task: Task, path: str) -> bool:
    """The simulated user's answer."""
    return path in task.wanted or path in task.neutral
