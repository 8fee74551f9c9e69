"""HTML to verdict on the modern pages, beside two extractors with fastText, and beside parsing alone.

Run as a module, it is one contender's pass over the pages, and prints the CPU time of each.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.speed.measure import Comparison, Cost, Figure, run_measured

Work = Callable[[str, str], object]
"""What a contender does with a page's HTML and URL."""

_ROUNDS = 5
_PAGES, _FASTTEXT_MODEL = "pages.jsonl", "fasttext.bin"


def _skimhound(folder: Path) -> Work:
    import skimhound
    from classifier.html import trial

    trial.helpers.close()  # It then keeps no process, and only one that has ended has its time counted.
    return skimhound.load_model().classify


def _skimhound_markdown(folder: Path) -> Work:
    import skimhound

    classify = _skimhound(folder)
    return lambda html, url: (classify(page := skimhound.read(html, url), url), page.markdown)


def _trafilatura_markdown(folder: Path) -> Work:
    from trafilatura import extract

    options = {"output_format": "markdown", "with_metadata": True, "include_links": True}
    return _with_fasttext(folder, lambda html: extract(html, **options) or "")


def _resiliparse(folder: Path) -> Work:
    from resiliparse.extract.html2text import extract_plain_text

    return _with_fasttext(folder, lambda html: extract_plain_text(html, main_content=True, alt_texts=False))


def _trafilatura(folder: Path) -> Work:
    import trafilatura

    return _with_fasttext(folder, lambda html: trafilatura.extract(html) or "")


def _with_fasttext(folder: Path, extract: Callable[[str], str]) -> Work:
    import fasttext

    from benchmarks.peers import fasttext_line

    model = fasttext.load_model(str(folder / _FASTTEXT_MODEL))
    return lambda html, url: model.predict([fasttext_line(extract(html))])


def _parsing(folder: Path) -> Work:
    from selectolax.lexbor import LexborHTMLParser

    return lambda html, url: LexborHTMLParser(html)


_OURS, _LIMIT = "Skimhound", "Parsing alone"
_PEERS = {"Resiliparse + fastText": _resiliparse, "trafilatura + fastText": _trafilatura}
_MARKDOWN = {
    "Skimhound, Markdown": _skimhound_markdown,
    "trafilatura + fastText, Markdown": _trafilatura_markdown,
}
_CONTENDERS = {_OURS: _skimhound, **_PEERS, _LIMIT: _parsing, **_MARKDOWN}


def compare(options: argparse.Namespace) -> list[Comparison]:
    """Contenders take turns, each time in a new process, so that no cache has seen a page before."""
    passes: dict[str, list[Cost]] = {name: [] for name in _CONTENDERS}
    with tempfile.TemporaryDirectory() as folder:
        _prepare(Path(folder))
        for turn in range(_ROUNDS):
            for name in _CONTENDERS:
                # trafilatura takes longer than all the others together, and is in no close race.
                if turn < 2 or not name.startswith("trafilatura"):
                    passes[name].append(run_measured([sys.executable, "-m", __name__, name, folder]))
    figures = {name: _figure(name, costs) for name, costs in passes.items()}
    ours, best_peer = figures[_OURS].value, max(figures[name].value for name in _PEERS)
    outcome = f"{ours / best_peer:.2f} × the best peer; the time of {figures[_LIMIT].value / ours:.1f} parses"
    own, peer = (figures.pop(name) for name in _MARKDOWN)
    return [
        Comparison("HTML to verdict", "pages/CPU-s", list(figures.values()), outcome),
        Comparison(
            "HTML to Markdown, date and verdict",
            "pages/CPU-s",
            [own, peer],
            f"{own.value / peer.value:.2f} ×",
        ),
    ]


def _prepare(folder: Path) -> None:
    from benchmarks.corpora import read_rows
    from benchmarks.peers import train_fasttext

    with (folder / _PAGES).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps([row["html"], row["url"]]) + "\n" for row in read_rows("modern"))
    training = [row for row in read_rows("topics") if row["split"] == "train"]
    train_fasttext(training).save_model(str(folder / _FASTTEXT_MODEL))


def _figure(name: str, passes: list[Cost]) -> Figure:
    """Noise only ever adds time, so each page counts with its best."""
    seconds = [min(times) for times in zip(*(json.loads(cost.output) for cost in passes), strict=True)]
    return Figure(name, len(seconds) / sum(seconds), max(cost.peak_bytes for cost in passes))


def _cpu_seconds() -> float:
    """With those of child processes, in which Skimhound parses a doubtful page on trial."""
    import resource

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _time_pages(name: str, folder: Path) -> list[float]:
    """Pages are read one at a time, so that the peak memory is the contender's own."""
    work, seconds = _CONTENDERS[name](folder), []
    work("<title>Start-up</title><p>What is loaded on first use is not timed.", "")
    with (folder / _PAGES).open(encoding="utf-8") as file:
        for html, url in map(json.loads, file):
            start = _cpu_seconds()
            work(html, url)
            seconds.append(_cpu_seconds() - start)
    return seconds


if __name__ == "__main__":
    print(json.dumps(_time_pages(sys.argv[1], Path(sys.argv[2]))))
