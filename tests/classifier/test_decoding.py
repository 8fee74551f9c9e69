import codecs
import re

import pytest
import webencodings
from hypothesis import given
from hypothesis import strategies as st

from classifier.html.decoding import codec_in_markup, decode_html


def test_html5lib_cases(corpora):
    """Where the standard falls back on windows-1252, nothing is declared, and we go on to detect."""
    folder, wrong, count = corpora / "samples" / "encodings", [], 0
    for file in folder.glob("*.dat"):
        for body, label in re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", file.read_bytes(), re.DOTALL):
            found = "utf-8" if body.startswith(codecs.BOM_UTF8) else codec_in_markup(body) or "cp1252"
            count += 1
            if found != webencodings.lookup(label.decode()).codec_info.name:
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
        ("<!-- <meta charset=koi8-r> --><meta charset=latin1>", "cp1252"),
        ("<p title='<meta charset=koi8-r>'>", None),
        ("<meta name=note content='charset=koi8-r'>", None),
        (
            f"<style>{' ' * 5000}</style><meta http-equiv=Content-Type content='text/html; charset=gb2312'>",
            "gb18030",
        ),
        ("<?xml version='1.0' encoding='Shift_JIS'?><html>", "cp932"),
    ],
)
def test_only_a_real_declaration_counts(markup, codec):
    assert codec_in_markup(markup.encode()) == codec


PIECES = [b"<meta ", b"charset=", b"utf-16", b"idna", b"hz-gb-2312", b"'", b'"', b">", b"<!--", b"\xff\xfe"]


@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=6), max_size=15), st.none() | st.text(max_size=8)
)
def test_any_bytes_give_text(pieces, label):
    body = b"".join(pieces)
    assert len(decode_html(body, label and f"text/html; charset={label}")) <= 2 * len(body)
