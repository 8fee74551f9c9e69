"""What every comparison shares: running a contender as a process, and the rows of the report."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak includes its parent's, so a small process stands between this one and the command.
_WATCH = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[2:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(sys.argv[1], "w") as file:
    json.dump([time.perf_counter() - start, used.ru_utime + used.ru_stime, peak], file)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """The resident memory of the largest process."""
    output: str


class Figure(NamedTuple):
    contender: str
    value: float
    peak_bytes: int | None = None


class Comparison(NamedTuple):
    work: str
    unit: str
    figures: Sequence[Figure]
    """Skimhound's is the first."""
    outcome: str
    """The ratio or the difference, in words."""


def run_measured(command: Sequence[str | Path]) -> Cost:
    """The cost of a command and its children, from start to exit."""
    if sys.platform == "win32":
        sys.exit("Time and memory are measured only on Linux and macOS.")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "cost.json")
        done = subprocess.run(
            [sys.executable, "-c", _WATCH, report, *command],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"},
        )
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
        return Cost(*json.loads(report.read_text("utf-8")), done.stdout)
