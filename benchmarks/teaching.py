"""Teach five pages of a narrow wiki subject as a new category: what does it get, and what does it cost?"""

import random
from statistics import fmean

import skimhound
from benchmarks.corpora import page_of, read_rows
from classifier.taught import teach

SUBJECTS = (
    "Science.Biology.Birds",
    "Science.Physics.Space_Astronomy",
    "Science.Biology.Health_and_medicine",
    "Everyday_life.Food_and_agriculture",
    "Music",
    "IT",
)
DRAWS, OTHER_PAGES = 3, 500


def main() -> None:
    base, wiki = skimhound.load_model(), read_rows("wiki")
    topics = random.Random(0).sample(
        [row for row in read_rows("topics") if row["split"] == "test"], OTHER_PAGES
    )
    right = [page for row in topics if base.classify_page(page := page_of(row)).best_guess == row["label"]]
    print("| Subject | Its unseen pages | Other wiki pages taken | Accuracy lost on topics |")
    table = []
    for subject in SUBJECTS:
        belongs = [any(f"{name}.".startswith(f"{subject}.") for name in row["subjects"]) for row in wiki]
        own = [page_of(row) for row, is_own in zip(wiki, belongs, strict=True) if is_own]
        rest = [row for row, is_own in zip(wiki, belongs, strict=True) if not is_own]
        others, figures = list(map(page_of, random.Random(subject).sample(rest, OTHER_PAGES))), []
        for draw in range(DRAWS):
            shuffled = random.Random(draw).sample(own, len(own))
            model = teach(base, [(page, "new") for page in shuffled[:5]], "taught")
            found, taken, lost = (
                sum(model.classify_page(page).category == "new" for page in pages)
                for pages in (shuffled[5:], others, right)
            )
            figures.append((found / (len(own) - 5), taken / OTHER_PAGES, lost / OTHER_PAGES))
        table.append(list(map(fmean, zip(*figures, strict=True))))
        print(
            f"| {subject.rpartition('.')[2]} | {' | '.join(f'{figure:.3f}' for figure in table[-1])} |",
            flush=True,
        )
    print(f"| Mean | {' | '.join(f'{fmean(column):.3f}' for column in zip(*table, strict=True))} |")


if __name__ == "__main__":
    main()
