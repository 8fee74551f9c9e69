"""Crawls that meet PDFs and plain text."""

import random
import time
from datetime import UTC, datetime

import pytest
from sqlalchemy import text as sql

from classifier.errors import InputError
from classifier.formats.pdf import MAX_PDF_BYTES
from crawler.options import CrawlOptions
from crawler.web.limits import MAX_REPLY_BYTES
from storage.files.sources import read_sources
from storage.store import open_store
from storage.tables import crawls
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import HEALTH, SPORT, crawl, distinct, health, query, results, sport
from tests.support.pdf import SCAN, pdf, pdf_of_pages, served
from tests.support.site import Reply, html, redirect

BIRDS = """heron egret bittern curlew redshank lapwing avocet godwit snipe teal wigeon shelduck gannet puffin
guillemot razorbill kittiwake fulmar tern plover dunlin sandpiper grebe cormorant osprey kingfisher warbler"""
ON_BIRDS = (
    "Volunteers counted the {} nests in each breeding colony of the estuary",
    "The {} population of the wetland has fallen since the last bird survey",
    "Ringed {} chicks fledged in June, and migrate south in winter",
    "Predators took many eggs, so the reserve fenced the {} nesting habitat",
    "Flocks of {} feed with other wading birds on the marsh at low tide",
    "Conservation of this bird species depends on reed beds where the {} roosts",
    "Ornithologists recorded {} plumage, wing length and clutch size",
    "Breeding pairs of {} returned to the coast with the spring migration",
)
OFFICES = "payroll pension parking procurement insurance audit lease invoice tax mortgage budget loan"
ON_MONEY = (
    "The finance committee approved the {} accounts for the fiscal year",
    "Staff must submit each {} form to the office before the deadline",
    "Interest rates raised the cost of the {} contract by four percent",
    "The auditor reviewed {} payments, assets and liabilities",
    "Shareholders asked the board about {} revenue and expenses",
    "A new {} policy applies to all employees and suppliers",
)


def prose(sentences, name):
    draw = random.Random(name)
    return [". ".join(draw.sample(sentences, 4)).replace("{}", name) + "." for _ in range(4)]


def landing_page(title, text, target):
    return html(title, text, [(target, "Download (PDF, 2 MB)")], menu=[("/", "Home"), ("/office", "Office")])


def reports_site():
    """The pages, and the paths of the 27 wanted reports. Twelve are PDFs, six with landing pages."""
    pages, wanted, entries, papers = {}, set(), [], []
    for n, bird in enumerate(BIRDS.split()):
        title, text = f"{bird.title()} breeding survey", prose(ON_BIRDS, bird)
        entry = path = f"/reports/{bird}" if n < 15 else f"/files/{n}.pdf" if n % 3 else f"/get?id={n}"
        kind = "application/pdf" if n % 3 else "application/octet-stream"
        pages[path] = html(title, " ".join(text)) if n < 15 else served(pdf(*text, heading=title), kind)
        if n >= 21:
            entry = f"/publications/{n}"
            heading = title if n % 2 else f"Research report {n}"
            pages[entry] = landing_page(heading, "Reference RR-2. Printed copies cost £5." * (n > 23), path)
        wanted.add(path)
        entries.append((entry, title))
    for n, office in enumerate(OFFICES.split()):
        title, text = f"{office.title()} accounts", prose(ON_MONEY, office)
        pages[f"/office/{office}"] = html(title, " ".join(text), [(f"/files/{office}.pdf", "Download")])
        pages[f"/files/{office}.pdf"] = served(pdf(*reversed(text), heading=title))
        papers.append((f"/office/{office}" if n % 3 else f"/files/{office}.pdf", title))
    pages["/reports"] = html("Bird surveys", "", entries)
    pages["/office"] = html("Office", "", papers)
    pages["/"] = html("Coast Trust", "", [("/reports", "Bird surveys"), ("/office", "Office"), *papers[:3]])
    return pages, wanted


def documents(db, *arguments):
    rows = json_lines(run("documents", "--db", db, "--format", "jsonl", *arguments).stdout)
    return {"/" + row["url"].split("/", 3)[3]: row for row in rows}


def finds(db):
    return {path for path, row in results(db).items() if row["is_find"]}


def why(db, url):
    return json_lines(run("why", url, "--db", db, "--format", "jsonl").stdout)[0]


def report(*links, **options):
    return pdf(distinct(HEALTH), *links, heading="Treating disease", **options)


def test_every_report_is_found_whether_it_is_a_page_or_a_pdf(db, site):
    site.pages, wanted = reports_site()
    crawl(db, site.url(), topic=(), about="bird surveys")
    assert wanted <= finds(db) and len(wanted) == 27
    relevances = {path: row["relevance"] for path, row in results(db).items()}
    assert relevances["/files/payroll.pdf"] < min(map(relevances.get, wanted))
    assert len(site.paths) == len(set(site.paths))
    assert "/files/pension.pdf" not in site.paths  # Its page says enough to rule it out.
    assert "/files/mortgage.pdf" not in site.paths  # A listing is no landing page.
    listed = documents(db)
    assert {path for path in wanted if path not in listed or not listed[path]["is_read"]} == {
        path for path in wanted if path.startswith("/reports/")
    }
    judged = [(path, row["relevance"]) for path, row in listed.items() if row["is_read"]]
    assert judged == sorted(((path, relevances[path]) for path, _ in judged), key=lambda pair: -pair[1])
    assert listed["/files/pension.pdf"]["reason"] == "No page whose links are followed leads to it."
    assert listed["/files/22.pdf"]["anchor"].startswith("Download (PDF, 2 MB): Research report 22")
    assert why(db, site.url("/files/22.pdf"))["reason"].startswith("A page offers it as its download.")

    assert run("rescore", "--db", db, "--about", "finance accounts").exit_code == 0
    assert "/files/payroll.pdf" in finds(db) and not finds(db) & wanted


def test_each_document_is_read_or_gets_its_reason(db, site, tmp_path):
    twin = report(Author="Ada Heron")
    read = {
        "/a.pdf": served(report(("Vaccine trials", "/deep"), f"See {site.url('/spelt')} too.")),
        "/one.pdf": served(twin),
        "/two.pdf": served(twin, "text/html"),
        "/owner.pdf": served(report(user_password="")),
        "/large": served(report(padding=MAX_REPLY_BYTES), None),
        "/moved.pdf": redirect("/there.pdf"),
        "/notes.txt": served(f"Fever notes\n\n{distinct(HEALTH)}".encode(), "text/plain"),
    }
    unread = {
        "/scan.pdf": (served(pdf_of_pages([SCAN])), "scanned"),
        "/locked.pdf": (served(report(user_password="secret")), "locked"),
        "/half.pdf": (served(twin[:900]), "cut short"),
        "/huge": (served(iter([twin * 2]), **{"Content-Length": MAX_PDF_BYTES + 1}), "too large"),
        "/error.pdf": (served(html("Not found").encode()), "an HTML page in its place"),
        "/gone.pdf": (Reply(status=404), "HTTP 404"),
        "/app.js": (served(b"let fever = 1;", "text/plain"), "looks like code or data"),
        "/secret.pdf": (served(twin), "robots.txt"),
        "/table.xls": (served(b""), "does not read"),
    }
    site.pages = read | {path: reply for path, (reply, _) in unread.items()}
    site.pages |= {
        "/": health(*site.pages, "http://localhost:9/far.pdf"),
        "/robots.txt": served(b"User-agent: *\nDisallow: /secret", "text/plain"),
        "/there.pdf": served(report()),
        "/deep": health(),
        "/spelt": health(),
    }
    summary = crawl(db, site.url(), warc=str(tmp_path / "a.warc.gz"))
    rows, listed = results(db), documents(db)
    assert summary.stop_reason == "finished" and summary.pages == len(site.paths) - 1
    assert set(listed) == {*read, *unread, "/far.pdf"} and "scope" in listed["/far.pdf"]["reason"]
    for path in read:
        assert (rows[path]["category"], listed[path]["is_read"], listed[path]["reason"]) == (
            "Health",
            1,
            None,
        )
    for path, (_, cause) in unread.items():
        assert not listed[path]["is_read"] and cause in listed[path]["reason"], path
    assert "scanned" in rows["/scan.pdf"]["reason"] and "too large" in rows["/huge"]["reason"]
    assert {"/deep", "/spelt"} <= finds(db) and len({"/one.pdf", "/two.pdf"} & finds(db)) == 1
    assert (rows["/two.pdf"]["content_type"], rows["/two.pdf"]["author"]) == ("application/pdf", "Ada Heron")
    assert not {"/secret.pdf", "/table.xls"} & set(site.paths)
    archived = {row.url: row.page().title for row in read_sources([tmp_path / "a.warc.gz"])}
    assert (archived[site.url("/large")], archived[site.url("/notes.txt")]) == (
        "Treating disease",
        "Fever notes",
    )


def test_a_crawl_of_the_first_release_lists_until_it_is_told_to_read(db, site):
    site.pages = {
        "/": health("/a.pdf", "/get", "/sport"),
        "/sport": sport("/table.pdf"),
        "/a.pdf": served(report(), ETag='"1"'),
        "/get": served(report()),
    }
    name = crawl(db, site.url(), documents="list").name
    with open_store(str(db)) as store, store.session() as session, session.transaction():
        (options,) = query(db, "SELECT options FROM _crawls")[0].values()
        assert ', "documents": "list"' in options
        session.execute(crawls.update().values(options=options.replace(', "documents": "list"', "")))
    crawl(db, site.url())
    crawl(db, name=name, refresh=True)
    assert "/a.pdf" not in site.paths and results(db)["/get"]["category"] is None
    assert [why(db, site.url(path))["remedy"] for path in ("/a.pdf", "/get")] == [["--documents", "read"]] * 2

    crawl(db, name=name, documents="read")
    assert {"/a.pdf", "/get"} <= finds(db)
    assert why(db, site.url("/table.pdf"))["held_for"] == "topic"

    # Times are kept to the second, so all so far is moved into the past.
    with open_store(str(db)) as store, store.session() as session, session.transaction():
        for table, column in (
            ("_frontier", "first_seen_at"),
            ("_fetches", "first_seen_at"),
            ("_pages", "changed_at"),
        ):
            session.execute(sql(f"UPDATE {table} SET {column} = '2001-01-01T00:00:00Z' WHERE {column} > ''"))
    site.pages |= {
        "/": health("/a.pdf", "/get", "/new.pdf"),
        "/a.pdf": lambda hit: Reply(status=304 if hit.headers.get("If-None-Match") == '"1"' else 500),
        "/get": served(report()),
        "/new.pdf": served(report()),
    }
    news = crawl(db, name=name, refresh=True).refresh
    assert (news.new_finds, news.changed, news.unchanged, news.failed) == (1, 2, 1, 0)
    assert set(documents(db, "--since", "1d")) == {"/new.pdf", "/get"}
    assert set(documents(db, "--since", "2000-01-01")) == {"/new.pdf", "/get", "/a.pdf", "/table.pdf"}
    assert documents(db)["/new.pdf"]["first_seen_at"].startswith(str(datetime.now(UTC).year))
    assert_refused(run("documents", "--db", db, "--since", "soon"), "is not a date")


def test_seeds_and_examples_can_be_pdfs(db, site, tmp_path):
    site.pages = {
        "/seed.pdf": served(report(("Fever", "/fever"), ("Football", "/sport"))),
        "/like": served(report()),
        "/fever": health(),
        "/sport": sport(),
        "/cited": health(),
    }
    (reading_list := tmp_path / "list.pdf").write_bytes(
        report(("Vaccines", site.url("/cited")), ("Annex", "b.pdf"))
    )
    (unlike := tmp_path / "sport.pdf").write_bytes(pdf(SPORT))
    crawl(
        db,
        site.url("/seed.pdf"),
        str(reading_list),
        topic=(),
        like=(site.url("/like"),),
        unlike=(str(unlike),),
    )
    assert finds(db) == {"/seed.pdf", "/fever", "/cited"}
    with pytest.raises(InputError, match="give it to --like"):
        crawl(db, seeds_file=str(unlike))
    with pytest.raises(InputError, match="There is no file"):
        crawl(db, "missing.pdf")


def test_the_spider_takes_the_option():
    assert CrawlOptions.from_arguments({"documents": "list"}).plan({}).documents == "list"
    with pytest.raises(InputError, match="documents must be one of read, list"):
        CrawlOptions.from_arguments({"documents": "all"})


def test_saved_pdfs_are_trained_on_and_classified(tmp_path, site):
    for label, sentences, names in (("birds", ON_BIRDS, BIRDS), ("money", ON_MONEY, OFFICES)):
        (folder := tmp_path / "pages" / label).mkdir(parents=True)
        for name in names.split()[:6]:
            (folder / f"{name}.PDF").write_bytes(pdf(*prose(sentences, name), heading=name))
    assert run("train", tmp_path / "pages", "-o", tmp_path / "model").exit_code == 0
    (tmp_path / "scan.pdf").write_bytes(pdf_of_pages([SCAN]))
    site.pages = {"/get": served(pdf(*prose(ON_BIRDS, "stork"), heading="Stork survey", Author="Ada Heron"))}
    sources = site.url("/get"), tmp_path / "scan.pdf"
    result = run("classify", *sources, "--model", tmp_path / "model", "--markdown", "--delay", 0)
    fetched, scanned = json_lines(result.stdout)
    assert (fetched["category"], fetched["author"]) == ("birds", "Ada Heron")
    assert fetched["markdown"].startswith("# Stork survey\n\n")
    assert result.exit_code == 2 and "is scanned" in scanned["reason"]


def test_a_large_pdf_earns_time_as_it_arrives(db, site, monkeypatch):
    monkeypatch.setattr("crawler.web.bodies.PDF_SECONDS_PER_MIB", 600)
    data = report(padding=1 << 20)

    def with_a_stall():
        yield data[:-100]
        time.sleep(1.2)
        yield data[-100:]

    site.pages = {"/a.pdf": lambda _: served(with_a_stall())}
    crawl(db, site.url("/a.pdf"), settings={"DOWNLOAD_TIMEOUT": "1"})
    assert finds(db) == {"/a.pdf"}
