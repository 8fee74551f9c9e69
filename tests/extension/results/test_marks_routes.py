from urllib.parse import quote, urlencode

from tests.support.crawling import crawl, query


def crawl_path(name, rest=""):
    return f"/v1/crawls/{quote(name, safe='')}{rest}"


def post(marked, rest, **body):
    return marked.server.request("POST", crawl_path(marked.name, rest), body)


def marks(marked):
    rows = query(marked.db, "SELECT url, mark FROM results WHERE crawl = ? AND mark NOTNULL", marked.name)
    return {row["url"]: row["mark"] for row in rows}


def pages_at(marked, url):
    return marked.server.request("GET", f"/v1/marks?{urlencode({'url': url})}").body["pages"]


def test_a_mark_says_what_it_changed_and_is_undone_once(marked):
    url = marked.url("/sport")
    change = post(marked, "/marks", wanted=[f"{url}#part"]).body
    assert url in change["gained"]
    assert change["finds"] == marked.server.request("GET", crawl_path(marked.name, "/overview")).body["finds"]
    assert marks(marked) == {url: "wanted"}

    second = post(marked, "/marks", unwanted=[url]).body
    assert url in second["lost"]
    assert url in post(marked, "/undo", undo=second["undo"]).body["gained"]
    assert marks(marked) == {url: "wanted"}
    assert post(marked, "/undo", undo=second["undo"]).status == 404
    post(marked, "/marks", clear=[url])
    assert marks(marked) == {}


def test_a_url_leads_to_its_page_in_each_crawl_that_judged_it(marked):
    post(marked, "/marks", unwanted=[marked.url("/old")])
    latest = pages_at(marked, marked.url("/old"))[0]
    assert (latest["crawl"], latest["mark"], latest["is_find"]) == (marked.name, "unwanted", False)
    assert pages_at(marked, marked.url("/gone")) == pages_at(marked, marked.url("/unknown")) == []


def test_bad_input_is_named_and_marks_nothing(marked):
    good = marked.url("/sport")
    for rest, body, status, cause in [
        ("/marks", {"wanted": [good, marked.url("/unknown")]}, 422, "/unknown"),
        ("/marks", {"wanted": [good, marked.url("/gone")]}, 422, "/gone"),
        ("/marks", {"wanted": [good], "unwanted": [good]}, 422, "both"),
        ("/marks", {"wanted": [good, "javascript:1"]}, 400, '"wanted"'),
        ("/marks", {"clear": good}, 400, '"clear"'),
        ("/marks", {}, 400, "Give a URL"),
        ("/questions", {"count": 0}, 400, '"count"'),
        ("/questions", {"skip": [1]}, 400, '"skip"'),
        ("/audit/skip", {}, 400, '"url"'),
        ("/undo", {}, 400, '"undo"'),
    ]:
        answer = post(marked, rest, **body)
        assert (answer.status, cause in answer.body["message"]) == (status, True), answer
    assert marks(marked) == {}


def test_the_routes_need_the_token_and_a_crawl(marked):
    request, url = marked.server.request, marked.url("/sport")
    body = {"wanted": [url], "url": url, "undo": "0"}
    assert request("GET", "/v1/marks", headers={"Authorization": None}).status == 401
    posts = [("POST", rest) for rest in ("/marks", "/undo", "/questions", "/audit/questions", "/audit/skip")]
    for method, rest in [("GET", "/audit"), *posts]:
        path = crawl_path(marked.name, rest)
        assert request(method, path, body, {"Authorization": None}).status == 401
        assert request(method, path, body, {"Origin": "https://example.test"}).status == 403
        assert request(method, crawl_path("unknown", rest), body).status == 404
    assert marks(marked) == {}


def test_the_audit_hides_our_verdict_and_counts_only_its_own_answers(marked):
    def audit():
        return marked.server.request("GET", crawl_path(marked.name, "/audit")).body["audit"]

    first, second = post(marked, "/questions", count=2).body["questions"]
    assert {"url", "title", "excerpt", "words"} <= first.keys()
    (other,) = post(marked, "/questions", skip=[first["url"]]).body["questions"]
    assert first["url"] not in (second["url"], other["url"])
    post(marked, "/marks", wanted=[first["url"]])
    assert audit() is None

    sample = post(marked, "/audit/questions", count=4).body["questions"]
    assert [list(question) for question in sample] == [["url", "title", "excerpt"]] * 4
    post(marked, "/audit/skip", url=sample[0]["url"])
    post(marked, "/marks", wanted=[question["url"] for question in sample[1:]])
    found = audit()
    assert [found["finds"][name] + found["rejected"][name] for name in ("wanted", "skipped")] == [3, 1]
    assert found["precision"]["low"] < found["precision"]["estimate"] <= found["precision"]["high"]


def test_a_crawl_that_is_deleted_and_made_again_is_reviewed_afresh(marked):
    undo = post(marked, "/marks", wanted=[marked.url("/sport")]).body["undo"]
    marked.server.request("DELETE", crawl_path(marked.name))
    assert post(marked, "/questions").status == 404
    crawl(marked.db, marked.url("/0"), name=marked.name)
    assert post(marked, "/undo", undo=undo).status == 404
    assert post(marked, "/marks", unwanted=[marked.url("/0")]).body["lost"] == [marked.url("/0")]
