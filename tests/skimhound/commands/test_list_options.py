import json

from tests.support.commands import run
from tests.support.crawling import gallery, health, results
from tests.support.site import Site


def test_a_crawl_takes_the_flags_that_settle_a_list_of_seeds(tmp_path):
    seeds, db = tmp_path / "seeds.csv", tmp_path / "store.db"
    with Site() as site:
        site.pages |= {"/old": health(), "/caf%C3%A9": health()}
        seeds.write_bytes(f"Before;Après\r\n{site.url('/old')};{site.url('/café')}\r\n".encode("cp1252"))
        run(
            "crawl",
            "--seeds",
            seeds,
            "--column",
            "url=après",
            "--encoding",
            "cp1252",
            "--db",
            db,
            "--delay",
            "0",
        )
    assert list(results(db)) == ["/caf%C3%A9"]


def test_linked_rows_are_read_by_the_same_columns(tmp_path):
    rows = [
        {"url": "http://a.test/", "source": gallery("/ill")},
        {"url": "http://a.test/ill", "source": health()},
    ]
    (file := tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first = json.loads(run("classify", file, "--column", "html=source", "--json").stdout.splitlines()[0])
    assert (first["method"], first["category"]) == ("links", "Health")
