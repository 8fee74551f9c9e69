"""Marks from a table or JSON Lines, such as an export of `results` that the user has edited."""

import os
from typing import Any, Literal

from classifier.errors import InputError
from storage.files.layout import Layout
from storage.files.rows import Row
from storage.files.sources import STANDARD_INPUT, read_sources

Answer = Literal["wanted", "unwanted", "clear", "skip"]
"""`skip` counts only in an audit, and leaves the page's mark as it is."""

_SPELLINGS: dict[Answer, tuple[str, ...]] = {
    "wanted": ("wanted", "yes", "y", "true", "1", "1.0"),
    "unwanted": ("unwanted", "no", "n", "false", "0", "0.0"),
    "clear": ("clear",),
    "skip": ("skip",),
}
_ANSWERS = {word: answer for answer, words in _SPELLINGS.items() for word in words}


def read_marks_file(source: str, layout: Layout) -> list[tuple[str, Answer]]:
    """Each URL with its answer. A row with no mark is passed over, and any bad row is an InputError."""
    if source != STANDARD_INPUT and not (os.path.exists(source) and not os.path.isdir(source)):  # noqa: PTH110, PTH112
        raise InputError(f'There is no file "{source}".')
    marked, labelled = [], []
    for row in read_sources([source], layout):
        # A row that could be read, but has no URL, matters only if it has a mark.
        if row.problem and (row.url or not row.extra):
            raise InputError(f"{row.place}: {row.problem}")
        if word := _mark_of(row):
            marked.append((row.place, row.url, word))
        elif row.label:
            labelled.append((row.place, row.url, _word(row.label)))
    # A second column that has no header is read as labels. In an export, they are categories.
    if not marked and (layout.columns.get("label") or any(word in _ANSWERS for *_, word in labelled)):
        marked = labelled
    if not marked:
        name = "Standard input" if source == STANDARD_INPUT else source
        raise InputError(f'{name} holds no marks. It needs a "url", and a "mark" of wanted or unwanted.')
    for place, url, word in marked:
        if word not in _ANSWERS:
            raise InputError(f'{place}: "{word[:50]}" is not a mark. Write wanted, unwanted, clear or skip.')
        if not url:
            raise InputError(f"{place}: The row has a mark, but no URL.")
    return [(url, _ANSWERS[word]) for _, url, word in marked]


def _mark_of(row: Row) -> str:
    words = (_word(value) for name, value in row.extra.items() if name.strip().lower() == "mark")
    return next(filter(None, words), "")


def _word(value: Any) -> str:
    # pandas writes a missing value as NaN, and R as NA.
    word = "" if value is None else str(value).strip().lower()
    return "" if word in ("nan", "na", "null") else word
