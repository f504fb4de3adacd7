"""Gemini, Ollama and Azure OpenAI, through their own SDKs."""

import base64
import json
import math

import ollama
import openai
import pytest
from google import genai
from google.genai import errors, types
from pydantic import BaseModel
from wire.kit import (
    ALL_APIS,
    KIOSK,
    LIMA,
    OSLO,
    OTHER_APIS,
    TOOLS,
    Talk,
    always,
    ask,
    body_for,
    path_for,
    sdk,
    send,
    user,
)

from practicum.chat.reply import Answer, Reply, Timing
from practicum.chat.tokens import Context
from practicum.providers.body import parse_body
from practicum.providers.provider import ServedModel
from practicum.providers.reading import read_reply
from practicum.providers.router import Router
from practicum.server.http import Request

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
each = pytest.mark.parametrize("api", OTHER_APIS)
TWO_CALLS = {"reasoning": "Two towns.", "text": "Looking now.", "calls": [OSLO, LIMA]}
REPLIES = [TWO_CALLS, {"text": ""}, {"refusal": "No."}, {"text": "Cut", "finish": "length"}]


class Leg(BaseModel):
    town: str
    hours: float | None


class Trip(BaseModel):
    legs: list[Leg]


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Mild in {city}"


def paired(request):
    calls = {call.id: call for message in request.messages for call in message.tool_calls}
    results = [message for message in request.messages if message.role == "tool"]
    return [(calls[result.tool_call_id].arguments, result.content) for result in results]


@each
@both_ways
def test_a_tool_loop_gives_the_same_conversation_as_through_openai(simulator, api, stream):
    steps = [
        {"user": "Weather?", "reply": [TWO_CALLS, OSLO, "Mild. ☀"]},
        {"user": "Weather?", "reply": [OSLO, "Still mild."]},
    ]

    def converse(api):
        talk = Talk(sim := simulator({"steps": steps}), api, stream)
        said = [first := talk.say("Weather?"), second := talk.answer(first), talk.answer(second)]
        said += [again := talk.say("Weather?"), talk.answer(again)]
        shape = [(m.role, m.content, len(m.tool_calls)) for m in sim.requests[-1].messages]
        ids = [message.tool_call_id for message in sim.requests[-1].messages]
        assert len(set(filter(None, ids))) == 4
        return [(s.text, s.calls, s.reasoning) for s in said], shape, paired(sim.requests[-1])

    assert converse(api) == converse("chat")


def test_calls_that_lose_their_ids_get_them_back_after_the_history_is_shortened(simulator):
    sim = simulator([OSLO, "One.", {"calls": [OSLO, OSLO]}, "Two."])

    def reply(history):
        message = ask(sim, "ollama", history, tools=TOOLS["ollama"]).json["message"]
        return message, [call.pop("id") for call in message.get("tool_calls", ())]

    result = {"role": "tool", "content": "Mild"}
    first, _ = reply([user("A")])
    history = [user("A"), first, result]
    second, issued = reply([*history, reply(history)[0], user("B")])
    reply([user("A summary, and B"), second, result, result])
    assert [message.tool_call_id for message in sim.requests[-1].messages[2:]] == issued


@both_ways
def test_geminis_own_automatic_function_calling(simulator, stream):
    sim = simulator([{"calls": [OSLO, LIMA]}, "Both are mild.", "Bye."])
    with genai.Client() as client:
        chat = client.chats.create(
            model="m", config={"tools": [weather], "system_instruction": "Hi"}
        )
        for prompt, wanted in (("Weather?", "Both are mild."), ("Thanks", "Bye.")):
            chunks = chat.send_message_stream(prompt) if stream else [chat.send_message(prompt)]
            assert "".join(chunk.text or "" for chunk in chunks) == wanted
    last = sim.requests[-1]
    assert [message.role for message in last.messages] == [
        *("system", "user", "assistant", "tool", "tool", "assistant", "user")
    ]
    assert paired(last) == [(json.dumps({"city": c}), f"Mild in {c}") for c in ("Oslo", "Lima")]


@pytest.mark.parametrize("reply", REPLIES)
def test_replies_fit_the_sdks_types_with_nothing_left_over(simulator, reply):
    sim, tools = simulator(always(reply)), TOOLS
    thinking = {
        "generationConfig": {"thinkingConfig": {"includeThoughts": True}, "candidateCount": 2}
    }
    for stream in (False, True):
        raw = ask(sim, "gemini", stream=stream, tools=tools["gemini"], **thinking)
        for document in raw.events if stream else [raw.json]:
            types.GenerateContentResponse.model_validate_json(
                json.dumps(document)
            )  # forbids extras
        raw = ask(sim, "ollama", stream=stream, tools=tools["ollama"])
        for document in raw.events if stream else [raw.json]:
            ollama.ChatResponse.model_validate_json(json.dumps(document), strict=True)
            assert document.keys() <= ollama.ChatResponse.model_fields.keys()
        strict = sdk(sim, "azure", _strict_response_validation=True).chat.completions
        got = strict.create(model="m", messages=[user("Hi")], tools=tools["azure"], stream=stream)
        assert (next(iter(list(got))) if stream else got).prompt_filter_results


@pytest.mark.parametrize("scripted", [None, {"legs": [{"town": "Oslo", "hours": 2}]}])
def test_structured_output(simulator, scripted):
    sim = simulator(always({"json": scripted} if scripted else {"schema": "request"}))
    schema, asked = Trip.model_json_schema(), {"model": "m", "messages": [user("Plan")]}
    gemini = sdk(sim, "gemini")
    texts = [
        gemini.models.generate_content(
            model="m", contents="Plan", config={"response_mime_type": "application/json", **config}
        ).text
        for config in ({"response_schema": Trip}, {"response_json_schema": schema})
    ]
    texts += [
        sdk(sim, "ollama").chat(**asked, format=schema).message.content,
        sdk(sim, "ollama").generate("m", "Plan", format=schema).response,
        sdk(sim, "azure")
        .chat.completions.parse(**asked, response_format=Trip)
        .choices[0]
        .message.content,
    ]
    for trip in map(Trip.model_validate_json, texts):
        assert trip == Trip(**scripted) if scripted else len(trip.legs) == 2


def test_every_provider_embeds_a_text_alike(simulator):
    sim, texts = simulator(always("-", synonyms=[["Cat", "puss"]])), ["the puss", "the cat", "rent"]
    gemini, local = sdk(sim, "gemini"), sdk(sim, "ollama")
    made = gemini.models.embed_content(
        model="e", contents=texts, config={"output_dimensionality": 64}
    )
    azure = sdk(sim, "azure").embeddings.create(model="e", input=texts, dimensions=64)
    vectors = [item.values for item in made.embeddings]
    assert vectors == [item.embedding for item in azure.data]
    assert vectors == local.embed("e", texts, dimensions=64).embeddings
    assert vectors[0] == vectors[1] != vectors[2]
    assert math.hypot(*vectors[0]) == pytest.approx(1, abs=1e-5)
    assert local.embeddings("e", "puss").embedding == local.embed("e", "cat").embeddings[0]


def test_an_image_has_one_digest_in_every_format(simulator):
    sim = simulator(always("-"))

    def digests(picture):
        data = base64.b64encode(picture).decode()
        url, source = f"data:image/png;base64,{data}", {"type": "base64", "data": data}
        web_safe = {"inline_data": {"data": base64.urlsafe_b64encode(picture).decode()}}
        turns = {
            "chat": user([{"type": "image_url", "image_url": {"url": url}}]),
            "responses": user([{"type": "input_image", "image_url": url}]),
            "messages": user([{"type": "image", "source": source}]),
            "gemini": {"parts": [web_safe]},
            "ollama": {**user(""), "images": [data]},
        }
        assert [ask(sim, api, [turn]).status for api, turn in turns.items()] == [200] * 5
        [digest] = {request.messages[0].attachments for request in sim.requests[-5:]}
        return digest

    assert digests(b"\xff\xfe\xfd one") != digests(b"\xff\xfe\xfd two") != ()


@pytest.mark.parametrize("status", [400, 401, 429, 503])
def test_typed_errors(simulator, status):
    sim = simulator(always({"fault": {"status": status, "message": "Not today."}}))
    with pytest.raises(errors.ServerError if status >= 500 else errors.ClientError) as google:
        Talk(sim, "gemini").say("Hi")
    assert (google.value.code, google.value.message) == (status, "Not today.")
    with pytest.raises(ollama.ResponseError) as local:
        Talk(sim, "ollama").say("Hi")
    assert (local.value.status_code, local.value.error) == (status, "Not today.")
    with pytest.raises(openai.APIStatusError, match="Not today") as azure:
        Talk(sim, "azure").say("Hi")
    assert azure.value.status_code == status


@pytest.mark.parametrize(
    ("api", "words"),
    [
        ("gemini", "input token count"),
        ("ollama", "exceeds the context"),
        ("azure", "maximum context"),
    ],
)
def test_an_overflow_is_refused_in_the_services_words(simulator, api, words):
    reply = ask(simulator(always("-", context={"limit": 50})), api, "x" * 999)
    assert (reply.status, words in reply.body.decode()) == (400, True)


@each
def test_a_named_model_is_listed_and_no_other_is_served(simulator, api):
    sim = simulator(KIOSK)
    assert Talk(sim, api).say("My dog?", model="kiosk-small").text == "Dogs are welcome on a lead."
    assert ask(sim, api, model="other").status == 404
    client = sdk(sim, api)
    if api == "gemini":
        assert [model.name for model in client.models.list()] == ["models/kiosk-small"]
        assert client.models.get(model="kiosk-small").input_token_limit
        assert (
            client.models.count_tokens(model="kiosk-small", contents="Is it far?").total_tokens
            == 10
        )
    elif api == "ollama":
        assert [model.model for model in client.list().models] == ["kiosk-small"]
        assert "tools" in client.show("kiosk-small:latest").capabilities
        assert [step.status for step in client.pull("kiosk-small", stream=True)] == ["success"]
    else:
        assert [model.id for model in client.models.list()] == ["kiosk-small"]


@pytest.mark.parametrize(
    ("api", "ending"),
    [*zip(ALL_APIS, ["pause_turn"] * 4 + ["PAUSE_TURN", "pause_turn"], strict=True)],
)
def test_any_finish_reason_is_sent_as_it_is_and_read_back(api, ending):
    path, _, query = path_for(api).partition("?")
    router = Router("openai", ServedModel(name="m", context=Context(99)))
    route, from_url = router.find(Request(None, "POST", path, query.encode(), {}))
    request = route.api.decode(parse_body(json.dumps(body_for(api)).encode(), from_url))
    answer = Answer(request, Reply("So", finish="pause_turn"), "0" * 24, 0, 1, 1, Timing(0, 1, 1))
    for stream, data in enumerate((route.api.plain(answer, b""), route.api.whole_stream(answer))):
        assert read_reply(route.api, data, stream).reply == Reply("So", finish=ending)


def test_ollama_as_curl_calls_it(simulator):
    sim = simulator(["One two.", "Three."])
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert send(sim, "/api/chat", {"model": "m"}, form).json["done_reason"] == "load"
    lines = send(sim, "/api/generate", {"model": "m", "prompt": "Count"}, form).events
    assert [line["response"] for line in lines] == ["One ", "two.", ""]
    assert ollama.Client().generate("m", "More", context=lines[-1]["context"]).response == "Three."
    assert [message.content for message in sim.requests[-1].messages] == [
        "Count",
        "One two.",
        "More",
    ]


def test_the_environment_points_azure_at_the_server(simulator):
    simulator(always("Yes."))
    with openai.AzureOpenAI(azure_deployment="course") as client:
        reply = client.chat.completions.create(model="other", messages=[user("Hi")])
        assert reply.model == "course"
    with openai.AzureOpenAI() as client:
        first = client.responses.create(model="m", input="Hi")
        assert client.responses.retrieve(first.id).output_text == "Yes."
