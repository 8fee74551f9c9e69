"""A Page as the store holds it: title and text in the open, the rest compressed."""

import json
import zlib
from collections.abc import Sequence

from classifier.page import Page


def pack_page(page: Page, menu: Sequence[int]) -> bytes:
    record = {name: value for name, value in page.to_record().items() if name not in ("title", "text")}
    # Records are small, and setting up the usual window costs more than compressing one.
    packer = zlib.compressobj(1, wbits=13, memLevel=4)
    data = json.dumps({"page": record, "menu": menu}, separators=(",", ":")).encode()
    return packer.compress(data) + packer.flush()


def unpack_page(title: str, text: str, packed: bytes) -> tuple[Page, list[int]]:
    """The page without its links, and the ids of its menu links."""
    data = json.loads(zlib.decompress(packed))
    return Page.from_record({**data["page"], "title": title, "text": text}), data["menu"]
