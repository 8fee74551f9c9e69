"""The outside corpora, from the folder that SKIMHOUND_DATA names."""

import hashlib
import json
import lzma
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from classifier.html.parsing import parse_html
from classifier.page import Page

Row = dict[str, Any]


def data_folder() -> Path:
    folder = os.environ.get("SKIMHOUND_DATA")
    if not folder:
        sys.exit("Set SKIMHOUND_DATA to the folder of corpora; docs/explanations/figures.md lists them.")
    return Path(folder)


def read_rows(corpus: str) -> list[Row]:
    with lzma.open(data_folder() / f"{corpus}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def host_of(row: Row) -> str:
    return str(row.get("host") or urlsplit(row["url"]).hostname).removeprefix("www.")


def is_reported(row: Row) -> bool:
    """A third of the hosts. Nothing is fitted or chosen on their pages."""
    return hashlib.sha256(host_of(row).encode()).digest()[0] % 3 == 0


def page_of(row: Row) -> Page:
    if "html" not in row:
        return Page(row["url"], text=row["text"])
    page = parse_html(row["html"], row["url"])
    return page.with_links(page.links).with_structure("")
