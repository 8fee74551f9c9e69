"""Teach five pages of a wiki subject as a new category: what does it get, and what does it cost?"""

import random
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import skimhound
from benchmarks.corpora import Row, page_of, read_rows
from benchmarks.harvest.tasks import reported_tasks
from classifier.page import Page
from classifier.taught import teach

NARROW = range(30, 40)
"""How many pages a narrow subject has."""
DRAWS, OTHER_PAGES = 2, 400


def measure(subject: str, wiki: Sequence[Row], known_right: Sequence[Page]) -> list[float]:
    belongs = [any(f"{name}.".startswith(f"{subject}.") for name in row["subjects"]) for row in wiki]
    own = [page_of(row) for row, is_own in zip(wiki, belongs, strict=True) if is_own]
    rest = [row for row, is_own in zip(wiki, belongs, strict=True) if not is_own]
    others, figures = list(map(page_of, random.Random(subject).sample(rest, OTHER_PAGES))), []
    for draw in range(DRAWS):
        shuffled = random.Random(draw).sample(own, len(own))
        model = teach(skimhound.load_model(), [(page, "new") for page in shuffled[:5]], "taught")
        found, taken, lost = (
            sum(model.classify_page(page).category == "new" for page in pages)
            for pages in (shuffled[5:], others, known_right)
        )
        figures.append((found / (len(own) - 5), taken / OTHER_PAGES, lost / OTHER_PAGES))
    return list(map(fmean, zip(*figures, strict=True)))


def main() -> None:
    base, wiki = skimhound.load_model(), read_rows("wiki")
    topics = random.Random(0).sample(
        [row for row in read_rows("topics") if row["split"] == "test"], OTHER_PAGES
    )
    right = [page for row in topics if base.classify_page(page := page_of(row)).best_guess == row["label"]]
    sizes = Counter(name for row in wiki for name in row["subjects"])
    groups = {
        "Narrow subjects": [
            name
            for name, size in sorted(sizes.items())
            if size in NARROW and not any(other.startswith(f"{name}.") for other in sizes)
        ],
        "The harvest tasks' subjects": [task.subject for task in reported_tasks(wiki)],
    }
    print("| Subject | Its unseen pages | Other wiki pages taken | Accuracy lost on topics |")
    for title, subjects in groups.items():
        table = []
        for subject in subjects:
            table.append(measure(subject, wiki, right))
            _print_row(subject.rpartition(".")[2], table[-1])
        _print_row(f"{title}, mean of {len(table)}", list(map(fmean, zip(*table, strict=True))))


def _print_row(title: str, figures: Sequence[float]) -> None:
    print(f"| {title} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
