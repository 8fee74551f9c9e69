"""Finds a user's module that hides one of our packages, whose names are common. It imports none of them."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("classifier", "storage", "crawler", "extension")
ROOT = Path(os.path.realpath(__file__)).parents[1]


def hidden_by(package: str) -> Path | None:
    """The file or folder that Python finds in place of ours. It is not run."""
    if package in sys.modules:
        origin = getattr(sys.modules[package], "__file__", None)
    else:
        origin = spec.origin if (spec := find_spec(package)) else None
    if origin is None:
        return None
    found = Path(origin).parent if Path(origin).stem == "__init__" else Path(origin)
    return None if os.path.realpath(found) == os.path.realpath(ROOT / package) else found


def refuse_clashes(*packages: str) -> None:
    for package in packages:
        if found := hidden_by(package):
            raise ImportError(
                f'{found} hides the package "{package}" that is part of Skimhound. '
                f"Rename it, as to my_{found.name}, and start Python again.",
                name=package,
            )
