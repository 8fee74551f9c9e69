"""Make the extension's zip, which serves for the stores of both Chrome and Firefox."""

import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

ROOT = Path(__file__).parent.parent
# Of the JSON files only the manifest goes in: a pairing file holds the server's token.
SUFFIXES = {".css", ".html", ".js", ".png", ".svg"}


def pack(source: Path, destination: Path) -> Path:
    manifest = source / "manifest.json"
    target = destination / f"skimhound-extension-{json.loads(manifest.read_bytes())['version']}.zip"
    destination.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w") as archive:
        for path in [manifest, *sorted(source.rglob("*"))]:
            name = path.relative_to(source).as_posix()
            if (path is manifest or path.suffix in SUFFIXES) and "/." not in f"/{name}":
                entry = ZipInfo(name)  # It has a fixed date, so the same files give the same zip.
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, path.read_bytes(), ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    print(pack(ROOT / "extension" / "browser", ROOT / "dist"))
