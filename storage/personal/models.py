"""Find the model that a user names."""

from functools import cache
from os import PathLike

from classifier.errors import ModelError
from classifier.model import Model
from classifier.model_file import load_model

BUILT_IN, TAUGHT = "built-in", "taught"


def open_model(name: str | PathLike[str] | None = None) -> Model:
    """A file, "built-in", or "taught", which is the built-in model with the lessons as they are now."""
    if not isinstance(name, str | PathLike | None):
        raise ModelError(f"A model is named by its path, and not by {type(name).__name__}.")
    if name == TAUGHT:
        # Few runs need these, and they are slow to load.
        from classifier.taught import teach
        from storage.personal.lessons import read_lessons

        return teach(_built_in(), [(page, lesson.category) for lesson, page in read_lessons()], TAUGHT)
    return _built_in() if name in (None, BUILT_IN) else load_model(name)


@cache
def _built_in() -> Model:
    return load_model()
