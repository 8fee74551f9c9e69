"""What a run tells sites of who it is. All of it stays in memory, and goes only where it belongs."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Self

from classifier.errors import InputError
from classifier.urls import login_of, origin_of
from crawler.web.cookies import Cookies, SavedCookie
from crawler.web.headers import RawHeaders

_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:[ \t]*([^\0-\x1f\x7f]*?)\s*", re.ASCII)
_OF_THE_CONNECTION = ("Host", "Connection", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Range")


@dataclass(frozen=True)
class Login:
    """What the user gave."""

    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Sequence[SavedCookie] = field(default=(), repr=False)
    passwords: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The "user:password" of each origin."""

    @property
    def ways(self) -> list[str]:
        """How it was given, which is all of it that may be stored."""
        parts = {
            "--header": self.headers,
            "--cookies": self.cookies,
            "user:password@ in a seed": self.passwords,
        }
        return [way for way, part in parts.items() if part]


def read_headers(typed: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for number, text in enumerate(typed, 1):
        if not (parts := _HEADER.fullmatch(text)):  # The text is not shown, as it may hold a secret.
            raise InputError(f'Header {number} must have the form "Name: value", on one line.')
        name, value = parts[1].title(), parts[2]
        if name in _OF_THE_CONNECTION:
            raise InputError(f"The header {name} cannot be given, as Skimhound sees to it.")
        headers[name] = ("; " if name == "Cookie" else ", ").join(filter(None, [headers.get(name), value]))
    return headers


def passwords_in(urls: Iterable[str]) -> dict[str, str]:
    return {origin_of(url): login for url in urls if (login := login_of(url))}


class Credentials:
    """The headers of `login` go to the origins of `seeds`."""

    def __init__(
        self, login: Login | None = None, seeds: Iterable[str] = (), *, keeps_cookies: bool = True
    ) -> None:
        login = login or Login()
        self._headers = dict.fromkeys(map(origin_of, seeds), login.headers) if login.headers else {}
        self._passwords = dict(login.passwords)
        self._cookies = Cookies(login.cookies)
        self._keeps_cookies = keeps_cookies
        self._only_origin: str | None = None

    def narrowed_to(self, url: str) -> Self:
        """For this page's scripts, which must not read another site in the user's name."""
        narrowed = copy(self)
        narrowed._only_origin = origin_of(url)
        return narrowed

    def learn_password(self, url: str) -> None:
        self._passwords |= passwords_in([url])

    def added_to(self, headers: Mapping[str, str], url: str) -> dict[str, str]:
        origin, added = origin_of(url), {name.title(): value for name, value in headers.items()}
        if self._only_origin not in (None, origin):
            return added
        if password := self._passwords.get(origin):
            added["Authorization"] = "Basic " + b64encode(_as_pair(password).encode()).decode()
        added |= self._headers.get(origin, {})
        if kept := self._cookies.header_for(url):
            # A site may have renewed one that the user gave.
            names = {pair.partition("=")[0] for pair in kept.split("; ")}
            given = (pair.strip() for pair in added.get("Cookie", "").split(";"))
            added["Cookie"] = "; ".join(
                [*(pair for pair in given if pair and pair.partition("=")[0] not in names), kept]
            )
        return added

    def keep_cookies(self, url: str, headers: RawHeaders) -> None:
        values = [value.decode(errors="replace") for name, value in headers if name.lower() == b"set-cookie"]
        if values and self._keeps_cookies and self._only_origin in (None, origin_of(url)):
            self._cookies.keep(url, values)


def _as_pair(login: str) -> str:
    return login if ":" in login else f"{login}:"
