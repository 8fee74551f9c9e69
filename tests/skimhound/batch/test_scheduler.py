"""`classify --scheduler`, on a real Dask cluster on loopback."""

import logging
import shutil
import socket
import sys
from pathlib import Path

import pytest

from tests.support.commands import DEMO_SITE, assert_refused, demo_pages, json_lines, run, write_json_lines
from tests.support.site import Site

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
SOUP = DEMO_SITE / "kitchen" / "lentil-soup.html"


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    with (
        distributed.LocalCluster(**options, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def outcome(*arguments, stdin=None):
    result = run("classify", "--json", *arguments, stdin=stdin)
    return result.stdout_bytes, sorted(result.stderr.splitlines()), result.exit_code


def test_the_output_is_that_of_a_local_run(client, mixed_sources, monkeypatch, tmp_path):
    folder, names = mixed_sources
    monkeypatch.chdir(folder)  # Not the workers' folder.
    monkeypatch.setattr("skimhound.batch.parallel.scheduler.PART_FILES", 8)
    with Site(demo_pages()) as site:
        urls = write_json_lines(tmp_path / "urls.jsonl", [{"url": site.url()}, {"url": site.url("/gone")}])
        arguments = [*names, "-", urls, site.url("/gallery.html"), "--delay", 0, "--markdown"]
        local = outcome(*arguments, "--workers", 1, stdin=SOUP.read_bytes())
        assert outcome(*arguments, "--scheduler", client.scheduler.address, stdin=SOUP.read_bytes()) == local
    assert json_lines(local[0])[0]["method"] == "links"
    assert any(line.startswith("Warning: list.csv") for line in local[1])


def test_a_model_and_columns_are_sent_along(client, tmp_path):
    for name in ("kitchen", "sport"):
        shutil.copytree(DEMO_SITE / name, tmp_path / "examples" / name)
    assert run("train", tmp_path / "examples", "-o", tmp_path / "mine.model").exit_code == 0
    source = write_json_lines(tmp_path / "a.jsonl", [{"body": SOUP.read_text("utf-8")}])
    arguments = [source, "--model", tmp_path / "mine.model", "--column", "html=body"]
    spread = outcome(*arguments, "--scheduler", client.scheduler.address)
    assert spread == outcome(*arguments)
    assert json_lines(spread[0])[0]["category"] == "kitchen"


def sabotage(client, harm):
    """Has each worker call `harm(path)` before it reads a file."""

    def install():
        from skimhound.batch.parallel import remote

        def answers(file, *others):
            harm(Path(file.path))
            return original(file, *others)

        original = vars(remote).setdefault("unharmed", remote.answer_file)
        remote.answer_file = answers

    client.wait_for_workers(2)
    client.run(install)


def test_a_file_that_a_worker_cannot_see_is_named_and_the_rest_go_on(client, tmp_path):
    hidden = shutil.copy(SOUP, tmp_path / "hidden.html")
    sabotage(client, lambda path: path.name == "hidden.html" and path.unlink())
    output, (error,), status = outcome(hidden, SOUP, "--scheduler", client.scheduler.address)
    assert f"cannot see this file as {hidden}" in error
    assert ([row["category"] for row in json_lines(output)], status) == ([None, "Food & Dining"], 1)


def test_a_worker_killed_in_mid_run_loses_nothing(client, mixed_sources, tmp_path):
    files = [shutil.copy(mixed_sources[0] / "a.warc.gz", tmp_path / f"{n}.warc.gz") for n in range(4)]
    victim = tmp_path / "victim"

    def die_once(path):
        import psutil

        if path.name == "2.warc.gz" and not victim.exists():
            victim.touch()
            psutil.Process().kill()

    sabotage(client, die_once)
    assert outcome(*files, "--scheduler", client.scheduler.address) == outcome(*files, "--workers", 1)
    assert victim.exists()


def test_another_version_on_the_workers_is_refused(client, monkeypatch):
    monkeypatch.setattr("skimhound.batch.parallel.scheduler.VERSION", "0.0.1")
    assert_refused(run("classify", SOUP, "--scheduler", client.scheduler.address), "0.0.1", exit_status=1)


def test_a_scheduler_that_goes_away_is_named(monkeypatch):
    with distributed.LocalCluster(n_workers=0, silence_logs=logging.CRITICAL, **LOOPBACK) as cluster:
        # It is told that there are no workers yet.
        monkeypatch.setattr("skimhound.batch.parallel.scheduler.say", lambda _: cluster.close())
        result = run("classify", SOUP, "--scheduler", cluster.scheduler_address)
    assert_refused(result, "has gone", exit_status=1)


def test_wrong_calls_get_one_line(monkeypatch):
    with socket.socket() as reserved, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert_refused(run("classify", SOUP, "--scheduler", address), "No Dask scheduler", exit_status=1)
        for wrong in ("", "127.0.0.1", "odd://127.0.0.1:1"):
            assert_refused(run("classify", SOUP, "--scheduler", wrong), "must be an address")
        assert_refused(run("classify", SOUP, "--scheduler", address, "--workers", 2), "--workers")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert_refused(run("classify", SOUP, "--scheduler", address), ".[dask]")
