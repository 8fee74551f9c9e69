"""What a Dask worker does: it reads some files, whole, and gives their answers."""

import pickle
import socket
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from classifier.errors import SkimhoundError
from classifier.model import Model
from crawler.web.identity import VERSION
from skimhound.batch.judging import Answer, Extras
from skimhound.batch.offline import answer_files
from skimhound.batch.parallel.batches import Judges
from skimhound.batch.parallel.packed_model import PackedModel
from skimhound.batch.problems import Problem
from storage.files.layout import Layout
from storage.files.sources import read_file

_ANSWERS_IN_A_CHUNK = 1000


class SharedFile(NamedTuple):
    name: str
    """As the user gave it."""
    path: str
    size: int

    def problem(self, reason: str) -> Problem:
        return Problem(self.name, "", f"{self.name}: {reason}", 1)


class Settings(NamedTuple):
    model: PackedModel
    encoding: str | None
    columns: Mapping[str, str]
    version: str
    extras: Extras
    keeps_cells: bool


class Report(NamedTuple):
    chunks: list[bytes]
    """Compressed, as the answers of a large file wait in memory for their turn."""
    warnings: list[str]

    def answers(self) -> Iterator[Answer]:
        for chunk in self.chunks:
            yield from pickle.loads(zlib.decompress(chunk))


def classify_files(settings: Settings, files: Sequence[SharedFile]) -> Report:
    if settings.version != VERSION:
        raise SkimhoundError(
            f"A Dask worker has Skimhound {VERSION}, and this is {settings.version}. Install the same on all."
        )
    report = Report([], [])
    layout = Layout(settings.encoding, settings.columns, report.warnings.append, settings.keeps_cells)
    judges = Judges(_opened(settings.model), settings.extras)
    answers = (answer for file in files for answer in answer_file(file, layout, judges))
    while chunk := list(islice(answers, _ANSWERS_IN_A_CHUNK)):
        report.chunks.append(zlib.compress(pickle.dumps(chunk)))
    return report


def answer_file(file: SharedFile, layout: Layout, judges: Judges) -> Iterator[Answer]:
    path = Path(file.path)
    try:
        # A file may grow meanwhile, as an archive does during its crawl.
        cause = "the file there is shorter" if path.stat().st_size < file.size else None
    except OSError as error:
        cause = error.strerror
    if cause:
        yield file.problem(
            f"The Dask worker on {socket.gethostname()} cannot see this file as {path}: {cause}. "
            "Every worker needs it at that path."
        )
    else:
        yield from answer_files(read_file(path, layout, file.name), judges)


@lru_cache(maxsize=1)
def _opened(model: PackedModel) -> Model:
    return model.open()
