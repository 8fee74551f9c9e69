import json
import shutil
from zipfile import ZipFile

import pytest

from crawler.web.identity import VERSION
from tools.pack_extension import ROOT, pack

SOURCE = ROOT / "extension" / "browser"


@pytest.mark.parametrize(
    ("browser", "background"),
    [("chrome", "service_worker"), ("edge", "service_worker"), ("firefox", "scripts")],
)
def test_each_zip_has_the_whole_extension_and_never_a_pairing(tmp_path, browser, background):
    folder = shutil.copytree(SOURCE, tmp_path / "folder")
    for name in ("pairing.json", "pairing.json.bak", "popup/pairing.json", ".draft.js"):
        (folder / name).write_text('{"token": "secret"}')
    with ZipFile(pack(folder, tmp_path / "dist", browser)) as archive:
        names, manifest = archive.namelist(), json.loads(archive.read("manifest.json"))
    assert set(manifest["background"]) == {background, "type"}
    assert ("https:" in manifest["content_security_policy"]["extension_pages"]) == (browser == "firefox")
    files = [path for path in SOURCE.rglob("*") if path.is_file() and not path.name.startswith(".")]
    assert sorted(names) == sorted(path.relative_to(SOURCE).as_posix() for path in files)


def test_the_manifest_has_the_version_of_the_package():
    assert json.loads((SOURCE / "manifest.json").read_bytes())["version"] == VERSION
