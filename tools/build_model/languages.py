"""Calibrate the built-in model for each language that it reads through a glossary."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.corpora import read_rows
from classifier.arrays import Floats
from classifier.calibration import shortness_of
from classifier.languages.detection import ENGLISH
from classifier.languages.glossary import glossed_languages
from classifier.languages.reading import features_in
from classifier.model import Model
from classifier.page import Page

_CORPORA = ("news", "sentences")
# So often, a row's section says nothing of its subject.
_STRAY_LABELS = 0.1
_PULL = 20.0


def with_languages(model: Model) -> Model:
    """Each language gets its own temperature, and all share how that changes with the length of a text.

    Sections are loose labels, which would make any model look too sure. English rows have the same labels,
    so a term for each corpus takes that up, and is left out of the model.
    """
    languages = [ENGLISH, *sorted(glossed_languages())]
    rows = [
        (_CORPORA.index(corpus), languages.index(row["language"][:2]), row)
        for corpus in _CORPORA
        for row in read_rows(corpus)
        if row["split"] == "tune" and row["language"][:2] in languages
    ]
    logits, known = [], []
    for _, language, row in rows:
        page = Page(text=row["text"])
        evidence = model.read(page, features_in(languages[language], page, model.vectorizer.weighting))
        logits.append(evidence.logits)
        known.append(evidence.vector.known_words)
    corpora, spoken = np.array([row[:2] for row in rows]).T
    glossed = np.eye(len(languages))[spoken][:, 1:]
    shared = [spoken > 0, (spoken > 0) * shortness_of(np.array(known))]
    fair = np.array([np.isin(model.categories, row["fair"]) for *_, row in rows])
    terms = _fit(np.array(logits), fair, np.column_stack([glossed, *shared, np.eye(len(_CORPORA))[corpora]]))
    (*own, common, slope), base = terms[: -len(_CORPORA)].tolist(), model.calibration
    calibrations = {
        language: base._replace(log_sharpness=base.log_sharpness + common + term, slope=base.slope + slope)
        for language, term in zip(languages[1:], own, strict=True)
    }
    return replace(model, glossed=calibrations, abstention=replace(model.abstention, languages=languages))


def _fit(logits: Floats, fair: Floats, inputs: Floats) -> Floats:
    """The terms of the log sharpness under which the `fair` categories are likeliest."""

    def loss(terms: Floats) -> tuple[float, Floats]:
        scaled = logits * np.exp(inputs @ terms)[:, None]
        scores = np.exp(scaled - logsumexp(scaled, axis=1, keepdims=True))
        right = (1 - _STRAY_LABELS) * scores * fair
        likelihoods = right.sum(axis=1) + _STRAY_LABELS * fair.mean(axis=1)
        slopes = (right * (scaled - (scores * scaled).sum(axis=1, keepdims=True))).sum(axis=1) / likelihoods
        return _PULL * terms @ terms - np.log(likelihoods).sum(), 2 * _PULL * terms - slopes @ inputs

    fitted: Floats = minimize(loss, np.zeros(inputs.shape[1]), jac=True).x
    return fitted
