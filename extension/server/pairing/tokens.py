"""The secret that the server asks of its callers."""

import re
import secrets
from pathlib import Path

from classifier.errors import InputError
from extension.server.pairing.private_files import write_private
from storage.personal import user_folder

_TOKEN = re.compile(r"[!-~]{1,512}")


def token_path() -> Path:
    return user_folder() / "token"


def kept_token() -> str:
    """The user's token, which is made on first use and survives restarts."""
    path = token_path()
    if not path.exists():
        write_private(path, f"{secrets.token_urlsafe(32)}\n".encode())
    token = path.read_text(encoding="utf-8", errors="replace").strip()
    if not _TOKEN.fullmatch(token):
        raise InputError(f"The token in {path} is damaged. Delete the file to get a new one.")
    path.chmod(0o600)
    return token


def checked_token(token: str) -> str:
    if not _TOKEN.fullmatch(token):
        raise InputError("A token must be 1 to 512 printable ASCII characters, with no spaces.")
    return token
