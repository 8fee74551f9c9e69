"""Sends files to a Dask cluster, a bounded number ahead, and gives their answers in order."""

import logging
import os
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from classifier.errors import InputError, MissingExtraError, SkimhoundError
from crawler.web.identity import VERSION
from skimhound.batch.judging import Answer, Extras
from skimhound.batch.parallel.packed_model import PackedModel
from skimhound.batch.parallel.remote import Report, Settings, SharedFile, classify_files
from skimhound.batch.problems import problem_with
from skimhound.terminal import say
from storage.files.folders import labelled_files
from storage.files.layout import Layout
from storage.files.rows import Row
from storage.files.sources import no_pages_in, unreadable_folder

# The small files of a folder travel together.
PART_FILES, _PART_BYTES = 200, 8 << 20
_PARTS_FOR_A_THREAD = 2
_NO_ADDRESS = "--scheduler must be an address with a port, such as tcp://10.0.0.5:8786."


class _Part(NamedTuple):
    source: str
    files: Sequence[SharedFile]
    is_last: bool = True
    problem: Row | None = None


class Scheduler:
    """Close it after use."""

    def __init__(self, address: str, model: PackedModel, layout: Layout, extras: Extras) -> None:
        self._address, self._warn = address, layout.warn
        self._settings = Settings(model, layout.encoding, layout.columns, VERSION, extras, layout.keeps_cells)
        self._client = _connect(address)

    def close(self) -> None:
        self._client.close()

    def answers(self, sources: Iterable[str]) -> Iterator[Answer]:
        """Each source is a file or a folder."""
        has_rows = False
        for part, future in self._submitted(part for source in sources for part in _parts(source)):
            for answer in self._answers_of(part, future):
                has_rows = True
                yield answer
            if part.is_last:
                if problem := part.problem or (None if has_rows else no_pages_in(part.source)):
                    yield problem_with(problem, str(problem.problem))
                has_rows = False

    def _submitted(self, parts: Iterable[_Part]) -> Iterator[tuple[_Part, Any]]:
        waiting: deque[tuple[_Part, Any]] = deque()
        for number, part in enumerate(parts):
            with self._explaining(), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")  # It holds a large model.
                threads = sum(self._client.nthreads().values())
                job = _Job(self._settings, part.files)
                waiting.append((part, self._client.submit(job, pure=False, priority=-number)))
            if not threads and not number:
                say(f"The Dask scheduler at {self._address} has no workers yet. Waiting for one.")
            while len(waiting) > _PARTS_FOR_A_THREAD * max(threads, 1):
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()

    def _answers_of(self, part: _Part, future: Any) -> Iterable[Answer]:
        from distributed import KilledWorker

        with self._explaining():
            try:
                report: Report = future.result()
            except KilledWorker:
                reason = "Each Dask worker that was given this file died, perhaps for lack of memory."
                return [file.problem(reason) for file in part.files]
            future.release()
        for warning in report.warnings:
            self._warn(warning)
        return report.answers()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except SkimhoundError:
            raise
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise SkimhoundError(f"The Dask scheduler at {self._address} has gone.") from error
            raise SkimhoundError(
                "The Dask cluster could not do the work. Its scheduler and workers need the same versions of "
                f"Python, Dask and Skimhound as here. It says: {type(error).__name__}: {error}"
            ) from error


class _Job:
    """Dask looks into a task's arguments, and would take a tuple for a task and a name for a key."""

    __name__ = "skimhound-classify"

    def __init__(self, settings: Settings, files: Sequence[SharedFile]) -> None:
        self._settings, self._files = settings, files

    def __call__(self) -> Report:
        return classify_files(self._settings, self._files)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError as error:
        raise MissingExtraError("--scheduler", "dask") from error
    if not re.fullmatch(r"(?:\w+://)?\S+:\d{1,5}/?", address):
        raise InputError(_NO_ADDRESS)
    # It would print a traceback for each failure that gets a message here.
    logger = logging.getLogger("distributed")
    logger.handlers, logger.propagate = [logging.NullHandler()], False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)
            return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise InputError(f"{_NO_ADDRESS} Dask says: {error}") from error
    except Exception as error:
        raise SkimhoundError(f"No Dask scheduler answers at {address}.") from error


def _parts(source: str) -> Iterator[_Part]:
    if not os.path.isdir(source):  # noqa: PTH112
        yield _Part(source, [_shared(Path(source))])
        return
    files: list[SharedFile] = []
    try:
        for path, _ in labelled_files(Path(source)):
            files.append(_shared(path))
            if len(files) >= PART_FILES or sum(file.size for file in files) >= _PART_BYTES:
                yield _Part(source, files, is_last=False)
                files = []
    except OSError as error:
        yield _Part(source, files, problem=unreadable_folder(error))
    else:
        yield _Part(source, files)


def _shared(path: Path) -> SharedFile:
    try:
        size = path.stat().st_size
    except OSError:  # It has just gone, which the worker will report.
        size = 0
    return SharedFile(str(path), str(path.absolute()), size)
