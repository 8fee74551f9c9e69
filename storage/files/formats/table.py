"""CSV, with a header that names its columns, or without one: a URL, then a label."""

import csv
from collections.abc import Iterator

from storage.files.formats.records import record_row
from storage.files.formats.url_list import looks_like_url
from storage.files.rows import Place, Row
from storage.files.streams import NOT_UTF8, Stream, is_decoded

_CONTENT_COLUMNS = {"url", "html", "text"}
_DELIMITERS = ",;\t"
_LARGEST_CELL = 2**31 - 1


def matches(start: str) -> bool:
    first_line = start.partition("\n")[0].lower()
    names = first_line.split(_delimiter(first_line))
    return any(name.strip('" \r') == "url" for name in names)


def read(stream: Stream, name: str) -> Iterator[Row]:
    # A cell may hold a whole page, and the module's own limit is 128 KB.
    csv.field_size_limit(_LARGEST_CELL)
    delimiter = _delimiter(stream.start_text.partition("\n")[0])
    # Strict, or one unclosed quote would silently swallow the rows after it.
    reader = csv.reader(stream.lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: list[str] = []
    while True:
        place = Place(name, reader.line_num + 1)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Row(place, problem=f"The quotes in this row do not match: {error}.")
            continue
        if not any(cells):
            continue
        if not columns:
            columns = [cell.lower() for cell in cells]
            if _CONTENT_COLUMNS.intersection(columns):
                continue
            if not looks_like_url(cells[0]):
                yield Row(place, problem='The header has no "url", "html" or "text" column.')
                return
            columns = ["url", "label"]
        if all(map(is_decoded, cells)):
            named = zip(columns, cells, strict=False)
            yield record_row(place, {column: cell for column, cell in named if cell})
        else:
            yield Row(place, problem=NOT_UTF8)


def _delimiter(first_line: str) -> str:
    return max(_DELIMITERS, key=first_line.count)
