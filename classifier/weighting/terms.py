"""Count a page's tokens by where they stand. The counts depend on no model."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from urllib.parse import unquote

import numpy as np

from classifier.arrays import Flags, Floats, Integers
from classifier.page import Page
from classifier.weighting.tokens import fold, separate, tokenize

# More text than this hardly ever changes a verdict, and only costs time.
MAX_CHARACTERS = 30_000
# The introduction and the conclusion are preferential; the body is standard.
_PREFERENCE = ((0.2, 0.4, 0.6, 0.8), (1.0, 0.0, 0.0, 1.0))


@dataclass(frozen=True)
class Terms:
    """`tokens` holds each distinct token once, those of the text first. The arrays are indexes into it."""

    tokens: list[str]
    sequence: Integers
    """Title, description, keywords and main text."""
    title: Integers
    headings: Integers
    emphasis: Integers
    url: Integers
    url_path: str | None
    spelled: str
    """The text of `sequence`, with a space on both sides of every token."""
    folded: str

    def criteria(self, kept: Flags) -> tuple[Integers, Floats, dict[str, Floats]]:
        """The kept tokens that the text has, their counts, and their four fuzzy inputs."""
        size, sequence = len(self.tokens), self.sequence
        counts = np.bincount(sequence, minlength=size)
        found = np.flatnonzero(kept & (counts > 0))
        frequency = counts[found].astype(np.float64)
        preference = np.interp(np.arange(len(sequence)) / max(len(sequence) - 1, 1), *_PREFERENCE)
        return (
            found,
            frequency,
            {
                "title": _share_of_maximum(np.bincount(self.title, minlength=size)[found]),
                "frequency": _share_of_maximum(frequency),
                "emphasis": _share_of_maximum(np.bincount(self.emphasis, minlength=size)[found]),
                "position": np.bincount(sequence, preference, size)[found] / frequency,
            },
        )


def count_terms(page: Page) -> Terms:
    indexes: defaultdict[str, int] = defaultdict(count().__next__)

    def index(tokens: list[str]) -> Integers:
        return np.fromiter(map(indexes.__getitem__, tokens), np.int32, len(tokens))

    spelled = f" {separate(f'{page.title} {page.description} {page.keywords} {page.text}'[:MAX_CHARACTERS])} "
    folded = fold(spelled)
    sequence = index(folded.split())
    address = url_words(page.url)
    fields = (page.title, " ".join(page.headings), page.emphasis, address)
    title, headings, emphasis, url = (index(tokenize(text[:MAX_CHARACTERS])) for text in fields)
    url_path = address.partition("/")[2] if address else None
    return Terms(list(indexes), sequence, title, headings, emphasis, url, url_path, spelled, folded)


def url_words(url: str) -> str:
    """The part of a web address that may say something. Other names, such as files', say nothing."""
    scheme, _, rest = url.partition("://")
    return unquote(rest[:500]) if scheme.lower() in ("http", "https") else ""


def spellings(terms: Terms, tokens: list[str]) -> list[str]:
    """The tokens as the page first spells them."""
    spelled, folded = terms.spelled, terms.folded
    starts = [folded.find(f" {token} ") + 1 for token in tokens]
    return [spelled[start : start + len(token)] for token, start in zip(tokens, starts, strict=True)]


def _share_of_maximum(counts: Floats | Integers) -> Floats:
    return counts / max(float(counts.max(initial=0)), 1.0)
