"""Text as a set of hashed three-word phrases, which is cheap to compare and the same in every process."""

import hashlib
import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Phrases = NDArray[np.uint32]
"""Sorted, with no repeats."""

_MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], dtype=np.uint32)
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])")


def words_of(text: str) -> list[bytes]:
    """In scripts that are written without spaces, each character stands for a word."""
    spaced = text if text.isascii() else _UNSPACED.sub(r" \1 ", text)
    return spaced.encode(errors="replace").lower().split()


def phrases_of(words: Sequence[bytes]) -> Phrases:
    hashes = np.fromiter(map(crc32, words), np.uint32, len(words))
    if len(hashes) >= len(_MIXERS):
        hashes = hashes[:-2] * _MIXERS[0] + hashes[1:-1] * _MIXERS[1] + hashes[2:] * _MIXERS[2]
    ordered = np.sort(hashes)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def key_of(data: bytes) -> int:
    """A hash that fits a database's integer."""
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
