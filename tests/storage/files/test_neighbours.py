import json
import sys
from contextlib import closing
from urllib.parse import quote

import pytest

from classifier.verdict import MAX_PROBES
from storage.files.neighbours import Neighbours, saved_summaries
from storage.files.rows import OFFLINE_ORIGIN
from storage.files.sources import read_sources


def linking_to(*targets):
    return "".join(f'<a href="{target}"><img src="x.png"></a>' for target in targets)


def write_rows(path, pages):
    path.write_text("\n".join(json.dumps({"url": url, "html": html}) for url, html in pages.items()))
    return path


def titles_linked_from_first_row(source):
    rows = list(read_sources([source]))
    with closing(Neighbours()) as neighbours:
        for row in rows:
            neighbours.add(row.page().summary(row.address))
        urls = [link.url for link in rows[0].page().links]
        return [summary.title for summary in neighbours.summaries(urls, MAX_PROBES)]


@pytest.mark.parametrize("site", ["http://a.test/", "HTTP://A.test:80/x/", "file:///saved/", "s3://b/", ""])
def test_finds_later_rows_whatever_the_names(tmp_path, site):
    names = [f"é {number}.html" for number in range(MAX_PROBES + 2)]
    pages = {site + "thin.html": linking_to("absent.html", *names)}
    pages |= {site + name: f"<title>{name}</title>" for name in names}
    source = write_rows(tmp_path / "a.jsonl", pages)
    assert titles_linked_from_first_row(source) == names[:MAX_PROBES]


def test_of_rows_with_one_address_the_first_counts(tmp_path):
    pages = {
        "http://a.test/": linking_to("b"),
        "http://a.test/b#1": "<title>Z",
        "http://a.test/b#2": "<title>A",
    }
    assert titles_linked_from_first_row(write_rows(tmp_path / "a.jsonl", pages)) == ["Z"]


def test_a_saved_page_uses_the_saved_pages_that_it_links_to(tmp_path):
    (tmp_path / "my site" / "part").mkdir(parents=True)
    for name in ("part/near.html", "up.html", "root.html", "part/index.html", "part/notes.txt"):
        (tmp_path / "my site" / name).write_text(f"<title>{name}</title>")
    thin = tmp_path / "my site" / "part" / "thin.html"
    unusable = (
        "notes.txt",
        "gone.html",
        "%00.html",
        "x" * 300 + ".html",
        "http://a.test/up.html",
    )
    thin.write_text(linking_to(*unusable, "near.html", "../up.html", "/root.html", "./"))
    expected = ["part/near.html", "up.html", "root.html", "part/index.html"]
    urls = [link.url for link in next(read_sources([thin])).page().links]
    assert [summary.title for summary in saved_summaries(thin, urls, MAX_PROBES)] == expected


@pytest.mark.skipif(sys.platform == "win32", reason="no file can have these names on Windows")
@pytest.mark.parametrize("name", ["C:other.html", r"\\host\share\other.html"])
def test_a_link_that_windows_would_take_for_another_disk_is_not_opened(tmp_path, name):
    for title in (name, "plain.html"):
        (tmp_path / title).write_text(f"<title>{title}</title>")
    urls = [f"{OFFLINE_ORIGIN}/{quote(title)}" for title in (name, "plain.html")]
    assert [found.title for found in saved_summaries(tmp_path / "thin.html", urls, None)] == ["plain.html"]
