"""The first release, as a peer. It comes from this clone's history, and runs on the same libraries."""

import compileall
import io
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMIT = "6a1de7e"
_PACKAGES = ("classifier", "storage", "crawler", "extension", "skimhound")


@contextmanager
def first_release() -> Iterator[list[str]]:
    """Gives the command that stands for its `skimhound`."""
    archive = subprocess.run(
        ["git", "archive", COMMIT, *_PACKAGES], cwd=Path(__file__).parents[1], capture_output=True
    )
    if archive.returncode:
        sys.exit(f"This needs the commit {COMMIT} in the clone's history.")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        compileall.compile_dir(folder, quiet=1)
        start = f"import sys; sys.path.insert(0, {folder!r}); from skimhound.cli import main; main()"
        yield [sys.executable, "-c", start]
