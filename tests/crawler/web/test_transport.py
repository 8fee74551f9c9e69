import asyncio

import pytest

from crawler.web.addresses import AddressPolicy
from crawler.web.transport import FetchError, Transport, read_up_to
from tests.support.site import Reply, Site


async def get(url, named, **options):
    transport = Transport(AddressPolicy(named), 30, None)
    try:
        async with transport.get(url, **options) as reply:
            return await read_up_to(reply, 100)
    finally:
        await transport.close()


def test_a_caller_may_choose_the_headers_and_the_proxy():
    with Site() as site, Site({site.url(): lambda hit: hit.headers["User-Agent"]}) as proxy:
        options = {"headers": {"User-Agent": "mine"}, "proxy": proxy.origin}
        assert asyncio.run(get(site.url(), [site.url()], **options)) == b"mine"
        assert site.hits == []


@pytest.mark.parametrize("is_named", [False, True])
def test_a_broken_reply_may_pass_and_a_refused_address_will_not(is_named):
    cut_short = Reply("<p>", headers={"Content-Length": 99, "Connection": "close"})
    with Site({"/": cut_short}) as site, pytest.raises(FetchError) as failure:
        asyncio.run(get(site.url(), [site.url()] if is_named else []))
    assert failure.value.may_pass is is_named
