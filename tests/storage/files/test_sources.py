import gzip
import io
import json
import lzma
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from storage.files.sources import read_sources

PAGE = "<title>Tides</title><p>The moon pulls the sea.</p>"


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_sources([tmp_path / name]))

    return read


@pytest.mark.parametrize("name", ["page.html", "PAGE.HTM", "page", "page.php"])
def test_html_file(read, name):
    (row,) = read(name, PAGE)
    assert row.url.endswith(name)
    assert (row.page().title, row.page().text) == ("Tides", "The moon pulls the sea.")


def test_html_file_is_decoded_as_it_declares(read):
    (row,) = read("page.html", "<meta charset=koi8-r><title>Прилив</title>".encode("koi8-r"))
    assert row.page().title == "Прилив"


def test_prose_that_cites_an_address_is_a_page(read):
    text = "https://example.com/\nThe moon pulls the sea twice a day, if x <b and y> c.\n"
    (row,) = read("note.txt", text)
    assert row.page().text == text.strip()


@pytest.mark.parametrize(
    ("name", "pack"), [("a.jsonl", bytes), ("a.JSONL.gz", gzip.compress), ("a.xz", lzma.compress)]
)
def test_json_lines(read, name, pack):
    html, text, address = read(
        name,
        pack(
            json_lines(
                {"url": "s3://bucket/1", "html": PAGE, "label": " Sea  life ", "split": "test"},
                {"text": "Bread rises.", "title": "Yeast", "label": 0},
                {"url": "example.com/a", "html": None},
            )
        ),
    )
    assert (html.url, html.label, html.extra) == ("s3://bucket/1", "Sea life", {"split": "test"})
    assert html.page().title == "Tides"
    assert (text.label, text.page().title, text.page().text) == ("0", "Yeast", "Bread rises.")
    assert [row.needs_fetch for row in (html, text, address)] == [False, False, True]
    assert address.url == "https://example.com/a"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{broken", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"html": 5}', '"html" must be a string'),
        (b'{"body": "words"}', 'no "html", "text" or "url"'),
        (b'{"url": "ftp://example.com/"}', "not an http"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_keeps_its_place(read, line, cause):
    first, bad, last = read("a.jsonl", b'{"text": "one"}\n\n' + line + b'\n{"text": "two"}')
    assert (first.text, last.text) == ("one", "two")
    assert cause in bad.problem
    assert str(bad.place).endswith("a.jsonl, line 3")
    assert not bad.needs_fetch


def test_an_empty_page_is_content_and_is_not_fetched(read):
    (row,) = read("a.jsonl", json_lines({"url": "http://example.com/", "html": ""}))
    assert row.has_content


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_an_archive_cut_short_gives_its_rows_and_a_problem(read, pack):
    packed = pack(json_lines(*({"text": f"row {number**3}"} for number in range(20_000))))
    *good, bad = read("a.jsonl.gz", packed[: len(packed) // 2])
    assert good
    assert all(row.text == f"row {number**3}" for number, row in enumerate(good))
    assert "cut short" in bad.problem


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        'url,label\r\nhttp://a.test/,Café\r\n\r\n"http://b.test/?x=1,2", Tea\r\n',
        "Label;URL\nCafé;http://a.test/\nTea;http://b.test/?x=1,2\n",
        "http://a.test/\tCafé\nhttp://b.test/?x=1,2\tTea",
    ],
)
def test_csv(read, content, encoding):
    rows = read("links.csv", content.encode(encoding))
    assert [(row.url, row.label) for row in rows] == [
        ("http://a.test/", "Café"),
        ("http://b.test/?x=1,2", "Tea"),
    ]


def test_csv_cell_may_hold_a_long_text_of_many_lines(read):
    text = "word\n" * 50_000 + "end"
    first, second = read("a.csv", f'text,label\n"{text}",A\nshort,B\n')
    assert (first.text, second.place.line) == (text, 50_003)


@pytest.mark.parametrize(
    ("content", "cause"), [("name,age\nAl,3\n", 'no "url"'), ('text\n"open\n', "quotes")]
)
def test_csv_that_would_be_misread_is_a_problem(read, content, cause):
    (row,) = read("a.csv", content)
    assert cause in row.problem


def test_list_of_urls(read):
    rows = read("urls.txt", "# mine\nhttp://a.test/one\n\n b.test/two \nhttp://\n127.0.0.1:8000/x\n")
    assert [(row.place.line, row.url, row.needs_fetch) for row in rows] == [
        (2, "http://a.test/one", True),
        (4, "https://b.test/two", True),
        (5, "http://", False),
        (6, "http://127.0.0.1:8000/x", True),
    ]


def test_folder_labels_by_sub_folder_and_skips_clutter(tmp_path):
    pages = ["loose.html", "sea/a.html", "sea/deep/b.htm", "sky/c.txt"]
    clutter = ["sea/.DS_Store", "sea/a_files/frame.html", "sea/style.css", ".git/HEAD"]
    for name in pages + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(PAGE)
    rows = list(read_sources([tmp_path]))
    assert [row.file for row in rows] == [tmp_path / name for name in pages]
    assert [row.label for row in rows] == [None, "sea", "sea", "sky"]
    assert "sea" not in rows[1].page().url


def test_a_folders_labels_and_their_order_depend_on_no_locale(tmp_path):
    for label in ("apple", "Zürich"):
        (tmp_path / label).mkdir()
        (tmp_path / label / "a.html").write_text(PAGE)
    code = (
        "import pathlib, storage.files.folders as folders;"
        "print(ascii([label for _, label in folders.labelled_files(pathlib.Path())]))"
    )
    in_ascii = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=in_ascii)
    assert said.decode().strip() == ascii(["Zürich", "apple"])


@pytest.mark.parametrize(
    ("content", "field"),
    [
        (PAGE.encode(), "html"),
        (b"Plain words.", "text"),
        (gzip.compress(json_lines({"text": "one"})), "text"),
        (b"http://a.test/\n", "needs_fetch"),
        (b"url,label\nhttp://a.test/,A\n", "label"),
        (b"%PDF-1.4 ...", "problem"),
        (b"\x89PNG\r\n\x1a\n\0\0", "problem"),
    ],
    ids=["html", "text", "gzip", "urls", "csv", "pdf", "png"],
)
def test_standard_input_is_told_by_its_content(monkeypatch, content, field):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    (row,) = read_sources(["-"])
    assert getattr(row, field)
    assert row.file is None


def test_rows_are_streamed(monkeypatch):
    source = io.BytesIO(json_lines({"text": "word " * 200}) * 5000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
    assert next(read_sources(["-"])).has_content
    assert source.tell() < 200_000


def test_a_source_without_rows_is_a_problem(read):
    (row,) = read("a.jsonl", "\n")
    assert "no pages" in row.problem


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("missing.html", 'no file or folder "missing.html"'),
        ("example.com/page", "start it with https://"),
        ("http://", "not a valid URL"),
        ("ftp://example.com/", "not an http"),
    ],
)
def test_a_wrong_source_is_refused_before_any_row_is_read(source, cause):
    with pytest.raises(InputError, match=cause):
        read_sources(["http://a.test/", source])


PIECES = [b'{"', b'"', b"url", b"text", b'":', b"}", b",", b"\n", b"\r", b"http://a", b"<p>", b"\xff\xfe"]


@given(
    st.sampled_from(["a", "a.txt", "a.csv", "a.jsonl", "a.html"]),
    st.lists(st.sampled_from([*PIECES, b"\x1f\x8b"]) | st.binary(max_size=4)).map(b"".join),
)
def test_any_bytes_give_rows(tmp_path_factory, name, content):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    rows = list(read_sources([path]))
    assert rows
    for row in rows:
        assert row.has_content + row.needs_fetch + (row.problem is not None) == 1


@pytest.mark.parametrize("above", ["sep=;\n", "My pages, May\n\n", "Made by;me\nRows;1\n"])
def test_csv_with_lines_above_its_header_and_the_header_again(read, above):
    (row,) = read("a.csv", f"{above}text;label\none;A\n\ufeffText;Label\n")
    assert (row.text, row.label, row.place.line) == ("one", "A", above.count("\n") + 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text,label\nFry, then simmer,Food\n", "more cells than the header"),
        ("a.csv", "text,label,Label\none,A,B\n", 'more than one "label"'),
        ("a.csv", "body,label\nTags,html\nLists,css\n", 'no "url"'),
        ("a.json", '[\n{"text": "one"},\n{"text": "two"}\n]', "JSON array"),
    ],
)
def test_a_file_whose_labels_would_be_misread_is_one_problem(read, name, content, cause):
    (row,) = read(name, content)
    assert cause in row.problem


def test_json_fields_in_any_case_and_as_pandas_writes_them(read):
    first, second = read(
        "a.jsonl", '{"URL": "a.test", "Text": "x", "Label": 1.0}\n{"text": "y", "label": NaN}'
    )
    assert (first.text, first.label, second.label) == ("x", "1", None)


def test_a_column_name_may_look_like_a_host(read):
    (row,) = read("a.csv", "page.id,text,label\n7,one,A\n")
    assert (row.text, row.label) == ("one", "A")
