"""A sample of a crawl's pages, as the background against which the topic must stand out.

A word, a part of a URL or a link's target counts by its rarity among these pages, so whatever the
whole site shares says nothing. A page is never compared with itself.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers
from classifier.topic.sketch import IN_MENU, IN_PROSE, VIEWS, Bag, Sketches
from classifier.weighting.hashing import KeyTable

ALL_VIEWS = (*VIEWS, "meaning")
_NEAR_IN_A_LIST = 4


class Vectors(NamedTuple):
    """Pages in one view, each at length 1. Keys that the sample lacks count only towards that length."""

    owners: Integers
    columns: Integers
    values: Floats


class Placed(NamedTuple):
    """Some pages, as the sample sees them."""

    sketches: Sketches
    vectors: Mapping[str, Vectors]
    meanings: Floats
    """Less the sample's mean."""
    selves: Integers
    """Each one's row in the sample, or -1."""
    nodes: Integers
    """Each one's number among the URLs that the sample has or links to, or -1."""


class Space:
    """The keys of one view, each with its rarity in the sample."""

    def __init__(self, bag: Bag, pages: int) -> None:
        keys, counts = np.unique(bag.keys, return_counts=True)
        self.table, self.size = KeyTable(keys), len(keys)
        # The last is for a key that the sample lacks, which is as rare as one on a single page.
        self.counts = np.append(counts, 1)
        self.rarities = np.log((pages + 1) / (self.counts + 0.5)).clip(0.01).astype(np.float32)

    def vectors(self, bag: Bag, pages: int) -> Vectors:
        columns = self.table.places_of(bag.keys)
        values = bag.values * self.rarities.take(columns)
        lengths = np.sqrt(np.bincount(bag.owners, values * values, pages)) + 1e-9
        known = (columns >= 0).nonzero()[0]
        owners = bag.owners[known]
        return Vectors(owners, columns[known], values[known] / lengths.take(owners))


class Site:
    def __init__(self, sample: Sketches) -> None:
        self.size = sample.size
        self.spaces = {view: Space(_bag(sample, view), self.size) for view in VIEWS}
        self._rows = KeyTable(sample.keys)
        has_meaning = sample.meanings.any(axis=1)
        self._mean_meaning = sample.meanings.sum(axis=0) / (has_meaning.sum() + 1)
        self.sample = self.place(sample)
        self.graph = _Graph(sample, self.spaces["links"], self._rows)
        links, targets = sample.bags["links"], self.spaces["links"].size
        self.traits = {
            "sample": np.log(self.size + 1),
            "targets": np.log(targets + 1),
            "share fetched": self.size / (targets + 1),
            "menu share": np.count_nonzero(links.values == IN_MENU) / (len(links.values) + 1),
            "prose share": np.count_nonzero(links.values == IN_PROSE) / (len(links.values) + 1),
            "sameness": np.linalg.norm(self._mean_meaning),
            "share with meaning": np.count_nonzero(has_meaning) / (self.size + 1),
        }
        """What kind of site it is."""

    def place(self, pages: Sketches) -> Placed:
        vectors = {view: space.vectors(_bag(pages, view), pages.size) for view, space in self.spaces.items()}
        meanings = (pages.meanings - self._mean_meaning) * pages.meanings.any(axis=1, keepdims=True)
        meanings /= np.sqrt(np.einsum("ij,ij->i", meanings, meanings))[:, None] + 1e-9
        nodes = self.spaces["links"].table.places_of(pages.keys)
        return Placed(pages, vectors, meanings, self._rows.places_of(pages.keys), nodes)

    def centroids(self, weights: Floats) -> dict[str, Floats]:
        """By view, the sum of the sample's pages for each row of weights."""
        sums: dict[str, Floats] = {"meaning": weights @ self.sample.meanings}
        for view, (owners, columns, values) in self.sample.vectors.items():
            size = self.spaces[view].size
            sums[view] = np.array([np.bincount(columns, values * row.take(owners), size) for row in weights])
        return sums

    def products(self, pages: Placed, centroids: Mapping[str, Floats]) -> dict[str, Floats]:
        """By view, a row for each centroid with its product with each page."""
        products: dict[str, Floats] = {"meaning": centroids["meaning"] @ pages.meanings.T}
        count = pages.sketches.size
        for view, (owners, columns, values) in pages.vectors.items():
            rows = centroids[view]
            products[view] = np.array(
                [np.bincount(owners, values * row.take(columns), count) for row in rows]
            )
        return products

    def mean_cosines(
        self, pages: Placed, weights: Floats, centroids: Mapping[str, Floats]
    ) -> dict[str, Floats]:
        """As `products`, but each is the weighted mean of a page's cosines with the sample's other pages."""
        own = np.where(pages.selves >= 0, weights[:, pages.selves], 0)
        totals = np.maximum(weights.sum(axis=1)[:, None] - own, 0.05)
        has_any = {
            view: np.bincount(each.owners, minlength=len(own.T)) > 0 for view, each in pages.vectors.items()
        }
        has_any["meaning"] = np.asarray(pages.meanings.any(axis=1))
        products = self.products(pages, centroids)
        return {view: ((products[view] - own * has_any[view]) / totals).clip(-1, 1) for view in ALL_VIEWS}

    def cosines_among(self, rows: Integers) -> dict[str, Floats]:
        """By view, those of some of the sample's pages with each other."""
        meanings, places = self.sample.meanings[rows], np.full(self.size, -1)
        places[rows] = np.arange(len(rows))
        cosines: dict[str, Floats] = {"meaning": meanings @ meanings.T}
        for view, (owners, columns, values) in self.sample.vectors.items():
            chosen = (places[owners] >= 0).nonzero()[0]
            used, narrow = np.unique(columns[chosen], return_inverse=True)
            table = np.zeros((len(rows), len(used)), np.float32)
            table[places[owners[chosen]], narrow] = values[chosen]
            cosines[view] = table @ table.T
        return cosines


class _Graph:
    """The sample's links. What it says of a URL rests on the other pages alone."""

    def __init__(self, sample: Sketches, space: Space, rows: KeyTable) -> None:
        self._sources, keys, places = sample.bags["links"]
        self._nodes = space.size + 1  # The last stands for any other URL.
        self._targets, self._target_rows = space.table.places_of(keys), rows.places_of(keys)
        # A page's menu and its text are two lists of links.
        self._lists = 2 * self._sources + (places == IN_MENU)
        self._shares = 1 / np.sqrt(np.bincount(self._lists).take(self._lists))
        self._in_text = places != IN_MENU
        self._degrees = self._sum(np.ones(len(keys)))
        listed = (places != IN_PROSE).nonzero()[0]
        listed = listed[self._lists[listed].argsort(kind="stable")]
        self._neighbours = []
        for distance in range(1, _NEAR_IN_A_LIST + 1):
            first, second = listed[:-distance], listed[distance:]
            together = self._lists[first] == self._lists[second]
            ends = np.concatenate([first[together], second[together]])
            others = self._target_rows[np.concatenate([second[together], first[together]])]
            # Many pages repeat one menu, so each pair of neighbours counts once.
            pairs = np.unique(self._targets[ends][others >= 0] * sample.size + others[others >= 0])
            self._neighbours.append(np.divmod(pairs, sample.size))
        self._node_of_row = space.table.places_of(sample.keys)
        self._size = sample.size

    def evidence(self, anchors: Floats, beliefs: Floats) -> dict[str, Floats]:
        """A table by URL for each kind. `beliefs` say how likely each page is to be on topic."""
        source_beliefs, shares, mean = beliefs.take(self._sources), self._shares, beliefs.mean()
        tables = {
            "inlinks": np.log1p(self._degrees),
            "inlink share": (self._sum(source_beliefs) + mean / 2) / (self._degrees + 0.5),
            "text votes": np.sqrt(self._sum(source_beliefs * shares * self._in_text)),
            "other text votes": np.sqrt(self._sum((1 - source_beliefs) * shares * self._in_text)),
            "anchor votes": self._sum(anchors.take(self._sources)) / (self._degrees + 1),
        }
        is_known = self._target_rows >= 0
        target_beliefs = beliefs.take(self._target_rows) * is_known
        others_wanted = np.bincount(self._lists, target_beliefs).take(self._lists) - target_beliefs
        others_known = np.bincount(self._lists, is_known).take(self._lists) - is_known
        purity = others_wanted / (others_known + 1)
        weights = shares**2 * np.minimum(others_known, 3)
        tables["company"] = (self._sum(purity * weights) + mean / 50) / (self._sum(weights) + 1 / 50)
        tables["best company"] = best = np.zeros(self._nodes)
        np.maximum.at(best, self._targets, purity * self._in_text)
        for name, pairs in (("next", self._neighbours[:1]), ("near", self._neighbours)):
            nodes, rows = np.concatenate(pairs, axis=1)
            wanted = np.bincount(nodes, beliefs.take(rows), self._nodes)
            count = np.bincount(nodes, minlength=self._nodes)
            tables[f"{name} share"] = (wanted + mean / 2) / (count + 0.5)
            tables[f"{name} wanted"] = np.log1p(wanted)
            tables[f"{name} anchors"] = np.log1p(np.bincount(nodes, anchors.take(rows), self._nodes))
        return tables

    def as_targets(self, beliefs: Floats) -> Floats:
        """Two rows by URL: what a link to it says for a page, and against. Few links make it say more."""
        tables = np.zeros((2, self._nodes))
        tables[:, self._node_of_row] = beliefs, 1 - beliefs
        weighed: Floats = tables / (self._degrees + 1)
        return weighed

    def _sum(self, by_link: Floats) -> Floats:
        return np.bincount(self._targets, by_link, self._nodes).astype(np.float64)


def _bag(pages: Sketches, view: str) -> Bag:
    """Among its links a page counts its own URL, so two pages are alike if one links to the other."""
    bag = pages.bags[view]
    if view != "links":
        return bag
    owners, keys = np.concatenate([bag.owners, np.arange(pages.size)]), np.concatenate([bag.keys, pages.keys])
    return Bag(owners, keys, np.ones(len(keys), np.float32))
