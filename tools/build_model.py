"""Rebuild the built-in model from the training split of the topics corpus."""

from pathlib import Path

from benchmarks.corpora import page_of, read_rows
from classifier.model_file import BUILT_IN_FILE, model_bytes
from classifier.training.train import train_model

# Six bits a weight keep the model and the related words within 10 MB together.
LEVELS = 31


def main() -> None:
    rows = [row for row in read_rows("topics") if row["split"] == "train"]
    model = train_model(list(map(page_of, rows)), [row["label"] for row in rows], name="built-in")
    (Path(__file__).parent.parent / "classifier" / BUILT_IN_FILE).write_bytes(model_bytes(model, LEVELS))


if __name__ == "__main__":
    main()
