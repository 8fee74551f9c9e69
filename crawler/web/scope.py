"""Which sites a crawl may visit."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from classifier.urls import host_of, origin_of, site_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

ScopeKind = Literal["site", "domain", "web"]


class Scope:
    """`site` is a host and port, with or without `www.`. `domain` adds the hosts of the same owner."""

    def __init__(self, kind: ScopeKind, urls: Iterable[str] = ()) -> None:
        self._kind = kind
        self.sites = {_site_of(origin_of(url), kind) for url in urls}

    def widened(self, url: str) -> "Scope":
        wider = Scope(self._kind, [url])
        wider.sites |= self.sites
        return wider

    def allows(self, url: str) -> bool:
        """`url` must be normalised."""
        return _site_of(origin_of(url), self._kind) in self.sites


@lru_cache(maxsize=1 << 14)
def _site_of(origin: str, kind: ScopeKind) -> str:
    if kind == "web":
        return "*"
    site = site_of(origin)
    if kind == "site":
        return site
    return _owned_part(host_of(origin)) or site


@lru_cache(maxsize=1 << 14)
def domain_of(host: str) -> str:
    """The name that its owner has registered, or else the host itself."""
    # An address needs no list of suffixes, which takes a while to load.
    return host if ":" in host or host.replace(".", "").isdigit() else _owned_part(host) or host


def _owned_part(host: str) -> str:
    parts = _suffix_list()(host)
    if not parts.suffix and parts.subdomain:  # an ending that is not public, such as .internal
        return f"{parts.subdomain.rpartition('.')[2]}.{parts.domain}"
    return parts.top_domain_under_public_suffix


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list, never the network. Private suffixes keep one blog on a platform from the next.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
