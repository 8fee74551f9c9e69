"""Rebuild the vectors of related words. Needs the `encoder` extra, and downloads the encoder once."""

from collections import Counter
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.corpora import read_rows
from classifier.related import RELATED_FILE, RelatedWords
from classifier.weighting.tokens import is_word, tokenize

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 160


def main() -> None:
    texts = [row["text"] for row in read_rows("topics") if row["split"] == "train"]
    pages = Counter(token for text in texts for token in set(tokenize(text)))
    # Digits are folded to 0, so the encoder would not recognise a word that has any.
    words = sorted(word for word, count in pages.items() if count > 1 and is_word(word) and "0" not in word)
    vectors = SentenceTransformer(ENCODER).encode(words, batch_size=256, normalize_embeddings=True)
    vectors -= vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    # Halfway to equal variances, so that the first few axes do not drown the finer ones.
    vectors = vectors @ (axes / variances.clip(1e-9) ** 0.25)[:, ::-1][:, :DIMENSIONS]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    idf = np.log(len(texts) / np.array([pages[word] for word in words]))
    target = Path(__file__).parent.parent / "classifier" / RELATED_FILE
    target.write_bytes(RelatedWords(words, vectors, idf).to_bytes())


if __name__ == "__main__":
    main()
