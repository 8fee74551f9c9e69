"""Weigh a page's words in the way of its language."""

from classifier.languages.glossary import glossary_of
from classifier.page import Page
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import count_terms
from classifier.weighting.vectorizer import Features


def plain_features(page: Page, weighting: Weighting, language: str | None) -> Features:
    terms = count_terms(page)
    return Features(terms, *weighting.weigh(terms), language)


def features_in(language: str | None, page: Page, weighting: Weighting) -> Features:
    """With a glossary, the weights are those of the page's own words, which pass them on to their glosses."""
    if not (glossary := glossary_of(language)):
        return plain_features(page, weighting, language)
    terms = count_terms(page, glossary.separate)
    glosses = glossary.look_up(terms.tokens)
    return Features(terms, *weighting.weigh(terms, glosses.is_stop_word), language, glosses)
