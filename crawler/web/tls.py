"""The certificate authorities that every fetcher trusts."""

import os
import re
import ssl
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import certifi

from classifier.errors import InputError

_PEM_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)


def trusted_roots() -> tuple[bytes, ...]:
    """DER certificates: those in `SSL_CERT_FILE`, or else the system's, or else certifi's."""
    return _roots(os.environ.get("SSL_CERT_FILE"))


def check_roots() -> None:
    """Raises InputError if `SSL_CERT_FILE` is set, and cannot be used."""
    if os.environ.get("SSL_CERT_FILE"):
        trusted_roots()


def ssl_context() -> ssl.SSLContext:
    """A client context that verifies certificates and host names against the trusted authorities."""
    if sys.platform == "darwin" and not os.environ.get("SSL_CERT_FILE"):
        import truststore  # OpenSSL cannot read the keychain.

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return _context(trusted_roots())


@cache
def _roots(override: str | None) -> tuple[bytes, ...]:
    if not override:
        return _system_roots() or _read_pem(Path(certifi.where()))
    try:
        roots = _read_pem(Path(override))
        _context(roots)
    except (OSError, ValueError) as error:
        raise InputError(f"SSL_CERT_FILE is not a readable file of PEM certificates: {override}") from error
    return roots


def _system_roots() -> tuple[bytes, ...]:
    roots = ssl.create_default_context().get_ca_certs(binary_form=True)
    # OpenSSL reads its folder of certificates only on demand, so the context does not list those.
    if folder := ssl.get_default_verify_paths().capath:
        for path in sorted(Path(folder).glob("*.[0-9]")):
            with suppress(OSError, ValueError):
                roots.extend(_read_pem(path))
    return tuple(dict.fromkeys(roots))


def _read_pem(path: Path) -> tuple[bytes, ...]:
    text = path.read_text(encoding="utf-8", errors="replace")
    return tuple(ssl.PEM_cert_to_DER_cert(block) for block in _PEM_CERTIFICATE.findall(text))


@cache
def _context(roots: tuple[bytes, ...]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=b"".join(roots))
    return context
