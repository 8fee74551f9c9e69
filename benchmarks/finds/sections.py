"""A manual's sections as its authors drew them.

Nothing here uses Skimhound's own parser, so that a change to it cannot move the truth.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from benchmarks.finds.sites import linked_path

_MAIN = ("[role=main]", "#page-content", "div.body", "main")
_FURNITURE = (
    "script, style, .navheader, .navfooter, .docnav, #banner, #title, div.header, .nav-panel, #quickview"
)
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W\u3040-\u30ff\u4e00-\u9fff]+")


class Document(NamedTuple):
    text: str
    words: int
    linked_words: int
    parent: str | None
    """The target of its "up" link."""
    entries: tuple[str, ...]
    """The pages in its own table of contents."""

    @property
    def is_bare_index(self) -> bool:
        own = self.words - self.linked_words
        return own < 15 or (own < 150 and self.linked_words > own / 2) or self.linked_words > 3 * own

    def often_names(self, subject: re.Pattern[str]) -> bool:
        mentions = len(subject.findall(self.text))
        return mentions >= 3 and mentions >= self.words / 200


def read_document(path: str, markup: bytes) -> Document:
    tree = LexborHTMLParser(markup.decode("utf-8", "replace"))

    def targets(selector: str) -> list[str]:
        found = (linked_path(path, node.attributes.get("href") or "")[0] for node in tree.css(selector))
        return list(dict.fromkeys(target for target in found if target and target != path))

    parents, entries = targets("link[rel=up], a[rel=up]"), targets(".toctree-wrapper a")
    for node in reversed(tree.css(_FURNITURE)):
        node.decompose()
    main = next(filter(None, map(tree.css_first, _MAIN)), tree.root)
    text = " ".join(main.text(separator=" ").split())
    linked = " ".join(node.text(separator=" ") for node in main.css("a[href]"))
    words, linked_words = len(_WORD.findall(text)), len(_WORD.findall(linked))
    return Document(text, words, linked_words, parents[0] if parents else None, tuple(entries))


def section(documents: Mapping[str, Document], rules: Iterable[str]) -> set[str]:
    """A rule is a glob, or `under PATH`: that contents page and all below it. `not RULE` takes pages out."""
    pages: set[str] = set()
    for rule in rules:
        pattern = rule.removeprefix("not ")
        glob = pattern.removeprefix("under ")
        found = {path for path in documents if fnmatchcase(path, glob)}
        if not found:
            raise ValueError(f"No page matches the rule {rule!r}.")
        if glob != pattern:
            found = _with_descendants(documents, found)
        pages = pages | found if pattern == rule else pages - found
    return pages


def wanted_and_neutral(
    documents: Mapping[str, Document], rules: Iterable[str], subject: str
) -> tuple[frozenset[str], frozenset[str]]:
    """`subject` is a regular expression for the subject's names."""
    pages, names = section(documents, rules), re.compile(subject, re.IGNORECASE)
    wanted = frozenset(path for path in pages if not documents[path].is_bare_index)
    naming = {path for path, document in documents.items() if document.often_names(names)}
    return wanted, frozenset(pages | naming) - wanted


def _with_descendants(documents: Mapping[str, Document], tops: set[str]) -> set[str]:
    children = defaultdict(set)
    for path, document in documents.items():
        children[path].update(entry for entry in document.entries if entry in documents)
        children[document.parent].add(path)
    found, level = set(), tops
    while level:
        found |= level
        level = {child for path in level for child in children[path]} - found
    return found
