"""Print the tables as Markdown, with the published figures in brackets."""

from collections.abc import Iterator

import click

from benchmarks.papers.afcc_tables import TABLES, Experiments
from benchmarks.papers.kp_tables import kp_table

_ALL = ("KP", *TABLES, "X")
_CORPORA = ("webkb", "wiki")


@click.command()
@click.option("--table", "tables", type=click.Choice(_ALL), multiple=True, default=_ALL, help="Default: all.")
@click.option(
    "--corpus", "corpora", type=click.Choice(_CORPORA), multiple=True, default=_CORPORA, help="To cluster."
)
@click.option("--seeds", type=click.IntRange(min=1), default=3, show_default=True, help="Runs to average.")
@click.option(
    "--samples", type=click.IntRange(min=2), default=100, show_default=True, help="Halves for Table X."
)
@click.option("--pages", type=click.IntRange(min=100), help="Cluster a random sample of this many pages.")
def main(
    tables: tuple[str, ...], corpora: tuple[str, ...], seeds: int, samples: int, pages: int | None
) -> None:
    """Regenerate [KP] Tables I and II, and [AFCC] Tables II and V to X."""
    if "KP" in tables:
        _print("[KP] Tables I and II", kp_table())
    clustering = [name for name in tables if name != "KP"]
    for corpus in corpora if clustering else ():
        experiments = Experiments(corpus, seeds, pages)
        print(experiments.describe(), end="\n\n")
        for name in clustering:
            rows = experiments.t_tests(samples) if name == "X" else experiments.table(name)
            _print(f"{'Other readings' if name == 'readings' else f'[AFCC] Table {name}'}, {corpus}", rows)


def _print(title: str, rows: Iterator[list[str]]) -> None:
    print(f"### {title}\n", flush=True)
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if not number:
            print("|---" * len(row) + "|")
    print()


if __name__ == "__main__":
    main()
