"""Make the extension's zip for each store: Chrome's, Edge's and Firefox's."""

import json
from pathlib import Path
from typing import get_args
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from extension.manifests import Browser, manifest_for

ROOT = Path(__file__).parent.parent
# Of the JSON files only the manifest goes in: a pairing file holds the server's token.
SUFFIXES = {".css", ".html", ".js", ".png", ".svg"}


def pack(source: Path, destination: Path, browser: Browser) -> Path:
    manifest = (source / "manifest.json").read_bytes()
    target = destination / f"skimhound-{browser}-{json.loads(manifest)['version']}.zip"
    files = {"manifest.json": manifest_for(browser, manifest)}
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source).as_posix()
        if path.suffix in SUFFIXES and "/." not in f"/{name}":
            files[name] = path.read_bytes()
    destination.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)  # It has a fixed date, so the same files give the same zip.
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    for each in get_args(Browser):
        print(pack(ROOT / "extension" / "browser", ROOT / "dist", each))
