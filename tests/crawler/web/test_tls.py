import asyncio
import ssl
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import certifi
import pytest
import truststore
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from classifier.errors import InputError
from crawler.web import tls
from crawler.web.fetcher import Fetcher
from crawler.web.transport import FetchError
from tests.support.site import Site, html


@pytest.fixture
def certificate(tmp_path):
    """A file with a key and a self-signed certificate for localhost."""
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=Test authority")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path = tmp_path / "localhost.pem"
    path.write_bytes(secret + signed.public_bytes(pem))
    return path


async def title_of(url):
    async with Fetcher() as fetcher:
        return (await fetcher.fetch_page(url)).title


def test_a_certificate_must_be_trusted_and_for_the_host(certificate, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with Site({"/": html("Secure")}, tls=context) as site:
        by_name = f"https://localhost:{site.port}/"
        with pytest.raises(FetchError, match="certificate"):
            asyncio.run(title_of(by_name))
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert asyncio.run(title_of(by_name)) == "Secure"
        with pytest.raises(FetchError, match="certificate"):
            asyncio.run(title_of(site.url()))


@pytest.mark.parametrize("text", [None, "", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"])
def test_a_bad_override_is_an_error(tmp_path, monkeypatch, text):
    if text is not None:
        (tmp_path / "roots.pem").write_text(text)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    with pytest.raises(InputError, match="SSL_CERT_FILE"):
        tls.check_roots()


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA", "AES256-SHA"])
def test_older_ciphers_that_browsers_offer_are_offered(certificate, monkeypatch, cipher):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(cipher)
    context.load_cert_chain(certificate)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with Site({"/": html("Secure")}, tls=context) as site:
        assert asyncio.run(title_of(f"https://localhost:{site.port}/")) == "Secure"


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_macos_and_windows_verify_certificates_themselves(monkeypatch, platform):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(tls, "sys", SimpleNamespace(platform=platform))
    assert isinstance(tls.ssl_context(), truststore.SSLContext)


def test_the_systems_roots_do_not_vouch_for_a_strangers_certificate(certificate, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    assert tls.ssl_context().check_hostname and tls.ssl_context().cert_store_stats()["x509_ca"] > 50
    with Site({"/": html("Secure")}, tls=context) as site, pytest.raises(FetchError, match="certificate"):
        asyncio.run(title_of(f"https://localhost:{site.port}/"))


def test_certifi_stands_in_for_a_system_without_roots(monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", lambda _: None)
    monkeypatch.setenv("SSL_CERT_FILE", "")  # Empty and not unset, for which the roots may be remembered.
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: SimpleNamespace(cafile="none"))
    assert tls.ssl_context().cert_store_stats()["x509"] == certifi.contents().count("BEGIN CERTIFICATE")
