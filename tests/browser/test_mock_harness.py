import http.client
import io
import json
import signal
import subprocess
import sys
import urllib.request
import zipfile

import pytest

from practicum.grading.browser.mock_harness import MockHarness
from practicum.server.host import Host
from practicum.support.sockets import listen


@pytest.fixture
def ask(tmp_path):
    web = tmp_path / "web"
    (web / "Lib").mkdir(parents=True)
    for path in ("web/index.html", "web/Lib/app.js", "web/.env", "secret.txt"):
        (tmp_path / path).write_text(path)
    (web / "link.txt").symlink_to(tmp_path / "secret.txt")
    (web / "up").symlink_to(tmp_path, target_is_directory=True)
    listener = listen()
    connection = http.client.HTTPConnection(*listener.getsockname())

    def send(method, path, body=None, **headers):
        connection.request(
            method, path, json.dumps(body) if isinstance(body, dict) else body, headers
        )
        reply = connection.getresponse()
        data = reply.read()
        assert reply.headers["Cache-Control"] == "no-store"
        send.headers = reply.headers
        return reply.status, json.loads(data) if "json" in reply.headers["Content-Type"] else data

    with Host({listener: MockHarness(web)}):
        yield send
    connection.close()


def test_config_stores_three_keys_as_text(ask):
    assert ask("GET", "/api/health") == (200, {"status": "ok"})
    config = ask("GET", "/api/config")[1]
    assert config["model_name"] == "course-browser-test-model"
    assert ask("PUT", "/api/config", b"{broken") == (200, config)
    ask("PUT", "/api/config", {"model_name": 7, "other": "x"})
    assert ask("GET", "/api/config") == (200, config | {"model_name": "7"})


def test_life_of_a_conversation(ask):
    status, made = ask("POST", "/api/conversations", b"ignored")
    assert (status, made["conversation"]["title"]) == (201, "New conversation")
    path, text = "/api/conversations/conversation-0001", "é\u2028\ud800" + "x" * 60
    assert ask("POST", f"{path}/messages", {"content": " "})[0] == 400
    ask("POST", f"{path}/messages", {"content": f" {text}\n"})
    conversation = ask("POST", f"{path}/messages", {"content": "more"})[1]["conversation"]
    assert ask("GET", path) == (200, {"conversation": conversation})
    messages = conversation.pop("messages")
    assert [(item["role"], item["content"]) for item in messages[:2]] == [
        ("user", text),
        ("assistant", f"Harness received: {text}"),
    ]
    assert conversation["title"] == text[:48]
    assert ask("GET", "/api/conversations") == (200, {"conversations": [conversation]})

    with zipfile.ZipFile(io.BytesIO(ask("GET", f"{path}/export")[1])) as export:
        assert export.namelist() == ["conversation.jsonl", "evidence.jsonl", "metadata.json"]
        assert list(map(json.loads, export.read("conversation.jsonl").splitlines())) == messages
    assert "Content-Disposition" not in ask.headers
    assert ask("DELETE", path) == (204, b"")
    for method, route in (("GET", path), ("DELETE", path), ("POST", "/api/nothing")):
        status, body = ask(method, route)
        assert (status, list(body)) == (404, ["error"])
    assert ask("POST", "/api/conversations")[1]["conversation"]["id"] == "conversation-0002"


def test_page_that_posts_without_end_is_stopped(ask):
    ask("POST", "/api/conversations")
    path = "/api/conversations/conversation-0001/messages"
    statuses = [ask("POST", path, {"content": "x" * 1_000_000})[0] for _ in range(9)]
    assert statuses == [200] * 8 + [413]


def test_only_the_clients_own_files_are_served(ask, tmp_path):
    assert ask("GET", "/?a=1") == (200, b"web/index.html")
    assert ask("GET", "/lib/App.js") == (200, b"web/Lib/app.js")
    assert "javascript" in ask.headers["Content-Type"]
    outside = [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/..%5csecret.txt",
        f"/{tmp_path}/secret.txt",
    ]
    for path in (
        *outside,
        "/link.txt",
        "/up/secret.txt",
        "/.env",
        "/Lib",
        "/a%00",
        "/index.html/a",
    ):
        assert ask("GET", path) == (404, b"Not found")
    assert ask("GET", "/", Host="rebound.example")[0] == 403


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_client_can_be_tried_by_hand(desk):
    desk.sample("lab04", "correct")
    command = desk.command("browser", "serve", "lab04", "--port", 0)
    with subprocess.Popen(command, cwd=desk.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            with urllib.request.urlopen(server.stdout.readline().split()[1]) as page:
                assert b"Recipe notes" in page.read()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
