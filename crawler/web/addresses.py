"""Which addresses may be contacted: public ones, and the private hosts that the user named."""

import socket
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

# NAT64 and the old "compatible" form both end in an IPv4 address.
_IPV4_CARRIERS = (IPv6Network("64:ff9b::/96"), IPv6Network("::/96"))


class AddressRefusedError(OSError):
    """An OSError, so that a resolver can raise it through an HTTP client."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} is on a private address")


class AddressPolicy:
    """Call `allows_url` before each request and redirect, and `vet` on the answer of each DNS look-up."""

    def __init__(self, named_urls: Iterable[str] = ()) -> None:
        self._named: set[str] = set()
        self._first_seen_private: dict[str, bool] = {}
        for url in named_urls:
            self.name(url)

    def name(self, url: str) -> None:
        """The user gave this URL, so its host may be a private one."""
        self._named.add(_host(url))

    def narrowed_to(self, url: str) -> "AddressPolicy":
        """The policy for this page's scripts, which must not read the other private hosts that were named."""
        narrowed = AddressPolicy()
        narrowed._named = self._named & {_host(url)}
        narrowed._first_seen_private = self._first_seen_private
        return narrowed

    def allows_url(self, url: str) -> bool:
        """Whatever can be told without DNS."""
        host = _host(url)
        if host in self._named:
            return True
        address = _literal(host)
        return is_public(address) if address else not _is_localhost(host)

    def vet(self, host: str, addresses: Iterable[str]) -> list[str]:
        """Those of the host's addresses that may be contacted. Raises AddressRefusedError if none may."""
        host = _plain(host)
        found = list(addresses)
        public = [address for address in found if is_public(address)]
        # A named host that was public at first must not turn private later: that is DNS rebinding.
        if host in self._named and self._first_seen_private.setdefault(host, len(public) < len(found)):
            return found
        if not public:
            raise AddressRefusedError(host)
        return public


def is_public(address: str | Address) -> bool:
    parsed = _unwrapped(ip_address(address))
    if isinstance(parsed, IPv6Address) and (parsed.is_site_local or parsed.is_reserved):
        return False
    return parsed.is_global and not parsed.is_multicast


@lru_cache(maxsize=1 << 12)
def is_loopback(url: str) -> bool:
    host = _host(url)
    address = _literal(host)
    return _unwrapped(address).is_loopback if address else _is_localhost(host)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it stands for one."""
    if isinstance(address, IPv4Address) or address.is_loopback:
        return address
    if any(address in network for network in _IPV4_CARRIERS):
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@lru_cache(maxsize=1 << 12)
def _literal(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        pass
    try:
        return IPv4Address(socket.inet_aton(host))  # Sockets also take 127.1 and 0x7f000001.
    except (OSError, ValueError):
        return None


def _is_localhost(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost")


def _host(url: str) -> str:
    return _plain(urlsplit(url).hostname or "")


def _plain(host: str) -> str:
    return host.lower().rstrip(".")
