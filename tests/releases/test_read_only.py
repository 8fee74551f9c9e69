"""A store that cannot be written can still be read, also if the first release wrote it."""

import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from storage.store import open_store
from tests.support.commands import run
from tools.demo_crawl import ORIGIN

RELEASES = Path(__file__).parent
READINGS = [
    ("crawls",),
    ("results", "--name", "food"),
    ("results", "--name", "food", "--search", "risotto"),
    ("why", f"{ORIGIN}/kitchen/risotto.html", "--name", "food"),
    ("documents",),
    ("sites",),
]


def run_unprivileged(*arguments, temporary):
    """Root may write to any file, unless it gives up that right."""
    prefix = []
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("install setpriv, or be another user than root, to run this check")
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    command = [*prefix, sys.executable, "-m", "skimhound", *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | {"TMPDIR": str(temporary)}, capture_output=True, text=True
    )


def unpack(packed, path):
    path.write_bytes(lzma.decompress((RELEASES / packed).read_bytes()))
    return path


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def shelf(tmp_path):
    if os.name != "posix":
        pytest.skip("a folder's mode means nothing on Windows")
    (folder := tmp_path / "shelf").mkdir()
    yield folder
    folder.chmod(0o700)


@pytest.fixture
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("temporary")


@pytest.mark.parametrize(("is_migrated", "read_only"), [(False, "folder"), (True, "folder"), (False, "file")])
def test_the_answers_are_the_same_and_no_file_changes(shelf, temporary, is_migrated, read_only):
    db = unpack("0.1.0/store.db.xz", shelf / "a.db")
    if is_migrated:
        open_store(db).close()
    writable = shutil.copy(db, shelf.parent)
    (shelf if read_only == "folder" else db).chmod(0o555)
    before = files_in(shelf)
    for reading in READINGS:
        done = run_unprivileged(*reading, "--format=csv", "--db", db, temporary=temporary)
        assert done.returncode == 0, done.stderr
        assert done.stdout == run(*reading, "--format=csv", "--db", writable).stdout
    assert (files_in(shelf), files_in(temporary)) == (before, {})


def test_the_log_of_a_killed_crawl_is_read_too(shelf, temporary):
    db = unpack("0.1.0-killed/crawl.db.xz", shelf / "a.db")
    unpack("0.1.0-killed/crawl.db-wal.xz", shelf / "a.db-wal")
    writable = shutil.copytree(shelf, shelf.with_name("writable")) / db.name
    shelf.chmod(0o555)
    done = run_unprivileged("crawls", "--format=csv", "--db", db, temporary=temporary)
    assert done.stdout == run("crawls", "--format=csv", "--db", writable).stdout
    assert ",killed," in done.stdout


@pytest.mark.parametrize(
    ("command", "read_only"),
    [
        (("crawls", "--delete", "food"), "its folder"),
        (("rescore", "--about", "football"), "the file"),
        (("crawl", "--name", "food", "--max-pages", 1), "its folder"),
    ],
)
def test_a_command_that_must_write_says_why_it_cannot(shelf, temporary, command, read_only):
    db = unpack("0.1.0/store.db.xz", shelf / "a.db")
    (db if read_only == "the file" else shelf).chmod(0o555)
    done = run_unprivileged(*command, "--db", db, temporary=temporary)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, f"{read_only} is read-only" in line) == (2, True)
