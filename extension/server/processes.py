"""The server's child processes. Each ends when its standard input closes, so none outlives the server."""

import asyncio
import subprocess
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any

from classifier.errors import SkimhoundError

# -P, as a folder called `storage` or `crawler` in the current one must not be imported.
PYTHON = (sys.executable, "-P")


async def start_module(module: str, *arguments: str, **options: Any) -> Process:
    # Away from the terminal, whose Ctrl-C is for the server alone.
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
    else:
        options["start_new_session"] = True
    try:
        return await asyncio.create_subprocess_exec(*PYTHON, "-m", module, *arguments, stdin=PIPE, **options)
    except OSError as error:
        raise SkimhoundError(f"Cannot start a process: {error.strerror}.") from error


async def kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    if process.stdin:
        process.stdin.close()
    await process.wait()
