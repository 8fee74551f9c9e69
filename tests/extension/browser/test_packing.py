import json
import shutil
from zipfile import ZipFile

from crawler.web.identity import VERSION
from tools.pack_extension import ROOT, pack

SOURCE = ROOT / "extension" / "browser"


def test_the_zip_has_the_whole_extension_and_never_a_pairing(tmp_path):
    folder = shutil.copytree(SOURCE, tmp_path / "folder")
    for name in ("pairing.json", "pairing.json.bak", "popup/pairing.json", ".draft.js"):
        (folder / name).write_text('{"token": "secret"}')
    with ZipFile(pack(folder, tmp_path / "dist")) as archive:
        names = archive.namelist()
    files = [path for path in SOURCE.rglob("*") if path.is_file() and not path.name.startswith(".")]
    assert sorted(names) == sorted(path.relative_to(SOURCE).as_posix() for path in files)


def test_the_manifest_has_the_version_of_the_package():
    assert json.loads((SOURCE / "manifest.json").read_bytes())["version"] == VERSION
