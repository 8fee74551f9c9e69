"""A WACZ file, which is a ZIP file of WARC files. Its indexes and its list of pages are not needed."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NoReturn

from classifier.errors import InputError
from storage.files.rows import AnyRow, Place, Row
from storage.files.streams import READ_ERRORS, Stream, decompressed, ending_of
from storage.files.warc import reader

# zipfile raises RuntimeError for a password or an unknown compression, and ValueError for a wrong offset.
_ZIP_ERRORS = (zipfile.BadZipFile, RuntimeError, ValueError, *READ_ERRORS)


def matches(file: Path | IO[bytes]) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return bool(_members(archive))
    except _ZIP_ERRORS:
        return False


def read(file: Path | IO[bytes], name: str) -> Iterator[AnyRow]:
    with zipfile.ZipFile(file) as archive:
        for member in _members(archive):
            inner = f"{name}, {member}"
            try:
                with archive.open(member) as source, decompressed(source) as stream:
                    yield from reader.read(stream, inner)
            except _ZIP_ERRORS:
                problem = "This part of the ZIP file is damaged, or needs a password. Unpack the file first."
                yield Row(Place(inner), name, problem=problem)


def refuse(_stream: Stream, _name: str) -> NoReturn:
    """For a file that is named as a WACZ file, but does not match."""
    raise InputError(
        "No WARC file was found in this WACZ file. If it is cut short, download it again. "
        "If it holds other WACZ files, unzip it and name those."
    )


def _members(archive: zipfile.ZipFile) -> list[str]:
    names = (name for name in archive.namelist() if not name.startswith("__MACOSX/"))
    return sorted({name for name in names if ending_of(name) in reader.ENDINGS and not name.endswith("/")})
