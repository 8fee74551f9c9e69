import asyncio
import http.client
import json
import select
from contextlib import ExitStack, closing

import pytest

from classifier.errors import PageRefusedError
from extension.server.parsing import LinksNeededError, ParserPool
from tests.support.health_site import ARTICLE

# Small enough to pass for an ordinary tab, and as slow to parse as a page may be.
TANGLED = "<div>" * 99_000


def test_more_slow_pages_than_workers_hold_up_no_other_tab(server):
    with ExitStack() as stack:
        sockets = []
        for _ in range(12):
            slow = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port)))
            headers = {"Authorization": f"Bearer {server.token}"}
            slow.request("POST", "/v1/classify", json.dumps({"html": TANGLED}), headers)
            sockets.append(slow.sock)
        assert server.classify(ARTICLE).body["category"] == "Health"
        answered, _, _ = select.select(sockets, [], [], 0)
        # Had it waited its turn, all would be answered but those that the other workers still hold.
        assert len(answered) <= 6


def test_links_are_found_only_for_a_verdict_that_needs_them(server):
    async def parse():
        pool = ParserPool()
        try:
            return await pool.parse("http://a.test/", f"{ARTICLE}<a href=/b>More</a>", needs_links=False)
        finally:
            await pool.close()

    with pytest.raises(LinksNeededError):
        asyncio.run(parse()).links  # noqa: B018
    long_but_thin = f"<p>{'12345 ' * 500}<a href=/b><img src=x></a></p>"
    assert server.classify(long_but_thin).headers["Skimhound-Could-Probe"] == "true"


def test_a_page_that_runs_out_of_time_is_refused_and_the_pool_goes_on():
    async def parse_both():
        pool = ParserPool()
        try:
            with pytest.raises(PageRefusedError, match="tangled"):
                await pool.parse("", TANGLED, seconds=(-1, -1))
            return await pool.parse("", ARTICLE)
        finally:
            await pool.close()

    assert asyncio.run(parse_both()).title.startswith("Malaria")
