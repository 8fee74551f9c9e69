"""The verdicts of one evaluation, and the figures that every form of output shows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from classifier.evaluation import metrics
from classifier.verdict import Verdict

_WORST_MISTAKES = 25


class Mistake(NamedTuple):
    url: str
    title: str
    label: str
    category: str
    score: float
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Evaluation:
    verdicts: Sequence[Verdict]
    labels: Sequence[str]
    groups: Sequence[Hashable]
    """For each page, its site or whatever else it may fail together with."""
    method: str
    description: str
    warnings: Sequence[str] = ()
    split: str | None = None
    folds: int | None = None

    @cached_property
    def accuracy(self) -> float:
        return metrics.accuracy(self.verdicts, self.labels)

    @cached_property
    def interval(self) -> metrics.Interval:
        return metrics.accuracy_interval(metrics.hits(self.verdicts, self.labels), self.groups)

    @cached_property
    def top_3_accuracy(self) -> float:
        return metrics.accuracy(self.verdicts, self.labels, top=3)

    @cached_property
    def answered(self) -> float:
        return metrics.answered_share(self.verdicts)

    @cached_property
    def calibration_error(self) -> float:
        return metrics.expected_calibration_error(self.verdicts, self.labels)

    @cached_property
    def calibration(self) -> list[metrics.CalibrationBin]:
        return metrics.calibration_bins(self.verdicts, self.labels)

    @cached_property
    def categories(self) -> list[metrics.CategoryFigures]:
        return metrics.category_figures(self.verdicts, self.labels)

    @cached_property
    def mean_f1(self) -> float:
        return fmean(category.f1 for category in self.categories)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """The wrong best guesses with the highest scores."""
        wrong = [
            Mistake(verdict.url, verdict.title, label, category, score, verdict.terms)
            for verdict, label in zip(self.verdicts, self.labels, strict=True)
            for category, score in metrics.guesses(verdict)[:1]
            if category != label
        ]
        return sorted(wrong, key=lambda mistake: -mistake.score)[:_WORST_MISTAKES]

    def headlines(self) -> list[tuple[str, str, str]]:
        """The name, value and meaning of each overall figure, for people."""
        low, high = self.interval
        lines = [
            ("Accuracy", f"{self.accuracy:.1%}", f"95% interval: {low:.1%} to {high:.1%}"),
            ("Top 3", f"{self.top_3_accuracy:.1%}", "the label is among the first three guesses"),
            ("Answered", f"{self.answered:.1%}", 'the verdict is not "cannot tell"'),
            ("Mean F1", f"{self.mean_f1:.3f}", "each category counts the same"),
            ("Calibration error", f"{self.calibration_error:.3f}", "the mean gap between score and accuracy"),
        ]
        has_choice = any(len(verdict.scores) > 3 for verdict in self.verdicts)
        return [line for line in lines if has_choice or line[0] != "Top 3"]

    def to_dict(self) -> dict[str, Any]:
        pairs = metrics.confusion(self.verdicts, self.labels)
        return {
            "method": self.method,
            "split": self.split,
            "folds": self.folds,
            "description": self.description,
            "pages": len(self.labels),
            "accuracy": self.accuracy,
            "accuracy_interval": list(self.interval),
            "top_3_accuracy": self.top_3_accuracy,
            "answered": self.answered,
            "mean_f1": self.mean_f1,
            "calibration_error": self.calibration_error,
            "categories": [category._asdict() for category in self.categories],
            "confusion": [
                {"label": label, "category": guess, "pages": pages}
                for (label, guess), pages in pairs.most_common()
            ],
            "calibration": [band._asdict() for band in self.calibration],
            "mistakes": [mistake._asdict() for mistake in self.mistakes],
            "warnings": list(self.warnings),
        }
