import asyncio
import gzip
import json
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from extension.server import bodies
from extension.server.bodies import MAX_BODY_BYTES, SMALL_BODY_BYTES, body_quota, read_object
from extension.server.quota import Quota
from extension.server.replies import json_errors
from tests.support.health_site import ARTICLE
from tests.support.server import running_server

LARGE = json.dumps({"html": "x" * SMALL_BODY_BYTES}).encode()


def resident_bytes(server):
    total, process = 0, psutil.Process(server.process.pid)
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            # One that is still being started shows its parent's memory.
            if each is process or each.cmdline() != psutil.Process(each.ppid()).cmdline():
                total += each.memory_info().rss
    return total


@pytest.mark.skipif(sys.platform != "linux", reason="the figure is for Linux")
def test_fifty_tabs_of_8_mib_fit_in_500_mb(tmp_path):
    html = f"{ARTICLE}<script>{'x' * (8 << 20)}</script>"
    tab = {"url": "https://example.test/", "html": html, "category": "Health"}
    plain = json.dumps(tab).encode()
    wordless = json.dumps(tab | {"html": html.removeprefix(ARTICLE)}).encode()
    bad_order = json.dumps({"pages": [tab], "max_pages": 0}).encode()
    compressed = gzip.compress(plain)
    with running_server(tmp_path) as server, ThreadPoolExecutor(50) as callers:
        sent = {
            callers.submit(server.request, "POST", path, body, headers): status
            for _ in range(10)
            for path, body, headers, status in [
                ("/v1/classify", plain, None, 200),
                ("/v1/classify", compressed, {"Content-Encoding": "gzip"}, 200),
                ("/v1/lessons", iter([plain]), None, 201),
                ("/v1/lessons", wordless, None, 422),
                ("/v1/crawls", bad_order, None, 400),
            ]
        }
        peak = 0
        while wait(sent, timeout=0.02).not_done:
            peak = max(peak, resident_bytes(server))
    assert [answer.result().status for answer in sent] == list(sent.values())
    assert peak < 500e6


def test_the_quota_serves_in_order_and_skips_those_who_leave():
    async def run():
        quota, served = Quota(10), []

        async def ask(size):
            await quota.take(size)
            served.append(size)

        await quota.take(6)
        tasks = [asyncio.create_task(ask(size)) for size in (10, 8, 1)]
        await asyncio.sleep(0)
        assert (served, quota.waiting) == ([], 3)
        tasks[0].cancel()
        quota.give_back(6)
        await asyncio.wait(tasks)
        assert (served, quota.waiting) == ([8, 1], 0)

    asyncio.run(run())


def with_upload_stalled(monkeypatch, scenario):
    """`scenario` gets a client, and the streams of an upload that has the whole quota and sends no more."""

    async def run():
        quota = Quota(MAX_BODY_BYTES)
        monkeypatch.setattr(bodies, "Quota", lambda _: quota)

        async def measure(request):
            return web.json_response(len((await read_object(request))["html"]))

        app = web.Application(middlewares=[json_errors, body_quota()])
        app.router.add_post("/", measure)
        async with TestClient(TestServer(app, shutdown_timeout=0)) as client:
            reader, writer = await asyncio.open_connection(client.host, client.port)
            writer.write(b"POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n")
            writer.write(b"%x\r\n%b\r\n" % (len(LARGE), LARGE))
            while quota._free:
                await asyncio.sleep(0.01)
            await scenario(client, reader, writer)
            writer.close()

    asyncio.run(asyncio.wait_for(run(), 120))


def test_a_small_body_does_not_wait_and_a_large_one_does(monkeypatch):
    async def scenario(client, reader, writer):
        large = asyncio.ensure_future(client.post("/", data=LARGE))
        for compress in (False, True):
            assert await (await client.post("/", json={"html": "abc"}, compress=compress)).json() == 3
        assert not large.done()
        writer.close()
        assert (await large).status == 200

    monkeypatch.setattr(bodies, "_SECONDS_FOR_A_STEP", None)
    with_upload_stalled(monkeypatch, scenario)


def test_a_stalled_upload_makes_way(monkeypatch):
    async def scenario(client, reader, writer):
        assert (await client.post("/", data=LARGE)).status == 200
        assert b" 408 " in await reader.readline()

    monkeypatch.setattr(bodies, "_SECONDS_FOR_A_STEP", 0.01)
    with_upload_stalled(monkeypatch, scenario)


def test_a_slow_upload_that_holds_up_nobody_may_finish(monkeypatch):
    async def scenario(client, reader, writer):
        await asyncio.sleep(0.05)
        writer.write(b"0\r\n\r\n")
        assert b" 200 " in await reader.readline()

    monkeypatch.setattr(bodies, "_SECONDS_FOR_A_STEP", 0.01)
    with_upload_stalled(monkeypatch, scenario)


def test_a_compressed_body_is_measured_unpacked(server):
    body = gzip.compress(b" " * (MAX_BODY_BYTES + 1))
    assert server.request("POST", "/v1/classify", body, {"Content-Encoding": "gzip"}).status == 413
