"""The real `skimhound serve`, as a process on a free port."""

import http.client
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


class Answer(NamedTuple):
    status: int
    body: Any
    headers: http.client.HTTPMessage


@dataclass
class Server:
    process: subprocess.Popen
    banner: str

    def printed(self, label):
        return re.search(rf"{label}: +(.+)", self.banner)[1]

    @property
    def port(self):
        return int(re.search(r"http://127\.0\.0\.1:(\d+)", self.banner)[1])

    @property
    def extension_folder(self):
        return Path(self.printed("Extension"))

    @property
    def firefox_folder(self):
        return Path(self.printed("In Firefox"))

    @property
    def token(self):
        return json.loads((self.extension_folder / "pairing.json").read_bytes())["token"]

    def request(self, method, path, body=None, headers=None):
        """The token is sent unless `headers` sets Authorization, if only to None."""
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            payload = json.dumps(body).encode() if isinstance(body, dict) else body
            connection.request(method, path, payload, {k: v for k, v in headers.items() if v is not None})
            reply = connection.getresponse()
            return Answer(reply.status, json.loads(reply.read()), reply.headers)
        finally:
            connection.close()

    def classify(self, html, url="https://example.test/", **fields):
        return self.request("POST", "/v1/classify", {"url": url, "html": html, **fields})

    def approve(self, code):
        """As `skimhound pair CODE` does."""
        return self.request("POST", "/v1/approvals", {"code": code, "approve": True})

    def stop(self):
        """What the server wrote after its banner."""
        self.process.terminate()
        self.process.wait(timeout=30)
        return self.process.stderr.read()


@contextmanager
def running_server(home, *arguments, cwd=None, stdin=subprocess.DEVNULL):
    """`home` is the data folder, and the current folder too unless `cwd` is given."""
    environment = {name: value for name, value in os.environ.items() if name != "SKIMHOUND_DB"}
    with subprocess.Popen(
        [sys.executable, "-m", "skimhound", "serve", "--port", "0", *map(str, arguments)],
        cwd=cwd or home,
        env=environment | {"SKIMHOUND_HOME": str(home)},
        stdin=stdin,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            banner = ""
            while "Ctrl-C" not in banner:
                line = process.stderr.readline()
                assert line, f"the server did not start:\n{banner}"
                banner += line
            yield Server(process, banner)
        finally:
            process.kill()
