"""How often a model answers its own kind of page, and how often it refuses categories that it never saw."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import mean

import skimhound
from benchmarks.corpora import Row, page_of, read_rows
from classifier.model import Model
from classifier.training.train import train_model

TRIALS = 4
CATEGORIES = 3
EXAMPLES = (5, 40)
OWN_PAGES = 25
OTHER_PAGES = 4


def answered(model: Model, rows: Iterable[Row]) -> float:
    return mean(model.classify_page(page_of(row)).category is not None for row in rows)


def leave_categories_out(corpus: str, rows: list[Row]) -> None:
    groups: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if row["label"]:
            groups[row["split"], row["label"]].append(row)
    labels = sorted(name for (split, name), some in groups.items() if split == "train" and len(some) >= 40)
    for examples in EXAMPLES:
        own, other = [], []
        for trial in range(TRIALS):
            sample = random.Random(trial).sample
            chosen = sample(labels, CATEGORIES)
            training = [row for label in chosen for row in sample(groups["train", label], examples)]
            model = train_model(list(map(page_of, training)), [row["label"] for row in training], name="few")
            own.append(answered(model, (row for name in chosen for row in groups["test", name][:OWN_PAGES])))
            left_out = [name for name in labels if name not in chosen]
            other.append(
                answered(model, (row for name in left_out for row in groups["test", name][:OTHER_PAGES]))
            )
        print(
            f"{corpus}, {CATEGORIES} categories of {examples} pages: answers {mean(own):.2f} of their pages, "
            f"refuses {1 - mean(other):.2f} of the other categories'"
        )


def main() -> None:
    topics, model = read_rows("topics"), skimhound.load_model()
    reasons = Counter(model.classify_page(page_of(row)).reason for row in topics if row["split"] == "test")
    print("The built-in model on topics' test rows:")
    for reason, count in reasons.most_common():
        print(f"  {count / reasons.total():.3f} {reason or 'An answer.'}")
    leave_categories_out("topics", topics)
    leave_categories_out("wiki", read_rows("wiki"))


if __name__ == "__main__":
    main()
