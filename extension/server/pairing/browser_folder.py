"""The user's copy of the extension, which is the folder that a browser loads.

Its path stays the same through upgrades. It also carries the port and the token, in a file that web pages
cannot read, so loading the folder is all the pairing that is needed.
"""

import json
from pathlib import Path

from extension.manifests import manifest_for
from extension.server.pairing.private_files import write_private
from storage.files.drafts import clear_drafts
from storage.personal import user_folder

PACKAGED_FOLDER = Path(__file__).parents[2] / "browser"
PAIRING_FILE = "pairing.json"


def browser_folder() -> Path:
    return user_folder() / "browser-extension"


def firefox_folder() -> Path:
    """The other one works in Firefox too, but cannot read a PDF there."""
    return user_folder() / "firefox-extension"


def prepare_browser_folders(port: int, token: str) -> None:
    sources = (source for source in PACKAGED_FOLDER.rglob("*") if source.is_file())
    files = {source.relative_to(PACKAGED_FOLDER).as_posix(): source.read_bytes() for source in sources}
    for_firefox = files | {"manifest.json": manifest_for("firefox", files["manifest.json"])}
    for folder, contents in ((browser_folder(), files), (firefox_folder(), for_firefox)):
        folder.mkdir(mode=0o700, exist_ok=True)
        for used in (folder.parent, *folder.glob("**/")):
            clear_drafts(used)
        for name, content in contents.items():
            _update(folder / name, content)
        write_private(folder / PAIRING_FILE, json.dumps({"port": port, "token": token}).encode())


def _update(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_private(path, content)
