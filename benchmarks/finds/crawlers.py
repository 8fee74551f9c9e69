"""One task crawled in one way by a real command. Each function gives its figures by stage."""

import json
import os
import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.finds.scoring import Figures, Way, score, user_wants
from benchmarks.finds.serving import serving
from benchmarks.finds.tasks import Task

UNMARKED = ""
"""The stage at which the crawl has ended and the user has said nothing."""
MARKS = (10, 20)
ASKED_AT_ONCE = 5


class CommandFailed(Exception):
    pass


def skimhound(command: Sequence[str], task: Task, way: Way, marks: bool = False) -> dict[str, Figures]:
    def crawl(db: Path) -> list[str]:
        before = len(server.requested())
        seeds = [server.origin + task.site.address(seed, way.opaque) for seed in way.seeds]
        options = ["--db", db, "--delay", "0", "--max-pages", str(task.budget)]
        options += ["--about", way.about] if way.about else []
        options += ["--tunnel", str(way.tunnel)] if way.tunnel else []
        _run([*command, "crawl", *seeds, *options])
        return server.requested()[before:]

    def figures(db: Path, requested: list[str]) -> Figures:
        with closing(sqlite3.connect(db)) as store:
            urls = store.execute("SELECT url FROM results WHERE is_find").fetchall()
        return score(task, way.seeds, (task.site.path_at(url, way.opaque) for (url,) in urls), requested)

    with tempfile.TemporaryDirectory() as folder, serving(task.site, way.opaque) as server:
        requested = crawl(db := Path(folder, "finds.db"))
        stages = {UNMARKED: figures(db, requested)}
        for given in range(ASKED_AT_ONCE, MARKS[-1] + 1, ASKED_AT_ONCE) if marks else ():
            _answer(command, db, task, way)
            if given in MARKS:
                stages[f"{given} marks"] = figures(db, requested)
                # A copy goes on, so that the later marks are still given with no further request.
                copy = _copied(db, Path(folder, f"resumed-{given}.db"))
                stages[f"{given} marks, resumed"] = figures(copy, requested + crawl(copy))
    return stages


def crawl4ai(python: str, task: Task, way: Way) -> dict[str, Figures]:
    """It judges no page, so every page that it fetches is a find."""
    # It looks for each keyword anywhere in a URL, where "and" would match "command".
    keywords = [word for word in re.findall(r"\w{3,}", task.about) if word not in ("and", "und")]
    script = Path(__file__).with_name("crawl4ai_peer.py")
    with serving(task.site, way.opaque) as server:
        home = server.origin + task.site.address(way.seeds[0])
        # Without this, a library that it uses downloads a price list when it is imported.
        offline = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        _run([python, "-P", script, home, str(task.budget), *keywords], offline)
        requested = server.requested()[: task.budget]
    return {UNMARKED: score(task, way.seeds, requested, requested)}


def _answer(command: Sequence[str], db: Path, task: Task, way: Way) -> None:
    asked = _run([*command, "review", "--db", db, "--next", str(ASKED_AT_ONCE), "--format", "jsonl"])
    answers = []
    for url in (json.loads(line)["url"] for line in asked.split("\n") if line):
        answers += ["--wanted" if user_wants(task, task.site.path_at(url, way.opaque)) else "--unwanted", url]
    if answers:
        _run([*command, "mark", "--db", db, *answers])


def _copied(db: Path, copy: Path) -> Path:
    with closing(sqlite3.connect(db)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy


def _run(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    except OSError as error:
        raise CommandFailed(f"Cannot run {command[0]}: {error.strerror}.") from None
    if done.returncode:
        raise CommandFailed(done.stderr.strip() or f"The command ended with status {done.returncode}.")
    return done.stdout
