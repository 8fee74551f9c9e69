"""Files that only their owner can read."""

from pathlib import Path

from storage.files.drafts import draft_in


def write_private(path: Path, content: bytes) -> None:
    """The file is never readable by others, and never half written."""
    with draft_in(path.parent) as draft:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_bytes(content)
        draft.replace(path)
