"""A topic's centroid on one site, and all that says whether a page belongs with it.

The centroid is the mean of the sample's pages, each weighted by the belief that it is on topic. The
*anchors*, which are the pages that the user pointed at, have a centroid of their own that never moves.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from classifier.arrays import Floats
from classifier.topic.about import Phrase
from classifier.topic.site import ALL_VIEWS, Placed, Site
from classifier.topic.sketch import key_of
from classifier.weighting.hashing import KeyTable

_BEST = 5


class Centroid:
    def __init__(
        self,
        site: Site,
        phrases: Sequence[Phrase],
        anchors: Floats,
        beliefs: Floats,
        traits: Mapping[str, float],
    ) -> None:
        """`traits` are inputs that are the same for every page."""
        self._site, self._words = site, _Words(site, phrases)
        self._weights = np.array([anchors, beliefs, 1 - beliefs])
        self._sums = site.centroids(self._weights)
        self._evidence = site.graph.evidence(anchors, beliefs)
        self._as_targets = site.graph.as_targets(beliefs)
        cosines, words_in = self._cosines(site.sample), self._words.inputs(site.sample)
        stated = logits_of(site.sample.sketches.matches["similarity"])
        self._best = {view: _mean_of_best(rows[0]) for view, rows in cosines.items()}
        self._best |= {name: _mean_of_best(values) for name, values in words_in.items()}
        self._best["stated"] = _mean_of_best(stated)
        self._inside = {view: _mean(rows[1], beliefs) for view, rows in cosines.items()}
        self._outside = {view: _mean(rows[1], 1 - beliefs) for view, rows in cosines.items()}
        self.traits = {
            **traits,
            **site.traits,
            **{f"{view} apart": _apart(rows[0], anchors) for view, rows in cosines.items()},
            "stated usual": stated.clip(-3, 3).mean(),
            "stated low": np.quantile(stated.clip(-3, 3), 0.15),
            "share": beliefs.mean(),
            "stated outside": _mean(stated, 1 - beliefs),
            "stated best": self._best["stated"],
            **{f"{view} inside": _root(self._inside[view]) for view in ALL_VIEWS},
            **{f"{view} outside": _root(self._outside[view]) for view in ALL_VIEWS},
            **{f"{v} contrast": _root(self._inside[v]) - _root(self._outside[v]) for v in ("stems", "links")},
            **{f"{name} best": self._best[name] for name in words_in},
            **{f"{name} usual": values.mean() for name, values in words_in.items()},
        }
        self.sample_inputs = self._inputs(site.sample, cosines, words_in)

    def inputs(self, pages: Placed) -> dict[str, Floats]:
        return self._inputs(pages, self._cosines(pages), self._words.inputs(pages))

    def _cosines(self, pages: Placed) -> dict[str, Floats]:
        return self._site.mean_cosines(pages, self._weights, self._sums)

    def _inputs(
        self, pages: Placed, cosines: Mapping[str, Floats], words_in: Mapping[str, Floats]
    ) -> dict[str, Floats]:
        matches, count = pages.sketches.matches, pages.sketches.size
        inputs: dict[str, Floats] = {name: np.full(count, value) for name, value in self.traits.items()}
        inputs["stated"] = logits_of(matches["similarity"])
        inputs["is listing"], inputs["names topic"] = matches["is_listing"], matches["names_topic"]
        inputs["has meaning"] = np.where(pages.meanings.any(axis=1), 1.0, 0.0)
        for view, (to_anchors, to_topic, to_rest) in cosines.items():
            inputs[f"{view} to anchors"], inputs[f"{view} to topic"] = _root(to_anchors), _root(to_topic)
            inputs[f"{view} to rest"] = _root(to_rest)
            inputs[f"{view} of best"] = (to_anchors / (abs(self._best[view]) + 0.01)).clip(-1, 2)
            gap = abs(self._inside[view] - self._outside[view]) + 0.01
            inputs[f"{view} way in"] = ((to_topic - self._outside[view]) / gap).clip(-1, 2)
        for name, values in words_in.items():
            inputs[name], inputs[f"{name} of best"] = values, (values / (self._best[name] + 0.05)).clip(0, 2)
        inputs |= {name: table.take(pages.nodes) for name, table in self._evidence.items()}
        owners, columns, _ = pages.vectors["links"]
        is_other = columns != pages.nodes.take(owners)
        wanted, unwanted = (
            np.bincount(owners, row.take(columns) * is_other, count) for row in self._as_targets
        )
        inputs["outlinks wanted"], inputs["outlinks unwanted"] = np.sqrt(wanted), np.sqrt(unwanted)
        inputs["outlink share"] = (wanted + 0.02) / (wanted + unwanted + 0.06)
        return inputs


class _Words:
    """The user's own words, each weighted by its rarity on the web and on the site."""

    def __init__(self, site: Site, phrases: Sequence[Phrase]) -> None:
        self._phrases, space = [], site.spaces["stems"]
        for phrase in phrases:
            keys = np.array(list(map(key_of, phrase)), np.int64)
            weights = np.array(list(phrase.values())) * (
                space.rarities.take(space.table.places_of(keys)) + 0.5
            )
            self._phrases.append((KeyTable(keys), np.append(weights / weights.sum(), 0)))

    def inputs(self, pages: Placed) -> dict[str, Floats]:
        """By the phrase that fits each page best."""
        count, (title, stems) = (
            pages.sketches.size,
            (pages.sketches.bags[view] for view in ("title", "stems")),
        )
        best = np.zeros((3, count))
        for table, weights in self._phrases:
            in_title, in_text = (weights.take(table.places_of(bag.keys)) for bag in (title, stems))
            lengths = np.sqrt(np.bincount(stems.owners, stems.values**2, count)) + 1e-9
            found = (
                np.bincount(title.owners, in_title, count),
                np.bincount(stems.owners, in_text, count),
                np.sqrt(np.bincount(stems.owners, in_text * stems.values, count) / lengths),
            )
            best = np.maximum(best, found).clip(0, 1)
        return dict(zip(("words in title", "words in text", "weight of words"), best, strict=True))


def choose_anchors(site: Site, phrases: Sequence[Phrase], count: int) -> Floats:
    """Where the user pointed at no page, those that best match what was stated stand in, if they match."""
    words_in = _Words(site, phrases).inputs(site.sample)
    stated = logits_of(site.sample.sketches.matches["similarity"])
    fits = stated / 4 + 2 * words_in["words in title"] + 3 * words_in["weight of words"]
    fits[(stated < 0) & (words_in["words in title"] < 0.5)] = -np.inf
    best = (-fits).argsort(kind="stable")[:count]
    best, anchors = best[np.isfinite(fits[best])], np.zeros(site.size)
    anchors[best] = np.exp(2 * (fits[best] - fits[best[:1]]))
    return anchors


def logits_of(probabilities: Floats) -> Floats:
    bounded = np.clip(probabilities, 1e-4, 1 - 1e-4, dtype=np.float64)
    logits: Floats = np.log(bounded / (1 - bounded))
    return logits


def _apart(cosines: Floats, anchors: Floats) -> float:
    """How much more like each other the anchors are than the other pages are like them, from -0.5 to 0.5."""
    inside, outside = cosines[anchors > 0], cosines[anchors == 0]
    if len(inside) < 2 or not len(outside):
        return 0.0
    return float(np.sign((inside[:, None] - outside).round(4)).mean() / 2)


def _root(cosines: Floats | float) -> Floats:
    roots: Floats = np.sign(cosines) * np.sqrt(np.abs(cosines))
    return roots


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / (weights.sum() + 0.01))


def _mean_of_best(values: Floats) -> float:
    return float(np.sort(values)[-_BEST:].mean())
