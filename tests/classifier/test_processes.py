"""Helper processes, and the trial parse from the kinds of program that may need one."""

import asyncio
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from classifier.errors import (
    HelperDiedError,
    HelperStartError,
    MissingExtraError,
    PageRefusedError,
    TimeLimitError,
)
from classifier.html.parsing import parse_html
from classifier.processes import Helper, HelperPool, send
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
NEEDS_A_TRIAL = "<title>Malaria vaccine</title>" + "<p>The doctors treat patients." * 21_000
NO_GUARD = f"""
import multiprocessing, sys
sys.path.insert(0, {str(ROOT)!r})
import skimhound
model = skimhound.load_model()
def classify():
    print(model.classify({NEEDS_A_TRIAL!r}).category, flush=True)
classify()
if sys.platform == "linux":
    (copy := multiprocessing.get_context("fork").Process(target=classify, daemon=True)).start()
    copy.join()
else:
    classify()
classify()
"""
PATIENT = """
import time
from classifier.processes import interrupt_on_stop, send
interrupt_on_stop(60)
try:
    send("working")
    time.sleep(120)
except KeyboardInterrupt:
    send("tidied up")
"""


@pytest.fixture
def helper():
    with closing(Helper("json", quiet=True)) as helper:
        yield helper


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_results_messages_and_errors_come_back_whatever_is_printed(helper):
    heard = []
    helper.call(os.write, 1, b"noise")
    helper.call(send, {"pages": 1}, on_message=heard.append)
    with pytest.raises(MissingExtraError, match=r'^Reading needs the extra "pdf"\. In'):
        helper.call(exec, "import classifier.errors as e; raise e.MissingExtraError('Reading', 'pdf')", {})
    assert (heard, helper.call(pow, 2, 3)) == ([{"pages": 1}], 8)


@pytest.mark.parametrize(
    ("call", "cause", "status"), [((os._exit, 7), "status 7", 7), ((int, "x"), "^ValueError: invalid", None)]
)
def test_a_death_gives_its_cause(helper, call, cause, status):
    with pytest.raises(HelperDiedError, match=cause) as caught:
        helper.call(*call)
    assert (caught.value.status, helper.is_usable) == (status, False)


def test_a_helper_that_cannot_start_is_told_from_one_that_dies():
    with pytest.raises(HelperStartError):
        Helper("no_such_module", quiet=True).call(int)


def test_a_call_past_its_time_is_killed(helper):
    pid = helper.call(os.getpid, seconds=120)
    with pytest.raises(TimeLimitError):
        helper.call(time.sleep, 120, seconds=0.01)
    eventually(lambda: has_ended(pid))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_cap_on_memory_holds_for_its_call_alone(helper):
    allocate = eval, "len(bytes(200 << 20))", {}
    helper.call(int, max_bytes=100 << 20)
    assert helper.call(*allocate) == 200 << 20
    with pytest.raises(HelperDiedError, match="MemoryError"):
        helper.call(*allocate, max_bytes=100 << 20)


@pytest.mark.skipif(sys.platform == "win32", reason="a signal from a thread does not end a sleep there")
def test_a_stop_lets_a_call_tidy_up(helper):
    heard = []
    helper.call(exec, PATIENT, {}, on_message=lambda message: (heard.append(message), helper.stop()))
    assert heard == ["working", "tidied up"]


def test_a_cancelled_call_kills_its_helper(helper):
    pid = helper.call(os.getpid)
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(helper.call_async(time.sleep, 120), 0.01))
    eventually(lambda: has_ended(pid))


def test_a_pool_keeps_its_helpers_and_replaces_a_dead_one():
    def pid():
        with pool.borrow() as helper:
            return helper.call(os.getpid)

    with closing(HelperPool("json", max_idle=1)) as pool:
        first = pid()
        assert pid() == first
        with pool.borrow() as helper:
            psutil.Process(first).kill()
            eventually(lambda: not helper.is_usable)
        second = pid()
        assert second != first
    eventually(lambda: has_ended(second))


def test_no_helper_outlives_a_parent_that_ends_in_mid_call():
    script = (
        "import os; from classifier.processes import Helper; helper = Helper('json', quiet=True);"
        "print(helper.call(os.getpid), flush=True);"
        "work = 'import time, classifier.processes as p; p.send(1); time.sleep(600)';"
        "helper.call(exec, work, {}, on_message=os._exit)"
    )
    pid = int(subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).stdout)
    eventually(lambda: has_ended(pid))


def test_a_script_with_no_guard_and_its_daemonic_copy_can_have_a_trial(tmp_path):
    (tmp_path / "work" / "classifier").mkdir(parents=True)
    (tmp_path / "work" / "classifier" / "__init__.py").write_text("raise SystemExit(9)", "utf-8")
    (tmp_path / "script.py").write_text(NO_GUARD, "utf-8")
    command = [sys.executable, "-W", "error::ResourceWarning", tmp_path / "script.py"]
    done = subprocess.run(command, cwd=tmp_path / "work", capture_output=True, encoding="utf-8", timeout=120)
    assert (done.stdout.split(), done.stderr) == (["Health"] * 3, "")


def test_a_refusal_in_one_thread_leaves_the_others_their_trials():
    def title(html):
        with suppress(PageRefusedError):
            return parse_html(html).title

    with ThreadPoolExecutor(3) as threads:
        titles = list(threads.map(title, [NEEDS_A_TRIAL, "<div>" * 100_000, *[NEEDS_A_TRIAL] * 4]))
    assert titles == ["Malaria vaccine", None, *["Malaria vaccine"] * 4]
