"""Skimhound's public Python API. Names that are not listed here, or in `skimhound.scrapy`, are internal."""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from classifier.errors import InputError, ModelError, SkimhoundError
from classifier.verdict import Verdict

if TYPE_CHECKING:
    from classifier.model import Model
    from classifier.public_page import Page, read
    from crawler.summary import Progress
    from skimhound.api.crawling import crawl
    from skimhound.api.stored import Crawl, open_crawl
    from skimhound.api.topic import Topic

__all__ = [
    "Crawl",
    "InputError",
    "ModelError",
    "Page",
    "Progress",
    "SkimhoundError",
    "Topic",
    "Verdict",
    "crawl",
    "load_model",
    "open_crawl",
    "read",
]

# Imported on first use, so that a command or a script waits only for what it needs.
_MODULES = {
    "Page": "classifier.public_page",
    "read": "classifier.public_page",
    "Topic": "skimhound.api.topic",
    "crawl": "skimhound.api.crawling",
    "Progress": "crawler.summary",
    "open_crawl": "skimhound.api.stored",
    "Crawl": "skimhound.api.stored",
}


def load_model(path: str | PathLike[str] | None = None) -> Model:
    """Load a model file, the built-in model, or "taught". Its `classify(html, url=...)` uses no network."""
    from storage.personal.models import open_model

    return open_model(path)


if not TYPE_CHECKING:  # Or a checker would let every misspelt name pass.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
