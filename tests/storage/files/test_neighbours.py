import json
from contextlib import closing

import pytest

from classifier.verdict import MAX_PROBES
from storage.files.neighbours import Neighbours
from storage.files.sources import read_sources


def linking_to(*targets):
    return "".join(f'<a href="{target}"><img src="x.png"></a>' for target in targets)


def write_rows(path, pages):
    path.write_text("\n".join(json.dumps({"url": url, "html": html}) for url, html in pages.items()))
    return path


def titles_linked_from_first_row(source, neighbours):
    row = next(read_sources([source]))
    return [summary.title for summary in neighbours.summaries(row, row.page().links)]


@pytest.fixture
def neighbours():
    with closing(Neighbours()) as neighbours:
        yield neighbours


@pytest.mark.parametrize("site", ["http://a.test/", "HTTP://A.test:80/x/", "file:///saved/", "s3://b/", ""])
def test_finds_later_rows_whatever_the_names(tmp_path, neighbours, site):
    names = [f"é {number}.html" for number in range(MAX_PROBES + 2)]
    pages = {site + "thin.html": linking_to("absent.html", *names)}
    pages |= {site + name: f"<title>{name}</title>" for name in names}
    source = write_rows(tmp_path / "a.jsonl", pages)
    assert titles_linked_from_first_row(source, neighbours) == names[:MAX_PROBES]


def test_rows_of_another_file_are_not_used(tmp_path, neighbours):
    thin = {"http://a.test/": linking_to("b")}
    first = write_rows(tmp_path / "1.jsonl", thin | {"http://a.test/b": "<title>B</title>"})
    second = write_rows(tmp_path / "2.jsonl", thin)
    assert titles_linked_from_first_row(first, neighbours) == ["B"]
    assert titles_linked_from_first_row(second, neighbours) == []


def test_a_saved_page_uses_the_saved_pages_that_it_links_to(tmp_path, neighbours):
    (tmp_path / "my site" / "part").mkdir(parents=True)
    for name in ("part/near.html", "up.html", "root.html", "part/index.html", "part/notes.txt"):
        (tmp_path / "my site" / name).write_text(f"<title>{name}</title>")
    thin = tmp_path / "my site" / "part" / "thin.html"
    unusable = (
        "thin.html",
        "notes.txt",
        "gone.html",
        "%00.html",
        "x" * 300 + ".html",
        "http://a.test/up.html",
    )
    thin.write_text(linking_to(*unusable, "near.html", "../up.html", "/root.html", "./"))
    expected = ["part/near.html", "up.html", "root.html", "part/index.html"]
    assert titles_linked_from_first_row(thin, neighbours) == expected
