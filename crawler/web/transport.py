"""One HTTP request, under the address policy, with each failure put in plain words."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.http import HttpProcessingError
from yarl import URL

from classifier.errors import SkimhoundError
from classifier.formats.codings import Decoder
from classifier.html.decoding import media_type_of
from classifier.urls import resolve_url
from crawler.web.addresses import AddressPolicy, AddressRefusedError
from crawler.web.connections import MAX_HEAD_BYTES, Connector
from crawler.web.credentials import Credentials
from crawler.web.dns import Resolver
from crawler.web.headers import kept_headers
from crawler.web.identity import ACCEPT, USER_AGENT
from crawler.web.proxies import proxy_for
from crawler.web.tls import check_roots, ssl_context

_HEADERS = {"User-Agent": USER_AGENT, "Accept": ACCEPT}
PRIVATE = "it leads to a private address"
_PROXY_WANTS_LOGIN = "the proxy wants a user name and password that it accepts"

# The first match wins. The exceptions' own messages can hold a proxy's password.
_REASONS: tuple[tuple[type[Exception], str], ...] = (
    (AddressRefusedError, PRIVATE),
    (TimeoutError, "the site took too long to answer"),
    (aiohttp.ClientProxyConnectionError, "the proxy cannot be reached"),
    (aiohttp.ClientHttpProxyError, "the proxy refused the request"),
    (aiohttp.ClientConnectorCertificateError, "the site's certificate cannot be verified"),
    (aiohttp.ClientSSLError, "no secure connection could be made"),
    (aiohttp.ClientConnectorDNSError, "the host name was not found"),
    (aiohttp.ClientConnectorError, "the connection was refused or failed"),
    (ValueError, "the URL, or that of the proxy, is malformed"),
)


class FetchError(SkimhoundError):
    """A URL gave no page."""

    def __init__(self, url: str, reason: str, *, may_pass: bool = False) -> None:
        super().__init__(f"Cannot fetch {url}: {reason}.")
        self.reason = reason
        self.may_pass = may_pass
        """Set by `Transport` for a network failure that a later try may not meet."""


class HttpReply:
    """Its body is decoded as it is read."""

    def __init__(self, reply: aiohttp.ClientResponse) -> None:
        self.status = reply.status
        self.raw_headers = reply.raw_headers
        self.headers = kept_headers(reply.raw_headers)
        self.content_length = reply.content_length
        self.is_at_end = reply.content.at_eof()
        self._content = reply.content
        self._decoder = Decoder(reply.headers.getall("Content-Encoding", ()))
        self._pieces: Iterator[bytes] = iter(())
        self._rest = b""

    @property
    def media_type(self) -> str:
        return media_type_of(self.headers.get("content-type"))

    async def read(self, limit: int) -> bytes:
        """The next `limit` bytes, or fewer at the end."""
        body = bytearray(self._rest)
        while len(body) < limit:
            if piece := next(self._pieces, b""):
                body += piece
            elif data := await self._content.read(1 << 16):
                self._pieces = self._decoder.feed(data)
            else:
                self._decoder.finish()
                self.is_at_end = True
                break
        self._rest = bytes(body[limit:])
        del body[limit:]
        return bytes(body)


class _VettingResolver(AbstractResolver):
    """The connection is made to the very addresses that were checked."""

    def __init__(self, resolver: AbstractResolver, policy: AddressPolicy) -> None:
        self._resolver = resolver
        self._policy = policy

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        answers = await self._resolver.resolve(host, port, family)
        allowed = self._policy.vet(host, (answer["host"] for answer in answers))
        return [answer for answer in answers if answer["host"] in allowed]

    async def close(self) -> None:
        await self._resolver.close()


class Transport:
    def __init__(
        self,
        policy: AddressPolicy,
        timeout: float,
        resolver: AbstractResolver | None,
        credentials: Credentials | None = None,
    ) -> None:
        """Without `credentials`, it neither sends nor keeps a cookie."""
        check_roots()
        resolver = resolver or Resolver()
        self._credentials = credentials
        self._policy = policy
        self._resolver = resolver
        self._timeout = timeout
        self._direct = _session(_VettingResolver(resolver, policy))
        # The proxy itself is often on a private address.
        self._proxied = _session(resolver)

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()

    @asynccontextmanager
    async def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        proxy: str | None = None,
        deadline: asyncio.Timeout | None = None,
    ) -> AsyncIterator[HttpReply]:
        """Requests `url` as it is spelt, and follows no redirect. A failure in the body is a FetchError too.

        A caller that wants to move the time limit gives a `deadline` of its own.
        """
        if not self._policy.allows_url(url):
            raise FetchError(url, PRIVATE)
        proxy = proxy or proxy_for(url)
        if proxy and not proxy.lower().startswith(("http://", "https://")):
            raise FetchError(url, "the proxy is not an HTTP or HTTPS proxy")
        try:
            if proxy:
                await self._vet_for_proxy(url)
            session = self._proxied if proxy else self._direct
            target = _target(url)
            if self._credentials:
                headers = self._credentials.added_to(headers or {}, url)
            # Loading the certificate authorities takes a while, so it waits until one is needed.
            tls = ssl_context() if target.scheme == "https" or proxy else True
            async with (
                deadline or asyncio.timeout(self._timeout or None),
                session.get(target, headers=headers, proxy=proxy, ssl=tls, allow_redirects=False) as reply,
            ):
                if proxy and reply.status == 407:
                    raise FetchError(url, _PROXY_WANTS_LOGIN, may_pass=True)
                if self._credentials:
                    self._credentials.keep_cookies(url, reply.raw_headers)
                yield HttpReply(reply)
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            reason = _reason(error, proxied=bool(proxy))
            lasts = reason == PRIVATE or isinstance(error, aiohttp.ClientSSLError | ValueError)
            raise FetchError(url, reason, may_pass=not lasts) from None

    async def _vet_for_proxy(self, url: str) -> None:
        # Behind a proxy there may be no DNS, and then only the proxy can tell.
        with suppress(socket.gaierror):
            host = urlsplit(url).hostname or ""
            found = [answer["host"] for answer in await self._resolver.resolve(host, 0, socket.AF_UNSPEC)]
            if self._policy.vet(host, found) != found:  # The proxy may choose any of them.
                raise AddressRefusedError(host)


def redirect_target(url: str, reply: HttpReply) -> str:
    location = reply.headers.get("location")
    target = resolve_url(url, location) if location else None
    if target is None:
        raise FetchError(url, "it redirects to something that is not an HTTP or HTTPS URL")
    return target


def _target(url: str) -> URL:
    target = URL(url, encoded=True)
    if url.endswith("?") and not target.raw_query_string:  # yarl would drop the mark of an empty query.
        return target.with_path(f"{target.raw_path}?", encoded=True)
    return target


def _session(resolver: AbstractResolver) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=Connector(resolver),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers=_HEADERS,
        timeout=aiohttp.ClientTimeout(total=None),
        auto_decompress=False,
        # The size of the whole head is the only limit.
        max_field_size=MAX_HEAD_BYTES,
        max_headers=MAX_HEAD_BYTES,
    )


def _reason(error: Exception, *, proxied: bool) -> str:
    if isinstance(error.__cause__, AddressRefusedError):
        return PRIVATE
    if isinstance(error, aiohttp.ClientHttpProxyError) and error.status == 407:
        return _PROXY_WANTS_LOGIN
    if proxied and isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the proxy's host name was not found"
    reasons = (reason for kind, reason in _REASONS if isinstance(error, kind))
    return next(reasons, "the reply was broken or cut short")
