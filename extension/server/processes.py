"""The server's child processes. Each ends when its standard input closes, so none outlives the server."""

import asyncio
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any

from classifier.errors import SkimhoundError
from crawler.workers.leash import PYTHON, away_from_terminal


async def start_module(module: str, *arguments: str, **options: Any) -> Process:
    options |= away_from_terminal()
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
