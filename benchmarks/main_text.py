"""The main text beside two peers, on the hosts and manuals that nothing was fitted on."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from statistics import mean

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

import skimhound
from benchmarks.corpora import Row
from benchmarks.text_corpora import (
    LONG_PAGE,
    REPORTED_MANUALS,
    kept_share,
    labelled_pages,
    manual_pages,
    score,
)
from classifier.html.parsing import parse_html
from classifier.page import Page

EXTRACTORS: dict[str, Callable[[str], str]] = {
    "Skimhound": lambda html: parse_html(html).text,
    "Resiliparse": lambda html: extract_plain_text(html, main_content=True, alt_texts=False),
    "trafilatura": lambda html: trafilatura.extract(html) or "",
}
_MANUAL_PAGES = 300
_WHOLE = 0.95


def report(name: str, count: int, values: Iterable[float]) -> None:
    print(f"{name:56}{count:6}", *(f"{value:12.3f}" for value in values), flush=True)


def report_verdicts(rows: list[Row]) -> None:
    """What the extractor's mistakes do to the built-in model."""
    model, agreed, agreed_with_head = skimhound.load_model(), [], []
    for row in rows:
        page, text = parse_html(row["html"], row["url"]), row["main_text"] or ""
        guess = model.classify_page(page).best_guess
        agreed.append(guess == model.classify_page(Page(row["url"], text=text)).best_guess)
        with_head = replace(page, text=text, headings=(), emphasis="")
        agreed_with_head.append(guess == model.classify_page(with_head).best_guess)
    report("Same best guess as on main_text", len(rows), [mean(agreed)])
    report("The same, main_text under the page's title and meta", len(rows), [mean(agreed_with_head)])


def main() -> None:
    sets = defaultdict(list)
    for row in labelled_pages(reported=True):
        sets[row["set"]].append(row)
    print(f"{'':56}{'pages':>6}", *(f"{name:>12}" for name in EXTRACTORS))
    for name, rows in sets.items():
        texts = ([extract(row["html"]) for row in rows] for extract in EXTRACTORS.values())
        report(f"F1, {name}", len(rows), [score(each, rows) for each in texts])
    report_verdicts(sets["modern"])
    for name in REPORTED_MANUALS:
        rows = [
            row for row in manual_pages(name, _MANUAL_PAGES) if sum(map(len, row["passages"])) >= LONG_PAGE
        ]
        whole = (
            mean(kept_share(extract(row["html"]), row["passages"]) >= _WHOLE for row in rows)
            for extract in EXTRACTORS.values()
        )
        report(f"Long pages that keep {_WHOLE:.0%}, {name}", len(rows), whole)


if __name__ == "__main__":
    main()
