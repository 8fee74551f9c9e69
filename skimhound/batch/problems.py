"""Rows that gave no page. They are reported, the rest go on, and the exit status says so."""

from dataclasses import dataclass
from typing import NamedTuple

from skimhound.terminal import say
from storage.files.rows import Row


class Problem(NamedTuple):
    row: Row
    reason: str

    def __str__(self) -> str:
        # A URL on the command line is its own place, and the reason names it already.
        if self.row.needs_fetch and self.row.place.line is None:
            return self.reason
        return f"{self.row.place}: {self.reason}"


@dataclass
class ProblemReport:
    exit_status: int = 0
    """2 after any bad row, or else 1 after any failed fetch."""

    def add(self, problem: Problem) -> None:
        self.error(str(problem), 1 if problem.row.needs_fetch else 2)

    def error(self, message: str, exit_status: int = 2) -> None:
        say(f"Error: {message}")
        self.exit_status = max(self.exit_status, exit_status)
