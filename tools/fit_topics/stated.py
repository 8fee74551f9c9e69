"""The regressions that hold before anything is known of a site: for words, for examples and for links.

They need no crawl. Each task gives its wanted pages, and some of the others that those link to.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple
from unittest import mock

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.finds.sites import Site
from benchmarks.finds.tasks import Task
from classifier.html.decoding import decode_html
from classifier.html.parsing import parse_html
from classifier.kinds.decision import kind_of
from classifier.languages import glossary
from classifier.page import Page
from classifier.topic import build_topic
from classifier.topic.links import link_inputs, place_inputs
from classifier.topic.profile import Profile, profile_of
from classifier.topic.similarity import log_of, traits_of
from storage.personal.models import open_model

ORIGIN = "http://site.test"

_PAGES_OF_EACH_SIDE, _PAGES_OF_A_MANUAL = 60, 20
_ODDS_AGAINST = 2  # Of the pages that a crawl meets, about so many are unwanted for each that is wanted.
_LINKS_OF_A_PAGE = 12
_WEIGHT_OF_A_MANUAL = 0.15  # They are many, and all of one kind.
_PLACE = ("parent", "crowd", "menu")


class Row(NamedTuple):
    kind: str
    inputs: dict[str, float]
    is_wanted: bool
    weight: float


def rows_of(tasks: Sequence[Task]) -> list[Row]:
    """For tasks of one site, whose pages are then parsed only once."""
    rows = _rows_of(tasks)
    if tasks[0].language != "en":
        with without_glossaries():
            rows += _rows_of(tasks)
    return rows


def without_glossaries() -> AbstractContextManager[object]:
    """A manual then stands for a site in a language that has none, whose pages have stems and no meaning."""
    return mock.patch.object(glossary, "glossed_languages", frozenset)


def _rows_of(tasks: Sequence[Task]) -> list[Row]:
    rows = [row for task in tasks if not task.is_whole_site for row in _task_rows(task)]
    _read.cache_clear()
    return rows


def fit(rows: Sequence[Row]) -> dict[str, dict[str, float]]:
    by_kind = defaultdict(list)
    for row in rows:
        by_kind[row.kind].append(row)
    fitted = {kind: _regression(by_kind[kind]) for kind in by_kind if not kind.startswith("links")}
    for key, value in _regression([row for row in rows if row.kind.startswith("links")]).items():
        kind, _, name = key.partition(":")
        if kind != "manual" and name != "menu":  # Only manuals have menus here.
            fitted.setdefault(kind, {})[name] = value
    return fitted


def _task_rows(task: Task) -> Iterator[Row]:
    site, chance, is_wiki = task.site, random.Random(task.name), task.site.package is None
    most = _PAGES_OF_EACH_SIDE if is_wiki else _PAGES_OF_A_MANUAL
    wanted = _some(chance, task.wanted - set(task.seeds), most)
    linked = [
        site.path_at(link.url) for path in wanted for link in _read(site, path)[0].links if not link.in_menu
    ]
    others = _some(chance, set(filter(None, linked)) - task.wanted - task.neutral, most)
    pages = {path: _read(site, path) for path in wanted + others}
    for count in sorted({0, 1, 3, len(task.seeds)}):
        examples = [_read(site, path) for path in task.seeds[:count]]
        about = "" if examples else task.about
        topic = build_topic(open_model(), about=about, examples=[page for page, _ in examples])
        stated, (similarity,) = "examples" if examples else "words", topic.similarities
        traits = traits_of([profile for _, profile in examples])[1] if examples else {"constant": 1.0}
        # One example shows little of its topic, and a crawl that is too strict ends at once.
        met, odds_against = set(task.seeds), 1 if count == 1 else _ODDS_AGAINST
        for path, (page, profile) in pages.items():
            stems, meaning = similarity.profile.cosines(profile)
            is_wanted = path in task.wanted
            # The web at large is not one manual, so English manuals have no say.
            if (is_wiki or (task.language != "en" and not profile.glossary)) and kind_of(page) != "listing":
                weight = 1 / len(wanted) if is_wanted else odds_against / len(others)
                inputs = traits | {"stems": log_of(stems)}
                yield Row(f"{stated} by stems", inputs, is_wanted, weight)
                if is_wiki and meaning:
                    yield Row(stated, inputs | {"meaning": meaning}, is_wanted, weight)
            share = (1 if is_wiki else _WEIGHT_OF_A_MANUAL) / len(pages)
            yield from _link_rows(task, topic.profile, page, 0.85 if is_wanted else 0.35, met, share)


def _link_rows(
    task: Task, topic: Profile, page: Page, relevance: float, met: set[str], weight: float
) -> Iterator[Row]:
    """A crawl has judged the page by then, so its `relevance` follows the truth.

    Every page repeats its menu, but a target is fetched once, so those that were `met` there are left out.
    """
    targets = {link: task.site.path_at(link.url) for link in page.links}
    links = [link for link, path in targets.items() if path and path not in met and path not in task.neutral]
    if not (links := _some(random.Random(page.url), links, _LINKS_OF_A_PAGE)):
        return
    met.update(targets[link] for link in links if link.in_menu)
    crowd = max(sum(not link.in_menu for link in page.links), 1)
    places = np.array([(relevance, crowd, link.in_menu) for link in links]).T
    kind = "links" if topic.meaning.any() else "links by stems"
    inputs = link_inputs(topic, links) | place_inputs(*places)
    for place, link in enumerate(links):
        row = {f"{_owner(task, kind, name)}:{name}": float(values[place]) for name, values in inputs.items()}
        yield Row(kind, row, task.site.path_at(link.url) in task.wanted, weight / len(links))


def _owner(task: Task, kind: str, name: str) -> str:
    """Links with and without meaning share the weights of their place. A manual is not the web at large:
    its links lead to the topic far more often, and have no context. Weights of its own absorb that."""
    if kind == "links by stems":
        return "manual" if name in _PLACE else kind
    if task.site.package and (name == "constant" or "context" in name):
        return "manual"
    return "place" if name in _PLACE else kind


@cache
def _read(site: Site, path: str) -> tuple[Page, Profile]:
    model, page = open_model(), parse_html(decode_html(site.page(path)), ORIGIN + site.address(path))
    return page.with_links(page.links), profile_of(page, model.features(page), model.vectorizer.weighting)


def _some(chance: random.Random, items, most: int) -> list:
    return chance.sample(sorted(items), min(len(items), most))


def _regression(rows: Sequence[Row]) -> dict[str, float]:
    table, weights = DictVectorizer(sparse=False), np.array([row.weight for row in rows])
    regression = LogisticRegression(C=1, fit_intercept=False, max_iter=2000)
    regression.fit(
        table.fit_transform(row.inputs for row in rows),
        [row.is_wanted for row in rows],
        weights / weights.mean(),
    )
    return dict(zip(table.feature_names_, regression.coef_[0].round(3).tolist(), strict=True))
