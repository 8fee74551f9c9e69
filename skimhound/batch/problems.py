"""Rows that gave no page. They are reported, the rest go on, and the exit status says so."""

from dataclasses import dataclass
from typing import NamedTuple

from skimhound.terminal import say
from storage.files.cells import InputRow
from storage.files.rows import Row


class Problem(NamedTuple):
    url: str
    title: str
    message: str
    exit_status: int
    cells: InputRow | None = None


def problem_with(row: Row, reason: str, exit_status: int | None = None) -> Problem:
    # A URL on the command line is its own place, and the reason names it already.
    message = reason if row.needs_fetch and row.place.line is None else f"{row.place}: {reason}"
    return Problem(row.url, row.title, message, exit_status or (1 if row.needs_fetch else 2), row.cells)


@dataclass
class ProblemReport:
    exit_status: int = 0
    """2 after any bad row, or else 1 after any other failure."""

    def add(self, problem: Problem) -> None:
        self.error(problem.message, problem.exit_status)

    def error(self, message: str, exit_status: int = 2) -> None:
        say(f"Error: {message}")
        self.exit_status = max(self.exit_status, exit_status)
