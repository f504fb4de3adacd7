"""Every OpenAI reply, chunk, event and error against OpenAI's own description."""

import json

import pytest
from jsonschema import Draft202012Validator
from wire.kit import LIMA, OSLO, TOOLS, always, ask, send

REPLIES = {
    "text": "Two words",
    "empty": {"text": ""},
    "calls": {"text": "Looking.", "calls": [OSLO, LIMA]},
    "call alone": OSLO,
    "reasoning": {"reasoning": "Hmm so", "text": "Yes"},
    "refusal": {"refusal": "No, sorry"},
    "length": {"text": "And then", "finish": "length"},
    "filtered": {"text": "And", "finish": "content_filter"},
}


def modern(schema):
    """The description says OpenAPI 3.1, and still uses `nullable`."""
    if isinstance(schema, list):
        return [modern(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: modern(value) for key, value in schema.items()}
    return {"anyOf": [inner, {"type": "null"}]} if inner.pop("nullable", None) is True else inner


@pytest.fixture(scope="module")
def check(shared):
    text = (shared / "reference" / "openai-openapi.json").read_text(encoding="utf-8")
    schemas = modern(json.loads(text)["components"]["schemas"])
    root = Draft202012Validator({"components": {"schemas": schemas}})
    members = schemas["ResponseStreamEvent"]["anyOf"]
    names = [member["$ref"].rpartition("/")[2] for member in members]
    by_type = {schemas[name]["properties"]["type"]["enum"][0]: name for name in names}

    def check(value, name=None):
        root.evolve(schema=schemas[name or by_type[value["type"]]]).validate(value)

    return check


@pytest.mark.parametrize("kind", REPLIES)
def test_chat(simulator, check, kind):
    sim = simulator(always(REPLIES[kind]))
    check(ask(sim, n=2).json, "CreateChatCompletionResponse")
    for options in ({}, {"stream_options": {"include_usage": True}}):
        chunks = ask(sim, stream=True, **options).events
        assert len(chunks) >= 2
        for chunk in chunks:
            check(chunk, "CreateChatCompletionStreamResponse")


@pytest.mark.parametrize("kind", REPLIES)
def test_responses(simulator, check, kind):
    sim = simulator(always(REPLIES[kind]))
    check(ask(sim, "responses", tools=TOOLS["responses"], instructions="Be brief").json, "Response")
    events = ask(sim, "responses", stream=True).events
    assert len(events) >= 6
    for event in events:
        check(event)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_errors(simulator, check, api):
    faults = [{"fault": 429}, {"fault": 503}, {"fault": "stream_error"}, "A few words here."]
    sim = simulator({"steps": [{"reply": faults}], "context": {"limit": 50}})
    refused = [ask(sim, api), ask(sim, api), ask(sim, api, "x" * 999), ask(sim, api, top_p=9)]
    refused += [send(sim, "/v1/nothing"), send(sim, "/v1/embeddings", b"{")]
    assert [reply.status for reply in refused] == [429, 503, 400, 400, 404, 400]
    for reply in refused:
        check(reply.json, "ErrorResponse")
    check(ask(sim, api, stream=True).events[-1], "ErrorResponse" if api == "chat" else None)


def test_other_routes(simulator, check):
    sim = simulator(always("-"))
    check(send(sim, "/v1/models").json, "ListModelsResponse")
    check(send(sim, "/v1/models/any").json, "Model")
    embedded = send(sim, "/v1/embeddings", {"model": "e", "input": "Hi", "dimensions": 4})
    check(embedded.json, "CreateEmbeddingResponse")
    counted = send(sim, "/v1/responses/input_tokens", {"model": "m", "input": "Hi"})
    check(counted.json, "TokenCountsResource")


def test_the_check_can_fail(simulator, check):
    reply = ask(simulator(["Hi"])).json
    del reply["choices"][0]["logprobs"]
    with pytest.raises(Exception, match="logprobs"):
        check(reply, "CreateChatCompletionResponse")
