"""The pages that the network is fitted on, as it sees them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import Row, host_of
from benchmarks.text_corpora import FITTING_MANUALS, labelled_pages, manual_pages
from classifier.arrays import Floats
from classifier.html.block_inputs import Claims, Inputs, inputs_of, words_in_name
from classifier.html.block_network import Network
from classifier.html.blocks import Blocks
from classifier.html.parsing import survey
from tools.fit_text.labels import labels_of
from tools.fit_text.plain_pages import plain_pages

# The small sets count for more, and so do those whose labels keep the whole text.
SET_WEIGHTS = {
    "daniel": 1.5,
    "magic": 2,
    "trafilatura": 2.5,
    "manuals": 2,
    "modern": 1,
    "kinds": 0.8,
    "plain": 0.5,
}
_MANUAL_PAGES = 25
_MAX_BLOCKS = 900
# A name or word must be in use on this many hosts, or the network would learn the sites by heart.
_NAME_HOSTS, _WORD_HOSTS = 12, 25


class Labelled(NamedTuple):
    row: Row
    blocks: Blocks
    claims: Claims
    labels: Floats


class Example(NamedTuple):
    inputs: Inputs
    labels: Floats
    weight: float


def fitting_pages() -> list[Labelled]:
    rows = list(labelled_pages(reported=False))
    rows += plain_pages([row for row in rows if row["set"] == "daniel" or row.get("page_type") == "article"])
    for name in FITTING_MANUALS:
        rows += manual_pages(name, _MANUAL_PAGES)
    pages = []
    for row in rows:
        found = survey(row["html"])
        pages.append(Labelled(row, found.blocks, found.claims, labels_of(found.blocks.texts, row)))
    return pages


def vocabulary_of(pages: Sequence[Labelled]) -> dict[str, np.ndarray]:
    names, words = defaultdict(set), defaultdict(set)
    for page in filter(_is_usable, pages):
        host = "generated" if host_of(page.row).startswith("laid out") else host_of(page.row)
        own_names, own_words = _names_and_words(page)
        for word in own_names:
            names[word].add(host)
        for word in own_words:
            words[word].add(host)
    return {
        "name list": np.array(sorted(name for name, hosts in names.items() if len(hosts) >= _NAME_HOSTS)),
        # The first stands for every word that is not known.
        "word list": np.array(
            [" ", *sorted(word for word, hosts in words.items() if len(hosts) >= _WORD_HOSTS)]
        ),
    }


def examples_of(pages: Sequence[Labelled], vocabulary: dict[str, np.ndarray]) -> list[Example]:
    network, usable = Network(vocabulary), list(filter(_is_usable, pages))
    per_host = Counter(host_of(page.row) for page in usable)
    return [
        Example(
            network.inputs(page.blocks, page.claims),
            page.labels,
            SET_WEIGHTS[page.row["set"]] / per_host[host_of(page.row)] ** 0.5,
        )
        for page in usable
    ]


def _names_and_words(page: Labelled) -> tuple[set[str], set[str]]:
    """Those that the network would be asked about."""
    names: set[str] = set()
    words: set[str] = set()
    inputs_of(page.blocks, page.claims, lambda name: names.add(name) or (), lambda word: words.add(word) or 0)
    return set().union(*map(words_in_name, names)), words


def _is_usable(page: Labelled) -> bool:
    """A page on which the wanted text is not found was labelled after its scripts had run."""
    return len(page.blocks) < _MAX_BLOCKS and bool((page.labels > 0.5).any())
