import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage.files.formats import bookmarks
from storage.files.sources import read_sources
from tests.support.sources import rows_of


def export(*items):
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(items)}</DL>".encode()


def folder(name, *items, mark=""):
    return f"<DT><H3 {mark}>{name}</H3>\n<DL><p>\n{''.join(items)}</DL><p>\n"


def link(url):
    return f'<DT><A HREF="{url}">Title</A>\n'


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


def chrome():
    def folder(name, *children):
        return {"children": children, "name": name, "type": "folder"}

    def link(url):
        return {"name": "Title", "type": "url", "url": url}

    roots = {
        "bookmark_bar": folder(
            "Leiste", link("http://a.test/"), folder("Dev", folder("Deep", link("http://b.test/")))
        ),
        "other": folder(
            "Andere", folder("Imported", folder("Café", link("chrome://x"), link("http://c.test/")))
        ),
        "sync_transaction_version": "1",
        "trash": folder("Papierkorb", link("http://d.test/")),
    }
    return json.dumps({"checksum": "0a", "roots": roots, "version": 1}, indent=3).encode()


def firefox():
    def folder(name, *children, **root):
        return {"title": name, "index": 0, "type": "text/x-moz-place-container", **root, "children": children}

    def link(url):
        return {"title": "Title", "type": "text/x-moz-place", "uri": url}

    menu = [link("http://a.test/"), folder("Dev", folder("Deep", link("http://b.test/")))]
    other = folder(
        "Café", link("place:sort=8"), {"type": "text/x-moz-place-separator"}, link("http://c.test/")
    )
    roots = [
        folder("menu", *menu, root="bookmarksMenuFolder"),
        folder("tags", folder("tag", link("http://b.test/")), root="tagsFolder"),
        folder("unfiled", other, root="unfiledBookmarksFolder"),
    ]
    return json.dumps(folder("", *roots, root="placesRoot"), separators=",:").encode()


@pytest.mark.parametrize(("name", "data"), [("Bookmarks", chrome()), ("a.json", firefox())], ids=["C", "F"])
def test_json_bookmarks(read, name, data):
    assert [(row.url, row.label, row.title, row.place.line) for row in read(name, data)] == [
        ("http://a.test/", None, "Title", 1),
        ("http://b.test/", "Dev", "Title", 2),
        ("http://c.test/", "Café", "Title", 4),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonlz4", b"mozLz40\0\x10\0\0\0", "Export Bookmarks to HTML"),
        ("Bookmarks", chrome()[:-40], "damaged or cut short"),
        ("Bookmarks", chrome().replace(b'"Title"', b"5"), "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, name, data, cause):
    (row,) = read(name, data)
    assert cause in row.problem


def test_the_samples(corpora):
    samples = corpora / "samples"
    for name, count, dev in (("firefox", 21, 9), ("chromium", 18, 7), ("internet_explorer_11", 27, 12)):
        rows = list(read_sources([samples / "bookmarks" / f"{name}_nested.htm"]))
        assert (sum(row.needs_fetch for row in rows), Counter(row.label for row in rows)["Dev"]) == (
            count,
            dev,
        )
