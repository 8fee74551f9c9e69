import pytest

from extension.server.routes import routes

CLOSED_ROUTES = [(route.method, route.path) for route in routes if route.path != "/v1/health"]


def test_health_is_open(server):
    answer = server.request("GET", "/v1/health", headers={"Authorization": None})
    assert (answer.status, answer.body["name"]) == (200, "skimhound")


@pytest.mark.parametrize(("method", "path"), CLOSED_ROUTES)
@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer wrong", "Bearer é", "Basic {token}"])
def test_every_other_route_needs_the_token(server, method, path, authorization):
    header = authorization and authorization.format(token=server.token)
    assert server.request(method, path, headers={"Authorization": header}).status == 401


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
    for method, path in [*CLOSED_ROUTES, ("GET", "/v1/health"), ("OPTIONS", "/v1/classify")]:
        answer = server.request(method, path, headers=headers)
        assert answer.status == 403
        assert "Access-Control-Allow-Origin" not in answer.headers


@pytest.mark.parametrize(
    "origin", ["chrome-extension://abc", "moz-extension://1-a", "http://localhost:{port}"]
)
def test_extensions_and_the_servers_own_pages_are_let_in(server, origin):
    headers = {"Host": f"localhost:{server.port}", "Origin": origin.format(port=server.port)}
    assert server.request("POST", "/v1/classify", {"html": ""}, headers).status == 200
