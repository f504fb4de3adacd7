"""A replay gives each request its own recorded reply, or an error. It never gives another's."""

import itertools
import json
import threading
from pathlib import Path

import anthropic
import pytest
from server.test_record import serving
from wire.kit import LIMA, OSLO, Talk, ask, body_for, path_for, sdk, send, user

from practicum import Simulator
from practicum.providers.delivery import Delivery, Frame
from practicum.server.http import Service

EMBED = "/v1/embeddings"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recordings" / "one.yaml"


def record(path, program, script=None):
    """By default, the service answers "0", then "1", and so on."""
    numbers = itertools.count()
    script = script or {"fallback": lambda request: str(next(numbers))}
    with Simulator(script) as upstream, Simulator(path, record=upstream.url) as recorder:
        return program(recorder)


def system(text, prompt="Go"):
    return {"prompt": [{"role": "system", "content": text}, user(prompt)]}


def image(name):
    part = {"type": "image_url", "image_url": {"url": f"https://example.invalid/{name}"}}
    return {"prompt": [user([{"type": "text", "text": "Go"}, part])]}


def tool(name="weather", description=""):
    function = {"name": name, "description": description}
    return {"tools": [{"type": "function", "function": function}]}


def round_of(result, name="weather", call_id="c"):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": "{}"}}
    sent = {"role": "tool", "tool_call_id": call_id, "content": result}
    return [{"role": "assistant", "tool_calls": [call]}, sent]


def result(text, *more, **call):
    return {"prompt": [user("Go"), *round_of(text, **call), *more], **tool()}


def earlier(asked="Hi", said="Yes?"):
    return {"prompt": [user(asked), {"role": "assistant", "content": said}, user("Go")]}


def schema(name):
    shape = {"name": "s", "schema": {"type": "object", "properties": {name: {"type": "string"}}}}
    return {"response_format": {"type": "json_schema", "json_schema": shape}}


DIFFERENCES = {
    "the prompt": lambda word: {"prompt": f"Refund {word}"},
    "the system text": system,
    "the tools": tool,
    "the tools that": lambda word: tool(description=word),
    "the images": image,
    "the output format": schema,
    "the tool results": result,
    "the earlier messages": earlier,
    "the earlier": lambda word: earlier(said=word),
}


@pytest.mark.parametrize("part", DIFFERENCES)
def test_requests_are_told_apart(path, simulator, part):
    request = DIFFERENCES[part]
    record(path, lambda sim: [ask(sim, **request(word)) for word in ("one", "two")])
    sim = simulator(path)
    assert [ask(sim, **request(word)).text for word in ("two", "one")] == ["1", "0"]
    error = ask(sim, **request("three")).error
    assert error["code"] == "not_recorded"
    assert f"differs in {part}" in error["message"]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ({"prompt": "Plan at 1798896011.25"}, {"prompt": "Plan at 1798899999.5103"}),
        ({"prompt": "[2027-01-02T13:20:11.5Z] Go"}, {"prompt": "[2031-11-30T01:02:03.77Z] Go"}),
        ({"prompt": "Today is 2027-01-02. Go"}, {"prompt": "Today is 2027-03-04. Go"}),
        ({"prompt": "Sat Jan  2 13:20:11 2027"}, {"prompt": "Mon Feb 15 01:02:03 2027"}),
        (system("It is Saturday, January 2, 2027."), system("It is Monday, March 15, 2027.")),
        (system("Time: 9:05 AM"), system("Time: 11:40 PM")),
        (result("2027-01-02"), result("2027-05-06")),
        (result("Mild", call_id="a"), result("Mild", call_id="b")),
        (result("Mild"), result("Mild", *round_of("Nothing", "memory", "auto"))),
        ({"model": "one", "temperature": 0}, {"model": "two", "temperature": 1}),
    ],
)
def test_what_changes_from_run_to_run_is_tolerated(path, simulator, then, now):
    record(path, lambda sim: ask(sim, **then))
    assert ask(simulator(path), **now).text == "0"


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Fly on 2027-03-01", "Fly on 2027-03-02"),
        ("Book at 19:00", "Book at 20:00"),
        ("Refund order 1", "Refund order 2"),
        ("Price of the token: ETH", "Price of the token: BTC"),
        ("Call 2025550143", "Call 2025550199"),
        ("What is 1234567890 + 1?", "What is 1234567891 + 1?"),
    ],
)
def test_a_date_or_number_that_the_user_means_is_not(path, simulator, then, now):
    record(path, lambda sim: ask(sim, prompt=then))
    message = ask(simulator(path), prompt=now).error["message"]
    assert f"recorded: {then!r}\n  sent:     {now!r}" in message


def test_a_result_counts_after_a_hand_off_to_an_agent_with_other_tools(path, simulator):
    def program(sim, outcome):
        ask(sim, prompt="Go", **tool())
        return ask(sim, **result(outcome) | tool("other"))

    record(path, lambda sim: program(sim, "Mild"), [{"call": "weather"}, "Coat."])
    assert program(simulator(path), "Mild").text == "Coat."
    assert program(simulator(path), "Rain").error["code"] == "not_recorded"


def test_a_stream_is_known_under_any_content_type(path, simulator):
    chunk = {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}
    with (
        serving(Canned(f"data: {json.dumps(chunk)}\n\n".encode())) as service,
        Simulator(path, record=service.url) as recorder,
    ):
        ask(recorder, stream=True)
    assert ask(simulator(path)).text == "Hi"


def test_repeats_come_in_order_and_then_start_over(path, simulator):
    record(path, lambda sim: [ask(sim, prompt=text) for text in "aaba"])
    sim = simulator(path)
    assert "".join(ask(sim, prompt=text).text for text in "baaaab") == "201302"


def test_usage_embeddings_and_their_errors_are_replayed(path, simulator):
    def program(sim):
        embedded = [send(sim, EMBED, {"model": "e", "input": text}) for text in "aab"]
        usage = ask(sim, stream=True, stream_options={"include_usage": True}).events[-1]["usage"]
        return [(one.status, one.json.get("data")) for one in embedded], usage

    reply = {"text": "a", "usage": {"input_tokens": 700, "output_tokens": 80}}
    live = record(path, program, {"fallback": reply, "embedding_faults": [429]})
    sim = simulator(path, strict=True)
    assert program(sim) == live
    assert live[1]["total_tokens"] == 780
    path.write_text(path.read_text().replace('"index":0', '"index":7'))
    edited = simulator(path)
    assert send(edited, EMBED, {"model": "e", "input": "b"}).json["data"][0]["index"] == 7
    assert send(edited, EMBED, {"model": "e", "input": "c"}).error["code"] == "not_recorded"


SEARCHED = {
    "id": "resp_1",
    "object": "response",
    "instructions": "Secret plan",
    "output": [
        {"type": "web_search_call", "id": "ws_1"},
        {"type": "message", "content": [{"type": "output_text", "text": "Mild."}]},
    ],
}
CHOICES = {"choices": [{"message": {"content": text}, "finish_reason": "stop"} for text in "ab"]}


class Canned(Service):
    def __init__(self, body, content_type=b"application/json"):
        self.body, self.headers = body, [(b"content-type", content_type)]

    def handle(self, request):
        request.respond(Delivery(200, [*self.headers], [Frame(0, self.body)], chunked=True))


@pytest.mark.parametrize(
    ("api", "asked", "response"),
    [
        ("responses", {}, SEARCHED),
        ("chat", {"n": 2}, CHOICES),
        ("chat", {"tool_choice": "any"}, CHOICES),
        ("chat", {}, {"choices": [{"message": {"content": [{"type": "thinking"}]}}]}),
    ],
    ids=["a hosted tool", "several choices", "a request that we refuse", "a reply we cannot read"],
)
def test_what_a_reply_cannot_hold_is_replayed_as_it_was_sent(path, simulator, api, asked, response):
    with (
        serving(Canned(json.dumps(response).encode())) as service,
        Simulator(path, record=service.url) as recorder,
    ):
        assert ask(recorder, api, **asked).json == response
    assert "Secret" not in path.read_text()
    sim = simulator(path)
    hidden = {"instructions": None} if "instructions" in response else {}
    assert ask(sim, api, **asked).json == response | hidden
    assert ask(sim, api, "Other", **asked).error["code"] == "not_recorded"
    assert ask(sim, api, stream=True, **asked).error["code"] == "not_recorded"


def test_a_key_that_is_spread_over_a_stream_is_not_kept(path):
    deltas = [{"choices": [{"delta": {"content": text}}]} for text in ("sk-abcdefg", "hijklmnop")]
    stream = "".join(f"data: {json.dumps(delta)}\n\n" for delta in deltas).encode()
    with (
        serving(Canned(stream, b"text/event-stream")) as service,
        pytest.raises(AssertionError, match="hold a key"),
        Simulator(path, record=service.url) as recorder,
    ):
        ask(recorder, stream=True)
    assert not [*path.parent.iterdir()]


def test_the_file_can_be_edited(path, simulator):
    def converse(sim, result):
        first = ask(sim, prompt="Hi").text
        asked = [user("Hi"), {"role": "assistant", "content": first}, user("Go"), *round_of(result)]
        return first, ask(sim, prompt=asked).text

    record(path, lambda sim: converse(sim, "4"), ["Yes?", "Done."])
    text = path.read_text().replace("Yes?", "Speak.").replace("results: ", "results: any, body: ")
    head, _, rest = text.partition(", body: ")
    path.write_text(f"{head},{rest.partition(',')[2]}fallback: Pardon?\n")
    sim = simulator(path)
    assert converse(sim, "6") == ("Speak.", "Done.")
    assert ask(sim, prompt="Other").text == "Pardon?"


def test_system_text_and_tool_results_stay_out_of_the_file(path):
    record(path, lambda sim: [ask(sim, **system("Secret plan")), ask(sim, **result("Secret"))])
    assert "Secret" not in path.read_text()


def test_conversations_that_the_service_keeps(path, simulator):
    def program(sim):
        client = sdk(sim)
        kept = client.conversations.create(items=[user("I am Ada.")]).id
        said = [client.responses.create(model="m", input="Go", conversation=kept) for _ in "ab"]

        @anthropic.beta_tool
        def weather(city: str) -> str:
            """The weather."""
            return "Mild"

        runner = sdk(sim, "messages").beta.messages.tool_runner(
            model="m", max_tokens=99, messages=[user("Weather?")], tools=[weather]
        )
        return [one.output_text for one in said], runner.until_done().content[0].text

    live = record(path, program, ["One", "Two", OSLO, "Coat."])
    assert program(simulator(path, strict=True)) == live == (["One", "Two"], "Coat.")


def test_it_records_once_from_where_each_sdk_points(path, monkeypatch):
    def program(sim):
        return [Talk(sim, api).say("Hi").text for api in ("chat", "messages")], len(sim.requests)

    with Simulator(["OpenAI"]) as one, Simulator(["Anthropic"]) as two:
        monkeypatch.setenv("OPENAI_BASE_URL", one.base_url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", two.url)
        monkeypatch.setenv("OPENAI_API_KEY", "my-own-key")
        with Simulator(path, record=True) as first:
            assert first.environment["OPENAI_API_KEY"] == "my-own-key"
            assert program(first) == (["OpenAI", "Anthropic"], 2)
    assert [*path.parent.iterdir()] == [path]
    with Simulator(path, record=True) as second:
        assert second.environment["OPENAI_API_KEY"] == second.api_key
        assert program(second) == (["OpenAI", "Anthropic"], 2)


def test_a_failed_test_leaves_no_recording_to_replay(path):
    with pytest.raises(ZeroDivisionError):
        record(path, lambda sim: [ask(sim), 1 / 0])
    with pytest.raises(AssertionError, match="cannot be reached"):
        record(path, lambda sim: [ask(sim), ask(sim)], ["a", {"fault": "drop"}])
    assert [file.name for file in path.parent.iterdir()] == ["one.unfinished.yaml"]
    record(path, ask)
    assert [*path.parent.iterdir()] == [path]


def test_results_that_went_to_the_wrong_calls_are_noticed(path, simulator):
    def program(sim, results, order=list):
        made = ask(sim, prompt="Go", **tool()).json["choices"][0]["message"]
        pairs = order(zip(made["tool_calls"], results, strict=True))
        sent = [
            {"role": "tool", "tool_call_id": call["id"], "content": text} for call, text in pairs
        ]
        return ask(sim, prompt=[user("Go"), made, *sent], **tool())

    record(path, lambda sim: program(sim, ("Cold", "Hot")), [{"calls": [OSLO, LIMA]}, "Done."])
    assert program(simulator(path), ("Cold", "Hot"), lambda pairs: [*pairs][::-1]).text == "Done."
    assert "the tool results" in program(simulator(path), ("Hot", "Cold")).error["message"]


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("responses", lambda word: {"prompt": {"id": "p", "variables": {"city": word}}}),
        ("responses", lambda word: {"tools": [{"type": word}]}),
        ("gemini", lambda word: {"cachedContent": word}),
    ],
)
def test_input_that_the_simulator_does_not_read_still_counts(path, simulator, api, fields):
    def status(sim, word):
        return send(sim, path_for(api), body_for(api) | fields(word)).status

    record(path, lambda sim: status(sim, "one"))
    assert [status(simulator(path), word) for word in ("one", "two")] == [200, 400]


def test_only_real_secrets_are_taken_out_of_a_reply_and_never_in_silence(path, simulator):
    plain = {"text": "The next token: apple.", "call": "weather", "arguments": {"token": "ETH"}}
    script = [plain, "Log in with password: hunter2 and token=4f9a1c77e2b0"]

    def program(sim):
        return [Talk(sim, "chat", api_key="my-own-key").say(text) for text in "ab"], sim.exchanges

    with pytest.warns(UserWarning, match="request 2: The reply holds a key") as warned:
        live, exchanges = record(path, program, script)
    assert (len(warned), exchanges[0].headers["authorization"]) == (1, "[REDACTED]")
    (first, second), _ = program(simulator(path))
    assert first == live[0]
    assert second.text == "Log in with password: [REDACTED] and token=[REDACTED]"


def test_what_is_meant_for_ollama_is_not_recorded_from_openai(path, monkeypatch):
    with Simulator(["OpenAI"]) as hosted, Simulator(["Ollama"] * 2) as local:
        monkeypatch.setenv("OPENAI_BASE_URL", hosted.base_url)
        monkeypatch.setenv("OLLAMA_HOST", local.url)
        with Simulator(path, record=True) as sim:
            for name, api in (("OLLAMA_BASE_URL", "chat"), ("OLLAMA_HOST", "ollama")):
                root = sim.environment[name].removeprefix(sim.url).removesuffix("/v1")
                assert b"Ollama" in send(sim, root + path_for(api), body_for(api)).body


def test_a_test_waits_for_another_that_is_recording_the_same_file(path):
    with Simulator(["Once."]) as upstream:
        first, second = (Simulator(path, record=upstream.url, record_wait=20) for _ in "ab")
        with first:
            (waiting := threading.Thread(target=second.start)).start()
            ask(first)
        waiting.join()
        assert (ask(second).text, second.is_recording) == ("Once.", False)
        second.close()


@pytest.mark.parametrize("name", ["recording-steps.yaml", "recording-requests.yaml"])
def test_stored_recordings_replay(simulator, name):
    talk = Talk(simulator(Path(__file__).parents[1] / "formats" / name, strict=True), "chat")
    assert talk.answer(talk.say("What shall I wear?")).text == "Take a light coat."
    assert talk.say("Thanks").text == "You are welcome."


def test_a_stored_recording_with_whole_responses_replays(simulator):
    sim = simulator(Path(__file__).parents[1] / "formats" / "recording-as-sent.yaml", strict=True)
    embedded = send(sim, EMBED, {"model": "e", "input": "Tea", "dimensions": 2})
    assert (
        len(embedded.json["data"][0]["embedding"])
        == len(ask(sim, prompt="Toss", n=2).json["choices"])
        == 2
    )
    stored_prompt = {"model": "m", "input": "Toss", "prompt": {"id": "p"}}
    assert [send(sim, "/v1/responses", stored_prompt).status for _ in "ab"] == [429, 200]


def test_what_cannot_be_recorded_fails_the_test(path, monkeypatch):
    with (
        serving(Canned(b"{}")) as service,
        pytest.raises(AssertionError, match="does not serve /v1/images"),
        Simulator(path, record=service.url) as recorder,
    ):
        send(recorder, "/v1/images/generations", {})
    monkeypatch.setattr("practicum.recorder.recording.MAX_FILE_BYTES", 500)
    with pytest.raises(AssertionError, match="reached the limit"):
        record(path, lambda sim: [ask(sim) for _ in range(3)])
    assert not path.exists()
