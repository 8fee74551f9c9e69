"""Skimhound's public Python API. Names that are not listed here are internal."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from classifier.errors import InputError, ModelError, SkimhoundError
from classifier.verdict import Verdict

if TYPE_CHECKING:
    from classifier.model import Model

__all__ = ["InputError", "ModelError", "SkimhoundError", "Verdict", "load_model"]


def load_model(path: str | PathLike[str] | None = None) -> Model:
    """Load a model file, or the built-in model. Its `classify(html, url=...)` uses no network."""
    from classifier import model_file

    return model_file.load_model(path)
