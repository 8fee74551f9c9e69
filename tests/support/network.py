"""A proxy, a certificate authority and a stub for DNS. All of them stay on loopback."""

import contextlib
import socket
import socketserver
import ssl
import threading
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PASSWORD = "open-sesame"
CREDENTIALS = b64encode(f"me:{PASSWORD}".encode()).decode()


def stub_dns(monkeypatch, *names):
    """These names, and localhost, lead to 127.0.0.1. No other is found."""

    def look_up(host, port, *_, **__):
        if host not in (*names, "localhost", "127.0.0.1"):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string("CN=Test authority")
        self.file = folder / "authority.pem"
        self.file.write_bytes(self._sign(self._name, self._key, x509.BasicConstraints(True, None), 1))

    def server_context(self, host, days_left=1):
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name.from_rfc4514_string(f"CN={host}")
        signed = self._sign(name, key, x509.SubjectAlternativeName([x509.DNSName(host)]), days_left)
        secret = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        path = self._folder / f"{host}.pem"
        path.write_bytes(secret + signed)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        return context

    def _sign(self, name, key, extension, days_left):
        now = datetime.now(UTC)
        life = now - timedelta(days=9), now + timedelta(days=days_left)
        return (
            x509.CertificateBuilder(self._name, name, key.public_key(), x509.random_serial_number(), *life)
            .add_extension(extension, critical=False)
            .sign(self._key, hashes.SHA256())
            .public_bytes(serialization.Encoding.PEM)
        )


class Proxy(socketserver.ThreadingTCPServer):
    """It wants a password. `sites` maps a host to the Site that stands in for it; others get 502."""

    daemon_threads = True

    def __init__(self, sites):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.sites = sites
        self.hosts = []

    def variables(self, password=PASSWORD):
        url = f"http://me:{password}@127.0.0.1:{self.server_address[1]}"
        return {"http_proxy": url, "https_proxy": url, "no_proxy": ""}

    def use(self, monkeypatch, password=PASSWORD):
        for name, value in self.variables(password).items():
            monkeypatch.setenv(name, value)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.StreamRequestHandler):
    def handle(self):
        method, target, _ = self.rfile.readline().decode().split()
        headers = b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n"))
        host = urlsplit(f"//{target}" if method == "CONNECT" else target).hostname
        self.server.hosts.append(host)
        site = self.server.sites.get(host)
        if CREDENTIALS.encode() not in headers or site is None:
            status = 502 if CREDENTIALS.encode() in headers else 407
            self.wfile.write(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % status)
            return
        with socket.socket() as onward:
            onward.connect(("127.0.0.1", site.port))
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=_copy, args=(self.request, onward), daemon=True).start()
                _copy(onward, self.request)
            else:
                path = "/" + target.split("/", 3)[3]
                onward.sendall(f"GET {path} HTTP/1.1\r\nConnection: close\r\n".encode() + headers + b"\r\n")
                reply = onward.makefile("rb").read()
                self.wfile.write(reply.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))


def _copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
