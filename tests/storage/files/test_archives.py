import gzip
import io
import sqlite3
import sys
import zipfile
import zlib
from collections import Counter
from contextlib import closing

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from storage.files.formats import store
from storage.files.sources import read_sources
from storage.files.warc import reader as warc
from storage.files.warc.writer import WarcWriter, response_record
from storage.store import open_store
from tests.support.sources import rows_of

PAGE = "<title>Привет</title><p>Text".encode("koi8-r")
HTML = "Content-Type: text/html; charset=koi8-r"


def record(body=PAGE, *headers, kind="response", status="200 OK", content_type=HTML):
    block = "\r\n".join([f"HTTP/1.1 {status}", content_type, *headers, "", ""]).encode() + body
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <http://a.test/>\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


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


def titles(rows):
    return [row.problem or row.page().title for row in rows]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def conversion(text, url="http://a.test/"):
    head = f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {url}\r\nContent-Type: text/plain\r\n"
    return f"{head}Content-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n".encode()


def arc(more=""):
    reply = f"HTTP/1.0 200 OK\r\n{HTML}\r\n\r\n".encode() + PAGE
    blocks = {
        "filedesc://a.arc": b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n",
        "dns:a.test": b"a.test. 60 IN A 192.0.2.1",
        "http://a.test/a b": reply,
        "http://a.test/gone": reply.replace(b"200 OK", b"404 No"),
        "http://a.test/c": reply,
    }
    return b"".join(
        f"{url} 192.0.2.1 20010203040506 text/html {more}{len(block)}\n".encode() + block + b"\n"
        for url, block in blocks.items()
    )


WACZ = {
    "datapackage.json": b"{}",
    "pages/pages.jsonl": b'{"url": "http://a.test/"}',
    "indexes/index.cdx": b"test,a)/",
    "archive/a.warc.gz": gzip.compress(record()),
    "archive/b.warc": record(),
}


@pytest.mark.parametrize("name", ["a.wacz", "a.zip", "a"])
def test_a_wacz_file_gives_the_pages_of_its_warc_files(read, name):
    rows = read(name, zipped(WACZ))
    assert titles(rows) == ["Привет"] * 2
    assert str(rows[1].place).endswith(f"{name}, archive/b.warc, record 1")


def test_a_wacz_file_from_a_pipe(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(zipped(WACZ))))
    assert titles(read_sources(["-"])) == ["Привет"] * 2


def test_a_damaged_part_of_a_wacz_file_costs_only_itself(read):
    bad, good = read("a.wacz", zipped({"a.warc": record(b"one"), "b.warc": record()}).replace(b"one", b"two"))
    assert ("damaged" in bad.problem, "a.warc" in str(bad.place), good.page().title) == (True, True, "Привет")


def test_a_wet_file_gives_texts(read):
    (row,) = read("a.warc.wet", conversion("Café\nx = {1};\nThe end"))
    assert (row.url, row.page().title, row.page().text.split()[-1]) == ("http://a.test/", "Café", "end")


def test_a_text_beside_its_reply_is_no_second_page(read):
    data = record() + conversion("Again") + conversion("Other", "http://b.test/")
    assert titles(read("a.warc", data)) == ["Привет", "Other"]


@pytest.mark.parametrize("more", ["", "200 - - 0 a.arc "], ids=["version 1", "version 2"])
def test_an_arc_file_gives_its_replies(read, more):
    rows = read("a", arc(more))
    assert ([row.url for row in rows], titles(rows)) == (
        ["http://a.test/a b", "http://a.test/c"],
        ["Привет"] * 2,
    )
    good, bad = read("a", arc(more)[:-9])
    assert (good.problem, bad.place.line, "ARC file is damaged" in bad.problem) == (None, 5, True)


def test_a_folder_of_archives(tmp_path):
    files = {
        "a.WARC.gz": gzip.compress(record()),
        "sea/a.arc": arc(),
        "sea/b.warc.wet": conversion("Tides"),
        "sky/a.wacz": zipped(WACZ),
        **{f"sun/unpacked/{name}": data for name, data in WACZ.items()},
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    labels = Counter(row.has_content and row.label for row in read_sources([tmp_path]))
    assert labels == {None: 1, "sea": 3, "sky": 2, "sun": 2}
    assert [row.label for row in read_sources([tmp_path / "sun/unpacked"])] == [None, None]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.wacz", zipped(WACZ)[:-40], "download it again"),
        ("a.wacz", b"<html>Not found", "download it again"),
        ("a.warc", b"<html>Not found", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, name, data, cause):
    (row,) = read(name, data)
    assert cause in row.problem


def test_the_samples(corpora):
    samples = corpora / "samples"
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


@pytest.mark.parametrize("coding", ["gzip", "br", "chunked"])
def test_half_a_body_is_no_page_unless_the_archive_says_that_it_kept_no_more(coding):
    page = PAGE + b"".join(b"<p>%d" % number**5 for number in range(2000))
    packed = {
        "gzip": gzip.compress(page),
        "br": brotli.compress(page),
        "chunked": b"%x\r\n%s\r\n0\r\n\r\n" % (len(page), page),
    }[coding]
    header = f"{'Transfer' if coding == 'chunked' else 'Content'}-Encoding: {coding}"
    cut = record(packed[: len(packed) // 2], header)
    declared = cut.replace(b"WARC-Type", b"WARC-Truncated: length\r\nWARC-Type")
    refused, kept = rows_of(warc, cut + declared)
    assert "cut short" in refused.problem
    assert kept.page().title == "Привет"


def test_every_member_of_a_gzip_body_is_read():
    [row] = rows_of(warc, record(gzip.compress(PAGE) + gzip.compress(b" and more"), "Content-Encoding: gzip"))
    assert row.page().text == "Text and more"
