"""Count a page's tokens by where they stand. The counts depend on no model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from urllib.parse import unquote

import numpy as np

from classifier.arrays import Flags, Floats, Integers
from classifier.page import Page
from classifier.weighting.hashing import first_appearances, hash_tokens
from classifier.weighting.tokens import are_words, fold, separate

# More text than this hardly ever changes a verdict, and only costs time.
MAX_CHARACTERS = 30_000
# The introduction and the conclusion are preferential; the body is standard.
_PREFERENCE = np.array([0.2, 0.4, 0.6, 0.8]), np.array([1.0, 0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Terms:
    """A page's distinct tokens are numbered as they first appear, those of the text first."""

    hashes: Integers
    is_word: Flags
    sequence: Integers
    """The numbers of the tokens in the title, description, keywords and main text."""
    title: Integers
    headings: Integers
    emphasis: Integers
    url: Integers
    url_path: str | None
    spelled: str
    """The text of `sequence`, with a space on both sides of every token."""
    folded: str
    other_fields: str
    """Folded too. `starts` and `ends` say where each distinct token is in `folded` and this together."""
    starts: Integers
    ends: Integers

    @cached_property
    def tokens(self) -> list[str]:
        """A verdict needs only their hashes."""
        return self.tokens_at(np.arange(len(self.hashes)))

    def tokens_at(self, numbers: Integers) -> list[str]:
        text = self.folded + self.other_fields
        spans = zip(self.starts[numbers].tolist(), self.ends[numbers].tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    def spelled_at(self, numbers: Integers) -> list[str]:
        """Tokens of the text, as it first spells them."""
        spans = zip(self.starts[numbers].tolist(), self.ends[numbers].tolist(), strict=True)
        return [self.spelled[start:end] for start, end in spans]

    def criteria(self, kept: Flags) -> tuple[Integers, Floats, dict[str, Floats]]:
        """The kept tokens that the text has, their counts, and their four fuzzy inputs."""
        size, sequence = len(self.hashes), self.sequence
        counts = np.bincount(sequence)
        found = kept[: len(counts)].nonzero()[0]
        frequency = counts[found].astype(np.float64)
        preference = np.interp(np.arange(len(sequence)) / max(len(sequence) - 1, 1), *_PREFERENCE)
        return (
            found,
            frequency,
            {
                "title": _share_of_maximum(np.bincount(self.title, minlength=size)[found]),
                "frequency": _share_of_maximum(frequency),
                "emphasis": _share_of_maximum(np.bincount(self.emphasis, minlength=size)[found]),
                "position": np.bincount(sequence, preference)[found] / frequency,
            },
        )


def count_terms(page: Page, separate: Callable[[str], str] = separate) -> Terms:
    text = f"{page.title} {page.description} {page.keywords} {page.text[:MAX_CHARACTERS]}"[:MAX_CHARACTERS]
    address = url_words(page.url)
    fields = [
        field[:MAX_CHARACTERS] for field in (page.title, " ".join(page.headings), page.emphasis, address)
    ]
    spelled = f" {separate(text)} "
    folded = [fold(spelled), *[f"{fold(separate(field))} " for field in fields]]
    codes, starts, ends, hashes = hash_tokens("".join(folded))
    firsts, numbers = first_appearances(hashes)
    bounds = starts.searchsorted([0, *accumulate(map(len, folded))]).tolist()
    sequence, title, headings, emphasis, url = [numbers[start:end] for start, end in pairwise(bounds)]
    starts, ends = starts[firsts], ends[firsts]
    return Terms(
        hashes=hashes[firsts],
        is_word=are_words(codes[starts], ends - starts),
        sequence=sequence,
        title=title,
        headings=headings,
        emphasis=emphasis,
        url=url,
        url_path=address.partition("/")[2] if address else None,
        spelled=spelled,
        folded=folded[0],
        other_fields="".join(folded[1:]),
        starts=starts,
        ends=ends,
    )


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
    return counts / (float(counts[counts.argmax()]) or 1.0) if len(counts) else np.zeros(0)
