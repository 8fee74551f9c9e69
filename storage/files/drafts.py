"""Temporary files and folders. Each has a lock beside it, by which a later run knows what a kill left."""

import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from storage.files.locks import abandoned_locks, drop, hold

if TYPE_CHECKING:
    from filelock import FileLock

_LOCK_NAME = re.compile(r"\.skimhound-[0-9a-f]{12}\.lock")


@contextmanager
def draft_in(folder: Path, *, clear_first: bool = True) -> Iterator[Path]:
    """A free name for a file or a folder. Whatever has that name when the block ends is removed."""
    if clear_first:
        clear_drafts(folder)
    draft, lock = _new_name(folder), None
    try:
        lock = hold(draft.with_suffix(".lock"), 0)
    except (OSError, NotImplementedError):
        # Some file systems have no locks. A draft without a lock file is never taken for abandoned.
        _remove(draft.with_suffix(".lock"))
        draft = _new_name(folder)
    try:
        yield draft
    finally:
        if lock:
            _discard(lock)
        else:
            _remove(draft)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """In the system's temporary folder, and open only to its owner."""
    with draft_in(Path(tempfile.gettempdir())) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def clear_drafts(folder: Path) -> None:
    """Removes those whose process has died."""
    for lock in abandoned_locks(folder, _LOCK_NAME):
        _discard(lock)


def _discard(lock: "FileLock") -> None:
    if _remove(Path(lock.lock_file).with_suffix(".part")):
        drop(lock)
    else:
        lock.release()  # Its file stays, so that the next run tries again.


def _new_name(folder: Path) -> Path:
    return folder / f".skimhound-{secrets.token_hex(6)}.part"


def _remove(path: Path) -> bool:
    """Gives whether it is gone. No link is followed."""
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
        return not path.exists()
    return False
