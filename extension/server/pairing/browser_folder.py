"""The user's copy of the extension, which is the folder that a browser loads.

Its path stays the same through upgrades. It also carries the port and the token, in a file that web pages
cannot read, so loading the folder is all the pairing that is needed.
"""

import json
from pathlib import Path

from extension.server.pairing.private_files import write_private
from storage.files.drafts import clear_drafts
from storage.personal import user_folder

PACKAGED_FOLDER = Path(__file__).parents[2] / "browser"
PAIRING_FILE = "pairing.json"


def browser_folder() -> Path:
    return user_folder() / "browser-extension"


def prepare_browser_folder(port: int, token: str) -> Path:
    folder = browser_folder()
    folder.mkdir(mode=0o700, exist_ok=True)
    for used in (folder.parent, *folder.glob("**/")):
        clear_drafts(used)
    for source in PACKAGED_FOLDER.rglob("*"):
        if source.is_file():
            _update(folder / source.relative_to(PACKAGED_FOLDER), source.read_bytes())
    write_private(folder / PAIRING_FILE, json.dumps({"port": port, "token": token}).encode())
    return folder


def _update(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_private(path, content)
