"""The choices that make a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

DEFAULT_BLOCKS: Mapping[str, float] = {
    "words": 1.0,
    "tokens": 0.7,
    "pairs": 0.7,
    "opening": 0.3,
    "title": 0.3,
    "headings": 0.3,
    "url": 0.3,
    "url-shape": 0.3,
}


@dataclass(frozen=True)
class Recipe:
    weighting: str = "afcc"
    use_idf: bool = True
    blocks: Mapping[str, float] = field(default_factory=lambda: DEFAULT_BLOCKS)
    classifier: str = "refined"
    fallback: str = "weighted"
    max_pairs: int = 200_000
