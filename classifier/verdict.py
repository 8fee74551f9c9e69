"""A model's answer about one page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from classifier.page import Link

Kind = Literal["article", "listing", "product", "forum", "documentation", "service"]

MAX_PROBES = 5
"""How many linked pages are fetched, at most, to classify one thin page."""


def relevance_text(relevance: float) -> str:
    """Rounded down, so that a page under a line never seems to reach it."""
    return f"{int(relevance * 100 + 1e-6) / 100:.2f}"


class Alternative(NamedTuple):
    category: str
    score: float


@dataclass(frozen=True)
class Verdict:
    """When the model cannot tell, `category` and `score` are None and `reason` says why."""

    url: str
    title: str = ""
    category: str | None = None
    score: float | None = None
    method: Literal["text", "links"] = "text"
    alternatives: tuple[Alternative, ...] = ()
    terms: tuple[str, ...] = ()
    reason: str | None = None
    model: str = ""
    scores: Mapping[str, float] = field(default_factory=dict, repr=False)
    """Internal: the probability of every category, or nothing if the page gave no evidence."""
    wanted_links: tuple[Link, ...] = field(default=(), repr=False)
    """Internal: for a thin page, its links, most useful first. Probe the first `MAX_PROBES` allowed."""
    kind: Kind | None = None
    """What sort of page it is, whatever its subject."""
    published_at: str | None = None
    """The day that the page gives for its publication, as YYYY-MM-DD."""
    author: str | None = None
    language: str | None = None
    """Of the page's text, as an ISO 639-1 code."""
    lesson: Literal["same", "similar"] | None = field(default=None, repr=False, kw_only=True)
    """Internal: the category is that of a lesson, on this very page or on pages like it."""

    @property
    def best_guess(self) -> str | None:
        """The category, or the first alternative where the model cannot tell."""
        return self.category or (self.alternatives[0].category if self.alternatives else None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "title": self.title,
            "category": self.category,
            "score": self.score,
            "method": self.method,
            "alternatives": [alternative._asdict() for alternative in self.alternatives],
            "terms": list(self.terms),
            "reason": self.reason,
            "model": self.model,
            "kind": self.kind,
            "published_at": self.published_at,
            "author": self.author,
            "language": self.language,
        }
