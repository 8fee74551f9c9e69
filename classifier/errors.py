"""Errors whose message is one line, written for the user."""


class SkimhoundError(Exception):
    """Something failed. The command line exits with 1."""

    def __reduce__(self) -> tuple[object, ...]:
        """A helper process sends its errors, and a subclass may take other arguments than the message."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class InputError(SkimhoundError):
    """A wrong call or bad input. The command line exits with 2."""


class ModelError(InputError):
    """A model file is missing, damaged or from a newer version."""


class PageRefusedError(InputError):
    """A page is past a limit, and parsing it would take too much time or memory."""


class HelperStartError(SkimhoundError):
    """A helper process could not be started."""


class HelperDiedError(SkimhoundError):
    """A helper process ended during a call. It has no `status` if an unforeseen exception ended it."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TimeLimitError(HelperDiedError):
    """A call ran out of time, and its helper process was killed."""


class MissingExtraError(InputError):
    """An optional dependency is not installed. Skimhound is not on PyPI, so the advice names no package."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the extra "{extra}". In Skimhound\'s clone, run pip install ".[{extra}]", '
            "or the same with pipx or uv tool and --force."
        )
