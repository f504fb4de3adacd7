"""`record`, with a simulator standing in for the real service."""

import json
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from wire.kit import APIS, LIMA, OSLO, OTHER_APIS, TOOLS, Talk, always, ask, eventually, sdk, send
from wire.test_faults import FAILURES, LOSING

from practicum import ChatRequest, Message, Simulator, ToolCall, load_scenario
from practicum.chat.fingerprint import fingerprint
from practicum.chat.reply import Reply
from practicum.providers.delivery import reply_json
from practicum.providers.reading import Heard
from practicum.recorder.recording import Recording
from practicum.recorder.service import RecordService
from practicum.recorder.upstreams import Upstreams
from practicum.server.host import Host
from practicum.server.http import Service
from practicum.support.sockets import listen, url_of

KEY = "live_0123456789abcdef"
BUSY = {"fault": {"status": 429, "retry_after": 0.002}}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
every_api = pytest.mark.parametrize("api", APIS)


@contextmanager
def serving(service):
    listener = listen()
    with Host({listener: service}) as host:
        yield SimpleNamespace(url=url_of(listener), host=host)


@contextmanager
def recorder(upstream, path):
    lines = []
    service = RecordService(
        Upstreams.one(upstream, "it"), Recording(path), lambda one: lines.append(one.describe())
    )
    with serving(service) as proxy:
        proxy.lines, proxy.path = lines, path
        yield proxy


@pytest.fixture
def record(simulator, tmp_path):
    with ExitStack() as stack:
        yield lambda scenario, **options: stack.enter_context(
            recorder(simulator(scenario, **options).base_url, tmp_path / "recording.yaml")
        )


def entries(proxy, replies=1):
    """A streaming client may hear the end of a reply just before the recorder does."""
    assert eventually(lambda: len(proxy.lines) >= replies)
    return yaml.safe_load(proxy.path.read_text(encoding="utf-8"))["recorded"]


@every_api
@both_ways
def test_a_recording_replays_the_conversation(record, simulator, api, stream):
    calls = {"reasoning": "Two towns.", "text": "Looking.", "calls": [OSLO, LIMA]}
    cut = {"text": "Dear {{ name }},\n  no: 404\n", "finish": "length"}
    proxy = record([BUSY, calls, BUSY, OSLO, "Mild. ☀", cut, "yes"])

    def converse(server):
        talk = Talk(server, api, stream, max_retries=1)
        said = [talk.say("Weather?")]
        said += [talk.answer(said[0])]
        return [*said, talk.answer(said[1]), talk.say("A {% letter"), talk.say("Weather?")]

    live = converse(proxy)
    written = entries(proxy, 7)
    prompts = ["Weather?", "Weather?", None, None, None, "A {% letter", "Weather?"]
    assert [entry.get("user") for entry in written] == prompts
    assert written[0]["reply"]["fault"]["retry_after"] == 0.002
    assert written[5]["reply"].items() >= cut.items()
    replay = simulator(proxy.path)
    assert converse(replay) == live
    assert len(replay.requests) == 7


def test_previous_response_id_is_followed(record, simulator):
    proxy = record([OSLO, "Mild.", "Bye."])

    def converse(server):
        create = sdk(server).responses.create
        first = create(model="m", input="Weather?", tools=TOOLS["responses"])
        result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "9"}
        second = create(model="m", input=[result], previous_response_id=first.id)
        return second.output_text, create(
            model="m", input="Ta", previous_response_id=second.id
        ).output_text

    assert converse(proxy) == converse(simulator(proxy.path)) == ("Mild.", "Bye.")


@every_api
@pytest.mark.parametrize("kind", ["cut_stream", "stream_error", "malformed_json"])
def test_a_broken_stream_reaches_the_client_and_is_recorded_as_a_fault(record, api, kind):
    proxy = record([{"fault": LOSING[kind]}, "One two three four."])
    talk = Talk(proxy, api, stream=True)
    with pytest.raises(FAILURES):
        talk.say("Hi")
    entries(proxy)
    talk.again()
    entries(proxy, 2)
    first, second = (entry.transition for entry in load_scenario(proxy.path).recorded.entries)
    assert (first.fault.kind, second.reply.text) == (kind, "One two three four.")


@every_api
def test_keys_never_reach_the_file(record, api):
    other = "sk-proj-abcdefghijklmnopqrstuvwx"
    denied = {"fault": {"status": 401, "message": f"Incorrect key {KEY[:8]}***{KEY[-4:]}"}}
    call = {"call": "weather", "arguments": {KEY: f"{KEY}!", "api_key": "hunter2"}}
    proxy = record([denied, {**call, "text": f"Yours is {KEY}, mine {other}"}])
    talk = Talk(proxy, api, api_key=KEY)
    with pytest.raises(FAILURES):
        talk.say(f"My key is {KEY}")
    assert KEY in talk.again().text  # the conversation itself is untouched
    written = proxy.path.read_text() + "".join(proxy.lines)
    assert not [secret for secret in (KEY[:8], KEY[-4:], other, "hunter2") if secret in written]
    assert len(load_scenario(proxy.path).recorded.entries) == 2


@pytest.mark.parametrize(
    ("base", "path"),
    [
        ("", "/v1/models?a=1"),
        ("/v1/", "/v1/models?a=1"),
        ("/anthropic", "/anthropic/v1/models?a=1"),
        ("/v1beta/openai?version=2", "/v1beta/openai/models?version=2&a=1"),
    ],
)
def test_the_key_and_the_path_are_passed_on(tmp_path, base, path):
    class Echo(Service):
        def handle(self, call):
            seen = [f"{call.path}?{call.query.decode()}", call.headers[b"authorization"].decode()]
            call.respond(reply_json(seen))

    with serving(Echo()) as upstream, recorder(upstream.url + base, tmp_path / "r.yaml") as proxy:
        reply = send(proxy, "/v1/models?a=1", headers={"Authorization": f"Bearer {KEY}"})
        assert reply.json == [path, f"Bearer {KEY}"]
        assert (
            send(proxy, "/v1/models", headers={"Origin": "https://example.invalid"}).status == 403
        )
    assert not proxy.path.exists()


def test_an_upstream_that_does_not_answer_is_a_502_and_no_step(record):
    proxy = record([{"fault": "drop"}])
    assert ask(proxy).error["code"] == "upstream_unreachable"
    assert not proxy.path.exists()


def test_llama_cpp_is_replayed_in_its_dialect(record):
    proxy = record(always("Hi"), dialect="llama.cpp")
    ask(proxy, temperature="hot")
    assert load_scenario(proxy.path).dialect == "llama.cpp"


TEXT = st.text(
    st.characters(codec="utf-8") | st.sampled_from(" \n\t#:-'\"{%\x85\u2028“”"), max_size=12
)
TEXT |= st.sampled_from(
    ["no", "null", "~", "1e3", "0x1F", "12:30", "2024-01-01", "<<", "=", "a " * 90]
)
VALUE = st.recursive(
    TEXT
    | st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=60)
@given(prompt=TEXT, text=TEXT, arguments=st.dictionaries(TEXT, VALUE, max_size=3))
def test_any_text_and_arguments_survive_the_file(tmp_path, prompt, text, arguments):
    recording, call = Recording(tmp_path / "r.yaml"), ToolCall("c", "f", json.dumps(arguments))
    asked = [Message("user", prompt)]
    recording.add(fingerprint(ChatRequest("chat", "m", asked)), Heard("a", Reply(text, (call,))))
    asked += [Message("assistant", text, (call,)), Message("tool", "1", (), "c")]
    recording.add(fingerprint(ChatRequest("chat", "m", asked)), Heard("b", Reply(text)))
    written = load_scenario(recording.path).recorded.entries
    first, second = (entry.transition for entry in written)
    assert (first.reply.text, second.reply.text) == (text, text)
    assert json.loads(first.reply.calls[0].arguments) == arguments
    assert written[0].asked.prompt == prompt


def test_saving_only_appends(tmp_path):
    recording, sent = Recording(tmp_path / "r.yaml"), fingerprint(ChatRequest("chat", "m", []))
    recording.add(sent, Heard("a", Reply("One")))
    recording.path.write_text(recording.path.read_text().replace("One", "Edited"))
    recording.add(sent, Heard("b", Reply("Two")))
    written = load_scenario(recording.path).recorded.entries
    assert [entry.transition.reply.text for entry in written] == ["Edited", "Two"]


def test_the_command_and_that_two_never_share_a_file(spawn, invoke, simulator, tmp_path):
    with Simulator(["Hello."]) as upstream:
        proxy = spawn("record", "--upstream", upstream.url)
        second = invoke("record", "--upstream", upstream.url, "--port", 0, "--force")
        assert (second.returncode, "Another recorder" in second.stderr) == (2, True)
        assert ask(proxy).text == "Hello."
        assert "1: reply" in proxy.stop()[0]
        again = invoke("record", "--upstream", upstream.url, "--port", 0)
    assert (again.returncode, "--force" in again.stderr) == (2, True)
    assert ask(simulator(tmp_path / "recording.yaml")).text == "Hello."
    assert "http or https" in invoke("record", "--upstream", "127.0.0.1").stderr


@pytest.mark.parametrize("api", OTHER_APIS)
@both_ways
def test_the_other_providers_are_recorded_and_replayed_in_any_format(
    record, simulator, api, stream
):
    calls = {"reasoning": "Two towns.", "text": "Looking.", "calls": [OSLO, LIMA]}
    proxy = record([calls, OSLO, "Mild. ☀", {"text": "Dear", "finish": "length"}])

    def converse(server, api):
        talk = Talk(server, api, stream)
        said = [first := talk.say("Weather?"), second := talk.answer(first), talk.answer(second)]
        return [(one.text, one.calls, one.reasoning) for one in (*said, talk.say("A letter"))]

    live = converse(proxy, api)
    assert entries(proxy, 4)[3]["reply"].items() >= {"text": "Dear", "finish": "length"}.items()
    assert converse(simulator(proxy.path), api) == converse(simulator(proxy.path), "chat") == live
