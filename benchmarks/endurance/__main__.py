"""Kill crawls, marks, revisions, refreshes and migrations, and check the store after each kill."""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import skimhound
from benchmarks.endurance.killing import Killer, run_command
from benchmarks.endurance.site import serving, size_of, stamp
from storage.locations import is_url
from tests.releases.test_migration import in_postgresql, in_sqlite
from tests.support.crawling import query
from tests.support.handbook import CHAPTERS
from tests.support.postgresql import Cluster

DATABASES = ("SQLite", "PostgreSQL")

_REFRESHES = 2
_ROWS = "SELECT r.url, r.mark, r.relevance, t.text FROM results r LEFT JOIN texts t ON t.url = r.url"


class Life:
    """One crawl's, from its first page to its last refresh."""

    def __init__(self, db: str, origin: str, site: int, killer: Killer, chance: random.Random) -> None:
        self._db, self._base, self._site, self._killer, self._chance = (
            db,
            f"{origin}/{site}/",
            site,
            killer,
            chance,
        )
        self._stored: set[str] = set()
        self._marks: dict[str, str] = {}

    def live(self, edition: Synchronized) -> None:
        edition.value = 0
        self._run("crawl", "crawl", f"{self._base}0", "--about", self._subject(), "--follow=all", "--delay=0")
        self._check_whole(0)
        for number in range(1, _REFRESHES + 1):
            self._mark()
            self._run("revision", "rescore", "--about", self._subject())
            edition.value = number
            self._run("refresh", "crawl", "--refresh")
            self._check_whole(number)

    def _subject(self) -> str:
        return self._chance.choice(list(CHAPTERS))

    def _mark(self) -> None:
        urls = self._chance.sample(sorted(self._stored), 3)
        answers = {url: self._chance.choice(["wanted", "unwanted"]) for url in urls}
        old, new = self._marks, self._marks | answers
        options = [f"--{answer}={url}" for url, answer in answers.items()]
        self._killer.run("mark", ["mark", *options, "--db", self._db], lambda: self._check(old, new))
        self._marks = new
        self._check(new)

    def _run(self, kind: str, *arguments: str) -> None:
        self._killer.run(
            kind, [*arguments, "--name=life", "--db", self._db], lambda: self._check(self._marks)
        )

    def _check(self, *allowed_marks: dict[str, str]) -> list[dict]:
        _wait_for_the_killed(self._db)
        rows = query(self._db, _ROWS) if _has_views(self._db) else []
        urls, stored = [row["url"] for row in rows], {row["url"] for row in rows if row["text"]}
        assert len(urls) == len(set(urls)), f"a page is doubled in {self._db}"
        assert stored >= self._stored, f"{self._stored - stored} were lost from {self._db}"
        marks = {row["url"]: row["mark"] for row in rows if row["mark"]}
        assert marks in allowed_marks, f"the marks in {self._db} are {marks}, and not {allowed_marks}"
        self._stored = stored
        return rows

    def _check_whole(self, edition: int) -> None:
        rows = self._check(self._marks)
        wanted = {f"{self._base}{n}": stamp(self._site, n, edition) for n in range(size_of(edition))}
        found = {
            row["url"]: row["text"] and row["text"].split()[0] for row in rows if row["relevance"] is not None
        }
        assert found == wanted, f"{self._db} differs from its site in {found.items() ^ wanted.items()}"


def _has_views(db: str) -> bool:
    if is_url(db):
        return bool(query(db, "SELECT 1 FROM pg_views WHERE viewname = 'results'"))
    return Path(db).exists() and bool(query(db, "SELECT 1 FROM sqlite_master WHERE name = 'results'"))


def _wait_for_the_killed(db: str) -> None:
    """PostgreSQL takes a moment to notice, and a person takes longer to type the next command."""
    others = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
    while is_url(db) and query(db, f"{others} AND backend_type = 'client backend'"):
        time.sleep(0.01)


def migrate(new_store: Callable[[], str], moment: str, killer: Killer) -> None:
    """A store in which the first release was killed ends as it does if its migration is left in peace."""

    def old_store() -> str:
        db = new_store()
        return in_postgresql(moment, db) if is_url(db) else in_sqlite(moment, Path(db).parent)

    def contents(db: str) -> list[list[str]]:
        _wait_for_the_killed(db)
        return [
            sorted(map(str, query(db, f"SELECT * FROM {view}"))) for view in ("results", "texts", "documents")
        ]

    spared, db = old_store(), old_store()
    before = contents(db)
    run_command(["crawls", "--db", spared])
    after = contents(spared)

    def check() -> None:
        assert contents(db) in (before, after), f"{db} is half migrated"

    killer.run("migration", ["crawls", "--db", db], check)
    assert contents(db) == after, f"{db} was migrated wrongly"


@contextmanager
def _stores(database: str) -> Iterator[Callable[[], str]]:
    if database == "PostgreSQL":
        with Cluster() as cluster:
            yield cluster.create_database
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield lambda: str(Path(tempfile.mkdtemp(dir=folder), "store.db"))


def trial(database: str, kills: int, seed: int) -> tuple[Counter[str], int]:
    """Gives the kills by their kind, and the number of faulty replies."""
    skimhound.Topic(about="what each command would load").relevance("<p>It is loaded once, here.")
    for module in ("crawler.spiders.launch", "skimhound.api.crawling", "alembic.command"):
        import_module(module)
    chance = random.Random(f"{seed} {database}")
    killer, edition, faults = Killer(chance), multiprocessing.Value("i"), multiprocessing.Value("i")
    with _stores(database) as new_store, serving(edition, faults) as origin:
        for site in count(1000 * seed):
            Life(new_store(), origin, site, killer, chance).live(edition)
            migrate(new_store, chance.choice(["sitemaps", "crawl", "refresh"]), killer)
            if killer.kills.total() >= kills:
                break
    return killer.kills, faults.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="at least so many, over all the databases")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=DATABASES)
    options = parser.parse_args()
    databases = [options.only] if options.only else DATABASES
    for database in databases:
        kills, faults = trial(database, -(-options.kills // len(databases)), options.seed)
        by_kind = ", ".join(f"{kind} {number}" for kind, number in sorted(kills.items()))
        print(
            f"{database}: {kills.total()} kills ({by_kind}), {faults} faulty replies, nothing lost.",
            flush=True,
        )


if __name__ == "__main__":
    main()
