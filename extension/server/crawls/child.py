"""`python -m skimhound`, on a leash. Its orders are the seeds, and what it is to read as standard input."""

import io
import runpy
import sys

from crawler.workers.leash import put_on_leash

_SECONDS_AFTER_EACH_INTERRUPT = 2


def main() -> None:
    if orders := put_on_leash(_SECONDS_AFTER_EACH_INTERRUPT):
        sys.argv += ["--", *orders["seeds"]]
        sys.stdin = io.TextIOWrapper(io.BytesIO(orders["input"].encode()), "utf-8")
        runpy.run_module("skimhound", run_name="__main__")


if __name__ == "__main__":
    main()
