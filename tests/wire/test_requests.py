"""What the real services refuse is refused, and what they accept is accepted."""

import pytest
import typing_extensions as typing
from wire.kit import ALL_APIS, CITY, TOOLS, always, ask, body_for, path_for, send, user

from practicum import Simulator

HI = user("Hi")
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
CALLING = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "Mild"}
ITEM = {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "c1", "output": "Mild"}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "w", "input": {}}]}
BLOCK = {"type": "tool_result", "tool_use_id": "c1", "content": "Mild"}
LAX = {"name": "city", "schema": CITY, "strict": True}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}

ASKED = {"parts": [{"text": "Hi"}]}
CALLED = {"role": "model", "parts": [{"functionCall": {"name": "weather", "args": {"a": 1}}}]}
ANSWERED = {"parts": [{"function_response": {"name": "weather", "response": {"a": 1}}}]}
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": []}
BOUNDED = {"type": "object", "properties": {"a": {"minimum": 1}}, "additionalProperties": False}


def function(inner, **more):
    parameters = {"type": "object", "properties": {"a": inner}, "required": ["a"]}
    parameters["additionalProperties"] = False
    return {
        "tools": [{"type": "function", "function": {"name": "f", "parameters": parameters, **more}}]
    }


def output(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


REFUSED = [
    ("chat", {"model": None}, "model"),
    ("chat", {"messages": []}, "messages"),
    ("chat", {"messages": [{"role": ["user"], "content": "Hi"}]}, "messages[0].role"),
    ("chat", {"messages": [{"role": "robot", "content": "Hi"}]}, "messages[0].role"),
    ("chat", {"messages": [user(None)]}, "messages[0].content"),
    ("chat", {"messages": [user({"text": "Hi"})]}, "messages[0].content"),
    ("chat", {"messages": [user([{"type": "text"}])]}, "messages[0].content[0].text"),
    ("chat", {"messages": [user([{"type": "image_url"}])]}, "messages[0].content[0].image_url"),
    ("chat", {"temperature": "hot"}, "temperature"),
    ("chat", {"temperature": 2.5}, "temperature"),
    ("chat", {"max_tokens": -5}, "max_tokens"),
    ("chat", {"max_tokens": 5, "max_completion_tokens": 5}, "max_tokens"),
    ("chat", {"n": 0}, "n"),
    ("chat", {"stop": list("abcde")}, "stop"),
    ("chat", {"stream": "yes"}, "stream"),
    ("chat", {"stream_options": {"include_usage": True}}, "stream_options"),
    ("chat", {"messages": [HI, RESULT]}, "messages.[1].role"),
    ("chat", {"messages": [HI, CALLING, HI]}, "messages.[1].role"),
    ("chat", {"messages": [HI, CALLING, RESULT, RESULT]}, "messages.[3].role"),
    ("chat", {"messages": [HI, CALLING, {"role": "tool", "content": "?"}]}, "tool_call_id"),
    ("chat", {"tools": [{"type": "function", "function": {}}]}, "tools[0].function.name"),
    ("chat", {"tools": [{"type": "function", "function": {"name": "a b"}}]}, "function.name"),
    ("chat", {"tools": TOOLS["responses"]}, "tools[0].function"),
    ("chat", {"tool_choice": "required"}, "tool_choice"),
    ("chat", {"response_format": {"type": "json_object"}}, "messages"),
    ("chat", {"response_format": {"type": "json_schema", "json_schema": LAX}}, "response_format"),
    ("responses", {"input": None}, "input"),
    ("responses", {"max_output_tokens": 5}, "max_output_tokens"),
    ("responses", {"input": [HI, OUTPUT]}, "input"),
    ("responses", {"input": [HI, ITEM]}, "input"),
    ("responses", {"input": [HI, RESULT]}, "input[1].role"),
    ("responses", {"input": [HI, {**CALLING, "content": ""}]}, "input[1].tool_calls"),
    ("responses", {"input": [user([{"type": "text", "text": "Hi"}])]}, "input[0].content[0].type"),
    ("responses", {"input": [{"type": "input_text", "text": "Hi"}]}, "input[0].type"),
    ("responses", {"tools": TOOLS["chat"]}, "tools[0].name"),
    ("responses", {"text": {"format": {"type": "json_schema", **LAX}}}, "text.format.schema"),
    ("messages", {"max_tokens": None}, "max_tokens"),
    ("messages", {"temperature": 1.5}, "temperature"),
    ("messages", {"messages": [{"role": "system", "content": "Be brief"}, HI]}, "top-level"),
    ("messages", {"messages": [HI, USE, RESULT]}, "messages[2].role"),
    ("messages", {"messages": [user("")]}, "messages[0].content"),
    ("messages", {"messages": [user([{"type": "text", "text": ""}])]}, "content[0].text"),
    ("messages", {"messages": [user([PICTURE])]}, "content[0].type"),
    ("messages", {"messages": [HI, USE, HI]}, "without `tool_result`"),
    ("messages", {"messages": [user([BLOCK])]}, "unexpected `tool_use_id`"),
    ("messages", {"messages": [HI, USE, user([{"type": "text", "text": "So"}, BLOCK])]}, "after"),
    ("messages", {"tools": TOOLS["chat"]}, "tools[0].type"),
    ("messages", {"tools": [{"input_schema": CITY}]}, "tools[0].name"),
    ("messages", {"tools": TOOLS["messages"] * 2}, "unique"),
    ("messages", {"thinking": {"type": "enabled", "budget_tokens": 9000}}, "max_tokens"),
    ("chat", function({"type": "array"}), "parameters"),
    ("chat", function({"type": "str"}), "parameters"),
    ("chat", function({"type": "string", "required": True}), "parameters"),
    ("chat", function({"oneOf": [{"type": "string"}]}, strict=True), "parameters"),
    ("chat", function({"type": ["object", "null"]}, strict=True), "parameters"),
    ("chat", function({}, name="f" * 65), "function.name"),
    ("chat", {"parallel_tool_calls": False}, "parallel_tool_calls"),
    ("chat", {"metadata": {str(n): "" for n in range(17)}}, "metadata"),
    ("chat", {"messages": [user([{"type": "image_url", "image_url": "a"}])]}, "image_url"),
    ("responses", {"messages": [HI]}, "messages"),
    ("responses", {"max_tokens": 99}, "max_tokens"),
    ("responses", {"response_format": {"type": "text"}}, "response_format"),
    ("responses", {"input": [HI, THOUGHT, HI]}, "input"),
    ("responses", {"input": [HI, THOUGHT]}, "input"),
    ("responses", {"conversation": "c", "previous_response_id": "r"}, "conversation"),
    ("messages", output(CITY), "additionalProperties"),
    ("messages", output(BOUNDED), "minimum"),
    ("messages", {"thinking": {"type": "enabled"}}, "budget_tokens"),
    ("messages", {"messages": [HI, USE, user([BLOCK]), USE, user([BLOCK])]}, "unique"),
    ("messages", {"thread": {"type": "continue"}}, "previous_message_id"),
    ("azure", {"temperature": 9}, "temperature"),
    ("azure", {"messages": [HI, RESULT]}, "messages.[1].role"),
    ("gemini", {"contents": []}, "contents"),
    ("gemini", {"contents": [{"parts": []}]}, "contents[0].parts"),
    ("gemini", {"contents": [{**ASKED, "role": "assistant"}]}, "valid role"),
    ("gemini", {"contents": [ASKED, CALLED, ASKED]}, "needs a function response"),
    ("gemini", {"contents": [ASKED, ANSWERED]}, "immediately after"),
    ("gemini", {"generation_config": {"temperature": 3}}, "temperature"),
    ("gemini", {"generationConfig": {"responseSchema": CITY}}, "responseMimeType"),
    ("gemini", {"tools": TOOLS["chat"]}, "functionDeclarations"),
    ("gemini", {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}}, "mode"),
    ("ollama", {"model": None}, "model"),
    ("ollama", {"format": "yaml"}, "format"),
    ("ollama", {"messages": [HI, CALLING]}, "arguments"),
    ("ollama", {"messages": [user([PICTURE])]}, "content"),
]

CUSTOM = {"id": "c1", "type": "custom", "custom": {"name": "shell", "input": "ls"}}
OLD_CALL = {"role": "assistant", "function_call": CALL["function"]}
ACCEPTED = [
    ("chat", function({"type": "array", "items": {}, "properties": {"required": {}, "type": {}}})),
    ("responses", {"input": [HI, THOUGHT, THOUGHT, ITEM, OUTPUT], "parallel_tool_calls": False}),
    ("gemini", {"contents": {"parts": {"text": "Hi"}}, "system_instruction": ASKED}),
    ("gemini", {"contents": [ASKED, CALLED, ANSWERED], "tools": [{"googleSearch": {}}]}),
    (
        "gemini",
        {"tools": TOOLS["gemini"], "toolConfig": {"functionCallingConfig": {"mode": "ANY"}}},
    ),
    ("ollama", {"messages": [HI, RESULT, {"role": "USER", "images": ["?"]}], "tools": [{}]}),
    ("ollama", {"messages": [HI, {"tool_calls": [{"function": {"name": "w", "arguments": {}}}]}]}),
    *((api, {"a_field_from_next_year": {"x": 1}, "stream": None}) for api in ALL_APIS),
    ("chat", {"messages": [{"role": "developer", "content": "Be brief"}, user([PICTURE])]}),
    ("chat", {"messages": [HI, CALLING, RESULT], "temperature": 1, "stop": None}),
    ("chat", {"messages": [HI, {"role": "assistant", "tool_calls": [CUSTOM]}, RESULT]}),
    ("chat", {"messages": [HI, OLD_CALL, {"role": "function", "name": "w", "content": None}]}),
    ("chat", {"messages": [HI, {"role": "assistant", "audio": {"id": "a"}}, HI]}),
    ("chat", {"messages": [user("")], "tools": [{"type": "custom", "custom": {"name": "shell"}}]}),
    ("responses", {"input": [HI, ITEM, HI, OUTPUT]}),
    ("responses", {"input": [HI, {"type": "web_search_call", "id": "ws_1"}, HI]}),
    ("responses", {"input": None, "prompt": {"id": "pmpt_1"}}),
    ("responses", {"tools": [{"type": "web_search"}], "tool_choice": {"type": "web_search"}}),
    ("messages", {"max_tokens": 0}),
    ("messages", {"messages": [HI, {"role": "assistant", "content": ""}]}),
    ("messages", {"messages": [HI, USE, user([BLOCK, {"type": "text", "text": "So"}])]}),
    ("messages", {"tools": [{"type": "mcp_toolset", "mcp_server_name": "files"}]}),
    ("messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
    ("messages", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}),
]


@pytest.fixture(scope="module")
def sim():
    with Simulator(always("Other.", rules=[{"when": {"exact": "Hi"}, "reply": "Hello."}])) as sim:
        yield sim


@pytest.mark.parametrize(("api", "fields", "named"), REFUSED)
def test_refused_naming_the_field(sim, api, fields, named):
    reply = ask(sim, api, **fields)
    assert reply.status == 400
    if api == "ollama":
        assert named in reply.error
    elif api == "gemini":
        assert reply.error["status"] == "INVALID_ARGUMENT"
        assert named in reply.error["message"]
    else:
        assert reply.error["type"] == "invalid_request_error"
        assert named in reply.error["message" if api == "messages" else "param"]


@pytest.mark.parametrize(("api", "fields"), ACCEPTED)
def test_accepted(sim, api, fields):
    reply = send(sim, path_for(api), body_for(api) | fields)
    assert reply.status == 200, reply.body


def test_a_system_message_after_a_turn_leaves_that_turn_to_be_answered(sim):
    reply = ask(sim, "messages", [HI, {"role": "system", "content": "Be brief"}], system="First")
    assert reply.json["content"][0]["text"] == "Hello."
    assert sim.requests[-1].system == "First\nBe brief"


def kinds(union):
    for member in typing.get_args(union):
        if typing.is_typeddict(member):
            hint = typing.get_type_hints(member)["type"]
            yield from (name for name in typing.get_args(hint) if isinstance(name, str))


def test_no_kind_of_block_or_item_that_the_sdks_know_is_refused_as_unknown(sim):
    from anthropic.types.beta import BetaContentBlockParam
    from openai.types.responses import ResponseInputItemParam

    sent = [("messages", [user([{"type": kind}])]) for kind in kinds(BetaContentBlockParam)]
    sent += [("responses", [HI, {"type": kind}]) for kind in kinds(ResponseInputItemParam)]
    assert len(sent) > 40
    for api, messages in sent:
        assert b"].type" not in ask(sim, api, messages).body, messages
