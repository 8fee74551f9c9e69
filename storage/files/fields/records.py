"""Named fields to a row, for JSON Lines and tables alike."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from storage.files.layout import FIELDS
from storage.files.lines import is_decoded
from storage.files.rows import Place, Row, url_row

OTHER_NAMES = {
    "url": ("link", "address", "urls", "links", "uri", "href", "website", "web address"),
    "label": ("category", "labels", "categories"),
}
_VERDICT_FIELDS = {"method", "model"}


def record_row(place: Place, record: Mapping[str, Any], columns: Mapping[str, str] | None = None) -> Row:
    """`columns` has the names that the user gave for some fields."""
    extra = dict(record)
    # In any letter case, or a row with "HTML" would be fetched as if it had no content.
    keys = {key.strip().lower(): key for key in record}
    values = {name: extra.pop(_key(name, record, keys, columns or {}), None) for name in FIELDS}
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
    if url and extra.keys() >= _VERDICT_FIELDS and not url.lower().startswith(("http://", "https://")):
        # A verdict on "notes.md" must not cause a request to that host.
        return Row(place, url, problem="This verdict is on a page with no web address to fetch.", **fields)
    if url:
        return url_row(place, url, **fields)
    if fields["title"]:
        return Row(place, text="", **fields)
    return Row(
        place, problem='The row has no "html", "text" or "url". Name its field with --column.', **fields
    )


def _key(field: str, record: Mapping[str, Any], keys: Mapping[str, str], columns: Mapping[str, str]) -> str:
    if field in columns:
        return keys.get(columns[field], columns[field])
    if field in keys:
        return field if field in record else keys[field]
    others = (keys[name] for name in OTHER_NAMES.get(field, ()) if name in keys)
    return next((key for key in others if isinstance(record[key], str | int | float)), field)
