"""Standard output and error that speak UTF-8, and that cope when nobody is listening."""

import errno
import io
import os
import sys
from typing import TextIO

from classifier.errors import SkimhoundError


def guard_standard_streams() -> None:
    sys.stdout = _guarded(sys.stdout, _Results)
    sys.stderr = _guarded(sys.stderr, _Messages)


class _Messages(io.TextIOWrapper):
    """A message that cannot be shown is dropped, and the work goes on."""

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._give_up(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        # Or what is still in the buffer would fail again, loudly, when Python exits.
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.fileno())


class _Results(_Messages):
    """A result that cannot be written ends the command: quietly, if its reader has left."""

    def _give_up(self, error: OSError) -> None:
        super()._give_up(error)
        # Windows reports a closed pipe as an invalid argument.
        if isinstance(error, ConnectionError) or error.errno == errno.EINVAL:
            raise SystemExit(1) from error
        raise SkimhoundError(f"Cannot write the results: {error.strerror or error}.") from error


def _guarded(stream: TextIO | None, guard: type[_Messages]) -> TextIO:
    if stream is None:  # Closed before the program began.
        return open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: PTH123
    if not isinstance(stream, io.TextIOWrapper) or isinstance(stream, guard):
        return stream
    return guard(stream.buffer, "utf-8", "replace", line_buffering=True)
