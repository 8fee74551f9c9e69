"""Evens out how shells differ, in the arguments that they pass and in the commands that they take."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable

import click

from storage.locations import db_arguments

_PLAIN_ON_WINDOWS = re.compile(r"[\w./:-]+")
# Backslashes are special only before a quotation mark, which the closing one is too.
_BEFORE_A_QUOTE = re.compile(r'(\\*)("|\Z)')


def typed_text(argument: str) -> str:
    """The type of an argument that is no path. What the locale could not decode is read as UTF-8."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise click.BadParameter("it is neither UTF-8 nor in the encoding of the locale.") from None


def with_wildcards_expanded(sources: Iterable[str], system: str = sys.platform) -> tuple[str, ...]:
    """Windows' shells leave this to the program. A URL, or a pattern that matches nothing, stays."""
    if system != "win32":
        return tuple(sources)
    return tuple(name for source in sources for name in _matches(source) or [source])


def _matches(source: str) -> list[str]:
    if "://" in source or os.path.exists(source):  # noqa: PTH110
        return []
    return sorted(glob.glob(os.path.expanduser(source)))  # noqa: PTH111, PTH207


def command_for_crawl(command: str, name: str, db: str, *arguments: str, system: str = sys.platform) -> str:
    """For the user to run next."""
    return _line(["skimhound", command, "--name", name, *db_arguments(db), *arguments], system)


def command_for_store(command: str, db: str, *arguments: str) -> str:
    return _line(["skimhound", command, *db_arguments(db), *arguments], sys.platform)


def _line(words: list[str], system: str) -> str:
    return " ".join(map(_quoted_for_windows, words)) if system == "win32" else shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """Not `list2cmdline`, which leaves the & of a URL for the shell to act on."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + _BEFORE_A_QUOTE.sub(lambda found: 2 * (found[1] + found[2]), word) + '"'
