"""Keeps stores in which a release was killed, at three moments, on SQLite and on PostgreSQL.

python -m tools.freeze_killed CHECKOUT_OF_THE_RELEASE tests/releases/VERSION-killed
"""

import lzma
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from storage.locations import is_url
from tests.support.clinic import ARTICLES, HOST, ORIGIN, clinic_pages
from tests.support.network import Proxy
from tests.support.postgresql import Cluster
from tests.support.site import Hit, Reply, Site

# The requests that are open at each kill. Four are as many as one host gets, so others are left queued.
_STALLED = {
    "sitemaps": ("/first-map.xml", "/second-map.xml"),
    "crawl": ("/photo/b", "/moved", *ARTICLES[1:3]),
    "refresh": tuple(ARTICLES[:4]),
}
_SKIMHOUND = """import pytest, skimhound.cli, tests.support.network
tests.support.network.stub_dns(pytest.MonkeyPatch())
skimhound.cli.main()"""


def crawl(checkout: str, db: str, *options: str, edition: int = 1, stalled: tuple[str, ...] = ()) -> None:
    """It is killed once all of `stalled` have been requested."""
    killed = threading.Event()

    def stall(_: Hit) -> Reply:
        killed.wait()
        return Reply(status=500)

    pages = clinic_pages(edition) | dict.fromkeys(stalled, stall)
    command = [sys.executable, "-c", _SKIMHOUND, "crawl", f"{ORIGIN}/", "--db", db, "--name", "clinic"]
    command += ["--topic", "Health", "--sitemaps", "--delay", "0", *options]
    with Site(pages) as site, Proxy({HOST: site}) as proxy:
        environment = os.environ | proxy.variables() | {"PYTHONPATH": checkout}
        with subprocess.Popen(command, cwd=checkout, env=environment) as process:
            if stalled:
                while not set(stalled) <= set(site.paths) and process.poll() is None:
                    time.sleep(0.1)
                time.sleep(2)  # The other replies are stored meanwhile.
                process.kill()
        killed.set()


def freeze(db: str, stem: Path) -> None:
    if is_url(db):
        dump = subprocess.run(["pg_dump", "--inserts", "--no-owner", db], check=True, capture_output=True)
        lines = (line for line in dump.stdout.splitlines(True) if not line.startswith((b"--", b"\\")))
        stem.with_suffix(".sql.xz").write_bytes(lzma.compress(b"".join(lines)))
    else:
        for ending in ("", "-wal"):
            stem.with_suffix(f".db{ending}.xz").write_bytes(lzma.compress(Path(db + ending).read_bytes()))


def main() -> None:
    checkout, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    folder.mkdir()
    with tempfile.TemporaryDirectory() as work, Cluster() as cluster:
        for moment, stalled in _STALLED.items():
            for db in (str(Path(work, f"{moment}.db")), cluster.create_database()):
                if moment == "refresh":
                    crawl(checkout, db)
                    crawl(checkout, db, "--refresh", edition=2, stalled=stalled)
                else:
                    crawl(checkout, db, stalled=stalled)
                freeze(db, folder / moment)


if __name__ == "__main__":
    main()
