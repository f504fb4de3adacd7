"""What the services keep between requests, and what current SDKs send by default."""

import anthropic
import openai
import pytest
from wire.kit import OSLO, TOOLS, always, ask, sdk, send, user

from practicum import Simulator

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
LOOP = {
    "steps": [{"user": "Weather?", "reply": [OSLO, "Coat."]}, {"user": "Thanks", "reply": "Bye."}]
}
ASK = {"model": "m", "tools": TOOLS["responses"]}


def strict(sim):
    return sdk(sim, _strict_response_validation=True)


def result_of(response):
    return [{"type": "function_call_output", "call_id": response.output[-1].call_id, "output": "9"}]


def said(request):
    return [(message.role, message.content) for message in request.messages]


@both_ways
def test_anthropics_tool_runner(simulator, stream):
    @anthropic.beta_tool
    def weather(city: str) -> str:
        """The weather in a city."""
        return "9"

    sim = simulator(LOOP)
    runner = sdk(sim, "messages").beta.messages.tool_runner(
        model="m",
        max_tokens=99,
        system="Hi",
        messages=[user("Weather?")],
        tools=[weather],
        stream=stream,
    )
    assert runner.until_done().content[0].text == "Coat."
    first, last = sim.requests
    assert len(last.body["messages"]) == 1
    assert said(last) == [("system", "Hi"), ("user", "Weather?"), ("assistant", ""), ("tool", "9")]
    assert last.tools == first.tools != ()


def test_a_thread_that_is_not_kept(simulator):
    thread = {"type": "continue", "previous_message_id": "msg_1"}
    with pytest.raises(anthropic.NotFoundError) as caught:
        sdk(simulator(always("-")), "messages").beta.messages.create(
            model="m", max_tokens=9, messages=[user("Hi")], thread=thread
        )
    assert caught.value.error_code == "thread_not_found"


@pytest.mark.parametrize("created", [True, False])
def test_a_tool_loop_in_a_conversation(simulator, created):
    client = strict(sim := simulator(LOOP))
    name = client.conversations.create().id if created else "conv_mine"
    first = client.responses.create(**ASK, input="Weather?", conversation=name)
    second = client.responses.create(**ASK, input=result_of(first), conversation={"id": name})
    third = client.responses.create(**ASK, input="Thanks", conversation=name)
    assert (second.output_text, third.output_text, third.conversation.id) == ("Coat.", "Bye.", name)
    assert [text for _, text in said(sim.requests[-1])] == ["Weather?", "", "9", "Coat.", "Thanks"]
    items = list(client.conversations.items.list(name, order="asc", limit=2))
    kinds = ["message", "function_call", "function_call_output", *["message"] * 3]
    assert [item.type for item in items] == kinds


def test_a_conversation_can_be_edited(simulator):
    client = strict(sim := simulator(always("Yes.")))
    conversations = client.conversations
    name = conversations.create(items=[user("One")], metadata={"a": "b"}).id
    [two, _] = conversations.items.create(name, items=[user("Two"), user("Three")]).data
    assert conversations.items.retrieve(two.id, conversation_id=name).content[0].text == "Two"
    conversations.items.delete(two.id, conversation_id=name)
    assert conversations.update(name, metadata={"c": "d"}).metadata == {"c": "d"}
    ids = {client.responses.create(model="m", input="Go", conversation=name).id for _ in range(2)}
    assert len(ids) == 2
    assert [text for _, text in said(sim.requests[-1])] == ["One", "Three", "Go", "Yes.", "Go"]
    assert conversations.delete(name).deleted
    with pytest.raises(openai.NotFoundError):
        conversations.retrieve(name)


def test_a_stored_response_can_be_fetched_streamed_and_deleted(simulator):
    responses = strict(simulator(always("One two."))).responses
    made = responses.create(model="m", input="Count", background=True)
    assert responses.retrieve(made.id) == made
    events = list(responses.retrieve(made.id, stream=True, starting_after=1))
    assert (events[0].sequence_number, events[-1].response) == (2, made)
    assert [item.content[0].text for item in responses.input_items.list(made.id)] == ["Count"]
    with pytest.raises(openai.BadRequestError):
        responses.cancel(made.id)
    responses.delete(made.id)
    for gone in (made, responses.create(model="m", input="Count", store=False)):
        with pytest.raises(openai.NotFoundError):
            responses.retrieve(gone.id)


def test_references_stand_for_stored_items(simulator):
    sim = simulator([{"reasoning": "Hm.", "text": "Looking.", **OSLO}, "Coat."])
    first = sdk(sim).responses.create(**ASK, input="Weather?")
    named = [{"type": "item_reference", "id": item.id} for item in first.output]
    sdk(sim).responses.create(**ASK, input=[user("Weather?"), *named, *result_of(first)])
    assert said(sim.requests[-1]) == [
        ("user", "Weather?"),
        ("assistant", "Looking."),
        ("tool", "9"),
    ]
    assert ask(sim, "responses", [{"id": "msg_unknown"}]).status == 404


def test_encrypted_reasoning_goes_round(simulator):
    create = strict(simulator(always({"reasoning": "Hm.", "text": "Yes."}))).responses.create
    assert create(model="m", input="Hi").output[0].encrypted_content is None
    first = create(model="m", input="Hi", store=False, include=["reasoning.encrypted_content"])
    assert first.output[0].encrypted_content
    assert create(model="m", input=[user("Hi"), *first.output, user("So")], store=False).output_text


@both_ways
def test_a_custom_tool_gets_a_custom_call(simulator, stream):
    sim = simulator(always({"call": "patch", "arguments": "free text"}))
    tools = [{"type": "custom", "name": "patch"}]
    reply = strict(sim).responses.create(model="m", input="Go", tools=tools, stream=stream)
    if stream:
        *events, last = reply
        pieces = [event.delta for event in events if event.type.endswith("tool_call_input.delta")]
        assert "".join(pieces) == "free text"
        reply = last.response
    assert (reply.output[0].type, reply.output[0].input) == ("custom_tool_call", "free text")
    raw = ask(sim, tools=[{"type": "custom", "custom": {"name": "patch"}}], stream=stream)
    holders = [chunk["choices"][0]["delta"] for chunk in raw.events] if stream else []
    holders = holders or [raw.json["choices"][0]["message"]]
    calls = [call for holder in holders for call in holder.get("tool_calls", ())]
    assert (calls[0]["type"], "".join(c["custom"]["input"] for c in calls)) == (
        "custom",
        "free text",
    )


def test_moderation_flags_nothing_and_uses_no_reply(simulator):
    sim = simulator(["Hi."])
    results = strict(sim).moderations.create(input=["One", "Two"]).results
    assert [result.flagged for result in results] == [False, False]
    assert send(sim, "/v1/moderations", {}).status == 400
    assert ask(sim).text == "Hi."


def test_a_compacted_conversation_goes_on(simulator, tmp_path):
    def program(sim):
        responses = sdk(sim).responses
        first = responses.create(**ASK, input="Weather?")
        second = responses.create(**ASK, input=result_of(first), previous_response_id=first.id)
        short = responses.compact(model="m", previous_response_id=second.id)
        assert [item.type for item in short.output] == ["message", "compaction"]
        kept = [item.model_dump(exclude_none=True, warnings=False) for item in short.output]
        return responses.create(**ASK, input=[*kept, user("Thanks")]).output_text

    path, sim = tmp_path / "r.yaml", simulator(LOOP, strict=True)
    with Simulator(path, record=sim.url) as recorder:
        assert program(recorder) == "Bye."
    assert said(sim.requests[-1]) == [("user", "Weather?"), ("user", "Thanks")]
    assert program(simulator(path, strict=True)) == "Bye."
    # The SDK's type has no place for the user's messages, which the real service returns too.
    typed = strict(sim).responses.compact(model="m", input=[{"role": "assistant", "content": "a"}])
    assert typed.output[0].encrypted_content


@both_ways
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_older_completions_api(simulator, tmp_path, stream):
    def program(sim):
        usage = {"stream_options": {"include_usage": True}} if stream else {}
        # The SDK's type wants a finish reason on every piece, where the real service sends null.
        made = (sdk if stream else strict)(sim).completions.create(
            model="m", prompt=["Count"], stop=" three", stream=stream, **usage
        )
        chunks = [*made] if stream else [made]
        choices = [choice for chunk in chunks for choice in chunk.choices]
        text = "".join(choice.text for choice in choices)
        return text, choices[-1].finish_reason, chunks[-1].usage.completion_tokens

    path, sim = tmp_path / "r.yaml", simulator(always("One two three"))
    with Simulator(path, record=sim.url) as recorder:
        assert program(recorder) == ("One two", "stop", 2)
    assert program(simulator(path)) == ("One two", "stop", 2)
    assert said(sim.requests[0]) == [("user", "Count")]
    batch = send(sim, "/v1/completions", {"model": "m", "prompt": ["a", "b"]})
    assert "batch_size=1" in batch.error["message"]
