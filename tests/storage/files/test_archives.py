import gzip
import io
import sqlite3
import zlib
from collections import Counter
from contextlib import closing

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from storage.files.formats import bookmarks, store
from storage.files.rows import decoded_rows
from storage.files.sources import read_sources
from storage.files.streams import Stream
from storage.files.warc import reader as warc
from storage.files.warc.writer import WarcWriter, response_record
from storage.store import open_store

PAGE = "<title>Привет</title><p>Text".encode("koi8-r")
HTML = "Content-Type: text/html; charset=koi8-r"


def rows_of(module, data):
    return list(decoded_rows(module.read(Stream(io.BytesIO(data)), "file")))


def export(*items):
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(items)}</DL>".encode()


def folder(name, *items, mark=""):
    return f"<DT><H3 {mark}>{name}</H3>\n<DL><p>\n{''.join(items)}</DL><p>\n"


def link(url):
    return f'<DT><A HREF="{url}">Title</A>\n'


def record(body=PAGE, *headers, kind="response", status="200 OK", content_type=HTML):
    block = "\r\n".join([f"HTTP/1.1 {status}", content_type, *headers, "", ""]).encode() + body
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <http://a.test/>\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def test_the_label_is_the_outermost_folder_that_the_person_made():
    data = export(
        folder(
            "Leiste",
            link("http://a.test/?a=1&copy=2&amp;d=3"),
            folder("R&amp;D", folder("Deep", link("http://b.test/")), link("javascript:if(a<b)go()")),
            mark='PERSONAL_TOOLBAR_FOLDER="true"',
        ),
        folder("Other Bookmarks", folder("Food", link("place:sort=8"), link("http://c.test/"))),
        folder("Trash", link("http://d.test/")),
    )
    assert [(row.url, row.label, row.place.line) for row in rows_of(bookmarks, data)] == [
        ("http://a.test/?a=1&copy=2&d=3", None, 5),
        ("http://b.test/", "R&D", 10),
        ("http://c.test/", "Food", 20),
    ]


def test_one_folder_around_all_is_no_label():
    data = export(folder("Mine", folder("A", link("http://a.test/")), folder("B", link("http://b.test/"))))
    assert [row.label for row in rows_of(bookmarks, data)] == ["A", "B"]


@given(
    st.lists(st.sampled_from(["<DL>", "</DL>", "<H3>x", "<A ", '"', ">", "HREF=", link("http://a.test/")]))
)
def test_any_tangle_of_bookmarks_gives_urls_or_problems(parts):
    assert all(row.problem or row.url.startswith("http") for row in rows_of(bookmarks, export(*parts)))


def test_bodies_are_decoded_and_only_pages_are_rows():
    packed = gzip.compress(PAGE)
    chunks = b"5\r\n%s\r\n%x;x=y\r\n%s\r\n0\r\n\r\n" % (packed[:5], len(packed) - 5, packed[5:])
    pages = [
        record(),
        record(chunks, "Transfer-Encoding: Chunked", "Content-Encoding: gzip"),
        record(PAGE, "Transfer-Encoding: chunked", "Content-Encoding: gzip"),
        record(zlib.compress(PAGE), "Content-Encoding: deflate"),
        record(zlib.compress(PAGE, wbits=-15), "Content-Encoding: deflate"),
        record(brotli.compress(PAGE), "Content-Encoding: br"),
    ]
    others = [
        *(record(kind=kind) for kind in ("request", "revisit", "metadata")),
        *(record(status=status) for status in ("301 Moved", "404 Not Found")),
        record(content_type="Content-Type: image/png"),
    ]
    rows = rows_of(warc, b"".join(others + pages))
    assert [(row.url, row.page().title) for row in rows] == [("http://a.test/", "Привет")] * len(pages)


def test_a_compression_bomb_is_one_bad_row():
    bomb = record(gzip.compress(bytes(40 << 20), 1), "Content-Encoding: gzip")
    assert [row.problem for row in rows_of(warc, bomb + record())] == [
        "The page is larger than 32 MiB.",
        None,
    ]


@given(st.integers(1, len(record()) - 3), st.binary(max_size=3))
def test_damage_keeps_the_pages_before_it(cut, junk):
    first, *rest = rows_of(warc, record() + record()[:cut] + junk)
    assert first.page().title == "Привет"
    assert junk or [str(row.place) for row in rest if row.problem] == ["file, record 2"]


def test_the_samples(corpora):
    samples = corpora / "samples"
    for name, count, dev in (("firefox", 21, 9), ("chromium", 18, 7), ("internet_explorer_11", 27, 12)):
        rows = list(read_sources([samples / "bookmarks" / f"{name}_nested.htm"]))
        assert (sum(row.needs_fetch for row in rows), Counter(row.label for row in rows)["Dev"]) == (
            count,
            dev,
        )
    for name, count in (("iana", 16), ("whirlwind", 1)):
        assert len([row.page() for row in read_sources([samples / "warc" / f"{name}.warc.gz"])]) == count


def test_a_newer_store_is_refused_untouched(tmp_path):
    path = tmp_path / "new.db"
    open_store(path, create=True).close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer version"):
        list(store.read_store(path, "new.db"))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_record_cut_anywhere_is_written_again_and_a_whole_one_is_not(tmp_path, name):
    path = tmp_path / name
    records = [response_record(f"http://me:secret@a.test/{n}", 200, {}, PAGE) for n in range(2)]
    WarcWriter(path).append(records[:1])
    start = path.stat().st_size
    WarcWriter(path).append(records)
    whole = path.read_bytes()
    unpack = gzip.decompress if name.endswith("gz") else bytes
    assert unpack(whole).endswith(records[0].data + records[1].data)
    assert b"secret" not in unpack(whole)
    for cut in range(start, len(whole) + 1):
        path.write_bytes(whole[:cut])
        WarcWriter(path).append(records)
        assert unpack(path.read_bytes()) == unpack(whole)


@pytest.mark.parametrize(
    "data", [b"W", b"notes\n", gzip.compress(b"notes", mtime=0), record() + record()[:-9]]
)
def test_another_file_is_not_added_to(tmp_path, data):
    (path := tmp_path / "a.warc").write_bytes(data)
    with pytest.raises(InputError, match="left as it is"):
        WarcWriter(path)
    assert path.read_bytes() == data
