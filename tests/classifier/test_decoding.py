import re

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from classifier.html.decoding import decode_html, find_codec


def test_html5lib_cases(corpora):
    folder, wrong, count = corpora / "samples" / "encodings", [], 0
    for file in folder.glob("*.dat"):
        for body, label in re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", file.read_bytes(), re.DOTALL):
            found = find_codec(body)
            count += 1
            if found != f"whatwg-{turbohtml.parse(b'', encoding=label.decode()).encoding}".lower():
                wrong.append((body[:200], label, found))
    assert count > 75 and wrong == []


def test_pages_that_declare_nothing_are_detected(corpora):
    files = list((corpora / "samples" / "encodings").glob("undeclared-*.html"))
    for file in files:
        body, label = file.read_bytes(), file.stem.removeprefix("undeclared-")
        assert decode_html(body) == decode_html(body, f"text/html; charset={label}"), label
    assert len(files) == 6


@pytest.mark.parametrize(
    ("markup", "codec"),
    [
        ("<!-- <meta charset=koi8-r> --><meta charset=latin1>", "whatwg-windows-1252"),
        ("<p title='<meta charset=koi8-r>'>", "whatwg-utf-8"),
        ("<meta name=note content='charset=koi8-r'>", "whatwg-utf-8"),
        (
            f"<style>{' ' * 5000}</style><meta http-equiv=Content-Type content='text/html; charset=gb2312'>",
            "whatwg-gbk",
        ),
    ],
)
def test_only_a_real_declaration_counts(markup, codec):
    assert find_codec(f"{markup}Café".encode()) == codec


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_the_first_telling_byte_may_come_late(encoding):
    page = f"<script>{'x = 1; ' * 50_000}</script><p>Привет, это обычная страница"
    assert decode_html(page.encode(encoding)) == page


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_mark_outranks_the_header_and_is_dropped(encoding):
    assert decode_html("\ufeffCafé".encode(encoding), "text/html; charset=koi8-r") == "Café"


PIECES = [b"<meta ", b"charset=", b"utf-16", b"idna", b"hz-gb-2312", b"'", b'"', b">", b"<!--", b"\xff\xfe"]


@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=6), max_size=15), st.none() | st.text(max_size=8)
)
def test_any_bytes_give_text(pieces, label):
    body = b"".join(pieces)
    assert len(decode_html(body, label and f"text/html; charset={label}")) <= 2 * len(body)
