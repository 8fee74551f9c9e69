"""Debian's manuals and the wiki as values, which give the bytes that their servers would."""

import html
import re
import runpy
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from filelock import FileLock

from benchmarks.corpora import data_folder, read_rows

CONTENTS = "/contents"
"""The path of the home page that a part of a site is given."""

_TITLE = re.compile(rb"<title[^>]*>(.*?)</title>", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Site:
    """Paths are not percent-encoded."""

    name: str
    paths: tuple[str, ...] = field(repr=False)
    package: str | None = None
    """A manual's Debian package. The wiki has none."""
    folder: str = ""
    is_part: bool = False

    def address(self, path: str, opaque: bool = False) -> str:
        """What follows the origin in the page's URL."""
        return _opaque(path) if opaque else path if self.package else quote(path)

    def path_at(self, address: str, opaque: bool = False) -> str | None:
        """The inverse of `address`. It takes a whole URL too."""
        path = unquote(urlsplit(address).path)
        return self._by_number.get(path) if opaque else path if path in self._known else None

    def page(self, path: str, opaque: bool = False) -> bytes | None:
        if path not in self._known:
            return None
        if self.package is None and not self.is_part and not opaque:
            return self.source(path)
        return _served(self, path, opaque)

    def source(self, path: str) -> bytes:
        """The page as its authors wrote it."""
        if self.is_part and path == CONTENTS:
            entries = "".join(
                f'<li><a href="{quote(each)}">{html.escape(self.title(each))}</a></li>\n'
                for each in self.paths
                if each != CONTENTS
            )
            return f"<!doctype html><title>Contents</title><h1>Contents</h1><ul>{entries}</ul>".encode()
        return (self._root / (path[1:] if self.package else _file_name(path))).read_bytes()

    def title(self, path: str) -> str:
        found = _TITLE.search(self.source(path))
        return " ".join(html.unescape(found[1].decode("utf-8", "replace")).split()) if found else path

    def part(self, name: str, paths: Iterable[str]) -> "Site":
        """A site of these pages and a plain list of them, at CONTENTS. Other links lose their target."""
        return replace(self, name=name, paths=(CONTENTS, *sorted(paths)), is_part=True)

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def _root(self) -> Path:
        return _unpacked(self.package) / self.folder if self.package else _wiki_folder()

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def _by_number(self) -> dict[str, str]:
        return {_opaque(path): path for path in self.paths}


def manual(name: str, package: str, folder: str) -> Site:
    """The package is downloaded and unpacked at first use."""
    root = _unpacked(package) / folder
    paths = (f"/{file.relative_to(root).as_posix()}" for file in root.rglob("*.html") if file.is_file())
    return Site(name, tuple(sorted(paths)), package, folder)


def wiki() -> Site:
    return Site("wiki", tuple((_wiki_folder() / "paths").read_text(encoding="utf-8").splitlines()))


def manual_server() -> Path:
    return data_folder().parent / "tools" / "serve_manual.py"


def cache_folder() -> Path:
    """Beside the unpacked manuals."""
    folder = _tool()["CACHE"] / "skimhound-finds"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def linked_path(path: str, href: str) -> tuple[str | None, str]:
    """The path and fragment that a link on this page leads to. There is no path if it leaves the host."""
    # Pages of one folder share most of their links, so resolving against the folder lets the cache work.
    return _resolved(path if href[:1] in "#?" else path[: path.rfind("/") + 1], href)


@lru_cache(maxsize=100_000)
def _resolved(base: str, href: str) -> tuple[str | None, str]:
    try:
        scheme, host, path, _, fragment = urlsplit(urljoin(base, href))
    except ValueError:
        return None, ""
    return None if scheme or host else unquote(path), fragment


@lru_cache(maxsize=2_000)
def _served(site: Site, path: str, opaque: bool) -> bytes:
    def attribute(found: re.Match[bytes]) -> bytes:
        target, fragment = linked_path(path, b"".join(found.groups(b"")).decode("utf-8", "replace"))
        if target not in site._known:
            return b""
        place = f"#{fragment}" if fragment and not opaque else ""
        return f'href="{site.address(target, opaque)}{place}"'.encode()

    return _tool()["HREF"].sub(attribute, site.source(path))


@cache
def _tool() -> dict[str, Any]:
    return runpy.run_path(str(manual_server()))


@cache
def _opaque(path: str) -> str:
    return _tool()["opaque"](path)


def _file_name(path: str) -> str:
    """Articles' own names may hold a slash, or differ by case alone."""
    return _opaque(path).rpartition("/")[2]


def _turn_to_unpack() -> FileLock:
    """Tests and fits run in several processes, which share the cache."""
    return FileLock(cache_folder() / "lock")


def _unpacked(package: str) -> Path:
    with _turn_to_unpack():
        return _tool()["unpacked"](package)


def _wiki_folder() -> Path:
    """A file for each article, as the corpus takes seconds to decompress."""
    folder = cache_folder() / "wiki"
    with _turn_to_unpack():
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as work:
                (files := Path(work, "files")).mkdir()
                articles = {unquote(urlsplit(row["url"]).path): row["html"] for row in read_rows("wiki")}
                for path, markup in articles.items():
                    (files / _file_name(path)).write_bytes(markup.encode())
                (files / "paths").write_text("\n".join(sorted(articles)), encoding="utf-8")
                files.rename(folder)
    return folder
