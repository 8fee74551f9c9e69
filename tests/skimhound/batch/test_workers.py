"""`classify` with worker processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from classifier.formats.reading import read_page
from classifier.html.parsing import parse_html
from skimhound.batch.judging import Extras
from skimhound.batch.offline import answer_files
from skimhound.batch.parallel import pool
from skimhound.batch.parallel.batches import Judges
from skimhound.batch.parallel.packed_model import open_and_pack
from storage.files import rows as rows_module
from storage.files.rows import Place, Row
from storage.files.sources import open_source
from storage.personal import lessons
from tests.support.commands import DEMO_SITE, assert_refused, json_lines, run, write_json_lines
from tests.support.health_site import ARTICLE
from tests.support.waiting import eventually

CLASSIFY = [sys.executable, "-m", "skimhound", "classify", "--json"]


@pytest.fixture
def workers_do_all(monkeypatch):
    """However small the input is."""
    monkeypatch.setattr(pool, "SECONDS_ALONE", 0)
    monkeypatch.setattr(pool, "SECONDS_OF_WAITING", 60)


@pytest.fixture
def unread(tmp_path):
    """A command on a large file. Nobody reads its results, so it waits in mid-run, its workers started."""
    if sys.platform == "win32":
        pytest.skip("on Windows, a venv's launchers stand between a process and its children")
    rows = ({"url": f"{number} {'x' * 200}", "html": ARTICLE} for number in range(1500))
    source = write_json_lines(tmp_path / "a.jsonl", rows)
    at_once = "import skimhound.batch.parallel.pool as p, skimhound.cli as c; p.SECONDS_ALONE = 0;"
    at_once += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"  # A shell may not.
    at_once += "p.SECONDS_OF_WAITING = 60; c.main()"
    command = [sys.executable, "-c", at_once, "classify", "--json", source, "--workers", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, bufsize=0, start_new_session=True, **pipes) as process:
        try:
            assert process.stdout.readline()
            parent = psutil.Process(process.pid)
            yield process, eventually(lambda: len(workers := parent.children()) == 2 and workers)
        finally:
            process.kill()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def outcome(*arguments):
    result = run("classify", "--json", *arguments)
    return result.stdout_bytes, sorted(result.stderr.splitlines()), result.exit_code


def test_workers_give_the_very_same_output(mixed_sources, monkeypatch, workers_do_all):
    folder, names = mixed_sources
    monkeypatch.chdir(folder)
    output, errors, status = alone = outcome(*names, "--markdown", "--workers", 1)
    assert outcome(*names, "--markdown", "--workers", 2) == alone
    assert all(row["markdown"] is not None for row in json_lines(output) if row["category"])
    methods = [row["method"] for row in json_lines(output) if row["url"] == "http://a.test/gallery.html"]
    assert methods == ["links", "text", "links", "links"]  # The second is alone in its file.
    assert status == 2
    assert sum("a.jsonl, line" in error for error in errors) == 3


def test_workers_know_the_lessons(workers_do_all):
    lessons.add_lesson(parse_html((DEMO_SITE / "sport" / "derby.html").read_text("utf-8")), "Derbies")
    output, _, _ = outcome(DEMO_SITE / "sport" / "derby.html", "--model", "taught", "--workers", 2)
    assert json.loads(output)["category"] == "Derbies"


def test_a_file_with_thin_pages_is_parsed_once(mixed_sources, monkeypatch):
    parsed = []
    monkeypatch.setattr(rows_module, "read_page", lambda *a, **k: parsed.append(1) or read_page(*a, **k))
    answers = list(
        answer_files(
            open_source(str(mixed_sources[0] / "a.warc.gz")), Judges(open_and_pack(None)[0], Extras())
        )
    )
    assert answers[0].method == "links"
    assert len(parsed) == len(answers)


def test_a_small_input_starts_no_process(monkeypatch):
    monkeypatch.setattr(pool.Pool, "grow", lambda _: pytest.fail("a worker was started"))
    assert run("classify", DEMO_SITE / "kitchen", "--workers", 4).exit_code == 0


def test_an_endless_input_is_read_only_a_little_ahead(workers_do_all):
    read = 0

    def endless():
        nonlocal read
        while read := read + 1:
            yield Row(Place("endless", read), str(read), text="Fever")

    with closing(pool.Pool(*open_and_pack(None), 2, Extras())) as judges:
        for number, answer in zip(range(1, 2000), answer_files(endless(), judges), strict=False):
            assert answer.url == str(number)
            assert read < number + 1000


class DeadlyText(str):
    """Ends the worker that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_page_that_kills_its_worker_costs_no_other_row(workers_do_all):
    rows = [Row(Place("a.jsonl", number), str(number), html=ARTICLE) for number in range(5)]
    rows[2] = Row(Place("a.jsonl", 2), "2", html=DeadlyText("<p>"))
    with closing(pool.Pool(*open_and_pack(None), 2, Extras())) as judges:
        answers = list(answer_files(rows, judges))
    assert [answer.url for answer in answers] == list("01234")
    problem = answers.pop(2)
    assert (problem.exit_status, problem.message.partition(": ")[0]) == (1, "a.jsonl, line 2")
    assert "died twice" in problem.message
    assert {answer.category for answer in answers} == {"Health"}


def test_the_work_goes_on_if_no_worker_starts(monkeypatch, capsys):
    monkeypatch.setattr(pool, "SECONDS_ALONE", 0)
    monkeypatch.setattr("classifier.processes.PYTHON", ("no-such-python",))
    rows = [Row(Place("a.jsonl", 1), html=ARTICLE)]
    with closing(pool.Pool(*open_and_pack(None), 2, Extras())) as judges:
        assert [answer.category for answer in answer_files(rows, judges)] == ["Health"]
        eventually(lambda: "could not be started" in capsys.readouterr().err)


def test_killed_workers_lose_nothing(unread):
    process, workers = unread
    for worker in workers:
        worker.kill()
    output, errors = process.communicate()
    verdicts = json_lines(output)
    assert [int(verdict["url"].split()[0]) for verdict in verdicts] == list(range(1, 1500))
    assert {verdict["category"] for verdict in verdicts} == {"Health"}
    assert (process.returncode, b"A worker process died" in errors) == (0, True)


@pytest.mark.parametrize("ending", ["Ctrl-C", "closed pipe", "kill"])
def test_no_worker_outlives_the_command(unread, ending):
    process, workers = unread
    if ending == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
        process.stdout.read()
    elif ending == "closed pipe":
        process.stdout.close()
    else:
        process.kill()
    assert process.stderr.read().strip() == (b"Aborted!" if ending == "Ctrl-C" else b"")
    assert process.wait() != 0
    eventually(lambda: all(map(has_ended, workers)))


def test_standard_input_is_answered_row_by_row():
    row = json.dumps({"html": ARTICLE * 3}).encode() + b"\n"
    command = [*CLASSIFY, DEMO_SITE / "sport" / "derby.html", "-", "--workers", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert b"Sports" in process.stdout.readline()
        for _ in range(3):
            process.stdin.write(row)
            process.stdin.flush()
            assert b"Health" in process.stdout.readline()
    assert process.returncode == 0


def test_a_temporary_file_that_cannot_be_written_is_named(mixed_sources, monkeypatch, tmp_path):
    monkeypatch.setattr("skimhound.batch.offline.HELD_IN_MEMORY_BYTES", 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    assert_refused(run("classify", mixed_sources[0] / "alone.jsonl"), "temporary file", exit_status=1)
