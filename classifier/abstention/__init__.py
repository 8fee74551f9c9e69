"""Reasons not to give a verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from classifier.abstention.placeholder import is_placeholder
from classifier.abstention.walls import is_empty_word, is_script_shell, wall_reason
from classifier.arrays import Floats, softmax
from classifier.evidence import Evidence
from classifier.languages.names import NAMES
from classifier.page import Page
from classifier.weighting.tokens import is_word

__all__ = ["Abstention", "has_only_empty_words", "strength", "wall_reason"]

_SHELL = "The page is an empty shell: its content comes from scripts, which Skimhound does not run."
_NO_TEXT = "The page has no text."
_TOO_LITTLE = "The page says too little."
_PLACEHOLDER = "The page is placeholder text, which fits none of the model's categories."
_NONE_KNOWN = "The model knows none of the page's words."
_FEW_KNOWN = "The model knows too few of the page's words: it is in another language, or fits no category."
_NO_FIT = "The page fits none of the model's categories."

# Counts are of distinct words.
_FEW_WORDS = 5
_SHORT_PAGE = 20
# A guess from few words must get this far on the way from chance to certainty.
_LEAD_ON_FEW_WORDS = 0.25
_SURE = 0.8
_SURE_OF_SHORT_PAGE = 0.5


@dataclass(frozen=True)
class Abstention:
    """What a model's own kind of page looks like. The fields are saved in its file, as JSON."""

    languages: Sequence[str] = ()
    """The codes of those that the model answers in. Empty allows all."""
    usual_known_share: float = 1.0
    """How many of a page's words the model knows, as a rule. Such a page is not foreign."""
    least_known_share: float = 0.0
    least_strength: float = 0.0
    """For a page of `usual_words` or more. Shorter ones need less."""
    usual_words: int = 100

    def reason(self, page: Page, evidence: Sequence[Evidence], logits: Floats) -> str | None:
        """`evidence` has the page's own first, and then that of any linked pages."""
        if wall := wall_reason(page):
            return wall
        own, is_alone = evidence[0], len(evidence) == 1
        if is_alone and is_script_shell(page):
            return _SHELL
        known = sum([item.vector.known_words for item in evidence])
        words = sum([item.vector.all_words for item in evidence])
        if not words:
            return _TOO_LITTLE if own.terms.sequence.size else _NO_TEXT
        if self.languages and "la" not in self.languages and is_placeholder(own.terms.folded):
            return _PLACEHOLDER
        if language := self.foreign_language(evidence):
            return f"The page is in a language that this model was not trained on ({NAMES[language]})."
        if words < _SHORT_PAGE and all(map(has_only_empty_words, evidence)):
            return _TOO_LITTLE
        if not known:
            return _NONE_KNOWN
        sure = _SURE_OF_SHORT_PAGE if words < _SHORT_PAGE else _SURE
        if words >= _FEW_WORDS and known < self.least_known_share * words and _lead(logits) < sure:
            return _FEW_KNOWN
        if words < _SHORT_PAGE and known < _FEW_WORDS and _lead(logits) < _LEAD_ON_FEW_WORDS:
            return _TOO_LITTLE
        # A page far shorter than the training pages cannot be expected to stand out as they do.
        if words < min(_SHORT_PAGE, self.usual_words / 2):
            return None
        needed = self.least_strength * sqrt(min(words / self.usual_words, 1))
        return _NO_FIT if is_alone and strength(own) < needed else None

    def foreign_language(self, evidence: Sequence[Evidence]) -> str | None:
        """The language of most of the texts, if the model lacks it, and lacks their words too."""
        foreign: Counter[str] = Counter()
        for terms, vector, _, language in evidence:
            # A name or two, in English letters, can look like any language.
            is_clear = vector.all_words >= _FEW_WORDS or not terms.folded.isascii()
            is_unknown = vector.known_words < self.usual_known_share * vector.all_words
            if language and self.languages and language not in self.languages and is_clear and is_unknown:
                foreign[language] += 1
        return foreign.most_common(1)[0][0] if 2 * foreign.total() >= len(evidence) else None


def strength(evidence: Evidence) -> float:
    """How far the best category stands out. Unknown words, which the logits ignore, count against it."""
    logits, vector = evidence.logits.tolist(), evidence.vector
    lead: float = max(logits) - sum(logits) / len(logits)
    return lead * sqrt(vector.known_words / max(vector.all_words, 1))


def _lead(logits: Floats) -> float:
    """0 for a guess at chance, and 1 for a certain one."""
    chance = 1 / len(logits)
    return (float(softmax(logits).max()) - chance) / (1 - chance)


def has_only_empty_words(evidence: Evidence) -> bool:
    words = [token for token in set(evidence.terms.folded.split()) if is_word(token)]
    # The words that the vector leaves out are stop words.
    return sum(map(is_empty_word, words)) >= evidence.vector.all_words
