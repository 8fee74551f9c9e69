"""Loads py3langid's model, which takes most of a second to unpack. So a copy is kept, and mapped into memory.

All processes then share the one copy, and each reads only the parts that its pages need.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from platformdirs import user_cache_path
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_ARRAYS = ("nb_ptc", "nb_pc", "tk_nextmove", "tk_output", "tk_row", "nb_classes")


def load_identifier() -> Any:
    folder = user_cache_path("skimhound", False) / f"py3langid-{py3langid.__version__}"
    with suppress(OSError, ValueError, EOFError):  # There is no copy yet, or it is cut short.
        return _mapped(folder)
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    with suppress(OSError):  # Without a copy, the next start is merely slower.
        _keep(identifier, folder)
    return identifier


def _mapped(folder: Path) -> Any:
    weights, priors, moves, outputs, rows, names = (
        np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS
    )
    # The library reads these one value at a time, which is slow in NumPy.
    return LanguageIdentifier(
        weights, priors, names.tolist(), moves.data, outputs.data, norm_probs=True, tk_row=rows.data
    )


def _keep(identifier: Any, folder: Path) -> None:
    """Each file comes to be whole or not at all. One process writes, and the others do not wait for it."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock", blocking=False):
        for name in _ARRAYS:
            np.save(draft := folder / "draft.npy", np.asarray(getattr(identifier, name)))
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(folder / f"{name}.npy")
