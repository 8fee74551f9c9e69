import asyncio
import http.client
import json
import select
from contextlib import ExitStack, closing

import pytest

from classifier.errors import PageRefusedError
from extension.server.parsing.pool import ParserPool
from tests.support.health_site import ARTICLE, ARTICLE_TEXT

# Small enough to pass for an ordinary tab, and many seconds of work for the parser.
TANGLED = "<div>" * 99_000


def test_more_slow_pages_than_workers_hold_up_no_other_tab(server):
    with ExitStack() as stack:
        sockets = []
        for _ in range(6):
            slow = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port)))
            headers = {"Authorization": f"Bearer {server.token}"}
            slow.request("POST", "/v1/classify", json.dumps({"html": TANGLED}), headers)
            sockets.append(slow.sock)
        for html in (ARTICLE, ARTICLE, f"<p>{ARTICLE_TEXT}</p>" * 400, ARTICLE):
            assert server.classify(html).body["category"] == "Health"
        answered, _, _ = select.select(sockets, [], [], 0)
        assert answered == []


def test_a_page_that_never_ends_is_refused_and_the_pool_goes_on():
    async def parse_both():
        pool = ParserPool(last_try_seconds=0.5)
        try:
            with pytest.raises(PageRefusedError):
                await pool.parse("", TANGLED)
            return await pool.parse("", ARTICLE)
        finally:
            await pool.close()

    assert asyncio.run(parse_both()).page.title.startswith("Malaria")
