"""Which English words are related: a short vector for each, shipped with the package.

The vectors let training and topics go beyond the very words that their examples used.
A trained model needs none to classify, as training folds them into its centroids.
"""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from itertools import repeat

import numpy as np

from classifier.arrays import Floats, Integers

RELATED_FILE = "related-words.npz"
_STEP = 0.6
"""Of the four-bit levels, in standard deviations."""


@dataclass(frozen=True)
class RelatedWords:
    words: Sequence[str]
    vectors: Floats
    """A row of length 1 for each word."""
    idf: Floats
    """How rare each word is on the web at large."""

    def rows(self, tokens: Sequence[str]) -> Integers:
        """Each token's row, or -1."""
        return np.fromiter(map(self._rows.get, tokens, repeat(-1)), np.int64, len(tokens))

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def to_bytes(self) -> bytes:
        levels = np.clip(np.rint(self.vectors / (_STEP * self.vectors.std())) + 8, 0, 15).astype(np.uint8)
        np.savez_compressed(
            buffer := io.BytesIO(),
            words=np.frombuffer(" ".join(self.words).encode(), np.uint8),
            levels=levels[:, ::2] << 4 | levels[:, 1::2],
            idf=self.idf.astype(np.float16),
        )
        return buffer.getvalue()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))


@cache
def vectors_version() -> str:
    """It tells these vectors from any others."""
    return f"{zlib.crc32((resources.files('classifier') / RELATED_FILE).read_bytes()):08x}"


@cache
def load_related_words() -> RelatedWords:
    with np.load(io.BytesIO((resources.files("classifier") / RELATED_FILE).read_bytes())) as arrays:
        words, packed, idf = arrays["words"].tobytes().decode().split(" "), arrays["levels"], arrays["idf"]
    vectors = np.stack([packed >> 4, packed & 15], axis=2).reshape(len(words), -1).astype(np.float32)
    vectors -= 8
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return RelatedWords(words, vectors, idf.astype(np.float32))
