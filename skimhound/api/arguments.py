"""Checks a script's arguments, which unlike a command's can be of any type."""

import os
import re
from collections.abc import Iterable, Mapping, Sized
from numbers import Real
from typing import NamedTuple, TypeAlias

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


class Statement(NamedTuple):
    """Of a topic. An example is a page, or a source that is still to be read."""

    about: str | None
    like: tuple[str | inner.Page, ...]
    unlike: tuple[str | inner.Page, ...]
    categories: tuple[str, ...]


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


def paths(name: str, values: object) -> tuple[str, ...]:
    return tuple(path(name, value) for value in several(values))


def number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise wrong_type(name, "a number", value)
    return float(value)


def whole_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise wrong_type(name, "a whole number", value)
    return int(value)  # type: ignore[call-overload, no-any-return]


def flag(name: str, value: object) -> bool:
    """The text "false" must not count as true."""
    if isinstance(value, Sized) or value not in (True, False):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def statement(about: object, like: object, unlike: object, categories: object) -> Statement:
    wanted, unwanted = (tuple(map(_example, several(examples))) for examples in (like, unlike))
    return Statement(
        None if about is None else text("about", about), wanted, unwanted, texts("A category", categories)
    )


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
