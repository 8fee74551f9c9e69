"""Weigh a page's words in the way of its language."""

from classifier.languages.glossary import Glossary
from classifier.page import Page
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import count_terms
from classifier.weighting.vectorizer import Features


def plain_features(page: Page, weighting: Weighting, language: str | None) -> Features:
    terms = count_terms(page)
    return Features(terms, *weighting.weigh(terms), language)


def glossed_features(page: Page, weighting: Weighting, glossary: Glossary) -> Features:
    """The weights are those of the page's own words. Each then passes its weight on to its glosses."""
    terms = count_terms(page, glossary.separate)
    glosses = glossary.look_up(terms.tokens)
    return Features(terms, *weighting.weigh(terms, glosses.is_stop_word), glossary.language, glosses)
