from importlib.resources import files

import pytest

from tests.support.health_site import ARTICLE
from tests.support.server import running_server

TYPED = """<input value=zanzibar><dialog open><textarea>zanzibar</textarea></dialog>
<div contenteditable><h2>zanzibar</h2></div><p role=textbox>zanzibar</p><output>zanzibar</output>"""


def teach(server, category, html=ARTICLE, url="https://example.test/"):
    return server.request("POST", "/v1/lessons", {"url": url, "html": html, "category": category})


def kept_bytes(home):
    return b"".join(path.read_bytes() for path in sorted(home.rglob("*")) if path.is_file())


def test_a_lesson_holds_at_once_survives_a_restart_and_can_be_undone(tmp_path):
    with running_server(tmp_path) as server:
        before = kept_bytes(tmp_path)
        assert server.classify(ARTICLE).body["category"] == "Health"
        assert kept_bytes(tmp_path) == before, "a look-up is stored nowhere"

        typed_in = ARTICLE.replace("</main>", f"{TYPED}</main>")
        status, taught, _ = teach(server, "<Tropics>", typed_in, "https://a:zanzibar@example.test/#zanzibar")
        assert (status, taught["verdict"]["category"]) == (201, "<Tropics>")
        assert server.classify(ARTICLE).body["category"] == "<Tropics>"
        assert b"Malaria" in kept_bytes(tmp_path)
        assert b"zanzibar" not in kept_bytes(tmp_path)

    with running_server(tmp_path) as server:
        assert server.classify(ARTICLE).body["category"] == "<Tropics>"
        assert "<Tropics>" in server.request("GET", "/v1/categories").body["categories"]
        assert server.request("GET", "/v1/lessons").body == {"lessons": [taught["lesson"]]}

        undo = f"/v1/lessons/{teach(server, 'Fevers').body['lesson']['id']}"
        assert server.classify(ARTICLE).body["category"] == "Fevers"
        assert [server.request("DELETE", undo).status for _ in range(2)] == [200, 404]
        assert server.classify(ARTICLE).body["category"] == "<Tropics>"
        assert server.request("DELETE", "/v1/lessons").body == {"deleted": 1}
        assert server.classify(ARTICLE).body["category"] == "Health"
        assert b"Malaria" not in kept_bytes(tmp_path)


@pytest.mark.parametrize(
    ("category", "html"),
    [
        (" ", ARTICLE),
        ("x" * 999, ARTICLE),
        ("\ud800", ARTICLE),
        ("A", ""),
        ("A", "<html contenteditable>Words"),
        ("A", "<div>" * 600_000),
    ],
    ids=["blank", "long", "surrogate", "no words", "an editor", "past a limit"],
)
def test_what_cannot_be_learnt_is_refused(server, category, html):
    answer = teach(server, category, html)
    assert (answer.status, list(answer.body)) == (422, ["message"])


def test_a_model_file_cannot_be_taught(tmp_path):
    with running_server(tmp_path, "--model", files("classifier") / "built-in.model") as server:
        assert server.request("GET", "/v1/categories").body["can_teach"] is False
        answer = teach(server, "Tropics")
        assert answer.status == 409
        assert "--model" in answer.body["message"]
        assert server.request("GET", "/v1/lessons").body == {"lessons": []}
