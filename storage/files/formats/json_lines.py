"""One JSON object a line."""

import json
import re
from collections.abc import Iterator

from storage.files.formats.records import record_row
from storage.files.rows import Place, Row
from storage.files.streams import NOT_UTF8, Stream, is_decoded

_ARRAY_START = re.compile(r"\s*\[\s*(?:\{|$)")


def read(stream: Stream, name: str) -> Iterator[Row]:
    for number, line in enumerate(stream.lines(), 1):
        if number == 1 and _ARRAY_START.match(line):
            yield Row(Place(name, 1), problem="This is a JSON array. Write one object on each line instead.")
            return
        if not line.isspace():
            yield _row(Place(name, number), line)


def _row(place: Place, line: str) -> Row:
    if not is_decoded(line):
        return Row(place, problem=NOT_UTF8)
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        return Row(place, problem=f"This line is not valid JSON: {getattr(error, 'msg', 'it is too large')}.")
    if not isinstance(record, dict):
        return Row(place, problem="This line is not a JSON object. JSON Lines has one object on each line.")
    return record_row(place, record)
