"""The proxy variables, read the same way by every fetcher."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from crawler.web.addresses import is_loopback


def proxy_for(url: str) -> str | None:
    """The proxy's URL, or None to go direct. It may hold a password: never log or store it."""
    if is_loopback(url):
        return None
    parts = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
