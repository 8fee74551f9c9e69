"""`why`."""

import csv
import io
from typing import get_args

from storage.crawl.rows import HeldFor, State
from tests.support.answers import (
    DB,
    ENTRIES,
    FRIEND,
    crawl_name,
    execute,
    why,
)
from tests.support.commands import assert_refused, run
from tests.support.crawling import HEALTH, crawl


def test_why_a_page_was_fetched(site):
    answer = why(site.url("/asia"))
    assert [(step["url"], step["anchor"]) for step in answer["path"]] == [
        (site.url(), ""),
        (site.url("/asia"), ENTRIES[1][1]),
    ]
    assert answer["rank"] > 0
    assert set(answer["link_words"]) & set(ENTRIES[1][1].split())
    assert set(answer["page_words"]) & set(HEALTH.split())
    assert "a find" in answer["reason"]
    assert "deciding words" in run("why", site.url("/asia")).stdout
    output = run("why", site.url("/asia"), "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(output)))["reason"] == answer["reason"]
    assert "listing" in why(site.url("/list"))["reason"]
    assert why(site.url("/gone"))["state"] == "failed"
    assert why(site.url("/new"))["url"] == site.url("/old")


def test_why_not(site):
    for url, held_for, remedy in (
        (site.url("/match"), "topic", ["--tunnel", "1"]),
        (FRIEND, "scope", ["--scope", "web"]),
        ("http://127.0.0.4:9/", "scope", ["--scope", "web", "--tunnel", "1"]),
        (site.url("/secret"), "robots", None),
        (site.url("/report.docx"), "document", None),
        (site.url("/advert"), "nofollow", [site.url("/advert")]),
        (site.url("/never"), None, [site.url("/never")]),
    ):
        answer = why(url)
        assert (answer["held_for"], answer["remedy"]) == (held_for, remedy), url
    assert "off topic" in why(site.url("/sport"))["links_reason"]
    assert f"skimhound crawl --name {crawl_name()} --tunnel 1" in run("why", site.url("/match")).stdout
    assert_refused(run("why", "ftp://x/"), "not an http")
    crawl(DB, name=crawl_name(), tunnel=1)
    assert why(site.url("/match"))["state"] == "fetched"


def test_why_names_the_budget_and_the_depth(site):
    crawl(DB, site.url("/malaria"), name="short", max_depth=0)
    assert why(site.url("/deep"))["remedy"] == why(site.url("/malaria"))["remedy"] == ["--max-depth", "1"]
    crawl(DB, name="short", max_depth=1, max_pages=1)
    assert (why(site.url("/deep"))["state"], why(site.url("/deep"))["remedy"]) == (
        "queued",
        ["--max-pages", "2"],
    )


def test_why_names_the_pattern(site):
    crawl(DB, site.url("/malaria"), name="picky", exclude=("never", "de+p"))
    answer = why(site.url("/deep"))
    assert (answer["reason"], answer["remedy"]) == ("It matches --exclude de+p.", ["--exclude", ""])
    crawl(DB, name="picky", exclude=("",))
    assert why(site.url("/deep"))["state"] == "fetched"


def test_why_takes_other_spellings(site):
    address = site.origin.removeprefix("http://")
    for typed in (
        f"{address}/asia#top",
        f"https://{address}/Asia/",
        f"{address}/asia/index.html?utm_source=x",
    ):
        assert why(typed)["url"] == site.url("/asia")


def test_every_fate_has_a_reason_of_its_own(site):
    fates = [("held", held_for) for held_for in get_args(HeldFor)]
    fates += [(state, None) for state in get_args(State) if state not in ("held", "done", "waiting")]
    reasons = set()
    for fate in fates:
        execute("UPDATE _frontier SET state = ?, held_for = ? WHERE url = ?", *fate, site.url("/match"))
        reasons.add(why(site.url("/match"))["reason"])
    assert len(reasons) == len(fates)
