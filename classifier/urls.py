"""URLs are parsed as browsers parse them, and then tidied to one spelling, by which a page is known."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote, unquote

from ada_url import join_url

from classifier.errors import InputError

MAX_URL_LENGTH = 8192

# As the parser writes it. A host that DNS could not hold makes no URL here.
_PARSED = re.compile(
    r"(https?://)(?:([^/@]*)@)?(\[[0-9a-f:]+\]|[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*+)\.?(:[1-9]\d*)?(/.*)"
)
# Most paths are like this, and are tidy already.
_PLAIN_PATH = re.compile(r"[A-Za-z0-9._~!$&'()*+,=:@/-]*+")
_PLAIN_LINK = re.compile(rf"(https?://[a-z0-9.:-]++)?(/(?!/){_PLAIN_PATH.pattern})")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_LOGIN = re.compile(r"^((?:[a-z]+:)?/+)?[^/\s]*:\S*@", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"[^:/?#]+:[0-9]+(?:[/?#]|$)")
_NEEDS_ESCAPING = re.compile(r"%[0-9A-Fa-f]{2}|[^A-Za-z0-9._~!$&'()*+,;=:@/?\[\]-]")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_TRACKING_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|gclsrc|[gw]braid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id"
    r"|_ga|_gl|_hsenc|_hsmi|mkt_tok|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)"
    # These names also mean "story" or "conference session", so the value must look like a key.
    r"|(?:sid|sessid|session_?id)=[0-9a-z-]{24,}$",
    re.IGNORECASE,
)
_DOCUMENT_ENDINGS = frozenset(
    """pdf ps eps doc docx odt rtf xls xlsx ods csv tsv ppt pptx odp epub mobi
    jpg jpeg png gif webp avif svg bmp ico tif tiff mp3 wav ogg flac m4a mp4 m4v webm avi mov mkv mpg mpeg wmv
    zip gz tgz bz2 xz zst tar rar 7z exe msi dmg pkg deb rpm apk iso jar whl woff woff2 ttf""".split()  # noqa: SIM905
)
_SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
_LINE_BREAKS = re.compile("[\t\n\r]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RAW_IN_QUERY = "!$%&'()*+,/:;=?@[\\]^`{|}"
# It can be the base of no relative URL.
_NO_BASE = "about:blank"


Resolve = Callable[[str], str | None]
"""`resolve_url`, for the links of one page."""


class Url(str):
    """A tidy URL that remembers what tidying took from it. Those that lost nothing are plain strings."""

    given: str
    """As a browser would request it."""
    login: str = ""
    """Its "user:password", percent-encoded, if a person typed it so."""


def normalize_url(url: str) -> str | None:
    """The canonical form of an HTTP(S) URL, or None if it is malformed or of another scheme.

    Credentials are dropped, so that they reach neither the store nor a log. Parameters keep their order.
    """
    return url if isinstance(url, Url) else _resolved(_NO_BASE, url, "utf-8")


def resolve_url(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """Where `href` leads from the page at `base`, normalised. A query is sent in that page's `encoding`."""
    href, page = _trimmed(href).partition("#")[0], _base(base)
    return _resolved(page or _NO_BASE, href, encoding) if href else page


def as_given(url: str) -> str:
    """What to request for the target of a redirect."""
    return url.given if isinstance(url, Url) else url


def as_linked(url: str) -> str:
    """What to request for a link. It keeps its spelling, but tracks nobody and resumes no session."""
    return _untracked(url.given) if isinstance(url, Url) else url


def login_of(url: str) -> str:
    return unquote(url.login) if isinstance(url, Url) else ""


def without_login(text: str) -> str:
    """A typed URL as it may be shown, even if it is malformed."""
    return _LOGIN.sub(r"\1", text.strip()) if "@" in text else text


def user_url(text: str) -> str:
    """A URL as a person types it. Without a scheme it is HTTPS, or HTTP for an IP address or localhost."""
    if isinstance(text, Url):
        return text
    typed, shown = text.strip(), without_login(text)[:200]
    if _SCHEME.match(typed) and not _HOST_AND_PORT.match(typed):
        if not typed.lower().startswith(("http:", "https:")):
            raise InputError(f"{shown!r} is not an http or https URL.")
        url = _parsed(_NO_BASE, typed, keeps_login=True)
    else:
        url = normalize_url("http://" + typed) if not typed.startswith(("/", "\\")) else None
        if url and not _is_address_or_localhost(host_of(url)):
            url = normalize_url("https://" + typed)
    if url is None:
        hint = " In a password, write / as %2F, ? as %3F and # as %23." if _LOGIN.match(typed) else ""
        raise InputError(f"{shown!r} is not a valid URL.{hint}")
    return url


def origin_of(url: str) -> str:
    """The scheme, host and port of a normalised URL."""
    end = url.find("/", len("https://"))
    return url[:end] if end > 0 else url


def site_of(url: str) -> str:
    """The host and port of a normalised URL, without `www.`."""
    return origin_of(url).partition("//")[2].removeprefix("www.")


def host_of(url: str) -> str:
    """The host of a normalised URL, without port or brackets."""
    authority = url.split("/", 3)[2]
    return authority[1 : authority.index("]")] if authority.startswith("[") else authority.partition(":")[0]


def looks_like_document(url: str) -> bool:
    """Whether the path of a normalised URL ends like a document, an archive or a media file."""
    return _ending(url) in _DOCUMENT_ENDINGS


def looks_like_pdf(url: str) -> bool:
    return _ending(url) == "pdf"


def looks_readable(url: str) -> bool:
    """Whether it ends like a PDF or plain text, which are the documents that can be read as pages."""
    return _ending(url) in ("pdf", "txt")


def _ending(url: str) -> str:
    _, dot, ending = url.partition("?")[0].rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def _trimmed(url: str) -> str:
    url = url.strip(_SPACE_AND_CONTROLS)
    return url if url.isprintable() else _LINE_BREAKS.sub("", url)


def _resolved(base: str, href: str, encoding: str) -> str | None:
    # Long ones are left out, to bound the cache's memory.
    if len(href) > 300:
        return _parsed(base, href, encoding)
    # Most links need only their origin parsed, which the cache knows.
    if (plain := _PLAIN_LINK.fullmatch(href)) and "/." not in href:
        root = _remembered(_NO_BASE, plain[1], "utf-8") if plain[1] else base
        return origin_of(root) + plain[2] if root and root != _NO_BASE else None
    # A site repeats its links, so the part of the base that has no bearing is cut.
    if base != _NO_BASE and href[:1] not in ("", "?") and ":" not in href:
        base = base[: base.partition("?")[0].rindex("/") + 1]
    return _remembered(base, href, encoding)


def _parsed(base: str, href: str, encoding: str = "utf-8", *, keeps_login: bool = False) -> str | None:
    if len(href) > MAX_URL_LENGTH:
        return None
    start, mark, query = _trimmed(href).partition("#")[0].partition("?")
    try:
        parts = _PARSED.fullmatch(join_url(base, _SURROGATE.sub("\ufffd", start) + mark))
    except ValueError:
        return None
    if not parts:
        return None
    scheme, login, host, port, path = parts.groups()
    tidy = given = f"{scheme}{host}{port or ''}{path}"
    if not _PLAIN_PATH.fullmatch(path):
        # The parser knows only UTF-8, and escapes apostrophes, which the URLs in stores have kept.
        query = _encoded(query, encoding)
        tidy, given = _tidied(given + query), given + query.replace("'", "%27")
    if len(tidy) > MAX_URL_LENGTH:
        return None
    if tidy == given and not (login and keeps_login):
        return tidy
    url = Url(tidy)
    url.given, url.login = given, (login or "") if keeps_login else ""
    return url


_remembered = lru_cache(maxsize=1 << 15)(_parsed)


@lru_cache(maxsize=64)
def _base(url: str) -> str | None:
    """A plain string, as the cache cannot tell two spellings apart."""
    tidy = normalize_url(url)
    return tidy and str(tidy)


def _encoded(query: str, encoding: str) -> str:
    """A character that the encoding lacks goes as a character reference."""
    if query.isascii():
        return quote(query, _RAW_IN_QUERY)
    pieces = []
    for character in _SURROGATE.sub("\ufffd", query):
        try:
            pieces.append(quote(character, _RAW_IN_QUERY, encoding, "strict"))
        except UnicodeEncodeError:
            pieces.append(f"%26%23{ord(character)}%3B")
    return "".join(pieces)


def _tidied(url: str) -> str:
    start, _, query = _untracked(_NEEDS_ESCAPING.sub(_escape, url)).partition("?")
    # Without its session id, a segment may be one of dots.
    start = join_url(_NO_BASE, start) if "/." in start else start
    query = "&".join(filter(None, query.split("&")))
    return f"{start}?{query}" if query else start


def _untracked(url: str) -> str:
    start, mark, query = url.partition("?")
    kept = [item for item in query.split("&") if not _TRACKING_PARAMETER.match(item)]
    return _PATH_SESSION.sub("", start) + (mark + "&".join(kept) if kept else "")


def _is_address_or_localhost(host: str) -> bool:
    return ":" in host or host.replace(".", "").isdigit() or host.rpartition(".")[2] == "localhost"


def _escape(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return quote(found)
    character = chr(int(found[1:], 16))
    return character if _UNRESERVED.match(character) else found.upper()


def names_a_view(url: str) -> bool:
    """Whether its fragment is an app's route, so that other pages have the same address without it."""
    return url.partition("#")[2].startswith(("/", "!"))
