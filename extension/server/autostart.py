"""Starts the server at login, in the way of each system. The files hold no token."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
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
        _succeeds("launchctl", "unload", str(path))
        return Installed(path, _succeeds("launchctl", "load", str(path)))
    command = ["/usr/bin/env", f"SKIMHOUND_HOME={home}", *command]
    if not _systemctl("show-environment"):
        return Installed(_write(_autostart_entry(), _desktop_entry(command)), False)
    path = _write(_systemd_unit(), _unit_file(command))
    if not (_systemctl("daemon-reload") and _systemctl("enable", _UNIT)):
        raise SkimhoundError(f"systemd did not take {path}. To see why: systemctl --user enable {_UNIT}")
    _remove(_autostart_entry())
    return Installed(path, _systemctl("restart", _UNIT))


def uninstall(system: str = sys.platform) -> list[Path]:
    """Gives the files that were removed. The data folder stays."""
    if system == "win32":
        return _remove(_startup_script())
    if system == "darwin":
        if _launch_agent().exists():
            _succeeds("launchctl", "unload", str(_launch_agent()))
        return _remove(_launch_agent())
    unit = _systemd_unit()
    if had_unit := unit.exists():
        _systemctl("disable", "--now", _UNIT)
    removed = _remove(unit, unit.parent / "default.target.wants" / _UNIT, _autostart_entry())
    if had_unit:
        _systemctl("daemon-reload")
    return removed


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


def _systemctl(*arguments: str) -> bool:
    return _succeeds("systemctl", "--user", *arguments)


def _succeeds(program: str, *arguments: str) -> bool:
    if (path := shutil.which(program)) is None:
        return False
    try:
        return subprocess.run([path, *arguments], capture_output=True, timeout=60).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
