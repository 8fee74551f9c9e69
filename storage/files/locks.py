"""Lock files, which show that a process lives: the system lets a lock go however its holder ends."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import FileLock


def hold(path: Path, seconds: float = -1) -> "FileLock":
    """Raises OSError if the lock cannot be made, or had within the `seconds`. Any thread may drop it."""
    from filelock import FileLock  # It is slow to load, and many commands write no file.

    while True:
        lock = FileLock(path, thread_local=False)
        lock.acquire(timeout=seconds)
        if path.exists():
            return lock
        lock.release()  # Between its making and its locking, another process took it for abandoned.


def drop(lock: "FileLock") -> None:
    """Releases it, and removes its file."""
    if sys.platform == "win32":  # There an open file cannot be removed.
        lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()


def abandoned_locks(folder: Path, name: re.Pattern[str]) -> Iterator["FileLock"]:
    """Those that nobody held, and that the caller now holds. Any that cannot be tried are left out."""
    try:
        with os.scandir(folder) as entries:
            paths = [e.path for e in entries if name.fullmatch(e.name) and e.is_file(follow_symlinks=False)]
    except OSError:
        return
    for path in paths:
        try:
            lock = hold(Path(path), 0)
        except (OSError, NotImplementedError):
            continue
        yield lock
