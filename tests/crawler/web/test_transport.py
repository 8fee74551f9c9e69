import asyncio
import socket
import threading

import pytest

from crawler.web.addresses import AddressPolicy
from crawler.web.transport import FetchError, Transport
from tests.support.site import Reply, Site


async def get(url, named, **options):
    transport = Transport(AddressPolicy(named), 30, None)
    try:
        async with transport.get(url, **options) as reply:
            return await reply.read(100)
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


def test_look_ups_that_hang_hold_up_no_other_host(monkeypatch):
    release = threading.Event()

    def look_up(host, port, *_, **__):
        if host != "healthy.test":
            release.wait(60)
            raise socket.gaierror(socket.EAI_AGAIN, "no answer")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    async def fetch_all(healthy):
        transport = Transport(AddressPolicy([healthy]), 30, None)

        async def read(url):
            async with transport.get(url) as reply:
                return await reply.read(9)

        hanging = [asyncio.create_task(read(f"http://slow{number}.test/")) for number in range(150)]
        body = await asyncio.create_task(read(healthy))
        assert not any(task.done() for task in hanging)
        release.set()
        await asyncio.gather(*hanging, return_exceptions=True)
        await transport.close()
        return body

    with Site({"/": "Here"}) as site:
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setenv("no_proxy", "*")
        assert asyncio.run(fetch_all(f"http://healthy.test:{site.port}/")) == b"Here"
