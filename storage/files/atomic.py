"""Write a file whole or not at all."""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from classifier.errors import InputError, SkimhoundError
from storage.files.drafts import draft_in

_SQLITE_START = b"SQLite format 3\0"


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
    if _is_database(Path(str(target).removesuffix("-wal").removesuffix("-shm"))):
        raise InputError(f'Cannot write "{path}": it is a store, or another database.')
    if _is_newer_model(target):
        raise InputError(f'Cannot write "{path}": it is a model from a newer version of Skimhound.')


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends well. Otherwise `path` stays as it was."""
    target = Path(os.path.realpath(path))
    try:
        check_writable(path)
        # In the same folder, because a rename is atomic only within one file system.
        with draft_in(target.parent) as draft:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise SkimhoundError(f'Cannot write "{path}": {error.strerror or error}.') from error


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


def _is_database(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE_START)) == _SQLITE_START
    except OSError:
        return False


def _is_newer_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            version = json.loads(archive.read("model.json"))["format"]
    except (
        OSError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        LookupError,
        ValueError,
        TypeError,
    ):
        return False
    from classifier.model_file import MODEL_FORMAT

    return isinstance(version, int) and version > MODEL_FORMAT
