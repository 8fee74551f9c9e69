"""Figures from verdicts and labels. A page's best guess counts, also where the verdict is "cannot tell"."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from classifier.verdict import Alternative, Verdict

_Z_95 = 1.96
_BINS = 10


class Interval(NamedTuple):
    """At 95% confidence."""

    low: float
    high: float


class CategoryFigures(NamedTuple):
    category: str
    pages: int
    precision: float
    recall: float
    f1: float


class CalibrationBin(NamedTuple):
    pages: int
    score: float
    accuracy: float


def guesses(verdict: Verdict) -> tuple[Alternative, ...]:
    """Best first. There are none if the model knows none of the page's words."""
    if verdict.category is None or verdict.score is None:
        return verdict.alternatives
    return (Alternative(verdict.category, verdict.score), *verdict.alternatives)


def hits(verdicts: Sequence[Verdict], labels: Sequence[str], top: int = 1) -> list[bool]:
    """For each page, whether its label is among its first `top` guesses."""
    return [
        any(guess.category == label for guess in guesses(verdict)[:top])
        for verdict, label in zip(verdicts, labels, strict=True)
    ]


def accuracy(verdicts: Sequence[Verdict], labels: Sequence[str], top: int = 1) -> float:
    return fmean(hits(verdicts, labels, top))


def answered_share(verdicts: Sequence[Verdict]) -> float:
    return fmean(verdict.category is not None for verdict in verdicts)


def wilson_interval(share: float, pages: float) -> Interval:
    pull = _Z_95**2 / pages
    middle = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return Interval(max(0.0, min(share, middle - reach)), min(1.0, max(share, middle + reach)))


def accuracy_interval(right: Sequence[bool], groups: Sequence[Hashable]) -> Interval:
    """Pages of one group, such as a site, tend to fail together, and then count for fewer pages."""
    share = fmean(right)
    residuals: defaultdict[Hashable, float] = defaultdict(float)
    for hit, group in zip(right, groups, strict=True):
        residuals[group] += hit - share
    count, design_effect = len(residuals), 1.0
    if 1 < count < len(right) and 0 < share < 1:
        spread = sum(residual**2 for residual in residuals.values()) * count / (count - 1)
        design_effect = max(1.0, spread / (len(right) * share * (1 - share)))
    return wilson_interval(share, len(right) / design_effect)


def confusion(verdicts: Sequence[Verdict], labels: Sequence[str]) -> Counter[tuple[str, str | None]]:
    """Pages for each label and best guess."""
    return Counter(zip(labels, (verdict.best_guess for verdict in verdicts), strict=True))


def category_figures(verdicts: Sequence[Verdict], labels: Sequence[str]) -> list[CategoryFigures]:
    """For each label, in order of name. A category that was never guessed has a precision of 0."""
    pairs, guessed = confusion(verdicts, labels), Counter(verdict.best_guess for verdict in verdicts)
    figures = []
    for label, pages in sorted(Counter(labels).items()):
        right = pairs[label, label]
        precision, f1 = right / max(guessed[label], 1), 2 * right / (pages + guessed[label])
        figures.append(CategoryFigures(label, pages, precision, right / pages, f1))
    return figures


def calibration_bins(verdicts: Sequence[Verdict], labels: Sequence[str]) -> list[CalibrationBin]:
    """Best guesses in ten bands of score, lowest first, without empty bands or pages with no guess."""
    bands: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for verdict, label in zip(verdicts, labels, strict=True):
        for category, score in guesses(verdict)[:1]:
            bands[min(int(score * _BINS), _BINS - 1)].append((score, category == label))
    return [
        CalibrationBin(len(band), fmean(score for score, _ in band), fmean(hit for _, hit in band))
        for _, band in sorted(bands.items())
    ]


def expected_calibration_error(verdicts: Sequence[Verdict], labels: Sequence[str]) -> float:
    """The mean gap between the score of a band and its accuracy, weighted by pages."""
    bins = calibration_bins(verdicts, labels)
    gaps = sum(band.pages * abs(band.score - band.accuracy) for band in bins)
    return gaps / max(sum(band.pages for band in bins), 1)
