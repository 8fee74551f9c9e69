import csv
import io
import json
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.commands import run
from tests.support.crawling import query


def path(crawled, rest="", **parameters):
    return f"/v1/crawls/{quote(crawled.name, safe='')}{rest}?{urlencode(parameters)}"


def get(crawled, rest, **parameters):
    return crawled.server.request("GET", path(crawled, rest, **parameters))


def raw(server, path, with_token=True):
    headers = {"Authorization": f"Bearer {server.token}"} if with_token else {}
    request = Request(f"http://127.0.0.1:{server.port}{path}", headers=headers)
    with build_opener(ProxyHandler({})).open(request) as reply:
        return reply.read().decode(), reply.headers


def test_the_overview_agrees_with_the_results_view(crawled):
    rows = query(crawled.db, "SELECT * FROM results")
    finds = sum(row["is_find"] for row in rows)
    overview = get(crawled, "/overview").body
    assert [overview[name] for name in ("pages", "finds", "failed", "hosts")] == [34, finds, 1, 2]
    assert (overview["curve"][0], overview["curve"][-1]) == ([0, 0], [34, finds])
    assert [(site["name"], site["pages"]) for site in overview["sites"]] == [
        ("127.0.0.1", 33),
        ("localhost", 1),
    ]
    assert [(row["name"], row["pages"]) for row in overview["categories"]] == [
        ("Health", 32),
        ("Sports & Fitness", 1),
    ]
    assert overview["languages"] == [{"name": "en", "pages": 33, "finds": finds}]


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({}, []),
        ({"finds": "true"}, ["--finds"]),
        ({"category": "Sports & Fitness"}, ["--category", "Sports & Fitness"]),
        ({"language": "fr,English"}, ["--language", "en"]),
        ({"language": "de"}, ["--language", "de"]),
        ({"kind": "listing"}, ["--kind", "listing"]),
        ({"min_relevance": 0.5, "search": "zebra*"}, ["--min-relevance", 0.5, "--search", "zebra*"]),
        ({"since": "2001-01-01T00:00+01:00"}, ["--since", "2001-01-01"]),
        ({"since": "9000-01-01"}, ["--since", "9000-01-01"]),
    ],
)
def test_pages_and_exports_are_those_of_the_results_command(crawled, parameters, options):
    urls = [page["url"] for page in get(crawled, "/pages", limit=200, **parameters).body["pages"]]
    for file_format in ("csv", "jsonl"):
        body, _ = raw(crawled.server, path(crawled, "/export", format=file_format, **parameters))
        expected = run(
            "results", "--db", crawled.db, "--name", crawled.name, "--format", file_format, *options
        )
        assert body == expected.stdout
    assert urls == [json.loads(line)["url"] for line in body.splitlines()]


def test_an_export_is_streamed_and_has_no_formula(crawled):
    body, headers = raw(crawled.server, path(crawled, "/export", site="127.0.0.1"))
    titles = [row["title"] for row in csv.DictReader(io.StringIO(body))]
    assert (len(titles), headers["Transfer-Encoding"], headers["Cache-Control"]) == (
        33,
        "chunked",
        "no-store",
    )
    assert f"'{crawled.formula}" in titles


@pytest.mark.parametrize(
    ("rest", "parameters", "cause"),
    [
        ("/pages", {"limit": "201"}, "limit"),
        ("/pages", {"offset": "9" * 30}, "offset"),
        ("/pages", {"min_relevance": "nan"}, "min_relevance"),
        ("/pages", {"since": "0001-01-01T00:00+05:00"}, "since"),
        ("/pages", {"finds": "maybe"}, "finds"),
        ("/pages", {"language": "Klingon"}, "Unknown language"),
        ("/export", {"search": '"*"'}, "no word"),
        ("/export", {"format": "xlsx"}, "format"),
        ("/why", {"url": "javascript:1"}, "url"),
    ],
)
def test_a_bad_parameter_is_named(crawled, rest, parameters, cause):
    answer = get(crawled, rest, **parameters)
    assert answer.status == 400
    assert cause in answer.body["message"]


def test_the_data_needs_the_token_and_a_crawl(crawled):
    request, nobody = crawled.server.request, {"Authorization": None}
    assert request("GET", "/v1/crawls", headers=nobody).status == 401
    for method, rest in [("DELETE", ""), *(("GET", f"/{x}") for x in ("overview", "pages", "why", "export"))]:
        assert request(method, path(crawled, rest), headers=nobody).status == 401
        assert request(method, f"/v1/crawls/unknown{rest}").status == 404


def test_the_page_is_open_and_locked_down(crawled):
    _, headers = raw(crawled.server, "/results", with_token=False)
    assert headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert crawled.server.request("GET", "/results/..%2F__init__.py").status == 404
