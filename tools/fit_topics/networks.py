"""Fits what a revision needs to recorded crawls: its networks, the weight of support, and the marks' reach.

The sites are split into folds. Whatever is computed for a crawl comes from networks that never saw its
site, and the network that is kept is the mean of the folds'.
"""

import random
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks.finds.scoring import mean, score
from benchmarks.finds.tasks import Task
from classifier.arrays import logistic
from classifier.topic import Topic, restore_topic
from classifier.topic.revision import Revision, Sample
from classifier.topic.sketch import sketch_links, unpack
from classifier.topic.weights import Linear, Network, Weights
from storage.personal.models import open_model
from tools.fit_topics import marks
from tools.fit_topics.crawls import Record

FOLDS = 4
_ROUNDS = 2
_SAMPLE_SIZES = (12, 25, 55)
_ROWS_OF_A_CASE = 40
_UNITS, _PENALTY, _EPOCHS = 10, 0.3, 12
# F1 is best where the line lies a little below even odds.
_WEIGHT_OF_WANTED = 1.3
_WEIGHT_OF_A_WHOLE_SITE = 4  # Such tasks are few.
_SITE_TRAITS = (
    *("has words", "anchors", "sample", "targets", "share fetched", "prose share", "sameness"),
    *("share with meaning", "stems apart", "links apart", "stated usual"),
    *("words in text usual", "stems contrast", "links contrast"),
)
_UNUSED = Network(("stated",), np.zeros((1, 1)), np.zeros(1), np.zeros(1), 0.0)


class Case(NamedTuple):
    """A crawl at one moment."""

    record: Record
    topic: Topic
    fold: int
    size: int
    marks: Mapping[int, bool]

    def revision(self, weights: Weights) -> Revision:
        examples = [place for place in self.record.examples if place < self.size]
        return Revision(self.topic, Sample(self.record.sketches[: self.size], examples, self.marks), weights)


class Table(NamedTuple):
    names: tuple[str, ...]
    inputs: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


def fit(records: Sequence[Record], linear: dict[str, Linear], *, with_marks: bool) -> dict[str, Any]:
    linear = linear | {
        "marks": marks.FIRST_SCALES,
        "place": {**linear["place"], "support": _fit_support(records)},
    }
    whole = whole_crawls([record for record in records if not _is_ambiguous(record)])
    cases = [case for each in whole for case in moments(each)]
    pages: list[list[Network]] = []
    gates: list[dict[str, Linear]] = [{}] * FOLDS

    def held_out(*last: Network) -> list[Weights]:
        return [
            Weights(linear | gates[fold], (*(each[fold] for each in pages), *last), None)
            for fold in range(FOLDS)
        ]

    for _ in range(_ROUNDS):
        by_fold = held_out(_UNUSED)
        parts = [(case.record.task, rows) for case in cases if (rows := page_rows(case, by_fold[case.fold]))]
        pages.append(train(table([rows for task, rows in parts if not task.is_whole_site])))
    gates = [_fit_gates([part for part in parts if part[1].folds[0] != fold]) for fold in range(FOLDS)]
    report(whole, by_fold := held_out())
    queue = train(table([rows for case in whole for rows in queue_rows(case, by_fold[case.fold])]))
    if with_marks:
        linear["marks"] = marks.fit([(case.record, case.topic, by_fold[case.fold]) for case in whole[1::4]])
    for name, first in gates[0].items():
        linear[name] = {key: _rounded(np.mean([each[name][key] for each in gates])) for key in first}
    return {"linear": linear, "pages": list(map(_mean, pages)), "queue": _mean(queue)}


def whole_crawls(records: Sequence[Record]) -> list[Case]:
    """Translations of a manual share a fold. The wiki's subjects are spread over all."""
    counts: dict[str, int] = defaultdict(int)
    for record in records:
        counts[_group(record)] += 1
    sizes, folds = [0] * FOLDS, {}
    for group in sorted(counts, key=lambda name: (-counts[name], name)):
        folds[group] = fold = sizes.index(min(sizes))
        sizes[fold] += counts[group]
    return [
        Case(
            record, restore_topic(record.topic, open_model()), folds[_group(record)], len(record.sketches), {}
        )
        for record in records
    ]


def moments(whole: Case) -> Iterator[Case]:
    """The crawl as it grew, and once with some of its pages marked."""
    yield from (whole._replace(size=size) for size in _SAMPLE_SIZES if size < 0.8 * whole.size)
    yield whole
    labels, chance = whole.record.labels, random.Random(whole.record.task.name + whole.record.way)
    sides = [np.flatnonzero(labels == side).tolist() for side in (0, 1)]
    marked = [
        place for side in sides for place in chance.sample(side, chance.randint(0, min(len(side) // 2, 10)))
    ]
    yield whole._replace(marks={place: bool(labels[place]) for place in marked})


def page_rows(case: Case, weights: Weights) -> Table | None:
    """The sample's pages, and those that came next, which a crawl judges before it revises again."""
    revision, record = case.revision(weights), case.record
    if not revision.centroid:
        return None
    labels = record.labels[: case.size + case.size // 4 + 2].copy()
    labels[[place for place in (*record.examples, *case.marks) if place < len(labels)]] = np.nan
    inputs = revision.centroid.sample_inputs
    if later := record.sketches[case.size : len(labels)]:
        more = revision.centroid.inputs(revision.site.place(unpack(later)))
        inputs = {name: np.concatenate([values, more[name]]) for name, values in inputs.items()}
    return _rows(case, inputs, labels)


def queue_rows(whole: Case, weights: Weights) -> Iterator[Table | None]:
    for queue in whole.record.queues[:3] + whole.record.queues[4::3]:
        revision = whole._replace(size=queue.revised_pages).revision(weights) if queue.revised_pages else None
        if revision and revision.centroid:
            promises = logistic(queue.promises + weights.linear["place"]["support"] * queue.supports)
            placed = revision.site.place(sketch_links(queue.targets, promises))
            yield _rows(whole, revision.centroid.inputs(placed), queue.labels)


def table(parts: Sequence[Table | None]) -> Table:
    (names, *_), *columns = zip(*filter(None, parts), strict=True)
    return Table(names, *map(np.concatenate, columns))


def train(rows: Table) -> list[Network]:
    """One network for each fold, fitted without it."""
    scaler = StandardScaler().fit(rows.inputs)
    inputs, fitted = scaler.transform(rows.inputs), []
    for fold in range(FOLDS):
        kept = rows.folds != fold
        model = MLPClassifier(
            (_UNITS,),
            alpha=_PENALTY,
            batch_size=min(512, kept.sum()),
            learning_rate_init=0.003,
            max_iter=_EPOCHS,
            random_state=fold,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(inputs[kept], rows.labels[kept], rows.weights[kept] / rows.weights.mean())
        hidden = model.coefs_[0] / scaler.scale_[:, None]
        biases = model.intercepts_[0] - scaler.mean_ @ hidden
        fitted.append(Network(rows.names, hidden, biases, model.coefs_[1][:, 0], model.intercepts_[1][0]))
    return fitted


def report(whole: Sequence[Case], by_fold: Sequence[Weights]) -> None:
    """Of the crawls of the latest round, as judged by the new weights."""
    figures = defaultdict(list)
    for case in whole:
        record, task, pages = case.record, case.record.task, unpack(case.record.sketches)
        if record.queues:
            is_on_topic = case.revision(by_fold[case.fold]).relevance(pages) >= case.topic.threshold
            finds = compress(record.paths, is_on_topic & ~pages.matches["is_listing"])
            kind = "whole sites" if task.is_whole_site else "manuals" if task.site.package else "wiki"
            seeds = [record.paths[place] for place in record.examples]
            figures[f"{kind}, {record.way}"].append(score(task, seeds, finds, record.paths))
    for name, each in sorted(figures.items()):
        print(
            f"{name:24}", *(f"{key} {value:.3f}" for key, value in mean(each)._asdict().items()), flush=True
        )


def _fit_gates(parts: Sequence[tuple[Task, Table]]) -> dict[str, Linear]:
    """What kind of site a crawl is on, by what is the same for all its pages."""
    inputs = np.array([rows.inputs[0, list(map(rows.names.index, _SITE_TRAITS))] for _, rows in parts])
    is_whole = np.array([task.is_whole_site for task, _ in parts])
    is_wiki = np.array([task.site.package is None for task, _ in parts])
    scaler, gates = StandardScaler().fit(inputs), {}
    for name, labels, weights in (
        ("whole site", is_whole, np.where(is_whole, _WEIGHT_OF_A_WHOLE_SITE, 1)),
        ("varied site", is_wiki, 1.0 * ~is_whole),
    ):
        regression = LogisticRegression(C=0.05).fit(scaler.transform(inputs), labels, weights)
        slopes = regression.coef_[0] / scaler.scale_
        constant = regression.intercept_[0] - scaler.mean_ @ slopes
        gates[name] = dict(zip(_SITE_TRAITS, slopes, strict=True)) | {"constant": constant}
    return gates


def _is_ambiguous(record: Record) -> bool:
    """One page of a whole manual means its chapter in all other tasks."""
    return record.task.is_whole_site and not record.task.site.is_part and record.way == "one seed"


def _rows(case: Case, inputs: Mapping[str, np.ndarray], labels: np.ndarray) -> Table | None:
    """A mistake weighs more where few pages are wanted, as it does in F1."""
    known = np.flatnonzero(~np.isnan(labels))
    if not len(known):
        return None
    chosen = np.random.default_rng(len(known)).permutation(known)[:_ROWS_OF_A_CASE]
    weight = len(known) / len(chosen) / (np.nansum(labels) + 8)
    return Table(
        tuple(inputs),
        np.array(list(inputs.values()), np.float32).T[chosen],
        labels[chosen],
        weight * np.where(labels[chosen], _WEIGHT_OF_WANTED, 1),
        np.full(len(chosen), case.fold),
    )


def _fit_support(records: Sequence[Record]) -> float:
    queues = [queue for record in records if not record.task.is_whole_site for queue in record.queues]
    inputs = np.concatenate([np.array([queue.affinities, queue.supports]).T for queue in queues])
    regression = LogisticRegression().fit(inputs, np.concatenate([queue.labels for queue in queues]))
    by_link, by_support = regression.coef_[0]
    return round(float(by_support / by_link), 3)


def _group(record: Record) -> str:
    package = record.task.site.package
    return package.split("-")[0] if package else record.task.name


def _mean(networks: Sequence[Network]) -> dict[str, Any]:
    """The mean of their log-odds is one network with all their units, less those that died."""
    outputs = np.concatenate([each.outputs for each in networks]) / len(networks)
    alive = np.abs(outputs) > 1e-3
    return {
        "inputs": networks[0].inputs,
        "hidden": _rounded(np.hstack([each.hidden for each in networks])[:, alive]),
        "biases": _rounded(np.concatenate([each.biases for each in networks])[alive]),
        "outputs": _rounded(outputs[alive]),
        "constant": _rounded(np.mean([each.constant for each in networks])),
    }


def _rounded(values: Any) -> Any:
    return np.asarray(values, np.float64).round(4).tolist()
