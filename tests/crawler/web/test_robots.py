import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.web.headers import kept_headers
from crawler.web.limits import MAX_ROBOTS_BYTES
from crawler.web.robots import RobotsRules, says_nofollow

PAGE = "https://example.test/private/page"
FORBID_ALL = b"User-agent: *\nDisallow: /"


def rules(text):
    return RobotsRules.from_reply(200, text.encode())


@pytest.mark.parametrize("status", [None, 429, 500, 503])
def test_a_site_that_fails_to_answer_allows_nothing(status):
    found = RobotsRules.from_reply(status, b"")
    assert found.unreachable
    assert not found.allows(PAGE)


@pytest.mark.parametrize("status", [301, 401, 403, 404])
def test_a_missing_file_allows_everything(status):
    found = RobotsRules.from_reply(status, FORBID_ALL)
    assert found.allows(PAGE)
    assert (found.unreachable, found.crawl_delay, found.sitemaps) == (False, None, ())


def test_the_longest_rule_wins():
    found = rules("User-agent: *\nDisallow: /private/\nAllow: /private/page$")
    assert found.allows(PAGE)
    assert not found.allows(PAGE + "2")


@pytest.mark.parametrize("agent", ["Skimhound", "SKIMHOUND", "skimhound/1.0", "Skimhound # the dog"])
def test_our_own_group_replaces_the_general_one(agent):
    assert not rules(f"User-agent: *\nAllow: /\n\nUser-agent: {agent}\nDisallow: /private").allows(PAGE)


@pytest.mark.parametrize("agent", ["Skim", "s", "Skimhound-news", "hound"])
def test_the_group_of_a_similar_name_is_not_ours(agent):
    assert not rules(f"User-agent: {agent}\nAllow: /\n\nUser-agent: *\nDisallow: /private").allows(PAGE)


@pytest.mark.parametrize(
    "body", [b"\xef\xbb\xbf" + FORBID_ALL, FORBID_ALL.replace(b"\n", b"\r"), b"# caf\xe9\n" + FORBID_ALL]
)
def test_odd_bytes_do_not_hide_the_rules(body):
    assert not RobotsRules.from_reply(200, body).allows(PAGE)


def test_delay_and_sitemaps():
    found = rules("Sitemap: https://example.test/map.xml\nUser-agent: *\nCrawl-delay: 2.5")
    assert (found.crawl_delay, found.sitemaps) == (2.5, ("https://example.test/map.xml",))


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start = (FORBID_ALL + b"\n#").ljust(MAX_ROBOTS_BYTES - len(b"\nAllow: /p"), b"x")
    assert not RobotsRules.from_reply(200, start + b"\nAllow: /public").allows(PAGE)


@given(st.binary())
def test_junk_before_a_group_never_lifts_it(junk):
    body = junk + b"\nUser-agent: Skimhound\nDisallow: /private/page"
    assert not RobotsRules.from_reply(200, body).allows(PAGE)


@pytest.mark.parametrize("tag", ["nofollow", "NONE", "noindex, nofollow", "skimhound: nofollow"])
def test_a_header_can_forbid_following(tag):
    assert says_nofollow(tag)


@pytest.mark.parametrize("tag", ["", "noindex", "otherbot: nofollow", "index, max-image-preview: none"])
def test_a_header_for_another_robot_or_about_images_forbids_nothing(tag):
    assert not says_nofollow(tag)


@pytest.mark.parametrize(
    ("rules", "path", "is_allowed"),
    [
        (b"Allow: /*?page=\nDisallow: /members/", "/members/?page=2", False),
        (b"Disallow: /*?a=&b=\nAllow: /open/page", "/open/page?a=&b=", True),
        (b"Disallow: /caf%E9", "/caf%E8", True),
        (b"Disallow: /caf\xe9", "/caf%e9/a", False),
        ("Disallow: /café".encode(), "/caf%C3%A9", False),
        (b"Disallow: /a%2Fb", "/a/b", True),
        (b"Disallow: /%7Eann", "/~ann", False),
        (b"Disallow: /*.pdf$", "/a.pdf.pdf", False),
        (b"Disallow: /*.pdf$", "/a.pdf?x", True),
        (b"Disallow: /a*a$", "/a", True),
        (b"Disallow: /a\nAllow: /a", "/a", True),
        (b"Dissallow /a # no", "/a", False),
        (b"Disallow: /\nAllow: /index.html", "/", True),
    ],
)
def test_the_longest_rule_wins_by_its_bytes(rules, path, is_allowed):
    assert (
        RobotsRules.from_reply(200, b"User-agent: *\n" + rules).allows(f"http://a.test{path}") == is_allowed
    )


@given(st.text("ab*/", max_size=6), st.booleans(), st.text("ab/", max_size=8))
def test_a_pattern_matches_as_a_regular_expression_would(pattern, is_anchored, path):
    pattern = f"/{pattern}{'$' * is_anchored}"
    rules = RobotsRules.from_reply(200, f"User-agent: *\nDisallow: {pattern}".encode())
    assert rules.allows(f"http://a.test/{path}") != bool(re.match(pattern.replace("*", ".*"), f"/{path}"))


@pytest.mark.parametrize(
    ("headers", "is_ours"),
    [
        (["googlebot: noindex, nofollow"], False),
        (["googlebot: noindex", "nofollow"], True),
        (["noindex nofollow"], True),
        (["otherbot: none, Skimhound: noindex, nofollow"], True),
        (["unavailable_after: 25 Jun 2010 15:00:00 PST, nofollow"], True),
        (["max-image-preview: none, noindex"], False),
    ],
)
def test_a_robots_name_holds_to_the_end_of_its_header(headers, is_ours):
    kept = kept_headers((b"X-Robots-Tag", header.encode()) for header in headers)
    assert says_nofollow(kept["x-robots-tag"]) == is_ours
