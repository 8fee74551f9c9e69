"""These checks are on strings alone: nothing is resolved or contacted."""

import pytest

from crawler.web.addresses import AddressPolicy, AddressRefusedError, is_public
from crawler.web.proxies import proxy_for

PUBLIC = "93.184.215.14"


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "0x7f000001", "2130706433", "0.0.0.0", "localhost", "app.LOCALHOST."),
        *("10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[fec0::1]", "[ff0e::1]"),
        *("[::ffff:10.0.0.1]", "[64:ff9b::10.0.0.1]", "[2002:a00:1::]", "[::10.0.0.1]"),
    ],
)
def test_a_private_host_is_allowed_only_if_named(host):
    url = f"http://{host}:8000/page"
    assert not AddressPolicy(["https://example.test/"]).allows_url(url)
    assert AddressPolicy([f"http://{host}/"]).allows_url(url)


@pytest.mark.parametrize("address", [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2606:2800:21f::1"])
def test_public_addresses(address):
    assert is_public(address)


def test_only_the_public_answers_of_a_linked_host_are_used():
    policy = AddressPolicy()
    assert policy.vet("linked.test", ["10.0.0.1", PUBLIC]) == [PUBLIC]
    with pytest.raises(AddressRefusedError):
        policy.vet("linked.test", ["10.0.0.1"])


def test_a_named_host_may_be_private():
    assert AddressPolicy(["http://intranet.test/"]).vet("Intranet.test.", ["10.0.0.1"]) == ["10.0.0.1"]


def test_a_named_host_that_was_public_may_not_turn_private():
    policy = AddressPolicy(["http://seed.test/"])
    policy.vet("seed.test", [PUBLIC])
    with pytest.raises(AddressRefusedError):
        policy.vet("seed.test", ["127.0.0.1"])


def test_loopback_and_excepted_hosts_go_past_the_proxy(monkeypatch):
    monkeypatch.setenv("http_proxy", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", "near.test")
    assert proxy_for("http://far.test/") == "http://proxy.test:3128"
    for host in ("near.test", "localhost:8000", "127.0.0.2", "[::1]"):
        assert proxy_for(f"http://{host}/") is None
