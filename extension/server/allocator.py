"""Has the C library give the memory of large pages back to the system."""

import ctypes
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def return_large_blocks() -> None:
    """Once glibc has freed a large block, it keeps all later ones of that size, for each thread apart."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # Another C library.
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 1 << 20)
            mallopt(_M_TRIM_THRESHOLD, 2 << 20)
