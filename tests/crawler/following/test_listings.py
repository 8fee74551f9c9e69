from pathlib import Path

import pytest

from classifier.html.parsing import parse_html
from classifier.kinds.decision import kind_of
from crawler.policy.listings import next_pages
from tests.support.crawling import crawl, health, results
from tests.support.news_site import HEALTH_STORIES, anchors, headline, layout, listing, news_site, prose
from tests.support.site import html

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}


def finds(db):
    return {path for path, row in results(db).items() if row["is_find"]}


def items(links):
    return "<ul>" + "".join(f"<li>{anchors([link])}</li>" for link in links) + "</ul>"


@pytest.mark.parametrize(
    ("seed", "teasers", "topic"),
    [
        ("/", True, {"topic": ("Health",)}),
        ("/", False, {"topic": (), "about": "disease vaccine hospital treatment"}),
        ("/health/", True, {"topic": ()}),
        ("/health/", False, {"topic": ()}),
    ],
    ids=["category", "words", "a section with teasers as the topic", "a bare section as the topic"],
)
def test_stories_are_found_behind_sections_and_lists(db, site, seed, teasers, topic):
    site.pages = news_site(teasers)
    crawl(db, site.url(seed), **topic)
    rows = results(db)
    assert finds(db) == HEALTH_STORIES
    assert all(row["is_listing"] != path.startswith("/story") for path, row in rows.items())
    assert (rows["/health/"]["on_topic"], rows["/health/page/3/"]["on_topic"]) == (1, 0)
    assert not {"/sport/page/2/", "/story/1090"} & set(rows)
    assert not any(row["is_probe"] for path, row in rows.items() if path in HEALTH_STORIES)


def test_two_dull_pages_end_a_list(db, site):
    site.pages = news_site()
    dull = [("sport", number) for number in (20, 21, 22)]
    site.pages["/health/page/4/"] = listing("Latest", dull, [("/health/page/5/", "Older posts")])
    crawl(db, site.url("/health/"))
    assert "/health/page/4/" in site.paths
    assert "/health/page/5/" not in site.paths


def test_the_one_good_link_of_a_hundred_fits_a_budget_of_three(db, site):
    links = [(f"/{n}", headline("sport", n)) for n in range(99)] + [("/99", "Vaccine against the disease")]
    site.pages = {"/": layout("Everything", items(links)), "/99": health()}
    crawl(db, site.url(), max_pages=3)
    assert len(site.paths) == 3
    assert finds(db) == {"/99"}


def test_the_next_page_comes_before_dull_entries_and_tag_pages(db, site):
    stories = [("health", 1), ("health", 2), *(("sport", n) for n in range(12))]
    tags = anchors((f"/tag/{word}", word) for word in ("vaccine", "disease", "cancer"))
    site.pages = news_site() | {
        "/": listing("Latest", stories, [("/?page=2", "Next »")]).replace("</h1>", f"</h1>{tags}")
    }
    crawl(db, site.url(), max_pages=4, settings=ONE_AT_A_TIME)
    assert set(site.paths) == {"/", "/story/0001", "/story/0002", "/?page=2"}


def test_a_site_wide_index_leads_only_to_its_best_entries_and_a_list_on_the_topic_to_all(db, site):
    index = [(f"/entry/{n}", headline("sport", n)) for n in range(1000)]
    index[500] = ("/flu", "Disease symptoms, diagnosis and treatment")
    diseases = [(f"/disease/{n}", headline("health", n)) for n in range(150)]
    site.pages = {
        "/": health("/all"),
        "/all": layout("Index", items(index)),
        "/flu": health("/diseases"),
        "/diseases": layout("Diseases", items(diseases)),
    }
    summary = crawl(db, site.url(), max_pages=4, settings=ONE_AT_A_TIME)
    assert finds(db) == {"/", "/flu"}
    assert 150 <= summary.queued < 200


HEADLINES = [(f"/{n}", headline("health", n)) for n in range(40)]
SENTENCES = [prose("health", n, 20) for n in range(8)]


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (items(HEADLINES), True),
        (
            "".join(
                f'<h2>Story</h2><p>{text} <a href="/{n}">Read more</a>' for n, text in enumerate(SENTENCES)
            ),
            True,
        ),
        (
            "".join(f'<a href="/{n}"><h2>Story</h2><p>{text}</p></a>' for n, text in enumerate(SENTENCES)),
            True,
        ),
        ("".join(f'<p><a href="/{n}">Topic {n}</a>: {text}' for n, text in enumerate(SENTENCES)), True),
        (f"<p>{prose('health', 0, 300)}</p><h2>See also</h2>{items(HEADLINES)}", False),
        (f"<p>{prose('health', 0, 50)}</p>{items(HEADLINES[:4])}", False),
        ("".join(f"<p>{SENTENCES[0][n:]} {anchors(HEADLINES[n : n + 2])} too." for n in range(30)), False),
        ("".join(f'<p><a href="/user/{n}">Anna{n}</a><p>{text}' for n, text in enumerate(SENTENCES)), False),
        ("", False),
    ],
    ids=["index", "read more", "cards", "glosses", "see also", "short story", "wiki", "discussion", "empty"],
)
def test_what_is_a_listing(main, expected):
    assert (kind_of(parse_html(layout("Title", main), "http://localhost/a")) == "listing") is expected


@pytest.mark.parametrize(
    ("manual", "listings", "others"),
    [
        (
            "/usr/share/doc/postgresql-doc-15/html",
            "index bookindex sql-commands runtime-config",
            "warm-standby high-availability sql-dropopclass",
        ),
        (
            "/usr/share/doc/python3.11/html",
            "genindex-P py-modindex library/index library/concurrency",
            "library/asyncio-task library/email",
        ),
    ],
)
def test_the_indexes_of_real_manuals_are_listings_and_their_chapters_are_not(manual, listings, others):
    if not Path(manual).is_dir():
        pytest.skip("install Debian's postgresql-doc-15 and python3.11-doc to run this check")
    pages = {
        name: parse_html(Path(manual, f"{name}.html").read_text("utf-8"), f"http://localhost/{name}.html")
        for name in f"{listings} {others}".split()
    }
    assert [name for name, page in pages.items() if kind_of(page) == "listing"] == listings.split()


@pytest.mark.parametrize(
    ("here", "onward", "anchor"),
    [
        ("/news", "/news?page=2", ""),
        ("/news/page/7/", "/news/page/8/", "8"),
        ("/list?page=3&sort=date", "/list?page=4&sort=date", "4"),
        ("/blog/index.html", "/blog/page2.html", "2"),
        ("/list?start=20", "/list?start=40", "3"),
        ("/list?p=5", "/list?p=6", "6"),
        ("/list?after=x", "/list?after=y", "Older entries →"),
    ],
)
def test_the_next_page_is_known_by_its_number_or_its_words(here, onward, anchor):
    menu = [(onward, anchor), ("/news/page/6/", "6"), ("/other?page=2", "2"), ("/a", "Next steps in therapy")]
    page = parse_html(html(menu=menu), f"http://localhost{here}")
    assert [link.url for link in next_pages(page)] == [f"http://localhost{onward}"]
