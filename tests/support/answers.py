"""The site of one real crawl, and ways to ask the copy of its store in the current folder."""

import sqlite3
from contextlib import closing

from tests.support.commands import json_lines, run
from tests.support.crawling import HEALTH, gallery, health, query, results, sport
from tests.support.health_site import ARTICLE_TEXT
from tests.support.site import Reply, html, redirect

DB = "skimhound.db"
FRIEND = "http://localhost:9/clinic"
SPORTS = "Sports & Fitness"
ENTRIES = [
    ("/malaria", "Malaria disease symptoms and treatment"),
    ("/asia", "Vaccine dose for patients with infection"),
    ("/copy", "Medical therapy for chronic disease"),
]


def site_pages():
    malaria = html("Malaria", ARTICLE_TEXT, [(FRIEND, "Malaria clinic"), ("/deep", "Fever treatment")])
    links = [*ENTRIES, "/list", "/sport", "/gallery", "/data", "/old", "/secret", "/gone", FRIEND]
    return {
        "/robots.txt": Reply("User-agent: *\nDisallow: /secret", content_type="text/plain"),
        "/": health(*links, ("/report.docx", "Vaccine report"), menu=["http://127.0.0.3:9/footer"]),
        "/malaria": malaria,
        "/copy": malaria,
        "/asia": html(
            "Clinics", HEALTH + "Café Straße, C++. 東京の病院で糖尿病を治療する。我们用Python研究疫苗。"
        ),
        "/list": html("Disease", "", ENTRIES),
        "/deep": health() + '<a rel="nofollow" href="/advert">advert</a>',
        "/sport": sport(("/match", "Football match"), "http://127.0.0.4:9/", ("/table.xls", "League table")),
        "/match": sport(),
        "/gallery": gallery("/malaria", "/deep"),
        "/data": Reply(b"%PDF-1.7", content_type="application/pdf"),
        "/old": redirect("/new"),
        "/new": health(),
    }


def rows(*arguments):
    result = run(*arguments, "--format", "jsonl")
    assert result.exit_code == 0, result.stderr
    return json_lines(result.stdout)


def paths(*arguments):
    return ["/" + row["url"].split("/", 3)[3] for row in rows(*arguments)]


def marks():
    return {path: row["mark"] for path, row in results(DB).items() if row["mark"]}


def why(url):
    (answer,) = rows("why", url)
    return answer


def execute(sql, *parameters):
    with closing(sqlite3.connect(DB)) as store, store:
        store.execute(sql, parameters)


def dump():
    return [query(DB, f"SELECT * FROM {table}") for table in ("results", "_crawls", "_frontier")]


def crawl_name():
    return rows("crawls")[0]["name"]
