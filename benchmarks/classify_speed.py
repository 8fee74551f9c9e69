"""The CPU time of `classify` on whole modern pages, as a ratio to parsing them and nothing more."""

import time

from selectolax.lexbor import LexborHTMLParser

import skimhound
from benchmarks.corpora import read_rows

ROUNDS = 5


def main() -> None:
    rows, model = read_rows("modern"), skimhound.load_model()
    best = {"parse": [float("inf")] * len(rows), "classify": [float("inf")] * len(rows)}
    work = {
        "parse": lambda row: LexborHTMLParser(row["html"]),
        "classify": lambda row: model.classify(row["html"], url=row["url"]),
    }
    for _ in range(ROUNDS):
        for name, run in work.items():
            for index, row in enumerate(rows):
                start = time.process_time()
                run(row)
                best[name][index] = min(best[name][index], time.process_time() - start)
    for name, seconds in best.items():
        print(f"{name:10}{len(rows) / sum(seconds):6.0f} pages per CPU-second")
    print(f"classify takes {sum(best['classify']) / sum(best['parse']):.2f} times as long as parsing alone")


if __name__ == "__main__":
    main()
