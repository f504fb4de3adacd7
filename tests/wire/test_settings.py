"""Settings in a request that change the reply."""

import json

import pytest
from wire.kit import APIS, KIOSK, LIMA, OSLO, TOOLS, Talk, always, ask, open_session, send, user

STORY = "It was a dark night. END Then came the dawn, " + "and more of it, " * 9
LIMIT = {
    "chat": "max_completion_tokens",
    "responses": "max_output_tokens",
    "messages": "max_tokens",
}
CHOICES = {
    "chat": ("none", "required", {"type": "function", "function": {"name": "weather"}}),
    "responses": ("none", "required", {"type": "function", "name": "weather"}),
    "messages": ({"type": "none"}, {"type": "any"}, {"type": "tool", "name": "weather"}),
}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
every_api = pytest.mark.parametrize("api", APIS)


@every_api
@both_ways
def test_a_token_limit_cuts_the_reply(simulator, api, stream):
    said = Talk(simulator([STORY]), api, stream).say("Go", **{LIMIT[api]: 16})
    assert (said.text, said.tokens) == (STORY[:64], 16)
    assert said.ending == ("length" if api == "chat" else LIMIT[api])


def test_a_token_limit_spends_on_reasoning_first_and_keeps_characters_whole(simulator):
    sim = simulator(always({"reasoning": "12345678", "text": "日本語です"}))
    assert [ask(sim, max_tokens=limit).text for limit in (2, 3, 6)] == ["", "日", "日本語です"]


@both_ways
def test_stop_sequences(simulator, stream):
    sim = simulator(always(STORY))
    chat = Talk(sim, "chat", stream).say("Go", stop=["dawn", "END"])
    messages = Talk(sim, "messages", stream).say("Go", stop_sequences=["END"])
    assert chat.text == messages.text == "It was a dark night. "
    assert (chat.ending, messages.ending) == ("stop", "stop_sequence")
    assert ask(sim, "messages", stop_sequences=["END"]).json["stop_sequence"] == "END"


def test_n_gives_that_many_choices(simulator):
    sim = simulator(always("One two"))
    reply = ask(sim, n=3).json
    assert [(c["index"], c["message"]["content"]) for c in reply["choices"]] == [
        (index, "One two") for index in range(3)
    ]
    assert reply["usage"]["completion_tokens"] == 6
    choices = [chunk["choices"][0] for chunk in ask(sim, n=3, stream=True).events]
    assert [choice["index"] for choice in choices if choice["finish_reason"]] == [0, 1, 2]


def test_a_version_1_file_obeys_limits_too(simulator):
    reply = ask(simulator(KIOSK), prompt="dog", model="kiosk-small", stop=" on", n=2, max_tokens=3)
    assert [choice["message"]["content"] for choice in reply.json["choices"]] == [
        "Dogs are wel"
    ] * 2


@every_api
def test_tool_choice_none_holds_back_a_scripted_call(simulator, api):
    said = Talk(simulator([{**OSLO, "text": "Hmm."}]), api).say("Go", tool_choice=CHOICES[api][0])
    assert (said.text, said.calls) == ("Hmm.", [])


@every_api
@pytest.mark.parametrize("choice", [1, 2], ids=["any", "named"])
def test_a_forced_call_comes_before_the_scripted_text(simulator, api, choice):
    talk = Talk(simulator({"steps": [{"user": "Go", "reply": "Mild."}]}), api)
    said = talk.say("Go", tool_choice=CHOICES[api][choice])
    [(name, arguments)] = said.calls
    assert (name, list(json.loads(arguments))) == ("weather", ["city"])
    assert talk.answer(said).text == "Mild."


def test_a_forced_call_takes_scripted_json_and_an_allowed_tool(simulator):
    clock = {"type": "function", "function": {"name": "clock"}}
    allowed = {"mode": "required", "tools": [clock]}
    said = Talk(simulator([{"json": {"zone": "UTC"}}]), "chat").say(
        "Go",
        tools=[*TOOLS["chat"], clock],
        tool_choice={"type": "allowed_tools", "allowed_tools": allowed},
    )
    assert said.calls == [("clock", '{"zone": "UTC"}')]


@every_api
def test_parallel_calls_can_be_turned_off(simulator, api):
    off = {"parallel_tool_calls": False}
    if api == "messages":
        off = {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}}
    assert len(Talk(simulator([{"calls": [OSLO, LIMA]}]), api).say("Go", **off).calls) == 1


LONG = [user("a" * 80), {"role": "assistant", "content": "b" * 80}, user("Hi")]


@every_api
def test_a_request_that_does_not_fit_is_refused(simulator, api):
    reply = ask(simulator(always("Yes", context={"limit": 40})), api, LONG)
    assert reply.status == 400
    if api == "messages":
        assert reply.error["message"] == "prompt is too long: 60 tokens > 40 maximum"
    else:
        assert reply.error["code"] == "context_length_exceeded"


def test_shift_drops_the_oldest_turns_and_records_it(simulator):
    sim = simulator(always("Yes", context={"limit": 40, "policy": "shift"}))
    header, route = open_session(sim)
    reply = ask(sim, "chat", [{"role": "system", "content": "Rule"}, *LONG], header)
    assert reply.json["usage"]["prompt_tokens"] == 2 + 7 + 6
    events = send(sim, f"{route}/evidence").json["events"]
    assert [e["dropped_messages"] for e in events if e["event_type"] == "context_shifted"] == [2]
    assert [event["sequence"] for event in events] == [1, 2, 3, 4, 5]
    assert ask(sim, prompt="x" * 200).status == 400  # the latest turn cannot be dropped


def test_a_client_can_ask_for_truncation(simulator):
    sim = simulator(always("Yes", context={"limit": 40}))
    assert ask(sim, "responses", LONG, truncation="auto").json["usage"]["input_tokens"] == 8
