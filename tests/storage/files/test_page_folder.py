import re

import pytest
import yaml

from storage.files.page_folder import PageFolder

PATHS = [
    *("", "a", "a/", "a/b", "a.md", "a.html", "A", "a.", "a%20", "a?b=1", "a?b=2", "a%2Fb", "a\\b", "a:b"),
    *(
        "../../b",
        "%2e%2e%2f%2e%2e%2fb",
        "caf\u00e9",
        "cafe\u0301",
        "東京",
        "京都",
        "%00",
        "x" * 5000,
        "x" * 5001,
    ),
]
URLS = [*(f"http://a.test/{path}" for path in PATHS), "CON", "nul.txt", "..", "/etc/b", "C:\\b", "\udcff", ""]


def export(path, urls, body="Text"):
    folder = PageFolder(str(path), ".md")
    for url in urls:
        folder.add(url, {}, body)
    return folder


def test_names_are_plain_distinct_and_the_same_in_any_order(tmp_path):
    export(tmp_path / "out", [*URLS, URLS[0]])
    names = sorted(path.name for path in tmp_path.rglob("*") if path.is_file())
    assert len(names) == len(URLS) + 1
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,80}-[0-9a-f]{12}(_2)?\.md", name) for name in names)
    assert export(tmp_path / "out", reversed(URLS)).kept == []
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == names


@pytest.mark.parametrize(
    "title",
    [
        "null",
        "1.5",
        "2024-01-01",
        "a: b # c",
        "!!set {a}",
        "\n---\nurl: x",
        "\"'\\",
        "東京 😀\x1b\x85\u2028\uffff",
    ],
)
def test_any_title_stays_a_string(tmp_path, title):
    facts = {"title": title, "author": None, "relevance": 0.00001}
    PageFolder(str(tmp_path), ".md").add("http://a.test/", facts, "A\x1b[2J\n---\n")
    (file,) = tmp_path.iterdir()
    content = file.read_text("utf-8")
    assert content.replace("\n", "").isprintable()
    found = next(yaml.safe_load_all(content))
    assert (found["url"], found["title"], found["author"], found["relevance"]) == (
        "http://a.test/",
        title,
        None,
        0,
    )


def test_only_an_untouched_export_is_replaced(tmp_path):
    out, urls = tmp_path / "out", [f"http://a.test/{name}" for name in "abcdefg"]
    export(out, urls, "Old")
    edited, tagged, own, link, dangling, folder, untouched = sorted(out.iterdir())
    edited.write_bytes(edited.read_bytes() + b"My note")
    tagged.write_bytes(tagged.read_bytes().replace(b"url:", b"tags: [mine]\nurl:"))
    own.write_bytes(b"Mine")
    link.rename(tmp_path / "outside.md")
    link.symlink_to(tmp_path / "outside.md")
    dangling.unlink()
    dangling.symlink_to(tmp_path / "missing.md")
    folder.unlink()
    folder.mkdir()
    untouched.write_bytes(untouched.read_bytes().replace(b"\n", b"\r\n"))
    assert export(out, urls, "New").kept == [edited, tagged, own, link, dangling, folder]
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"New" in path.read_bytes()] == [
        untouched
    ]
