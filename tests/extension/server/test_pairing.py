import os
import sys

import pytest
from click.testing import CliRunner

from extension.server.pairing.pairings import LIFE_SECONDS, MAX_WAITING, Pairings
from extension.server.replies import ApiError
from skimhound.cli import cli
from tests.support.server import running_server

OURS, OTHER = "chrome-extension://ours", "moz-extension://other"


def post(server, path, origin=OURS):
    return server.request("POST", path, headers={"Authorization": None, "Origin": origin})


def ask(server, origin=OURS):
    status, pairing, _ = post(server, "/v1/pairings", origin)
    assert status == 201
    return f"/v1/pairings/{pairing['id']}", pairing["code"]


def pair(server, *arguments, typed=None):
    home = {"SKIMHOUND_HOME": str(server.extension_folder.parent)}
    return CliRunner().invoke(cli, ["pair", *arguments], input=typed, env=home)


def test_one_approval_gives_the_token_once_to_the_one_who_asked(server):
    path, code = ask(server)
    assert post(server, path).body == {"state": "pending"}
    assert pair(server, "no such code").exit_code == 2
    assert pair(server, code).stderr == "Paired.\n"
    assert post(server, path, OTHER).body == {"state": "expired"}
    assert post(server, f"/v1/pairings/{code}").body == {"state": "expired"}
    assert post(server, path).body == {"state": "approved", "token": server.token}
    assert post(server, path).body == {"state": "expired"}


def test_the_command_asks_and_enter_alone_refuses(server):
    path, code = ask(server)
    result = pair(server, typed="\n" * MAX_WAITING)
    assert code in result.stderr
    assert post(server, path).body == {"state": "refused"}
    assert "No extension is waiting" in pair(server).stderr


def test_the_command_without_a_server():
    result = CliRunner().invoke(cli, ["pair"])
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "not running" in result.stderr


def test_only_an_extension_can_ask(server):
    for origin in (None, "null", "https://example.test", f"http://127.0.0.1:{server.port}"):
        assert post(server, "/v1/pairings", origin).status == 403
        assert post(server, "/v1/pairings/x", origin).status == 403


def test_requests_are_bounded_and_expire():
    now = [0]
    pairings = Pairings("token", lambda: now[0])
    replaced, approved = pairings.ask(OURS), pairings.ask(OURS)
    assert pairings.collect(replaced.id, OURS) == {"state": "expired"}
    pairings.answer(approved.code, approve=True)
    waiting = [pairings.ask(f"{OTHER}{n}") for n in range(MAX_WAITING)]
    with pytest.raises(ApiError):
        pairings.ask(OTHER)
    now[0] = LIFE_SECONDS
    assert not pairings.answer(waiting[0].code, approve=True)
    assert pairings.collect(approved.id, OURS) == {"state": "expired"}
    assert [pairings.ask(OTHER)] == pairings.waiting()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_prompt_in_the_servers_terminal_asks_about_one_at_a_time(tmp_path):
    keyboard, terminal = os.openpty()
    with running_server(tmp_path, stdin=terminal) as server:
        os.close(terminal)
        asked = [ask(server), ask(server, OTHER)]
        for (_, code), typed, outcome in zip(asked, (b"y\n", b"n\n"), ("Paired.", "Refused."), strict=True):
            assert "asks to pair" in server.process.stderr.readline()
            assert code in server.process.stderr.readline()
            os.write(keyboard, typed)
            assert server.process.stderr.readline().strip() == outcome
        assert post(server, asked[0][0]).body["token"] == server.token
        assert post(server, asked[1][0], OTHER).body == {"state": "refused"}
        assert server.stop() == ""
        assert server.process.returncode == 0
    os.close(keyboard)
