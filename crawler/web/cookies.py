"""A run's cookies, in memory: those that sites set, and those of a browser's cookies.txt."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from email.message import Message
from http.client import HTTPResponse
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import NamedTuple, cast
from urllib.request import Request

from classifier.errors import InputError
from classifier.urls import host_of, origin_of
from crawler.web.addresses import is_loopback
from crawler.web.scope import domain_of

_MOST_JARS = 20_000
# As in browsers.
_MOST_IN_A_JAR, _COOKIE_BYTES = 180, 4096
_HTTP_ONLY = "#HttpOnly_"


class SavedCookie(NamedTuple):
    host: str
    has_subdomains: bool
    path: str
    is_secure: bool
    expires_at: int | None
    name: str
    value: str

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= time.time()


def read_cookies(lines: Iterable[str], source: str) -> list[SavedCookie]:
    """From the Netscape format. The standard library needs its first line, and shows values in errors."""
    cookies = []
    for number, whole in enumerate(lines, 1):
        line = whole.strip(" \r\n").removeprefix(_HTTP_ONLY)
        if not line.strip() or line.startswith("#"):
            continue
        # An editor may have made spaces of the tabs, or cut the last before an empty value.
        fields = [*(line.split("\t", 6) if line.count("\t") >= 5 else line.split(None, 6)), ""][:7]
        try:
            host, subdomains, path, secure, expiry, name, value = fields
            flags = [{"TRUE": True, "FALSE": False}[flag.upper()] for flag in (subdomains, secure)]
            expires_at = max(int(float(expiry or 0)), 0) or None
        except (KeyError, ValueError, OverflowError):
            raise InputError(
                f"{source}, line {number}: This is no cookie. Export the cookies as cookies.txt, "
                "in the Netscape format, which has seven fields on each line."
            ) from None
        has_subdomains = flags[0] or host.startswith(".")
        cookies.append(
            SavedCookie(
                host.lower().lstrip("."), has_subdomains, path, flags[1], expires_at, name, value.strip()
            )
        )
    if not cookies:
        raise InputError(f"{source} has no cookies.")
    return cookies


class Cookies:
    """Each domain has a jar for each port, so no cookie reaches another site, whatever domain it claims."""

    def __init__(self, saved: Sequence[SavedCookie] = ()) -> None:
        self._saved: defaultdict[str, list[SavedCookie]] = defaultdict(list)
        for cookie in saved:
            self._saved[domain_of(cookie.host)].append(cookie)
        self._jars: dict[tuple[str, str], CookieJar] = {}

    def header_for(self, url: str) -> str:
        if not (self._jars or self._saved) or (jar := self._jar(url, may_be_empty=False)) is None:
            return ""
        jar.add_cookie_header(request := _request(url))
        return request.get_header("Cookie", "")

    def keep(self, url: str, set_cookies: Iterable[str]) -> None:
        jar = self._jar(url, may_be_empty=True)
        assert jar is not None
        for value in set_cookies:  # One by one, or the jar would take deletions first.
            if len(value) <= _COOKIE_BYTES:
                jar.extract_cookies(cast(HTTPResponse, _Reply(value)), _request(url))
        for cookie in list(jar)[: max(len(jar) - _MOST_IN_A_JAR, 0)]:
            jar.clear(cookie.domain, cookie.path, cookie.name)

    def _jar(self, url: str, *, may_be_empty: bool) -> CookieJar | None:
        domain, port = domain_of(host_of(url)), origin_of(url).rpartition(":")[2]
        key = domain, port if port.isdigit() else ""
        if (jar := self._jars.pop(key, None)) is None:
            if not (may_be_empty or domain in self._saved):
                return None
            jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
            for cookie in self._saved.get(domain, ()):
                jar.set_cookie(_as_standard(cookie))
        self._jars[key] = jar
        if len(self._jars) > _MOST_JARS:
            del self._jars[next(iter(self._jars))]
        return jar


class _Reply:
    """All that a jar asks of a reply."""

    def __init__(self, set_cookie: str) -> None:
        self._headers = Message()
        self._headers["Set-Cookie"] = set_cookie

    def info(self) -> Message:
        return self._headers


def _request(url: str) -> Request:
    # Browsers count loopback as secure.
    return Request("https:" + url.partition(":")[2] if is_loopback(url) else url)


def _as_standard(cookie: SavedCookie) -> Cookie:
    host, has_subdomains, path, is_secure, expires_at, name, value = cookie
    # The jar knows a host with no dot under this name.
    domain = f"{host}.local" if "." not in host else f".{host}" if has_subdomains else host
    is_wide = domain.startswith(".")
    return Cookie(
        0,
        name,
        value,
        None,
        False,
        domain,
        is_wide,
        is_wide,
        path,
        True,
        is_secure,
        expires_at,
        True,
        None,
        None,
        {},
    )
