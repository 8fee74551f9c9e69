"""Checks a script's arguments, which unlike a command's can be of any type."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from classifier import page as inner
from classifier.errors import InputError
from classifier.public_page import Page, parsed

StrPath: TypeAlias = str | os.PathLike[str]
Texts: TypeAlias = str | Iterable[str]
"""One, or several."""
Example: TypeAlias = StrPath | bytes | Page
"""A page, its HTML, or a source as the commands take it: a file, a folder or a URL."""
Examples: TypeAlias = Example | Iterable[Example]

_CONTENT = re.compile(r"<[a-zA-Z!][^<>]*>|\S\s*\n\s*\S")
_LONGEST_SOURCE = 2000


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a str", value)
    return value


def texts(name: str, values: object) -> tuple[str, ...]:
    return tuple(text(name, value) for value in several(values))


def path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, "a str or a path", value)
    return os.fsdecode(value)


def examples(values: object) -> tuple[str | inner.Page, ...]:
    """Each as a source that is still to be read, or as a page."""
    return tuple(map(_example, several(values)))


def several(values: object) -> tuple[object, ...]:
    if values is None:
        return ()
    is_one = isinstance(values, str | bytes | bytearray | Mapping)
    return tuple(values) if isinstance(values, Iterable) and not is_one else (values,)


def wrong_type(name: str, wanted: str, value: object) -> InputError:
    """The value is not shown, as it may hold a password."""
    return InputError(f"{name} takes {wanted}, not {'None' if value is None else type(value).__name__}.")


def _example(value: object) -> str | inner.Page:
    if isinstance(value, str) and len(value) <= _LONGEST_SOURCE and not _CONTENT.search(value):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if not isinstance(value, str | bytes | Page):
        raise wrong_type("like or unlike", "pages, HTML, paths or URLs", value)
    return parsed(value).detached()
