"""The model client against a loopback server that answers as today's services do."""

import asyncio
import json
import threading
from contextlib import aclosing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from practicum.client.errors import ModelError, UnusableReply
from practicum.client.live import connect
from practicum.client.model import ModelClient
from practicum.harness.live import api_base, choose_model, run_live_harness
from practicum.quiz.llm.model import Model
from practicum.quiz.llm.prompts import Prompt

PROMPT = Prompt("any", "Reply.", "text", {}, lambda value: value)


def reply(content='{"a": 1}', finish="stop", **message):
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}


@pytest.fixture
def service():
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            server.seen.append((self.path, json.loads(body or "{}")))
            status, payload = server.script.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(payload).encode())

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ask(service, *script):
    service.script = list(script)
    return asyncio.run(Model("key", f"{service.url}/v1", cache=False, retries=0).ask(PROMPT))


def limits(service):
    return [[name for name in body if name.startswith("max_")] for _, body in service.seen]


def test_the_limit_is_one_that_ollama_obeys_until_a_service_asks_for_the_other(service):
    complaint = "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
    assert ask(service, (400, {"error": {"message": complaint}}), reply()) == {"a": 1}
    assert limits(service) == [["max_tokens"], ["max_completion_tokens"]]


@pytest.mark.parametrize("proxy", ["http", "socks5"])
def test_loopback_never_goes_through_a_proxy(service, monkeypatch, proxy):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, service.url.replace("http", proxy))
    ask(service, reply())
    assert service.seen[0][0] == "/v1/chat/completions"  # a proxy is sent the whole address


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (reply(None, refusal="I cannot help."), "declined to answer: I cannot help"),
        (reply("", "content_filter"), "content filter"),
        (reply("", "length"), "cut off"),
    ],
)
def test_a_refusal_or_a_cut_is_named_and_not_asked_again(service, answer, says):
    with pytest.raises(UnusableReply, match=says):
        ask(service, answer)


def gateway(status, message):
    inner = json.dumps({"error": {"message": message}})
    error = {"message": "Provider returned error", "code": 400, "metadata": {"raw": inner}}
    return status, {"error": error}


@pytest.mark.parametrize(
    "answer",
    [
        gateway(400, "Region closed"),
        gateway(200, "Region closed"),
        (400, [{"error": {"message": "Region closed"}}]),
        (400, {"error": "Region closed"}),
    ],
)
def test_the_innermost_reason_is_shown(service, answer):
    with pytest.raises(ModelError, match=r"400: (Provider returned error: )?Region closed\."):
        ask(service, answer)


def test_a_field_that_a_provider_refuses_behind_a_gateway_is_left_out(service):
    ask(service, gateway(400, "output_config.format.schema: 'minimum' is not supported"), reply())
    assert ["response_format" in body for _, body in service.seen] == [True, False]


def test_a_list_that_is_not_of_models_is_named(service):
    async def models():
        async with aclosing(ModelClient(service.url, timeout=5)) as client:
            return await client.models()

    service.script = [(200, {"hello": 1})]
    with pytest.raises(ModelError, match="does not answer as a model's server"):
        asyncio.run(models())


@pytest.mark.parametrize(
    ("typed", "base"),
    [("", "/v1"), ("/v1/", "/v1"), ("/llm", "/llm/v1"), ("/v1beta/openai/", "/v1beta/openai")],
)
def test_an_address_with_a_version_is_kept(typed, base):
    assert api_base(f"http://127.0.0.1:8080{typed}") == f"http://127.0.0.1:8080{base}"


@pytest.mark.parametrize(
    ("wanted", "chosen"), [(None, "llama3.2:latest"), ("llama3.2", "llama3.2"), ("gem", "gem")]
)
def test_choosing_a_model(wanted, chosen):
    listed = ["nomic-embed-text:latest", "bge-m3", "all-minilm", "llama3.2:latest", "models/gem"]
    assert choose_model(listed, wanted) == chosen


def test_an_embedding_model_is_never_picked(service):
    service.script = [(200, {"data": [{"id": "mxbai-embed-large"}]})]
    with pytest.raises(Exception, match="no model that can chat"):
        asyncio.run(connect(service.url))


def test_the_live_adapter_hands_on_a_versioned_address(service, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", environment := {})
    (tmp_path / "project").mkdir()
    (tmp_path / "project/AGENTS.md").write_text("Be brief.")
    service.script, contexts = [(200, {"data": [{"id": "models/gem"}]})], []
    base = f"{service.url}/v1beta/openai"
    flags = ["--model-url", base, "--model", "gem"]
    assert run_live_harness(contexts.append, flags, workspace=tmp_path) == 0
    assert (contexts[0].base_url, environment["OPENAI_BASE_URL"]) == (base, base)
    assert service.seen[0][0] == "/v1beta/openai/models"
