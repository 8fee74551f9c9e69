"""What a kill leaves is cleared by the next run, and nothing else is."""

import errno
import json
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from storage.files.atomic import atomic_file, write_atomically
from storage.files.drafts import temporary_folder
from storage.personal import user_folder
from storage.personal.lessons import list_lessons
from storage.store import open_store
from storage.workers import leave
from tests.support.browser import find_chromium
from tests.support.crawling import HEALTH
from tests.support.site import Site
from tests.support.waiting import eventually

# Ends the process, with no cleaning up, just before it first renames or removes a draft.
DIE = """
import os, sys
def die(event, arguments):
    if event in ("os.rename", "shutil.rmtree") and str(arguments[0]).endswith(".part"):
        os._exit(9)
sys.addaudithook(die)
"""
COMMAND = "from skimhound.cli import cli; cli({!r}.split())".format
WORK = {
    "export": COMMAND("classify pages.jsonl -o out.csv"),
    "demo": COMMAND("demo"),
    "clusters": "from skimhound.batch.clustered import write_folder; write_folder('out', {'a': []})",
    "pages": "from storage.files.page_folder import PageFolder; PageFolder('out', '.md').add('', {}, 'A')",
    "token": "from extension.server.pairing.tokens import kept_token; kept_token()",
    "extension": "from extension.server.pairing.browser_folder import *; prepare_browser_folders(1, 'a')",
    "lesson": "from storage.personal.lessons import *; add_lesson(Page(text='Bees make honey.'), 'Bees')",
    "sent model": """
from skimhound.batch.parallel.packed_model import PackedModel
from classifier.model_file import load_model, model_bytes
PackedModel(model_bytes(load_model())).open()
""",
    "copy of a store": """
from pathlib import Path
from storage.store import Store, TemporaryCopy, open_store
open_store("a.db", create=True).close()
Store("a.db", TemporaryCopy(Path("a.db").absolute())).close()
""",
}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKIMHOUND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def leftovers():
    return sorted(path.suffix for path in Path().rglob(".skimhound-*"))


@pytest.mark.parametrize("kind", WORK)
def test_the_next_run_clears_a_draft(kind):
    Path("pages.jsonl").write_text(json.dumps({"text": HEALTH}), "utf-8")
    killed = python(DIE + WORK[kind])
    assert (killed.returncode, leftovers()) == (9, [".lock", ".part"]), killed.stderr
    again = python(WORK[kind])
    assert (again.returncode, leftovers()) == (0, []), again.stderr


def test_reading_the_lessons_clears_a_half_written_one():
    assert python(DIE + WORK["lesson"]).returncode == 9
    assert (list_lessons(), list((user_folder() / "lessons").iterdir())) == ([], [])


def test_a_living_process_keeps_its_drafts(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with atomic_file("mine") as file, temporary_folder() as folder:
        file.write(b"whole")
        assert python(WORK["clusters"]).returncode == 0
        write_atomically("other", b"")
        assert folder.is_dir()
    assert (Path("mine").read_bytes(), leftovers()) == (b"whole", [])


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_the_users_files_stay():
    names = ["a.part", "a.lock", ".skimhound-notes.part", ".skimhound-notes.lock", "a.db-worker-notes.lock"]
    kept = [*map(Path, names), Path(".skimhound-0123456789ab.part"), Path("work/a")]
    Path("work").mkdir()
    for path in kept:
        path.write_bytes(b"mine")
    Path(".skimhound-aaaaaaaaaaaa.lock").symlink_to("a.lock")
    Path(".skimhound-bbbbbbbbbbbb.lock").touch()
    Path(".skimhound-bbbbbbbbbbbb.part").symlink_to("work")
    write_atomically("new", b"")
    open_store("a.db", create=True).close()
    assert {path.read_bytes() for path in kept} == {b"mine"}


@pytest.mark.parametrize("error", [NotImplementedError(), OSError(errno.ENOLCK, "No locks available")])
def test_a_file_system_without_locks_can_be_written(monkeypatch, error):
    def refuse(lock, **_):
        Path(lock.lock_file).touch()
        raise error

    monkeypatch.setattr(FileLock, "acquire", refuse)
    write_atomically("new", b"whole")
    assert (Path("new").read_bytes(), leftovers()) == (b"whole", [])


def test_a_dead_workers_lock_goes_even_if_the_store_does_not_know_it():
    with open_store("a[1].db", create=True) as store, store.session() as session:
        store.dialect.lock_worker(None, "a" * 12)
        Path(f"a[1].db-worker-{'b' * 12}.lock").touch()
        open_store("a[1].db", create=True).close()
        assert [path.name for path in Path().glob("*.lock")] == [f"a[1].db-worker-{'a' * 12}.lock"]
        leave(session, "a" * 12)


def test_the_next_rendering_clears_a_killed_browsers_files(monkeypatch):
    pytest.importorskip("playwright")
    find_chromium()
    is_killed = threading.Event()

    def wait_for_the_kill(*_):
        is_killed.wait(120)
        return ""

    pages = {
        "/": '<title>App</title><div id="root"></div><script src="/a.js"></script>',
        "/a.js": wait_for_the_kill,
    }
    # Not under tmp_path, which is too long for Chromium's socket.
    with Site(pages) as site, tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        command = [sys.executable, "-m", "skimhound", "crawl", site.url("/"), "--render", "--delay=0"]
        crawl = psutil.Popen(command, stderr=subprocess.DEVNULL)
        eventually(lambda: "/a.js" in site.paths)
        family = [crawl, *crawl.children(recursive=True)]
        for act in (psutil.Process.suspend, psutil.Process.kill):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    act(process)
        crawl.wait()
        is_killed.set()
        assert list(Path(folder).rglob("playwright*profile*")) and list(Path().glob("*.lock"))
        subprocess.run(command, check=True, capture_output=True)
        assert list(Path(folder).iterdir()) == []
        assert [path.name for path in Path().glob("skimhound.db*")] == ["skimhound.db"]
