"""Time and peak memory at one and ten times the usual page and batch: `python -m benchmarks.scaling`."""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from classifier.html.parsing import parse_html
from classifier.model_file import load_model

USUAL_PAGE_BYTES = 150_000
USUAL_BATCH = 100
BATCH_PAGE_BYTES = 10_000

# A child's peak includes its parent's, so a small process stands between this one and the command.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def demo_words() -> list[str]:
    pages = sorted((Path(__file__).parents[1] / "skimhound" / "demo_site").rglob("*.html"))
    return re.findall(r"\w+", " ".join(parse_html(page.read_text("utf-8"), "").text for page in pages))


def make_page(words: list[str], size: int, seed: int) -> str:
    """Sections of a heading, a paragraph and a link, none like another."""
    chance = random.Random(seed)

    def some(count: int) -> str:
        return " ".join(chance.choices(words, k=count))

    page = f"<!doctype html><title>{some(6)}</title><main>"
    while len(page) < size:
        page += f'<div><h2>{some(4)}</h2><p>{some(60)}. <a href="/{len(page)}">{some(3)}</a></p></div>'
    return page


def measure_pages(words: list[str]) -> None:
    """The best of five runs, and the most that Python and NumPy allocate in one."""
    model = load_model()
    for size in (USUAL_PAGE_BYTES, 10 * USUAL_PAGE_BYTES):
        page, seconds = make_page(words, size, 0), []
        for _ in range(5):
            start = time.process_time()
            model.classify_page(parse_html(page, "https://example.org/"))
            seconds.append(time.process_time() - start)
        tracemalloc.start()
        model.classify_page(parse_html(page, "https://example.org/"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        report(f"A page of {size // 1000:,} kB", min(seconds), peak)


def measure_batches(words: list[str], folder: Path) -> None:
    """The whole command, with its start, and its resident memory."""
    source = folder / "pages.jsonl"
    command = [sys.executable, "-m", "skimhound", "classify", str(source), "-o", str(folder / "out.csv")]
    for count in (USUAL_BATCH, 10 * USUAL_BATCH):
        rows = (json.dumps({"html": make_page(words, BATCH_PAGE_BYTES, seed)}) for seed in range(count))
        source.write_text("\n".join(rows), "utf-8")
        start = time.perf_counter()
        peak = int(subprocess.check_output([sys.executable, "-c", _MEASURE, *command]))
        report(f"classify, {count:,} pages", time.perf_counter() - start, peak)


def report(name: str, seconds: float, peak: int) -> None:
    print(f"{name:<24}{seconds:8.3f} s{peak / 1e6:8.1f} MB", flush=True)


def main() -> None:
    words = demo_words()
    measure_pages(words)
    if sys.platform == "win32":
        sys.exit("The memory of a batch is measured only on Linux and macOS.")
    with tempfile.TemporaryDirectory() as folder:
        measure_batches(words, Path(folder))


if __name__ == "__main__":
    main()
