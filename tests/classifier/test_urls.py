from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from classifier.urls import (
    as_linked,
    host_of,
    login_of,
    looks_like_document,
    normalize_url,
    origin_of,
    resolve_url,
    user_url,
)


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("HTTP://Example.TEST:80", "http://example.test/"),
        ("https://example.test.:443/a/./b/../c#part", "https://example.test/a/c"),
        ("http://a.test/x?utm_source=n&p=2&fbclid=1", "http://a.test/x?p=2"),
        ("http://a.test/x;jsessionid=AB12?sid=42", "http://a.test/x?sid=42"),
        ("http://a.test/?sid=" + "a1" * 16, "http://a.test/"),
        ("http://a.test/caf%c3%a9/é %7e%2f", "http://a.test/caf%C3%A9/%C3%A9%20~%2F"),
        ("http://bücher.test/", "http://xn--bcher-kva.test/"),
        ("http://user:secret@a.test/", "http://a.test/"),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
        ("http://0x7f.1:8000/", "http://127.0.0.1:8000/"),
        ("http://2130706433/", "http://127.0.0.1/"),
        ("http://[0:0::1]:81", "http://[::1]:81/"),
        ("http://a.test/%2e%2E/b", "http://a.test/b"),
    ],
)
def test_a_url_has_one_spelling(url, normal):
    assert normalize_url(url) == normal


@pytest.mark.parametrize(
    "url",
    [
        "",
        "http://",
        "file:///etc/x",
        "ftp://a.test/",
        "http://a b/",
        "http://a.test:99999/",
        "http://[::/",
        "http://1.2.3.4.5/",
    ],
)
def test_malformed_urls_and_other_schemes_are_none(url):
    assert normalize_url(url) is None


@given(st.text("ab.:/\\?#&=%2e5F@[] \n\x00é;-_0x", max_size=30))
def test_normalising_twice_changes_nothing(rest):
    for url in (normalize_url("http://" + rest), resolve_url("http://a.test/b/c?d", rest)):
        if url:
            assert normalize_url(url) == url
            assert url.isascii() and url.startswith(origin_of(url) + "/") and host_of(url)


@given(
    st.lists(st.sampled_from(["a", "b.html", ".", ".."]), max_size=5),
    st.sampled_from(["", "/"]),
    st.sampled_from(["", "?q=1", "#f"]),
)
def test_resolving_agrees_with_the_standard_library(segments, start, end):
    base, href = "http://a.test/one/two/page?x=1", start + "/".join(segments) + end
    assert resolve_url(base, href) == normalize_url(urljoin(base, href))


def test_a_page_without_an_address_keeps_only_absolute_links():
    assert resolve_url("saved.html", "next.html") is None
    assert resolve_url("saved.html", "https://a.test") == "https://a.test/"


def test_typed_urls_get_a_scheme():
    assert user_url(" example.test/a ") == "https://example.test/a"
    assert user_url("localhost:8000") == "http://localhost:8000/"
    assert user_url("127.0.0.1:8000/x") == "http://127.0.0.1:8000/x"


@pytest.mark.parametrize("text", ["ftp://a.test", "not a url", "http://", "/a/b", ""])
def test_a_bad_typed_url_is_named(text):
    with pytest.raises(InputError, match=repr(text)):
        user_url(text)


def test_documents_are_told_by_the_path_alone():
    assert looks_like_document("http://a.test/report.PDF?v=2")
    assert not looks_like_document("http://a.zip/")
    assert not looks_like_document("http://a.test/view?file=report.pdf")


@given(
    st.sampled_from(["a.test", "a.test:80", "a.test:8000", "a.test.", "0x7f.1", "a..test"]),
    st.text("ab./:;@=-~%?\t", max_size=8),
)
def test_a_url_that_looks_normal_is_read_as_any_other(host, path):
    assert normalize_url(f"http://{host}/{path}") == normalize_url(f"HTTP://{host}/{path}")


@pytest.mark.parametrize(
    ("href", "known_as", "requested"),
    [
        ("100%", "/a/100%25", "/a/100%"),
        ("?q=it's|é&&utm_term=1", "/a/b?q=it's%7C%C3%A9", "/a/b?q=it%27s|%C3%A9&"),
        ("http:/page;jsessionid=1", "/page", "/page"),
        ("%7e%c3%a9", "/a/~%C3%A9", "/a/%7e%c3%a9"),
    ],
)
def test_a_link_is_known_as_in_the_first_release_and_requested_as_it_is_spelt(href, known_as, requested):
    url = resolve_url("http://a.test/a/b", href)
    assert (url, as_linked(url)) == (f"http://a.test{known_as}", f"http://a.test{requested}")


def test_only_a_typed_url_remembers_its_password():
    assert login_of(user_url("http://ann:p%40ss@a.test")) == "ann:p@ss"
    assert not login_of(resolve_url("http://a.test/", "http://ann:pass@a.test/?"))
