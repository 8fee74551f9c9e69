"""One spelling for each URL, so that a page is fetched once. Hosts are read as browsers read them."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import quote, unquote

from classifier.errors import InputError

MAX_URL_LENGTH = 8192

_DEFAULT_PORTS = {"http": 80, "https": 443}
_URL = re.compile(r"(https?):[/\\]+([^/\\?#]*)([^?#]*)(?:\?([^#]*))?", re.IGNORECASE)
# Most URLs are like this, and are normal already if their origin is.
_PLAIN_URL = re.compile(r"(https?)://([a-z0-9.:-]++)(/[A-Za-z0-9._~!$&'()*+,=:@/-]*+)")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_AUTHORITY = re.compile(r"(?:.*@)?(\[[0-9A-Fa-f:.]+\]|[^:\[\]@]+)(?::([0-9]{0,5}))?")
_HOST_AND_PORT = re.compile(r"[^:/?#]+:[0-9]+(?:[/?#]|$)")
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"0x[0-9a-f]*|[0-9]+")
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


def normalize_url(url: str) -> str | None:
    """The canonical form of an HTTP(S) URL, or None if it is malformed or of another scheme.

    Credentials are dropped, so that they reach neither the store nor a log. Parameters keep their order.
    """
    if len(url) <= MAX_URL_LENGTH and (plain := _PLAIN_URL.fullmatch(url)) and "/." not in url:
        scheme, authority, path = plain.groups()
        if _origin(scheme, authority) == url[: -len(path)]:
            return url
    parts = _URL.match(_trimmed(url)) if len(url) <= MAX_URL_LENGTH else None
    if not parts or not (origin := _origin(parts[1].lower(), parts[2])):
        return None
    path = _without_dot_segments(_PATH_SESSION.sub("", _escaped(parts[3].replace("\\", "/"))) or "/")
    parameters = _escaped(parts[4]).split("&") if parts[4] else ()
    query = "&".join(item for item in parameters if item and not _TRACKING_PARAMETER.match(item))
    normal = f"{origin}{path}?{query}" if query else origin + path
    return normal if len(normal) <= MAX_URL_LENGTH else None


def resolve_url(base: str, href: str) -> str | None:
    """Where `href` leads from the page at `base`, normalised."""
    href = _trimmed(href).partition("#")[0]
    if ":" in href and _SCHEME.match(href):
        return _normalize_cached(href)
    parts = _base_parts(base)
    if parts is None:
        return None
    page, origin, path = parts
    if not href:
        return page
    if href[0] == "?":
        return _normalize_cached(origin + path + href)
    if href[0] not in "/\\":
        return _normalize_cached(origin + path[: path.rindex("/") + 1] + href)
    if href[1:2] in ("/", "\\"):
        return _normalize_cached(origin[: origin.index("/")] + href)
    return _normalize_cached(origin + href)


def user_url(text: str) -> str:
    """A URL as a person types it. Without a scheme it is HTTPS, or HTTP for an IP address or localhost."""
    typed = text.strip()
    if _SCHEME.match(typed) and not _HOST_AND_PORT.match(typed):
        if not typed.lower().startswith(("http:", "https:")):
            raise InputError(f"{text!r} is not an http or https URL.")
        url = normalize_url(typed)
    else:
        url = normalize_url("http://" + typed) if not typed.startswith(("/", "\\")) else None
        if url and not _is_address_or_localhost(host_of(url)):
            url = normalize_url("https://" + typed)
    if url is None:
        raise InputError(f"{text[:200]!r} is not a valid URL.")
    return url


def origin_of(url: str) -> str:
    """The scheme, host and port of a normalised URL."""
    end = url.find("/", len("https://"))
    return url[:end] if end > 0 else url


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


_remembered = lru_cache(maxsize=1 << 15)(normalize_url)


def _normalize_cached(url: str) -> str | None:
    # A site repeats its links. Long ones are left out, to bound the cache's memory.
    return _remembered(url) if len(url) < 300 else normalize_url(url)


@lru_cache(maxsize=64)
def _base_parts(base: str) -> tuple[str, str, str] | None:
    page = normalize_url(base)
    if page is None:
        return None
    origin = origin_of(page)
    return page, origin, page[len(origin) :].partition("?")[0]


@lru_cache(maxsize=4096)
def _origin(scheme: str, authority: str) -> str | None:
    parts = _AUTHORITY.fullmatch(authority)
    if not parts or not (host := _host(parts[1])):
        return None
    port = int(parts[2]) if parts[2] else _DEFAULT_PORTS[scheme]
    if not 0 < port < 65536:
        return None
    return f"{scheme}://{host}" if port == _DEFAULT_PORTS[scheme] else f"{scheme}://{host}:{port}"


def _host(typed: str) -> str | None:
    try:
        if typed.startswith("["):
            return f"[{ipaddress.IPv6Address(typed[1:-1]).compressed}]"
        host = unquote(typed)
        host = host.lower() if host.isascii() else _punycode(host)
        host = host.removesuffix(".")
        if len(host) > 253 or not _HOST_NAME.fullmatch(host):
            return None
        return _ipv4(host) if _NUMBER.fullmatch(host.rpartition(".")[2]) else host
    except ValueError:
        return None


def _punycode(host: str) -> str:
    import idna

    return idna.encode(host, uts46=True).decode()


def _ipv4(host: str) -> str:
    """Spell out forms such as 0x7f.1, which would otherwise pass for a name in address checks."""
    *leading, last = (
        int(part, 16 if part.startswith("0x") else 8 if part.startswith("0") else 10)
        for part in host.split(".")
    )
    if len(leading) > 3 or last >= 256 ** (4 - len(leading)):
        raise ValueError(host)
    return str(ipaddress.IPv4Address(bytes(leading) + last.to_bytes(4 - len(leading))))


def _is_address_or_localhost(host: str) -> bool:
    return ":" in host or host.replace(".", "").isdigit() or host.rpartition(".")[2] == "localhost"


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPING.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return quote(found, errors="replace")
    character = chr(int(found[1:], 16))
    return character if _UNRESERVED.match(character) else found.upper()


def _without_dot_segments(path: str) -> str:
    if "/." not in path:
        return path
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
