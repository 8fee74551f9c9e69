"""The built-in model in each language: accuracy, calibration, the language named, topics and time."""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks.corpora import Row, read_rows
from classifier.languages.detection import ENGLISH
from classifier.model import Model
from classifier.model_file import load_model
from classifier.page import Page
from classifier.topic import build_topic
from classifier.topic.stated import StatedTopic

# English words for a topic, and a category among the fair ones of the sections that are on it.
TOPICS = {
    "sport, football, athletes": "Sports & Fitness",
    "films, music and actors": "Entertainment",
    "elections and political parties": "Politics",
}
_ROUNDS = 3
# With this, a page has about 850 elements, as the median one of the `modern` corpus does.
_BALLAST = "<footer>" + '<div class="card"><a href="/more"><img src="a.png"><span></span></a></div>' * 160


def by_language(corpus: str, split: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in read_rows(corpus):
        if row["split"] == split:
            groups[row["language"]].append(row)
    return dict(sorted(groups.items(), key=lambda item: (item[0] != ENGLISH, item[0])))


def figures(model: Model, rows: Sequence[Row]) -> dict[str, float]:
    """In `right`, "cannot tell" counts as wrong. `score` and `right if answered` should be alike."""
    pairs = [(model.classify_page(Page(text=row["text"])), row) for row in rows]
    answered = [(verdict.score, verdict.category in row["fair"]) for verdict, row in pairs if verdict.score]
    return {
        "right": fmean(verdict.category in row["fair"] for verdict, row in pairs),
        "best guess": fmean(verdict.best_guess in row["fair"] for verdict, row in pairs),
        "named": fmean(verdict.language == row["language"][:2] for verdict, row in pairs),
        "answered": len(answered) / len(pairs),
        "score": fmean([score for score, _ in answered] or [0]),
        "right if answered": fmean([is_right for _, is_right in answered] or [0]),
    }


def topic_figures(model: Model, rows: Sequence[Row]) -> dict[str, float]:
    """By what was stated alone, with no site to learn from."""
    pages, areas, recalls, strays = [Page(text=row["text"]) for row in rows], [], [], []
    features = list(map(model.features, pages))
    verdicts = list(map(model.classify_page, pages, features))
    for about, category in TOPICS.items():
        if any(wanted := [category in row["fair"] for row in rows]):
            topic = StatedTopic(build_topic(model, about=about))
            relevances = list(map(topic.relevance, pages, features, verdicts))
            areas.append(roc_auc_score(wanted, relevances))
            for relevance, is_wanted in zip(relevances, wanted, strict=True):
                (recalls if is_wanted else strays).append(relevance >= 0.5)
    return {"topic AUC": fmean(areas), "topic recall": fmean(recalls), "topic strays": fmean(strays)}


def milliseconds(model: Model, groups: dict[str, list[Row]], ballast: str) -> dict[str, float]:
    """From HTML to verdict, for pages that say the same in each language. Each text is read once a call."""
    best = dict.fromkeys(groups, float("inf"))
    for number in range(_ROUNDS):
        for language, rows in groups.items():
            texts = [escape(row["text"]) for row in sorted(rows, key=lambda row: row["id"])[number::_ROUNDS]]
            pages = [_html(texts[start : start + 30]) + ballast for start in range(0, len(texts), 30)]
            model.classify(pages.pop())
            started = time.process_time()
            for page in pages:
                model.classify(page)
            best[language] = min(best[language], 1000 * (time.process_time() - started) / len(pages))
    return best


def _html(sentences: Sequence[str]) -> str:
    menu = "".join(f'<li><a href="/{place}">{text[:15]}</a>' for place, text in enumerate(sentences * 3))
    text = "".join(f"<p>{sentence}</p>" for sentence in sentences)
    return f"<title>{sentences[0][:60]}</title><nav><ul>{menu}</ul></nav><article>{text}</article>"


def _print(title: str, table: dict[str, dict[str, float]]) -> None:
    names = list(table[ENGLISH])
    others = [row for language, row in table.items() if language != ENGLISH and row["answered"] > 0.1]
    table["Mean of the others that are answered"] = {
        name: fmean(row[name] for row in others) for name in names
    }
    print(f"\n| {title} | {' | '.join(names)} |\n{'|---' * (len(names) + 1)}|")
    for language, row in table.items():
        print(f"| {language} | {' | '.join(f'{value:.3f}' for value in row.values())} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.languages", description=__doc__)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    split, model = parser.parse_args().split, load_model()
    news = by_language("news", split)
    _print("News", {name: figures(model, rows) | topic_figures(model, rows) for name, rows in news.items()})
    table = {name: figures(model, rows) for name, rows in by_language("sentences", split).items()}
    tune = by_language("sentences", "tune")
    times = {"bare": milliseconds(model, tune, ""), "usual": milliseconds(model, tune, _BALLAST)}
    for language, row in table.items():
        row["best guess over English's"] = row["best guess"] / table[ENGLISH]["best guess"]
        row |= {f"{page} page's time": each[language] / each[ENGLISH] for page, each in times.items()}
    _print("Sentences", table)
    print("\nMilliseconds in English:", {page: round(each[ENGLISH], 1) for page, each in times.items()})


if __name__ == "__main__":
    main()
