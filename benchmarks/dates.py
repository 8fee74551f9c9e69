"""How often a page's date of publication is right, wrong or null on WCXB, beside trafilatura."""

from collections import Counter
from collections.abc import Callable

import trafilatura

from benchmarks.corpora import Row, is_reported, read_rows
from classifier.html.parsing import parse_html

READERS: dict[str, Callable[[Row], str]] = {
    "Skimhound": lambda row: parse_html(row["html"], row["url"]).published_at,
    "trafilatura": lambda row: trafilatura.extract_metadata(row["html"], row["url"]).date or "",
}


def outcome(found: str, wanted: str | None) -> str:
    if not wanted:
        return "given" if found else "withheld"
    return "null" if not found else "right" if found == wanted[: len("2025-03-01")] else "wrong"


def main() -> None:
    rows = read_rows("kinds")
    print(f"{'':24}{'dated':>7}{'right':>7}{'wrong':>7}{'null':>7}{'undated':>9}{'given one':>11}")
    for hosts, reported in (("tuning", False), ("reported", True)):
        part = [row for row in rows if is_reported(row) == reported]
        for name, read in READERS.items():
            counts = Counter(outcome(read(row), row.get("date")) for row in part)
            undated = counts["given"] + counts["withheld"]
            dated = len(part) - undated
            shares = "".join(f"{counts[key] / dated:7.3f}" for key in ("right", "wrong", "null"))
            print(f"{f'{name}, {hosts}':24}{dated:7}{shares}{undated:9}{counts['given'] / undated:11.3f}")


if __name__ == "__main__":
    main()
