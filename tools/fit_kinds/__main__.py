"""Fit the model of kinds, on no page that `python -m benchmarks.kinds` reports."""

import argparse
from collections.abc import Sequence

from benchmarks import kind_corpora as corpora
from benchmarks.kind_corpora import Example
from benchmarks.kinds import print_kinds
from classifier.kinds.decision import kind_of
from classifier.kinds.network import WEIGHTS_FILE
from tools.fit_kinds.fitting import FOLDS, fit, fold_of
from tools.fit_kinds.small_pages import excerpts, small_pages

_PAGES_OF_A_MANUAL = 45
_SMALL_PAGES = 2000


def real_examples() -> list[Example]:
    examples = list(corpora.wcxb_examples(corpora.wcxb_rows(reported=False)))
    examples += corpora.news_examples(reported=False)
    examples += corpora.wiki_examples(reported=False)
    for site in corpora.fitting_manuals():
        examples += corpora.manual_examples(site, _PAGES_OF_A_MANUAL)
    return examples


def with_small_pages(examples: Sequence[Example]) -> list[Example]:
    lenders = [each for each in examples if each.kind in ("article", "documentation")]
    articles = [each for each in lenders if (each.source, each.kind) == ("WCXB", "article")]
    return [*examples, *small_pages(lenders, _SMALL_PAGES), *excerpts(2 * articles)]


def cross_validate(examples: Sequence[Example]) -> None:
    networks = [fit([each for each in examples if fold_of(each) != fold]) for fold in range(FOLDS)]
    print_kinds(examples, lambda each: kind_of(each.page, networks[fold_of(each)]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fit_kinds", description=__doc__)
    parser.add_argument("--check", action="store_true", help="cross-validate over hosts, and write nothing")
    check = parser.parse_args().check
    examples = with_small_pages(real_examples())
    if check:
        cross_validate(examples)
    else:
        fit(examples).save(WEIGHTS_FILE)
        print(f"Fitted on {len(examples)} pages, and wrote {WEIGHTS_FILE}.")


if __name__ == "__main__":
    main()
