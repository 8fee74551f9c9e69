import re

import pytest

from extension.server.app import make_app

_APP = make_app(None, "taught", None, "token", print)
ROUTES = sorted(
    {
        (route.method, re.sub("{.*?}", "x", route.resource.canonical))
        for route in _APP.router.routes()
        if route.method != "HEAD"
    }
)
CLOSED_ROUTES = [
    route for route in ROUTES if not re.fullmatch("/|/results.*|/v1/(health|pairings.*|keys/trade)", route[1])
]


def test_a_key_gives_the_token_for_this_run_or_once(server):
    def trade(key):
        return server.request("POST", "/v1/keys/trade", {"key": key}, {"Authorization": None})

    printed = server.printed("Results").partition("#key=")[2]
    single = server.request("POST", "/v1/keys", {"once": True}).body["key"]
    assert [trade(key).body for key in (printed, printed, single)] == [{"token": server.token}] * 3
    assert [trade(key).status for key in (single, "", "é", "x" * 2000)] == [401, 401, 401, 400]
    assert server.request("GET", "/v1/crawls", headers={"Authorization": f"Bearer {printed}"}).status == 401


def test_health_is_open(server):
    answer = server.request("GET", "/v1/health", headers={"Authorization": None})
    assert (answer.status, answer.body["name"]) == (200, "skimhound")


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer wrong", "Bearer é", "Basic {token}"])
def test_every_other_route_needs_the_token(server, authorization):
    header = authorization and authorization.format(token=server.token)
    assert ("DELETE", "/v1/lessons") in CLOSED_ROUTES
    for method, path in [*CLOSED_ROUTES, ("GET", "/results/../v1/lessons")]:
        assert server.request(method, path, headers={"Authorization": header}).status == 401, path


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test"},
        {"Host": "127.0.0.1.rebound.test"},
        {"Host": "localhost:80@rebound.test"},
        {"Origin": "https://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": ""},
    ],
)
def test_a_web_site_is_refused_even_with_the_token(server, headers):
    for method, path in [*ROUTES, *(("OPTIONS", path) for _, path in ROUTES)]:
        answer = server.request(method, path, headers=headers)
        assert answer.status == 403
        assert "Access-Control-Allow-Origin" not in answer.headers


@pytest.mark.parametrize(
    "origin", ["chrome-extension://abc", "moz-extension://1-a", "http://localhost:{port}"]
)
def test_extensions_and_the_servers_own_pages_are_let_in(server, origin):
    headers = {"Host": f"localhost:{server.port}", "Origin": origin.format(port=server.port)}
    assert server.request("POST", "/v1/classify", {"html": ""}, headers).status == 200


@pytest.mark.parametrize("path", ["/v1/classify", "/v1/lessons", "/v1/crawls", "/v1/approvals"])
def test_every_body_is_checked(server, path):
    for body in (b"{", b"null", b"{}", b'{"a":' * 100_000, b'{"max_pages": ' + b"9" * 5000 + b"}"):
        answer = server.request("POST", path, body)
        assert (answer.status, list(answer.body)) == (400, ["message"])
    assert server.request("POST", path, headers={"Content-Length": 1 << 30}).status == 413
