"""The official SDKs, as their users call them."""

import json
import math

import anthropic
import openai
import pytest
from pydantic import BaseModel
from wire.kit import APIS, KIOSK, LIMA, OSLO, TOOLS, Talk, always, sdk, user

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
every_api = pytest.mark.parametrize("api", APIS)


class Leg(BaseModel):
    town: str
    hours: float


class Trip(BaseModel):
    legs: list[Leg]
    note: str | None


@every_api
@both_ways
def test_a_tool_loop_with_reasoning_and_parallel_calls(simulator, api, stream):
    first = {"reasoning": "Two towns, two calls.", "text": "Looking.", "calls": [OSLO, LIMA]}
    sim = simulator({"steps": [{"user": "Weather?", "reply": [first, "Both are mild. ☀"]}]})
    talk = Talk(sim, api, stream)
    said = talk.say("Weather?")
    assert said.calls == [("weather", '{"city": "Oslo"}'), ("weather", '{"city": "Lima"}')]
    assert (said.text, said.reasoning) == ("Looking.", "Two towns, two calls.")
    assert said.ending == {"chat": "tool_calls", "messages": "tool_use"}.get(api, "completed")
    done = talk.answer(said)
    assert (done.text, done.tokens) == ("Both are mild. ☀", 5)
    roles = [message.role for message in sim.requests[-1].messages]
    assert roles == ["user", "assistant", "tool", "tool"]


@every_api
@both_ways
def test_a_refusal(simulator, api, stream):
    said = Talk(simulator([{"refusal": "I will not."}]), api, stream).say("Do it")
    if api == "messages":
        assert (said.text, said.ending) == ("I will not.", "refusal")
    else:
        assert (said.text, said.refusal) == ("", "I will not.")


def test_stream_helpers_with_no_arguments_for_the_client(simulator):
    simulator(always("One two three."))
    with openai.OpenAI() as client:
        with client.chat.completions.stream(model="m", messages=[user("Count")]) as stream:
            deltas = [event.delta for event in stream if event.type == "content.delta"]
            assert stream.get_final_completion().choices[0].message.content == "One two three."
        assert [delta for delta in deltas if delta] == ["One ", "two ", "three."]
        with client.responses.stream(model="m", input="Count") as stream:
            assert stream.get_final_response().output_text == "One two three."
    with (
        anthropic.Anthropic() as client,
        client.messages.stream(model="m", max_tokens=9, messages=[user("Count")]) as stream,
    ):
        assert list(stream.text_stream) == ["One ", "two ", "three."]


@pytest.mark.parametrize("scripted", [None, {"legs": [{"town": "Oslo", "hours": 2}], "note": None}])
def test_parse_in_every_api(simulator, scripted):
    sim = simulator(always({"json": scripted} if scripted else {"schema": "request"}))
    asked = {"model": "m", "messages": [user("Plan")]}
    trips = [
        sdk(sim).chat.completions.parse(**asked, response_format=Trip).choices[0].message.parsed,
        sdk(sim).responses.parse(model="m", input="Plan", text_format=Trip).output_parsed,
        sdk(sim, "messages")
        .messages.parse(**asked, max_tokens=99, output_format=Trip)
        .parsed_output,
    ]
    for trip in trips:
        assert trip == Trip(**scripted) if scripted else len(trip.legs) == 2


def test_parse_raises_when_the_reply_is_cut(simulator):
    client = sdk(simulator(always({"schema": "request"})))
    with pytest.raises(openai.LengthFinishReasonError):
        client.chat.completions.parse(
            model="m", messages=[user("Plan")], response_format=Trip, max_tokens=3
        )


@every_api
@pytest.mark.parametrize(
    ("status", "name"),
    [
        (400, "BadRequestError"),
        (401, "AuthenticationError"),
        (403, "PermissionDeniedError"),
        (404, "NotFoundError"),
        (429, "RateLimitError"),
        (500, "InternalServerError"),
    ],
)
def test_typed_errors(simulator, api, status, name):
    sim = simulator([{"fault": {"status": status, "message": "Not today."}}])
    with pytest.raises(getattr(anthropic if api == "messages" else openai, name)) as caught:
        Talk(sim, api).say("Hello")
    assert "Not today." in caught.value.message
    assert caught.value.request_id


def test_previous_response_id_carries_the_conversation(simulator):
    steps = [{"user": "Weather?", "reply": [OSLO, "Mild."]}, {"user": "Thanks", "reply": "Bye."}]
    sim = simulator({"steps": steps})
    create = sdk(sim).responses.create
    first = create(model="m", input="Weather?", instructions="Be brief.", tools=TOOLS["responses"])
    result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "9"}
    second = create(model="m", input=[result], previous_response_id=first.id)
    third = create(model="m", input="Thanks", previous_response_id=second.id, store=False)
    assert (second.output_text, third.output_text) == ("Mild.", "Bye.")
    assert [message.content for message in sim.requests[-1].messages] == [
        *("Weather?", "", "9", "Mild.", "Thanks")
    ]
    with pytest.raises(openai.BadRequestError) as unstored:
        create(model="m", input="More", previous_response_id=third.id)
    assert unstored.value.code == "previous_response_not_found"
    with pytest.raises(openai.BadRequestError, match="No tool output"):
        create(model="m", input="Never mind", previous_response_id=first.id)


def test_token_counts_agree_with_usage(simulator):
    sim = simulator(always("Yes."))
    messages, responses = sdk(sim, "messages").messages, sdk(sim).responses
    asked = {"model": "m", "system": "Be brief.", "messages": [user("Is it far?")]}
    used = messages.create(**asked, max_tokens=9).usage.input_tokens
    assert messages.count_tokens(**asked).input_tokens == used == 19
    counted = responses.input_tokens.count(model="m", input="Is it far?").input_tokens
    assert counted == responses.create(model="m", input="Is it far?").usage.input_tokens == 10


def test_models(simulator):
    sim = simulator(always("Yes.", model="tiny"))
    for api, library in (("chat", openai), ("messages", anthropic)):
        models = sdk(sim, api).models
        assert [model.id for model in models.list()] == [models.retrieve("tiny").id] == ["tiny"]
        with pytest.raises(library.NotFoundError):
            models.retrieve("huge")
        with pytest.raises(library.NotFoundError, match="serves `tiny`"):
            Talk(sim, api).say("Hello")


def test_embeddings_are_unit_vectors_that_are_closer_for_shared_words(simulator):
    texts = ["the cat sat on the mat", "a cat sat on a hat", "quarterly revenue fell"]
    create = sdk(simulator(always("-"))).embeddings.create
    cat, hat, money = (item.embedding for item in create(model="e", input=texts).data)
    assert len(cat) == 1536
    assert math.hypot(*cat) == pytest.approx(1, abs=1e-5)
    assert math.dist(cat, hat) < math.dist(cat, money) - 0.2
    assert len(create(model="e", input=[1, 2, 3], dimensions=8).data[0].embedding) == 8


@every_api
@both_ways
def test_a_version_1_file_speaks_every_api(simulator, api, stream):
    said = Talk(simulator(KIOSK), api, stream).say("My dog?", model="kiosk-small")
    assert said.text == "Dogs are welcome on a lead."


def test_strict_tools_are_parsed(simulator):
    sim = simulator([{"call": "Leg", "arguments": {"town": "Lima", "hours": 1.5}}])
    tools = [openai.pydantic_function_tool(Leg)]
    with sdk(sim).chat.completions.stream(model="m", messages=[user("Go")], tools=tools) as stream:
        [call] = stream.get_final_completion().choices[0].message.tool_calls
    assert call.function.parsed_arguments == Leg(**json.loads(call.function.arguments))
