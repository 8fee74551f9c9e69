"""Sets up a process for many pages. It imports nothing heavy, as it must act before NumPy loads."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS")
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000
# macOS may refuse more than the second, whatever its hard limit says.
_OPEN_FILE_LIMITS = (65_536, 10_240)


def keep_numpy_to_one_thread() -> None:
    """A page's arrays are small, and idle threads spin."""
    os.environ.update(one_thread_environment())


def one_thread_environment() -> dict[str, str]:
    return {name: os.environ.get(name, "1") for name in _THREAD_LIMITS}


def one_numpy_thread() -> AbstractContextManager[object]:
    """The same where NumPy is already loaded, as it may be in a user's own Scrapy project."""
    if _THREAD_LIMITS[0] in os.environ:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limits


def allow_many_connections() -> None:
    """Each host's connection stays open for a while, and a shell may allow as few as 256 open files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in _OPEN_FILE_LIMITS:
            allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            with suppress(ValueError, OSError):
                if soft != resource.RLIM_INFINITY and soft < allowed:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
                return


def collect_rarely() -> None:
    """For a process of our own. At Python's default, a quarter of the time of imports goes on collecting."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """The garbage collector passes over all that exists now, such as modules and the model."""
    thresholds = gc.get_threshold()
    gc.freeze()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
