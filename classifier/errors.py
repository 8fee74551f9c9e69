"""Errors whose message is one line, written for the user."""


class SkimhoundError(Exception):
    """Something failed. The command line exits with 1."""


class InputError(SkimhoundError):
    """A wrong call or bad input. The command line exits with 2."""


class ModelError(InputError):
    """A model file is missing, damaged or from a newer version."""


class PageRefusedError(InputError):
    """A page is past a limit, and parsing it would take too much time or memory."""


class MissingExtraError(InputError):
    """An optional dependency is not installed. Skimhound is not on PyPI, so the advice names no package."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the extra "{extra}". In Skimhound\'s clone, run pip install ".[{extra}]", '
            "or the same with pipx or uv tool and --force."
        )
