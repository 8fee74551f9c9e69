"""Word F1 of the extracted main text on modern pages, beside two peers, and what it does to verdicts."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mean

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

import skimhound
from benchmarks.corpora import read_rows
from classifier.html.parsing import parse_html
from classifier.page import Page

EXTRACTORS: dict[str, Callable[[str], str]] = {
    "Skimhound": lambda html: parse_html(html).text,
    "Resiliparse": lambda html: extract_plain_text(html, main_content=True, alt_texts=False),
    "trafilatura": lambda html: trafilatura.extract(html) or "",
}


def word_f1(found: str, wanted: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (found, wanted))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def report(name: str, values: Sequence[float]) -> None:
    print(f"{name:52}{mean(values):9.3f}{mean(values[1::2]):10.3f}", flush=True)


def main() -> None:
    rows, model = read_rows("modern"), skimhound.load_model()
    print(f"{'':52}{'all pages':>9}{'odd rows':>10}")
    for name, extract in EXTRACTORS.items():
        report(f"Word F1, {name}", [word_f1(extract(row["html"]), row["main_text"] or "") for row in rows])
    agreed, agreed_with_head, answered = [], [], []
    for row in rows:
        page, text = parse_html(row["html"], row["url"]), row["main_text"] or ""
        verdict = model.classify_page(page)
        agreed.append(verdict.best_guess == model.classify_page(Page(row["url"], text=text)).best_guess)
        with_head = replace(page, text=text, headings=(), emphasis="")
        agreed_with_head.append(verdict.best_guess == model.classify_page(with_head).best_guess)
        answered.append(verdict.category is not None)
    report("Same best guess as on main_text", agreed)
    report("The same, main_text under the page's title and meta", agreed_with_head)
    report("Pages that get an answer", answered)


if __name__ == "__main__":
    main()
