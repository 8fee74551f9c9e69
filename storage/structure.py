"""A page's structure as the store keeps it: compressed against the plain text, which it mostly repeats."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# The checksum tells when the text is no longer the one that the structure was packed with.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 3,
    zstd.CompressionParameter.checksum_flag: 1,
}
_SHORTEST_PREFIX = 8


def pack_structure(structure: str, text: str) -> bytes:
    if not structure:
        return b""
    return zstd.compress(structure.encode(errors="replace"), options=_OPTIONS, zstd_dict=_prefix(text))


def unpack_structure(packed: bytes | None, text: str) -> str:
    """Empty if none was stored, or if the text has been edited since."""
    try:
        return zstd.decompress(packed, zstd_dict=_prefix(text)).decode() if packed else ""
    except zstd.ZstdError:
        return ""


def _prefix(text: str) -> tuple[zstd.ZstdDict, int]:
    """Unlike zlib's dictionary, which ends at 32 kB, it serves a long page too."""
    return zstd.ZstdDict(text.encode(errors="replace").ljust(_SHORTEST_PREFIX), is_raw=True).as_prefix
