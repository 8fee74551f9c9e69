"""Crawl tasks on real sites: the eight that are reported, and others, on other sites, to fit on.

A model chose the sections and the words in fitting_tasks.toml. The manuals' authors drew the sections.
"""

import hashlib
import json
import pickle
import random
import tempfile
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.corpora import data_folder, read_rows
from benchmarks.finds.sections import read_document, wanted_and_neutral
from benchmarks.finds.sites import CONTENTS, Site, cache_folder, manual, wiki
from benchmarks.harvest import tasks as harvest

RULES = Path(__file__).with_name("fitting_tasks.toml")


@dataclass(frozen=True)
class Task:
    """Pages are named by their paths. The seeds are among the wanted pages."""

    site: Site
    name: str
    language: str
    about: str
    home: str | None
    seeds: tuple[str, ...]
    wanted: frozenset[str] = field(repr=False)
    neutral: frozenset[str] = field(repr=False)
    is_whole_site: bool = False

    @property
    def budget(self) -> int:
        return 4 * len(self.wanted) + 40


def reported_tasks() -> list[Task]:
    listed = json.loads((data_folder() / "manual_tasks.json").read_text(encoding="utf-8"))
    folders = {task["package"]: task["folder"] for task in listed}
    sites = {package: manual(package, package, folder) for package, folder in folders.items()}
    return [
        Task(
            sites[task["package"]],
            f"{task['package']}: {task['about']}",
            task["language"],
            task["about"],
            task["home"],
            tuple(task["seeds"]),
            frozenset(task["wanted"]),
            frozenset(task["neutral"]),
        )
        for task in listed
    ]


def fitting_tasks() -> list[Task]:
    """The first call downloads and reads the manuals. Later calls load what it kept."""
    here = Path(__file__)
    sources = (RULES, here, here.with_name("sections.py"), here.with_name("sites.py"), Path(harvest.__file__))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    kept = cache_folder() / f"tasks-{digest[:16]}.pickle"
    if not kept.exists():
        rules = tomllib.loads(RULES.read_text(encoding="utf-8"))
        tasks = [task for name, entry in rules["manuals"].items() for task in _manual_tasks(name, entry)]
        tasks += _wiki_tasks(rules["wiki"]["alone"])
        with tempfile.TemporaryDirectory(dir=kept.parent) as work:
            Path(work, "tasks").write_bytes(pickle.dumps(tasks))
            Path(work, "tasks").replace(kept)
    return pickle.loads(kept.read_bytes())


def _manual_tasks(name: str, entry: dict[str, Any]) -> Iterator[Task]:
    whole, language = manual(name, entry["package"], entry["folder"]), entry.get("language", "en")
    documents = {path: read_document(path, whole.source(path)) for path in whole.paths}
    for rule in entry["tasks"]:
        site, home, title = whole, entry.get("home", "/index.html"), f"{name}: {rule['about']}"
        wanted, neutral = wanted_and_neutral(documents, rule["pages"], rule.get("names", "."))
        if rule.get("alone"):
            title += " (alone)"
            site, home, neutral = whole.part(title, wanted), CONTENTS, frozenset([CONTENTS])
        is_whole_site = len(wanted | neutral) == len(site.paths)
        seeds = _drawn(title, wanted - {home})
        yield Task(site, title, language, rule["about"], home, seeds, wanted, neutral, is_whole_site)


def _wiki_tasks(alone: Collection[str]) -> Iterator[Task]:
    whole = wiki()
    for task in harvest.tuning_tasks(read_rows("wiki")):
        title, about, wanted = f"wiki: {task.keywords}", task.keywords, task.relevant
        seeds = tuple(map(harvest.page_key, task.seeds))
        yield Task(whole, title, "en", about, None, seeds, wanted, frozenset())
        if task.subject in alone:
            title += " (alone)"
            site, neutral = whole.part(title, wanted), frozenset([CONTENTS])
            yield Task(site, title, "en", about, CONTENTS, _drawn(title, wanted), wanted, neutral, True)


def _drawn(title: str, paths: Collection[str]) -> tuple[str, ...]:
    return tuple(random.Random(title).sample(sorted(paths), 3))
