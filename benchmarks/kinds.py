"""How well kinds are told, on hosts and manuals that nothing was fitted on."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import skimhound
from benchmarks import kind_corpora as corpora
from benchmarks.finds.tasks import reported_tasks
from benchmarks.kind_corpora import Example
from classifier.kinds.network import KINDS
from classifier.verdict import Kind

_PAGES_OF_A_MANUAL = 150

Answer = tuple[Kind, Kind | None]
"""A page's kind, and the one that it was given."""


def accuracy(answers: Sequence[Answer]) -> float:
    return sum(kind == given for kind, given in answers) / len(answers)


def f1(answers: Sequence[Answer], kind: Kind) -> float:
    return 2 * answers.count((kind, kind)) / max(sum(answer.count(kind) for answer in answers), 1)


def print_kinds(examples: Sequence[Example], kind_of: Callable[[Example], Kind | None]) -> None:
    answers: defaultdict[str, list[Answer]] = defaultdict(list)
    for each in examples:
        answers[each.source].append((each.kind, kind_of(each)))
        if each.source in ("WCXB", "manuals"):
            first = each._replace(page=corpora.as_first_stored(each.page))
            answers[f"{each.source}, without cues"].append((each.kind, kind_of(first)))
    print(
        f"{'':24}{'pages':>6}{'accuracy':>10}{'listing F1':>12}{'listings found':>16}{'false listings':>16}"
    )
    for source, found in answers.items():
        listings = [given == "listing" for kind, given in found if kind == "listing"]
        others = [given == "listing" for kind, given in found if kind != "listing"]
        shares = "".join(f"{f'{sum(each)} of {len(each)}':>16}" for each in (listings, others))
        score = f"{f1(found, 'listing'):.3f}" if listings else ""
        print(f"{source:24}{len(found):6}{accuracy(found):10.3f}{score:>12}{shares}")
    print("F1 on WCXB:", ", ".join(f"{kind} {f1(answers['WCXB'], kind):.2f}" for kind in KINDS))


def main() -> None:
    model = skimhound.load_model()
    examples = list(corpora.wcxb_examples(corpora.wcxb_rows(reported=True)))
    examples += corpora.news_examples(reported=True)
    examples += corpora.wiki_examples(reported=True)
    for site in dict.fromkeys(task.site for task in reported_tasks()):
        examples += corpora.manual_examples(site, _PAGES_OF_A_MANUAL)
    print_kinds(examples, lambda each: model.classify_page(each.page).kind)


if __name__ == "__main__":
    main()
