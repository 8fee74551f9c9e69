"""One JSON object a line."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial

from storage.files.fields.records import record_row
from storage.files.lines import UNDECODED, RefusedLine
from storage.files.rows import AnyRow, Place, RawRow, Row
from storage.files.streams import Stream

_ARRAY_START = re.compile(rb"\s*\[\s*(?:\{|$)")


def read(stream: Stream, name: str) -> Iterator[AnyRow]:
    for number, line in enumerate(stream.utf8_lines(), 1):
        if isinstance(line, RefusedLine):
            yield Row(Place(name, number), problem=str(line))
        elif number == 1 and _ARRAY_START.match(line):
            yield Row(Place(name, 1), problem="This is a JSON array. Write one object on each line instead.")
            return
        elif not line.isspace():
            yield RawRow(line, partial(_row, Place(name, number), stream.layout.columns))


def _row(place: Place, columns: Mapping[str, str], data: bytes) -> Row | None:
    try:
        line = data.decode()
    except UnicodeDecodeError:
        return Row(place, problem=UNDECODED)
    if line.isspace():
        return None
    try:
        record = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        return Row(place, problem=f"This line is not valid JSON: {getattr(error, 'msg', 'it is too large')}.")
    if not isinstance(record, dict):
        return Row(place, problem="This line is not a JSON object. JSON Lines has one object on each line.")
    return record_row(place, record, columns)
