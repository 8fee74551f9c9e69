"""[AFCC] Tables II and V to X, for one corpus."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.corpora import page_of, read_rows
from benchmarks.papers import published
from benchmarks.papers.clustering import SIZES, differences, f1_by_size, f1_of_halves
from classifier.arrays import Floats
from classifier.clustering.term_table import TermTable
from classifier.training.anchors import with_anchor_text
from classifier.weighting.sets import follows_power_law, nonzero_values

TABLES = {
    "IX": ("TF-IDF", "FCC", "EFCC", "AFCC"),
    "II": ("FCC", "title", "emphasis", "frequency", "position"),
    "V": ("FCC", "EFCC", "AddFCC"),
    "VII": ("EFCC", "EFCC-IDF"),
    "VIII": tuple(published.SODP),
    "VI": ("TF-IDF LSI", "TF-IDF", "FCC LSI", "FCC", "EFCC LSI", "EFCC"),
    "readings": (
        "AFCC",
        "AFCC power-law",
        "AFCC uniform",
        "AFCC unscaled",
        "EFCC unscaled",
        "TF-IDF unscaled",
    ),
}
_MODIFIERS: dict[str, dict[str, Any]] = {
    "LSI": {"lsi": True},
    "power-law": {"power_law": True},
    "uniform": {"power_law": False},
    "unscaled": {"scale_columns": False},
}
_PAIRS = (("AFCC", "FCC"), ("EFCC", "FCC"), ("AFCC", "EFCC"))


class Experiments:
    def __init__(self, corpus: str, seeds: int, max_pages: int | None) -> None:
        rows = read_rows(corpus)
        self.corpus, self.seeds = corpus, range(seeds)
        # Pages that are not clustered still give their anchor text.
        self.pages = [page_of(row) for row in rows]
        labelled = [number for number, row in enumerate(rows) if row["label"] not in (None, "other")]
        self.chosen = sorted(np.random.default_rng(0).permutation(labelled)[:max_pages].tolist())
        self.labels = np.unique([rows[number]["label"] for number in self.chosen], return_inverse=True)[1]
        self.terms = self._terms("none")
        self._figures: dict[str, Floats] = {}

    def describe(self) -> str:
        branches = (
            f"{name} {'power-law' if follows_power_law(values) else 'uniform'} "
            f"({np.mean(values < 0.2):.0%} below 0.2)"
            for name in ("frequency", "emphasis")
            if (values := nonzero_values([self.terms.inputs], name)).size
        )
        return (
            f"{self.corpus}: {len(self.labels):,} pages, {self.labels.max() + 1} categories, "
            f"seeds: {len(self.seeds)}. AFCC's branches: {', '.join(branches)}."
        )

    def table(self, name: str) -> Iterator[list[str]]:
        """The paper's figure is in brackets. For Table VIII it is from another corpus."""
        paper = published.SODP if name == "VIII" else published.WEBKB if self.corpus == "webkb" else {}
        yield ["F1", *map(str, SIZES), "Mean", "Seeds' range"]
        for row in TABLES[name]:
            figures = self._f1(row)
            cells = [f"{value:.3f}" for value in (*figures.mean(axis=0), figures.mean())]
            yield [row, *_beside(cells, paper.get(row)), f"{np.ptp(figures.mean(axis=1)):.3f}"]

    def t_tests(self, samples: int) -> Iterator[list[str]]:
        paper = published.HALVES if self.corpus == "webkb" else {}
        names = ("AFCC", "EFCC", "FCC")
        halves = f1_of_halves(self.terms, self.labels, [name.lower() for name in names], samples)
        figures = dict(zip(names, halves, strict=True))
        rows = {name: [f"{value:.3f}" for value in figures[name].mean(axis=0)] for name in names}
        rows |= {f"{one} - {other}": differences(figures[one], figures[other]) for one, other in _PAIRS}
        yield [f"F1 of {samples} halves", *map(str, SIZES)]
        yield from ([name, *_beside(cells, paper.get(name))] for name, cells in rows.items())

    def _f1(self, row: str) -> Floats:
        if row not in self._figures:
            name, _, modifier = row.partition(" ")
            is_anchors = modifier and modifier not in _MODIFIERS
            self._figures[row] = f1_by_size(
                self._terms(modifier) if is_anchors else self.terms,
                self.labels,
                name.removesuffix("-IDF").lower(),
                idf=name.endswith("-IDF"),
                seeds=self.seeds,
                **_MODIFIERS.get(modifier, {}),
            )
        return self._figures[row]

    def _terms(self, anchors: str) -> TermTable:
        pages = with_anchor_text(self.pages, anchors)
        return TermTable.of(pages[number] for number in self.chosen)


def _beside(cells: list[str], paper: str | None) -> list[str]:
    return (
        [f"{ours} ({theirs})" for ours, theirs in zip(cells, paper.split(), strict=True)] if paper else cells
    )
