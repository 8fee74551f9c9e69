"""Starts the server at login, in the way of each system. The files hold no token."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from classifier.errors import InputError, SkimhoundError
from classifier.processes import PYTHON
from extension.server.pairing.private_files import write_private
from storage.personal import user_folder

_UNIT = "skimhound.service"
_LABEL = "skimhound.serve"
_DESCRIPTION = "Skimhound's server for the browser extension"
_SYSTEMCTL = ("systemctl", "--user")
# Together longer than the 20 seconds after which launchd kills what has not stopped.
_LOOKS_AT_A_STOPPING_AGENT, _SECONDS_BETWEEN_LOOKS = 100, 0.25


class Installed(NamedTuple):
    path: Path
    is_started: bool


def install(options: Sequence[str], system: str = sys.platform) -> Installed:
    """`options` are those of `skimhound serve`, with absolute paths."""
    command, home = [*PYTHON, "-m", "skimhound", "serve", *options], str(user_folder())
    for word in (*command, home):
        if re.search("[\x00-\x1f\x7f\ud800-\udfff]", word):
            raise InputError(f"{word!r} has a character that a login item cannot hold.")
    if system == "win32":
        return Installed(_write(_startup_script(), _batch_file(command, home)), False)
    if system == "darwin":
        path = _write(_launch_agent(), _property_list(command, home))
        return Installed(path, _start_launch_agent(path))
    command = ["/usr/bin/env", f"SKIMHOUND_HOME={home}", *command]
    if _failure_of(*_SYSTEMCTL, "show-environment"):
        return Installed(_write(_autostart_entry(), _desktop_entry(command)), False)
    path = _write(_systemd_unit(), _unit_file(command))
    if failure := _failure_of(*_SYSTEMCTL, "daemon-reload") or _failure_of(*_SYSTEMCTL, "enable", _UNIT):
        raise SkimhoundError(f"systemd did not take {path}. {failure}")
    _remove(_autostart_entry())
    if failure := _failure_of(*_SYSTEMCTL, "restart", _UNIT):
        raise SkimhoundError(f"systemd did not start {path}. {failure}")
    return Installed(path, True)


def uninstall(system: str = sys.platform) -> list[Path]:
    """Gives the files that were removed. The data folder stays."""
    if system == "win32":
        return _remove(_startup_script())
    if system == "darwin":
        if _launch_agent().exists():
            _stop_launch_agent()
        return _remove(_launch_agent())
    unit = _systemd_unit()
    if had_unit := unit.exists():
        _failure_of(*_SYSTEMCTL, "disable", "--now", _UNIT)
    removed = _remove(unit, unit.parent / "default.target.wants" / _UNIT, _autostart_entry())
    if had_unit:
        _failure_of(*_SYSTEMCTL, "daemon-reload")
    return removed


def _start_launch_agent(path: Path) -> bool:
    """Not by `launchctl load`, which exits with 0 even when it fails."""
    domain = _launchd_domain()
    if _failure_of("launchctl", "print", domain):  # The user has no desktop now, as over SSH.
        return False
    _stop_launch_agent()
    failure = _failure_of("launchctl", "enable", f"{domain}/{_LABEL}")
    if failure := failure or _failure_of("launchctl", "bootstrap", domain, str(path)):
        raise SkimhoundError(
            f"macOS did not start {path}. {failure} See that Login Items in System Settings allows it, "
            "or remove it with `skimhound serve --uninstall`."
        )
    return True


def _stop_launch_agent() -> None:
    """`bootout` may return before the agent has gone, and until then it cannot be started again."""
    service = f"{_launchd_domain()}/{_LABEL}"
    failure = _failure_of("launchctl", "bootout", service)
    for _ in range(_LOOKS_AT_A_STOPPING_AGENT):
        if _failure_of("launchctl", "print", service):
            return
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    raise SkimhoundError(f"macOS did not stop the running server, {service}. {failure or 'Try again.'}")


def _launchd_domain() -> str:
    if sys.platform == "win32":
        raise NotImplementedError
    return f"gui/{os.getuid()}"


def _config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _systemd_unit() -> Path:
    return _config_folder() / "systemd" / "user" / _UNIT


def _autostart_entry() -> Path:
    return _config_folder() / "autostart" / "skimhound.desktop"


def _launch_agent() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"


def _startup_script() -> Path:
    roaming = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    return roaming / "Microsoft" / "Windows" / "Start Menu" / "Programs" / "Startup" / "Skimhound.cmd"


def _unit_file(command: Sequence[str]) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    line = " ".join(f'"{word.translate(escapes)}"' for word in command)
    return (
        f"[Unit]\nDescription={_DESCRIPTION}\n\n"
        # "mixed" leaves it to the server to stop its crawls.
        f"[Service]\nExecStart={line}\nKillMode=mixed\nRestart=on-failure\nRestartSec=30\n\n"
        "[Install]\nWantedBy=default.target\n"
    )


def _desktop_entry(command: Sequence[str]) -> str:
    """Backslashes are read twice: once for the value, and once for the quoted argument."""
    quoted = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in command)
    line = quoted.replace("\\", "\\\\").replace("%", "%%")
    return f"[Desktop Entry]\nType=Application\nName=Skimhound\nComment={_DESCRIPTION}\nExec={line}\n"


def _property_list(command: Sequence[str], home: str) -> str:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": list(command),
        "EnvironmentVariables": {"SKIMHOUND_HOME": home},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 30,
    }
    return plistlib.dumps(agent).decode()


def _batch_file(command: Sequence[str], home: str) -> str:
    """Within quotes only % is special, and no Windows path holds a quote."""
    windowless = Path(command[0]).with_name("pythonw.exe")
    words = [str(windowless) if windowless.exists() else command[0], *command[1:]]
    if any('"' in word for word in (*words, home)):
        raise InputError("A path on Windows cannot hold a quotation mark.")
    lines = [
        "@echo off",
        "chcp 65001 >nul",
        "setlocal DisableDelayedExpansion",
        f'set "SKIMHOUND_HOME={home}"',
        'start "Skimhound" /min ' + " ".join(f'"{word}"' for word in words),
    ]
    return "".join(f"{line}\r\n" for line in lines).replace("%", "%%")


def _write(path: Path, text: str) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_private(path, text.encode())
    except OSError as error:
        raise SkimhoundError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _remove(*paths: Path) -> list[Path]:
    present = [path for path in paths if os.path.lexists(path)]
    for path in present:
        try:
            path.unlink()
        except OSError as error:
            raise SkimhoundError(f"Cannot remove {path}: {error.strerror}.") from error
    return present


def _failure_of(program: str, *arguments: str) -> str | None:
    """Runs the command. If it fails, gives a sentence with its own words."""
    command = " ".join([program, *arguments])
    if (path := shutil.which(program)) is None:
        return f"There is no `{program}`."
    try:
        run = subprocess.run(
            [path, *arguments], capture_output=True, timeout=60, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        return f"`{command}` cannot be run: {error.strerror}."
    except subprocess.TimeoutExpired:
        return f"`{command}` did not answer."
    if run.returncode == 0:
        return None
    # Only the first line: launchctl goes on to advise root, which has other login items.
    said = (run.stderr or run.stdout).strip().partition("\n")[0].rstrip(".")
    return f"`{command}` ended with status {run.returncode}{f': {said}' if said else ''}."
