import gzip

from fastwarc.warc import ArchiveIterator, WarcRecordType

from crawler.inputs import read_examples, read_seeds
from crawler.options import CrawlOptions
from storage.files.sources import read_sources
from tests.support.crawling import crawl, gallery, health, query, results, sport
from tests.support.site import Reply


def test_on_topic_replies_are_kept_across_runs_and_read_back(site, db, tmp_path):
    path, body = tmp_path / "kept.warc.gz", health().encode()
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "id=secret"}
    site.pages |= {
        "/": health("/thin", "/packed", "/sport"),
        "/thin": gallery("/a", "/b", "/c"),
        "/packed": Reply(gzip.compress(body), headers=headers),
        "/sport": sport(),
        **{name: health() for name in ("/a", "/b", "/c")},
    }
    crawl(db, site.url(), topic=(), name="kept", warc=str(path), max_pages=2)
    first = path.read_bytes()
    crawl(db, topic=(), name="kept", max_pages=20)
    assert path.read_bytes().startswith(first)

    on_topic = sorted(row["url"] for row in results(db).values() if row["on_topic"])
    assert {site.url(), site.url("/thin"), site.url("/packed")} <= set(on_topic)
    assert site.url("/sport") not in on_topic
    assert sorted(row.url for row in read_sources([path])) == on_topic
    assert not query(db, "SELECT id FROM _replies")
    assert b"secret" not in gzip.decompress(path.read_bytes())
    bodies = {}
    with path.open("rb") as file:
        for record in ArchiveIterator(file, WarcRecordType.response, verify_digests=True):
            bodies[record.headers["WARC-Target-URI"]] = stored = record.reader.read()
            assert int(record.http_headers["Content-Length"]) == len(stored)
            assert "Content-Encoding" not in record.http_headers
    assert (sorted(bodies), bodies[site.url("/packed")]) == (on_topic, body)

    before, hits = (db.read_bytes(), set(tmp_path.iterdir())), len(site.hits)
    for source, urls in ((path, on_topic), (db, sorted(map(site.url, site.pages)))):
        assert sorted(read_seeds(CrawlOptions(seeds_file=str(source)))) == urls
        assert sorted(page.url for page in read_examples([str(source)], 0)) == urls
    assert ((db.read_bytes(), set(tmp_path.iterdir())), len(site.hits)) == (before, hits)


def test_bookmarks_are_seeds_and_examples_though_one_is_dead(site, tmp_path):
    site.pages["/"] = health()
    urls = (site.url("/dead"), site.url())
    links = "".join(f'<DT><A HREF="{url}">Link</A>\n' for url in urls)
    (path := tmp_path / "bookmarks.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{links}</DL>")
    assert read_seeds(CrawlOptions(seeds_file=str(path))) == urls
    assert [page.url for page in read_examples([str(path)], 0)] == [site.url()]
