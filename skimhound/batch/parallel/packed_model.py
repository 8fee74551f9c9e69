"""A model in a form that can be sent. Its file or its lessons may be out of a worker's sight, or change."""

import json
from pathlib import Path
from typing import NamedTuple

from classifier.errors import ModelError
from classifier.model import Model
from classifier.page import Page
from storage.files.drafts import temporary_folder
from storage.personal.models import BUILT_IN, TAUGHT, open_model


class PackedModel(NamedTuple):
    """With neither field, it is the built-in model."""

    file: bytes | None = None
    lessons: str | None = None
    """JSON: pairs of a page and its category."""

    def open(self) -> Model:
        if self.lessons is not None:
            from classifier.taught import teach

            lessons = [(Page.from_record(record), category) for record, category in json.loads(self.lessons)]
            return teach(open_model(), lessons, TAUGHT)
        if self.file is None:
            return open_model()
        with temporary_folder() as folder:
            path = folder / "sent.model"
            path.write_bytes(self.file)
            return open_model(path)


def open_and_pack(name: str | None) -> tuple[Model, PackedModel]:
    if name in (None, BUILT_IN):
        packed = PackedModel()
    elif name == TAUGHT:
        from storage.personal.lessons import read_lessons

        lessons = [(page.to_record(), lesson.category) for lesson, page in read_lessons()]
        packed = PackedModel(lessons=json.dumps(lessons))
    else:
        return _from_file(Path(str(name)))
    return packed.open(), packed


def _from_file(path: Path) -> tuple[Model, PackedModel]:
    try:
        packed = PackedModel(path.read_bytes())
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    # Where it can be read twice, an error then has the file's own name.
    return open_model(path) if path.is_file() else packed.open(), packed
