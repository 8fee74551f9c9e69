"""The rows that one format's reader gives for some bytes."""

import io

from storage.files.rows import decoded_rows
from storage.files.streams import Stream


def rows_of(module, data):
    return list(decoded_rows(module.read(Stream(io.BytesIO(data)), "file")))
