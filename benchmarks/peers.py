"""Other classifiers, trained on the same rows with their usual settings."""

import random
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpora import Row


def plain_text(row: Row) -> str:
    if "html" not in row:
        return str(row["text"])
    tree = LexborHTMLParser(row["html"])
    tree.strip_tags(["script", "style"])
    return tree.text(separator=" ")


def svm_guesses(train: Sequence[Row], test: Sequence[Row]) -> list[str]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2), LinearSVC(random_state=0))
    pipeline.fit(list(map(plain_text, train)), [row["label"] for row in train])
    return list(pipeline.predict(list(map(plain_text, test))))


def fasttext_line(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def train_fasttext(train: Sequence[Row]) -> Any:
    """Its labels are the rows' own, with underscores for spaces, after `__label__`."""
    import fasttext

    lines = [f"__label__{row['label'].replace(' ', '_')} {fasttext_line(plain_text(row))}" for row in train]
    # fastText reads the file in order, and the corpora are sorted by label or by name.
    random.Random(0).shuffle(lines)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "train.txt")).write_text("\n".join(lines), encoding="utf-8")
        return fasttext.train_supervised(str(path), epoch=25, lr=1.0, dim=50, thread=1, verbose=0)


def fasttext_guesses(train: Sequence[Row], test: Sequence[Row]) -> list[str]:
    labels = {f"__label__{row['label'].replace(' ', '_')}": row["label"] for row in train}
    guesses, _ = train_fasttext(train).predict([fasttext_line(plain_text(row)) for row in test])
    return [labels[guess[0]] for guess in guesses]
