"""Named fields to a row, for JSON Lines and tables alike."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from storage.files.rows import Place, Row, url_row
from storage.files.streams import is_decoded

FIELDS = ("url", "title", "html", "text", "label")


def record_row(place: Place, record: Mapping[str, Any]) -> Row:
    extra = dict(record)
    # In any letter case, or a row with "HTML" would be fetched as if it had no content.
    keys = {key.strip().lower(): key for key in record}
    values = {name: extra.pop(name if name in record else keys.get(name, name), None) for name in FIELDS}
    for name, value in values.items():
        if isinstance(value, float) and isnan(value):  # How pandas writes a missing value.
            values[name] = None
        elif isinstance(value, float) and value.is_integer():
            values[name] = int(value)
    for name in ("url", "title", "label"):
        if isinstance(values[name], int | float):
            values[name] = str(values[name])
    for name, value in values.items():
        if not isinstance(value, str | None):
            url = values["url"] if isinstance(values["url"], str) else ""
            return Row(place, url, problem=f'The field "{name}" must be a string.')
        if value and not is_decoded(value):
            # JSON can spell half a surrogate pair, as in a text cut short in mid-emoji.
            values[name] = value.encode(errors="replace").decode()

    url, html, text = (values["url"] or "").strip(), values["html"], values["text"]
    label = " ".join((values["label"] or "").split()) or None
    fields: dict[str, Any] = {"label": label, "title": values["title"] or "", "extra": extra}
    if html or (html is not None and not text):
        return Row(place, url, html=html, **fields)
    if text is not None:
        return Row(place, url, text=text, **fields)
    if url:
        return url_row(place, url, **fields)
    if fields["title"]:
        return Row(place, text="", **fields)
    return Row(place, problem='The row has no "html", "text" or "url".', **fields)
