"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from classifier.errors import InputError, SkimhoundError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise InputError now, rather than after the work whose result would go to `path`."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f'Cannot write "{path}": it is a folder.')
    if target.exists() and not target.is_file():
        raise InputError(f'Cannot write "{path}": it is not an ordinary file.')
    if not target.parent.is_dir():
        raise InputError(f'Cannot write "{path}": there is no folder "{target.parent}".')
    if not os.access(target.parent, os.W_OK):
        raise InputError(f'Cannot write "{path}": its folder is read-only.')


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends well. Otherwise `path` stays as it was."""
    target = Path(os.path.realpath(path))
    # In the same folder, because a rename is atomic only within one file system.
    draft = target.with_name(f".skimhound-{secrets.token_hex(6)}.part")
    try:
        check_writable(path)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise SkimhoundError(f'Cannot write "{path}": {error.strerror or error}.') from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)
