"""Errors whose message is one line, written for the user."""


class SkimhoundError(Exception):
    """Something failed. The command line exits with 1."""


class InputError(SkimhoundError):
    """A wrong call or bad input. The command line exits with 2."""


class ModelError(InputError):
    """A model file is missing, damaged or from a newer version."""


class PageRefusedError(InputError):
    """A page is past a limit, and parsing it would take too much time or memory."""
