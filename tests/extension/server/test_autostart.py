import os
import plistlib
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from classifier.errors import InputError, SkimhoundError
from extension.server import autostart
from extension.server.autostart import install, uninstall
from skimhound.cli import cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in services are shell scripts")

AWKWARD = "/a b/100%/$HOME/é&`x`.db"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A home of its own, and no real service manager within reach."""
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def stand_in(home, program, script=""):
    """Gives a function that lists its calls."""
    (home / program).write_text(f'#!/bin/sh\necho "$@" >> {shlex.quote(str(home / "calls"))}\n{script}\n')
    (home / program).chmod(0o700)
    return lambda: (home / "calls").read_text().splitlines()


def serve(*arguments):
    return CliRunner().invoke(cli, ["serve", *arguments])


def test_systemd(home):
    calls = stand_in(home, "systemctl")
    path, is_started = install(["--db", AWKWARD + '"\\'], "linux")
    assert (path, is_started) == (home / ".config/systemd/user/skimhound.service", True)
    assert '"serve" "--db" "/a b/100%%/$$HOME/é&`x`.db\\"\\\\"\n' in path.read_text("utf-8")
    assert "--user enable skimhound.service" in calls()
    assert uninstall("linux") == [path]
    assert "--user disable --now skimhound.service" in calls()
    assert not path.exists()


def test_xdg_autostart_without_systemd(home):
    path, is_started = install(["--db", AWKWARD], "linux")
    assert (path, is_started) == (home / ".config/autostart/skimhound.desktop", False)
    assert r'"--db" "/a b/100%%/\\$HOME/é&\\`x\\`.db"' in path.read_text("utf-8")
    assert uninstall("linux") == [path]


@pytest.mark.parametrize("step", ["enable", "restart"])
def test_a_failure_of_systemd_is_reported_in_its_words(home, step):
    stand_in(home, "systemctl", f'[ "$2" != {step} ] || {{ echo "Unit is masked." >&2; exit 1; }}')
    with pytest.raises(
        SkimhoundError, match=f"{step} skimhound.service` ended with status 1: Unit is masked"
    ):
        install([], "linux")


@pytest.fixture
def launchctl(home, monkeypatch):
    """Files in the home folder set what it does. An agent lingers for one look after `bootout`."""
    monkeypatch.setattr(autostart, "_SECONDS_BETWEEN_LOOKS", 0)
    return stand_in(
        home,
        "launchctl",
        """
        state=gone; [ -e state ] && read -r state < state
        fail() { echo "$2" >&2; echo "Try re-running the command as root." >&2; exit "$1"; }
        case "$1 $2" in
            "print "*/skimhound.serve)
                [ $state = gone ] && exit 113
                [ $state = stopping ] && echo gone > state ;;
            "print "*) [ -e no-desktop ] && exit 125 ;;
            "bootout "*)
                [ -e stuck ] && fail 1 "Boot-out failed: 1: Operation not permitted"
                [ $state = gone ] && fail 3 "Boot-out failed: 3: No such process"
                echo stopping > state ;;
            "bootstrap "*)
                [ $state != gone -o -e refusing ] && fail 5 "Bootstrap failed: 5: Input/output error"
                echo running > state ;;
        esac
        exit 0
        """,
    )


def test_macos(home, launchctl):
    install([], "darwin")
    path, is_started = install(["--db", AWKWARD], "darwin")
    agent = plistlib.loads(path.read_bytes())
    assert (path.parent, is_started) == (home / "Library/LaunchAgents", True)
    assert (agent["ProgramArguments"][-3:], agent["RunAtLoad"]) == (["serve", "--db", AWKWARD], True)
    domain = f"gui/{os.getuid()}"
    assert launchctl()[-2:] == [f"enable {domain}/skimhound.serve", f"bootstrap {domain} {path}"]
    assert uninstall("darwin") == [path]
    assert (home / "state").read_text() == "gone\n"


def test_macos_refuses_the_agent(home, launchctl):
    (home / "refusing").touch()
    with pytest.raises(SkimhoundError, match=r"status 5: Bootstrap failed: 5: Input/output error\. See"):
        install([], "darwin")


def test_macos_without_a_desktop_starts_it_at_the_next_login(home, launchctl):
    (home / "no-desktop").touch()
    path, is_started = install([], "darwin")
    assert (path.exists(), is_started) == (True, False)


def test_macos_does_not_stop_the_agent(home, launchctl):
    path, _ = install([], "darwin")
    (home / "stuck").touch()
    with pytest.raises(SkimhoundError, match=r"did not stop.*Operation not permitted"):
        uninstall("darwin")
    assert path.exists()


def test_windows():
    path, _ = install(["--db", AWKWARD], "win32")
    assert path.parent.name == "Startup"
    assert path.read_bytes().decode().endswith('"serve" "--db" "/a b/100%%/$HOME/é&`x`.db"\r\n')
    assert uninstall("win32") == [path]


def test_a_path_cannot_add_a_line(home):
    with pytest.raises(InputError):
        install(["--db", "a\nExec=b"], "linux")
    assert list(home.iterdir()) == []


def test_the_command_keeps_the_port_the_store_and_the_data_folder_but_no_token(home):
    data = Path(os.environ["SKIMHOUND_HOME"])
    (data / "token").write_text("s3cret")
    result = serve("--install", "--port", "9001", "--db", "my.db")
    item = Path(result.stderr.partition("Login item: ")[2].splitlines()[0])
    text = item.read_text("utf-8")
    assert all(word in text for word in ("9001", str(home / "my.db"), str(data), sys.executable))
    assert "s3cret" not in text
    assert f"Removed {item}" in serve("--uninstall").stderr
    assert "was not set" in serve("--uninstall").stderr
    assert (data / "token").exists()


@pytest.mark.parametrize("more", [["--token", "x"], ["--port", "0"], ["--uninstall"], ["--model", "none"]])
def test_what_would_not_work_at_login_is_refused_now(home, more):
    result = serve("--install", *more)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert list(home.iterdir()) == []


def test_the_built_in_model_is_not_taken_for_a_file(home):
    result = serve("--install", "--model", "built-in")
    text = Path(result.stderr.partition("Login item: ")[2].splitlines()[0]).read_text("utf-8")
    assert "built-in" in text
    assert str(home / "built-in") not in text
