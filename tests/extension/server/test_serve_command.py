import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from skimhound.cli import cli
from storage.store import open_store
from tests.support.health_site import ARTICLE
from tests.support.server import running_server
from tests.support.waiting import eventually


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A call in this process that wrongly succeeds must fail, and not serve for ever.
    monkeypatch.setattr("extension.server.app.run", lambda *_: pytest.fail("the server started"))
    return Path(os.environ["SKIMHOUND_HOME"])


def error_line(*arguments, exit_code):
    result = CliRunner().invoke(cli, ["serve", "--port", "0", *map(str, arguments)])
    assert result.exit_code == exit_code
    [line] = result.stderr.splitlines()
    return line


def test_the_token_survives_a_restart_and_a_store_in_the_folder_is_preferred(home, tmp_path):
    with running_server(home, cwd=tmp_path) as first:
        token = first.token
        assert Path(first.printed("Store")) == home / "skimhound.db"
        assert (first.extension_folder / "manifest.json").is_file()
    assert list(tmp_path.iterdir()) == []
    open_store(tmp_path / "skimhound.db", create=True).close()
    with running_server(home, cwd=tmp_path) as second:
        assert second.token == token
        assert Path(second.printed("Store")).samefile(tmp_path / "skimhound.db")


def test_a_given_token_works_and_nothing_private_is_printed(home):
    (home / "token").write_text("kept")
    with running_server(home, "--token", "s3cret") as server:
        assert server.token == "s3cret"
        assert server.classify(ARTICLE).status == 200
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"GET / HTTP/1.1\r\nAuthorization : Bearer s3cret\r\n\r\n")
            assert b" 400 " in connection.recv(100)
        assert "s3cret" not in server.banner
        assert server.stop() == ""
    assert (home / "token").read_text() == "kept"


def test_open_starts_a_browser_also_for_a_server_that_is_running(home, tmp_path, monkeypatch):
    (tmp_path / "browser.py").write_text(
        f"import sys; print(sys.argv[1], file=open({str(tmp_path / 'links')!r}, 'a'))"
    )
    monkeypatch.setenv("BROWSER", f"{sys.executable} {tmp_path / 'browser.py'} %s")
    with running_server(home, "--open") as server:
        eventually(lambda: Path("links").exists() and Path("links").read_text())
        again = [sys.executable, "-m", "skimhound", "serve", "--open", "--port", str(server.port)]
        subprocess.run(again, check=True)
        links = Path("links").read_text().split()
        assert len({*links, server.printed("Results")}) == 3
        for link in links:
            start, _, key = link.partition("#key=")
            assert start == f"http://127.0.0.1:{server.port}/results/"
            assert server.request("POST", "/v1/keys/trade", {"key": key}).body == {"token": server.token}
        assert "shows another store" in error_line(
            "--open", "--port", server.port, "--db", "b.db", exit_code=1
        )


def test_only_the_owner_can_read_the_token(server):
    for path in (Path(server.printed("Token").removeprefix("in ")), server.extension_folder / "pairing.json"):
        assert server.token in path.read_text()
        # On Windows the user's profile guards the folder, and modes mean nothing.
        assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


def test_a_port_in_use_is_one_line_and_changes_nothing(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in error_line("--port", port, exit_code=1)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("option", ["--db", "--model"])
def test_a_file_of_another_kind_is_one_line_and_is_left_alone(home, option):
    Path("notes.txt").write_text("My notes. " * 50)
    assert "notes.txt" in error_line(option, "notes.txt", exit_code=2)
    assert Path("notes.txt").read_text() == "My notes. " * 50


@pytest.mark.parametrize("token", ["", "two words", "é"])
def test_a_token_that_no_header_can_carry_is_refused(home, token):
    assert "token" in error_line("--token", token, exit_code=2)


def test_an_empty_token_file_does_not_open_the_server(home):
    (home / "token").write_text("\n")
    assert "damaged" in error_line(exit_code=2)
