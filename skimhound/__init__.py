"""Skimhound's public Python API. Names that are not listed here, or in `skimhound.scrapy`, are internal."""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from skimhound.clashes import refuse_clashes

if TYPE_CHECKING:
    from classifier.errors import InputError, ModelError, SkimhoundError
    from classifier.model import Model
    from classifier.public_page import Page, read
    from classifier.verdict import Verdict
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

_TO_READ = ("classifier",)
_TO_JUDGE = (*_TO_READ, "storage")
_TO_CRAWL = (*_TO_JUDGE, "crawler")
# Each name's module, and the packages that it needs. A script waits only for what it uses.
_PLACES = {
    **dict.fromkeys(("InputError", "ModelError", "SkimhoundError"), ("classifier.errors", _TO_READ)),
    **dict.fromkeys(("Page", "read"), ("classifier.public_page", _TO_READ)),
    **dict.fromkeys(("Crawl", "open_crawl"), ("skimhound.api.stored", _TO_CRAWL)),
    "Verdict": ("classifier.verdict", _TO_READ),
    "Topic": ("skimhound.api.topic", _TO_JUDGE),
    "Progress": ("crawler.summary", _TO_CRAWL),
    "crawl": ("skimhound.api.crawling", _TO_CRAWL),
}


def load_model(path: str | PathLike[str] | None = None) -> Model:
    """Load a model file, the built-in model, or "taught". Its `classify(html, url=...)` uses no network."""
    refuse_clashes(*_TO_JUDGE)
    from storage.personal.models import open_model

    return open_model(path)


if not TYPE_CHECKING:  # Or a checker would let every misspelt name pass.

    def __getattr__(name: str) -> object:
        if name not in _PLACES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, packages = _PLACES[name]
        refuse_clashes(*packages)
        globals()[name] = found = getattr(import_module(module), name)
        return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
