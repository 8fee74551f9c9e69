"""Crawl tasks on the wiki: the six that are reported, and others, on other subjects, to tune on."""

import json
import random
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from benchmarks.corpora import Row, data_folder

TUNING_SUBJECTS = {
    "Science.Biology.Dinosaurs": "dinosaurs",
    "Science.Biology.Mammals": "mammals",
    "Science.Biology.Plants": "plants",
    "Science.Biology.Insects_Reptiles_and_Fish": "insects reptiles fish",
    "Science.Chemistry": "chemistry",
    "Science.Physics.General_Physics": "physics",
    "Mathematics": "mathematics",
    "Religion": "religion",
    "Design_and_Technology.Railway_transport": "railways",
    "Design_and_Technology.Architecture": "architecture",
    "Geography.Geology_and_geophysics": "geology",
    "Geography.African_Geography": "africa",
    "Business_Studies": "business economics",
    "Language_and_literature.Languages": "languages",
    "Everyday_life.Television": "television",
    "History.Military_History_and_War": "war military",
    "History.Ancient_History_Classical_History_and_Mythology": "ancient history mythology",
    "Citizenship.Politics_and_government": "politics government",
}


class Task(NamedTuple):
    subject: str
    seeds: Sequence[str]
    """Paths."""
    keywords: str
    budget: int
    relevant: frozenset[str]
    """Keys of pages, seeds included."""


def page_key(url: str) -> str:
    """Crawlers differ in what they percent-encode."""
    return unquote(urlsplit(url).path)


def reported_tasks(rows: Sequence[Row]) -> list[Task]:
    listed = json.loads((data_folder() / "wiki_tasks.json").read_text(encoding="utf-8"))
    return [Task(**task, relevant=frozenset(map(page_key, _paths(rows, task["subject"])))) for task in listed]


def tuning_tasks(rows: Sequence[Row]) -> list[Task]:
    tasks = []
    for subject, keywords in TUNING_SUBJECTS.items():
        paths = _paths(rows, subject)
        seeds = random.Random(subject).sample(paths, 10)
        tasks.append(Task(subject, seeds, keywords, len(paths) - len(seeds), frozenset(map(page_key, paths))))
    return tasks


def _paths(rows: Sequence[Row], subject: str) -> list[str]:
    return [
        urlsplit(row["url"]).path
        for row in rows
        if any(f"{name}.".startswith(f"{subject}.") for name in row["subjects"])
    ]
