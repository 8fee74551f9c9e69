"""Rebuild the built-in model from the training split of the topics corpus."""

from pathlib import Path

import numpy as np

from benchmarks.corpora import page_of, read_rows
from classifier.model_file import BUILT_IN_FILE, model_bytes
from classifier.training.train import train_model
from tools.build_model.languages import with_languages
from tools.build_model.widening import Widener

# Six bits a weight make as good a model as eight, and a smaller file.
LEVELS = 31


def build_model() -> None:
    rows = [row for row in read_rows("topics") if row["split"] == "train"]
    labels = [row["label"] for row in rows]
    widener = Widener(sorted(set(labels)), np.array([float(row["confidence"]) for row in rows]))
    model = train_model(list(map(page_of, rows)), labels, name="built-in", fitter=widener)
    (Path(__file__).parents[2] / "classifier" / BUILT_IN_FILE).write_bytes(
        model_bytes(with_languages(model), LEVELS)
    )


if __name__ == "__main__":
    build_model()
