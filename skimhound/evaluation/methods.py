"""The three ways to evaluate: cross-validation, a held-out source, and a model that exists."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from classifier.errors import InputError
from classifier.evaluation.predicting import final_verdict, summaries_by_address
from classifier.evaluation.splits import choose_split, unlearnt_categories
from classifier.model import Model
from classifier.page import Summary
from classifier.training.recipe import Recipe
from classifier.training.train import train_model
from classifier.urls import normalize_url
from classifier.verdict import Verdict
from crawler.web.scope import Scope, ScopeKind
from skimhound.batch.pages import LabelledPage, label_key
from skimhound.evaluation.results import Evaluation
from skimhound.output import counted
from skimhound.terminal import say

Examples = Sequence[LabelledPage]

_SITE_KINDS: tuple[ScopeKind, ...] = ("domain", "site")
_NAMES_SHOWN = 5


def cross_validate(examples: Examples, recipe: Recipe, kind: str, folds: int | None) -> Evaluation:
    labels = [example.label for example in examples]
    sitings = [[_site(example, scope) for example in examples] for scope in _SITE_KINDS]
    split = choose_split(labels, list(map(_content, examples)), sitings, kind, folds)
    summaries, verdicts = _summaries(examples), {}
    for tested in range(split.fold_count):
        say(f"Fold {tested + 1} of {split.fold_count}")
        model = _train([item for item, at in zip(examples, split.folds, strict=True) if at != tested], recipe)
        for row, fold in enumerate(split.folds):
            if fold == tested:
                verdicts[row] = _verdict(model, examples[row], summaries)

    warnings = []
    if split.kind == "page":
        warnings.append("A site can be in both training and test, so pages of new sites may do worse.")
    if unlearnt := unlearnt_categories(labels, split.folds):
        warnings.append(
            f"Too few {split.kind}s to both learn from and test on, so these count as wrong: "
            f"{_names(unlearnt)}."
        )
    description = (
        f"{split.fold_count}-fold cross-validation on {counted(len(examples), 'page')}, "
        f"split by {split.kind}, as {split.reason}."
    )
    in_order = [verdicts[row] for row in range(len(examples))]
    return Evaluation(
        in_order,
        labels,
        split.groups,
        "cross-validation",
        description,
        warnings,
        split.kind,
        split.fold_count,
    )


def hold_out(training: Examples, tests: Examples, recipe: Recipe) -> Evaluation:
    _labels_as_spelt(sorted({example.label for example in training}), tests)  # Refuse before the long part.
    evaluation = _apply(_train(training, recipe), tests, training)
    warnings = list(evaluation.warnings)
    contents, sites = set(map(_content, training)), {_site(example) for example in training} - {None}
    if copies := sum(_content(example) in contents for example in tests):
        warnings.append(f"The figures are too good: training had copies of {counted(copies, 'test page')}.")
    if related := sum(_site(example) in sites for example in tests):
        warnings.append(
            f"Training saw the sites of {counted(related, 'test page')}, so pages of new sites may do worse."
        )
    description = f"Trained on {counted(len(training), 'page')}, and tested on {counted(len(tests), 'page')}."
    return replace(evaluation, method="held-out", description=description, warnings=warnings)


def try_model(model: Model, tests: Examples) -> Evaluation:
    return _apply(model, tests, ())


def _apply(model: Model, tests: Examples, others: Examples) -> Evaluation:
    labels = _labels_as_spelt(model.categories, tests)
    summaries = _summaries([*tests, *others])
    unknown = sorted(set(labels) - set(model.categories))
    return Evaluation(
        verdicts=[_verdict(model, example, summaries) for example in tests],
        labels=labels,
        groups=[_site(example) or _content(example) for example in tests],
        method="model",
        description=f'The model "{model.name}" on {counted(len(tests), "page")}, taken to be new to it.',
        warnings=[f"The model lacks these, so they count as wrong: {_names(unknown)}."] if unknown else [],
    )


def _labels_as_spelt(categories: Sequence[str], tests: Examples) -> list[str]:
    known = {label_key(category): category for category in categories}
    labels = [known.get(label_key(example.label), example.label) for example in tests]
    if set(labels).isdisjoint(categories):
        raise InputError(
            f"None of the test labels ({_names(sorted(set(labels)))}) is a category of the model, "
            f"which knows: {', '.join(categories)}."
        )
    return labels


def _train(examples: Examples, recipe: Recipe) -> Model:
    pages, labels = [example.page for example in examples], [example.label for example in examples]
    return train_model(pages, labels, name="evaluated", recipe=recipe)


def _verdict(model: Model, example: LabelledPage, summaries: Mapping[str, Summary]) -> Verdict:
    verdict = final_verdict(model, example.page, example.row.address, summaries)
    return replace(verdict, url=example.row.url or str(example.row.place))


def _summaries(examples: Examples) -> dict[str, Summary]:
    return summaries_by_address(
        (example.row.address, example.page) for example in examples if example.row.url
    )


def _site(example: LabelledPage, kind: ScopeKind = "domain") -> str | None:
    url = normalize_url(example.page.url)
    return Scope(kind, [url]).sites.pop() if url else None


def _content(example: LabelledPage) -> Hashable:
    """Equal for copies of a page. Pages with no text are not copies of each other."""
    page = example.page
    return (
        page.title,
        page.description,
        page.text,
        page.text == "" and (example.row.url or example.row.place),
    )


def _names(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - _NAMES_SHOWN:,} more" if labels[_NAMES_SHOWN:] else ""
    return ", ".join(f'"{label}"' for label in labels[:_NAMES_SHOWN]) + more
