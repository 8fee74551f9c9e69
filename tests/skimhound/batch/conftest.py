import gzip
import json

import pytest

from tests.support.commands import demo_pages

GALLERY = "/gallery.html"


@pytest.fixture(scope="package")
def mixed_sources(tmp_path_factory):
    """A folder, and the names of sources in it, with thin pages and bad rows among them."""
    folder, pages = tmp_path_factory.mktemp("sources"), demo_pages()
    # The gallery comes before the pages that it links to.
    paths = [GALLERY, *(path for path in pages if path != GALLERY)]
    rows = [{"url": f"http://{site}.test{path}", "html": pages[path]} for site in "abcde" for path in paths]
    lines = [json.dumps(row, ensure_ascii=False).encode() for row in rows]
    lines[70:70] = [b"{broken", b"", b"[]", b'{"html": "\xff"}', "\u3000".encode(), b'{"text": "Caf\\u00e9"}']
    (folder / "a.jsonl").write_bytes(b"\n".join(lines))
    (folder / "cut.jsonl.gz").write_bytes(gzip.compress(b"\r\n".join(lines))[:-200])
    (folder / "alone.jsonl").write_bytes(lines[0])
    (folder / "empty.jsonl").touch()
    (folder / "nothing").mkdir()
    (folder / "list.csv").write_bytes("title,text\nCrème brûlée,Bake the crème in a café\n".encode("cp1252"))
    write_archive(folder / "a.warc.gz", rows)
    for path in paths[:-1]:
        (saved := folder / "saved" / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(pages[path], "utf-8")
    return folder, [
        "a.jsonl",
        "alone.jsonl",
        "saved",
        "a.warc.gz",
        "empty.jsonl",
        "cut.jsonl.gz",
        "nothing",
        "list.csv",
    ]


def write_archive(path, rows):
    with path.open("wb") as file:
        for row in rows:
            reply = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"
            reply += gzip.compress(row["html"].encode())
            head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {row['url']}\r\n"
            file.write(
                gzip.compress(f"{head}Content-Length: {len(reply)}\r\n\r\n".encode() + reply + b"\r\n\r\n")
            )
