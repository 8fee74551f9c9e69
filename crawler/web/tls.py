"""The certificate authorities that every fetcher trusts, and the ciphers that it offers."""

import os
import ssl
import sys
from functools import cache

import certifi

from classifier.errors import InputError

# Python's own, and then the older ones that Chromium still offers.
_CIPHERS = (
    "@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES:DHE+AES:!aNULL:!eNULL:!aDSS:!AESCCM"
    ":AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA"
)
# OP_LEGACY_SERVER_CONNECT, which Python names from 3.12. Browsers still talk to servers that lack RFC 5746.
_LEGACY_SERVERS = 0x4


def check_roots() -> None:
    """Raises InputError if `SSL_CERT_FILE` is set, and cannot be used."""
    if os.environ.get("SSL_CERT_FILE"):
        ssl_context()


def ssl_context() -> ssl.SSLContext:
    """It trusts the authorities in `SSL_CERT_FILE`, or else the system's, or else certifi's."""
    return _context(os.environ.get("SSL_CERT_FILE"), sys.platform)


@cache
def _context(roots_file: str | None, platform: str) -> ssl.SSLContext:
    context = _trusting(roots_file) if roots_file else _trusting_the_system(platform)
    context.set_ciphers(_CIPHERS)
    context.options |= _LEGACY_SERVERS
    return context


def _trusting(roots_file: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(roots_file)
    except (OSError, ValueError) as error:
        raise InputError(f"SSL_CERT_FILE is not a readable file of PEM certificates: {roots_file}") from error
    return context


def _trusting_the_system(platform: str) -> ssl.SSLContext:
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if platform in ("darwin", "win32"):
        return context
    # Elsewhere truststore only finds OpenSSL's files, but reads them anew for each connection, which takes
    # some 40 ms. So it sets up one connection, and the context that it has filled serves for all.
    filled = context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="localhost").context
    if not filled.cert_store_stats()["x509_ca"]:
        filled.load_verify_locations(certifi.where())
    return filled
