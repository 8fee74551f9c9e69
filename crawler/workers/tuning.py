"""Sets up a process for crawling. It imports nothing heavy, as it must act before NumPy loads."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def keep_numpy_to_one_thread() -> None:
    """A page's arrays are small, and idle threads spin."""
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """The garbage collector passes over all that exists now, such as modules and the model."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
