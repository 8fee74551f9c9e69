"""The files of a folder that hold pages, each with the label of its sub-folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from storage.files.formats import plain
from storage.files.streams import ending_of, is_decoded
from storage.files.warc import reader as warc

# A saved site is full of styles, scripts, images and data, which are not pages.
_PAGE_ENDINGS = {*plain.HTML_ENDINGS, *plain.TEXT_ENDINGS, ".pdf", ".php", ".asp", ".aspx", ""}
_PAGE_ENDINGS |= {".jsonl", ".ndjson", *warc.ENDINGS, ".wacz"}
# Browsers name these in the user's language.
_ASSET_FOLDERS = ("_files", "-dateien", "_fichiers", "_archivos", "_arquivos", "_bestanden", "_pliki")


def labelled_files(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """In order of name. The label is the first sub-folder, however deep the file lies."""
    if _is_unpacked_wacz(folder):
        yield from ((path, None) for path in _files_below(folder))
        return
    for entry in _entries(folder):
        if entry.is_dir():
            # The name's bytes are taken for UTF-8, whatever the locale made of them.
            label = entry.name if is_decoded(entry.name) else os.fsencode(entry.name).decode(errors="replace")
            yield from ((path, label) for path in _files_below(entry))
        elif _holds_pages(entry):
            yield entry, None


def empty_sub_folders(source: str) -> list[Path]:
    """The sub-folders of `source` that would name a category, but hold no pages."""
    try:
        return [entry for entry in _entries(Path(source)) if entry.is_dir() and not any(_files_below(entry))]
    except (OSError, ValueError):  # Not a folder, or one that reading it has reported.
        return []


def _entries(folder: Path) -> list[Path]:
    """Sorted by name, as paths have another order on Windows."""
    entries = (entry for entry in folder.iterdir() if not _is_clutter(entry.name))
    return sorted(entries, key=lambda entry: entry.name)


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=_raise):
        if "datapackage.json" in files and _is_unpacked_wacz(Path(parent)):
            folders[:] = ["archive"]
            continue
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        yield from filter(_holds_pages, (Path(parent, name) for name in sorted(files)))


def _is_unpacked_wacz(folder: Path) -> bool:
    """Its sub-folders are no labels, and its list of pages would be taken for URLs to fetch."""
    return (folder / "datapackage.json").is_file() and any(folder.glob("archive/*.warc*"))


def _holds_pages(path: Path) -> bool:
    return not _is_clutter(path.name) and ending_of(path.name) in _PAGE_ENDINGS and path.is_file()


def _is_clutter(name: str) -> bool:
    """Hidden entries, and the folder in which a browser saves a page's images and frames."""
    return name.startswith((".", "~$")) or name.lower().endswith(_ASSET_FOLDERS) or name == "__MACOSX"


def _raise(error: OSError) -> None:
    raise error
