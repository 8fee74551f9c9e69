"""The default recipe on unseen rows, beside TF-IDF + LinearSVC and fastText.

Name parts to run only those, as in `python -m benchmarks.accuracy wiki topics`.
"""

import random
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from statistics import fmean

from sklearn.model_selection import StratifiedKFold

import skimhound
from benchmarks.corpora import Row, page_of, read_rows
from benchmarks.peers import fasttext_guesses, svm_guesses
from classifier.evaluation.metrics import accuracy, answered_share, expected_calibration_error
from classifier.evaluation.predicting import predict
from classifier.model import Model
from classifier.page import Page
from classifier.training.train import train_model

Split = tuple[Sequence[Row], Sequence[Row]]
WEBKB_4 = ("student", "faculty", "course", "project")
UNIVERSITIES = ("cornell", "texas", "washington", "wisconsin")


@cache
def corpus(name: str) -> list[Row]:
    return [row | {"page": page_of(row)} for row in read_rows(name)]


def trained(rows: Sequence[Row]) -> Model:
    return train_model([row["page"] for row in rows], [row["label"] for row in rows], name="benchmark")


def compare(
    title: str,
    splits: Iterable[Split],
    linked: Sequence[Row] = (),
    fit: Callable[[Sequence[Row]], Model] = trained,
) -> None:
    """Prints one row of the table. The test rows of all splits are pooled."""
    labels, verdicts, by_text, svm, fasttext = [], [], [], [], []
    for train, test in splits:
        model, pages = fit(train), [row["page"] for row in test]
        labels += [row["label"] for row in test]
        verdicts += predict(model, pages, [row["page"] for row in linked])
        by_text += map(model.classify_page, pages)
        svm += svm_guesses(train, test)
        fasttext += fasttext_guesses(train, test)
    figures = [
        accuracy(verdicts, labels),
        accuracy(by_text, labels),
        accuracy(verdicts, labels, top=3),
        expected_calibration_error(verdicts, labels),
        answered_share(verdicts),
        *(fmean(map(str.__eq__, guesses, labels)) for guesses in (svm, fasttext)),
    ]
    print(f"| {title} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def webkb(categories: int, by_university: bool) -> None:
    rows = [row for row in corpus("webkb") if categories == 7 or row["label"] in WEBKB_4]
    if by_university:
        splits = [
            ([row for row in rows if row["group"] != name], [row for row in rows if row["group"] == name])
            for name in UNIVERSITIES
        ]
    else:
        folds = StratifiedKFold(5, shuffle=True, random_state=0).split(rows, [row["label"] for row in rows])
        splits = [
            ([rows[index] for index in train], [rows[index] for index in test]) for train, test in folds
        ]
    compare(f"WebKB-{categories}, {'by university' if by_university else '5-fold'}", splits, corpus("webkb"))


def given_split(name: str) -> Split:
    rows = [row for row in corpus(name) if row["label"]]
    return [row for row in rows if row["split"] == "train"], [row for row in rows if row["split"] == "test"]


def wiki() -> None:
    train, test = given_split("wiki")
    model = trained(train)
    compare("wiki", [(train, test)], corpus("wiki"), lambda _: model)
    blank = [
        row | {"html": "", "page": Page().with_links(link._replace(anchor="") for link in row["page"].links)}
        for row in test
    ]
    compare("wiki, links alone", [(train, blank)], corpus("wiki"), lambda _: model)


def topics() -> None:
    train, test = given_split("topics")
    model = skimhound.load_model()
    compare("topics, built-in model", [(train, test)], fit=lambda _: model)
    compare("topics, title and description", [(train, list(map(bare, test)))], fit=lambda _: model)


def bare(row: Row) -> Row:
    """A text's first line stands for its title, and the next 25 words for its description."""
    title, _, rest = row["text"].partition("\n")
    page = Page(title=title[:120], description=" ".join(rest.split()[:25]))
    return row | {"page": page, "text": f"{page.title} {page.description}"}


def five_examples() -> None:
    for name in ("topics", "wiki"):
        train, test = given_split(name)
        shuffled = random.Random(0).sample(train, len(train))
        labels = sorted({row["label"] for row in train})
        few = [row for label in labels for row in [row for row in shuffled if row["label"] == label][:5]]
        compare(f"{name}, five examples a category", [(few, test)])


def training_cost() -> None:
    """It runs first, as the peak is the whole process's."""
    import resource

    start = time.perf_counter()
    trained(corpus("webkb"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"All of WebKB, read, parsed and trained: {time.perf_counter() - start:.0f} s, {peak:.0f} MB")


PARTS: dict[str, Callable[[], None]] = {
    "training-cost": training_cost,
    "topics": topics,
    "wiki": wiki,
    "five-examples": five_examples,
    "webkb-4": partial(webkb, 4, False),
    "webkb-4-universities": partial(webkb, 4, True),
    "webkb-7": partial(webkb, 7, False),
    "webkb-7-universities": partial(webkb, 7, True),
}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not PARTS.keys() >= set(names):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    print("| Work | Accuracy | No fallback | First three | ECE | Answered | LinearSVC | fastText |")
    for name in names:
        PARTS[name]()


if __name__ == "__main__":
    main()
