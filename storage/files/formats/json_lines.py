"""One JSON object a line."""

import json
import re
from collections.abc import Iterator, Mapping

from storage.files.formats.records import record_row
from storage.files.lines import line_problem
from storage.files.rows import Place, Row
from storage.files.streams import Stream

_ARRAY_START = re.compile(r"\s*\[\s*(?:\{|$)")


def read(stream: Stream, name: str) -> Iterator[Row]:
    for number, line in enumerate(stream.lines(), 1):
        if number == 1 and _ARRAY_START.match(line):
            yield Row(Place(name, 1), problem="This is a JSON array. Write one object on each line instead.")
            return
        if not line.isspace():
            yield _row(Place(name, number), line, stream.layout.columns)


def _row(place: Place, line: str, columns: Mapping[str, str]) -> Row:
    if problem := line_problem(line):
        return Row(place, problem=problem)
    try:
        record = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        return Row(place, problem=f"This line is not valid JSON: {getattr(error, 'msg', 'it is too large')}.")
    if not isinstance(record, dict):
        return Row(place, problem="This line is not a JSON object. JSON Lines has one object on each line.")
    return record_row(place, record, columns)
