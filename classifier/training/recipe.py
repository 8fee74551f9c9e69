"""The choices that make a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from classifier.errors import InputError

WEIGHTINGS = ("afcc", "efcc", "addfcc", "fcc", "title", "emphasis", "frequency", "position", "tf")
ANCHORS = ("none", "a1", "a2", "a3", "b1", "b2", "b3")
REDUCTIONS = ("none", "mft", "lsi")
CLASSIFIERS = ("refined", "centroid", "knn", "svm", "bayes")
WORDS_ONLY: Mapping[str, float] = {"words": 1.0}
DEFAULT_DIMENSIONS = {"mft": 2000, "lsi": 100}

DEFAULT_BLOCKS: Mapping[str, float] = {
    "words": 1.0,
    "tokens": 0.6,
    "pairs": 0.8,
    "opening": 0.4,
    "title": 0.4,
    "headings": 0.4,
    "url": 0.4,
    "url-shape": 0.3,
}


@dataclass(frozen=True)
class Recipe:
    weighting: str = "afcc"
    use_idf: bool = True
    blocks: Mapping[str, float] = field(default_factory=lambda: DEFAULT_BLOCKS)
    classifier: str = "refined"
    fallback: str = "weighted"
    max_pairs: int = 100_000
    anchors: str = "none"
    reduction: str = "none"
    dimensions: int | None = None
    """What the reduction keeps. None is its default."""
    power_law: bool | None = None
    """Forces one branch of AFCC's tuning."""

    def __post_init__(self) -> None:
        for name, choices in (
            ("weighting", WEIGHTINGS),
            ("anchors", ANCHORS),
            ("reduction", REDUCTIONS),
            ("classifier", CLASSIFIERS),
        ):
            if getattr(self, name) not in choices:
                raise InputError(f"Unknown {name} {getattr(self, name)!r}. Choose from {', '.join(choices)}.")
        if self.dimensions is not None and self.reduction == "none":
            raise InputError("A number of dimensions needs a reduction: mft or lsi.")
        if self.reduction == "lsi" and self.classifier == "bayes":
            raise InputError("Naive Bayes cannot use LSI, whose values can be negative. Reduce with mft.")

    @property
    def kept_dimensions(self) -> int:
        return self.dimensions or DEFAULT_DIMENSIONS[self.reduction]
