"""A look-up through the server, against the same call in this process, on the modern pages."""

import argparse
import http.client
import json
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import skimhound
from benchmarks.corpora import read_rows
from benchmarks.speed.measure import Comparison, Figure

_PASSES = 3
_WARM_UP_PAGES = 20


def compare(_options: argparse.Namespace) -> list[Comparison]:
    """Each page goes both ways in turn. The time to encode the request is the caller's, and is left out."""
    rows, model, token = read_rows("modern"), skimhound.load_model(), secrets.token_hex(16)
    served, direct = [], []
    with _server(token) as port, closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        for row in rows[:_WARM_UP_PAGES] + rows * _PASSES:
            body = json.dumps({"url": row["url"], "html": row["html"]}, ensure_ascii=False).encode()
            start = time.perf_counter()
            connection.request("POST", "/v1/classify", body, {"Authorization": f"Bearer {token}"})
            answer = json.loads(connection.getresponse().read())
            middle = time.perf_counter()
            verdict = model.classify(row["html"], url=row["url"])
            direct.append(time.perf_counter() - middle)
            served.append(middle - start)
            if answer.get("title") != verdict.title:
                sys.exit(f"The server did not classify {row['url']}: {answer}")
    through, within = (1000 * statistics.median(times[_WARM_UP_PAGES:]) for times in (served, direct))
    figures = [Figure("Through the server", through), Figure("In-process", within)]
    return [Comparison("A look-up, median", "ms", figures, f"{through - within:.1f} ms more")]


@contextmanager
def _server(token: str) -> Iterator[int]:
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [sys.executable, "-m", "skimhound", "serve", "--port=0", f"--token={token}", "--db=empty.db"],
            cwd=home,
            env=os.environ | {"SKIMHOUND_HOME": home},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process,
    ):
        try:
            line = process.stderr.readline()
            if not (port := re.search(r"127\.0\.0\.1:(\d+)", line)):
                sys.exit(f"The server did not start: {line}")
            yield int(port[1])
        finally:
            process.terminate()
