"""Rebuild the built-in model from the training split of the topics corpus."""

from pathlib import Path

from benchmarks.corpora import page_of, read_rows
from classifier.model_file import BUILT_IN_FILE, model_bytes
from classifier.training.recipe import Recipe
from classifier.training.train import train_model

RECIPE = Recipe(blocks={"words": 1, "pairs": 0.5, "opening": 0.3, "url": 0.3}, max_pairs=100_000)


def main() -> None:
    rows = [row for row in read_rows("topics") if row["split"] == "train"]
    model = train_model(
        list(map(page_of, rows)), [row["label"] for row in rows], name="built-in", recipe=RECIPE
    )
    (Path(__file__).parent.parent / "classifier" / BUILT_IN_FILE).write_bytes(model_bytes(model))


if __name__ == "__main__":
    main()
