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
    """Load a model file, the built-in model, or "taught". Its `classify(html, url=...)` uses no network."""
    from storage.personal.models import open_model

    return open_model(path)
