"""Clients for the tests: raw HTTP, and one conversation held through any official SDK."""

import http.client
import json
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import anthropic
import httpx2
import openai

LABS = Path(__file__).parents[1] / "fixtures" / "labs"
KIOSK = LABS / "lab01-trail-guide" / "lab01.yaml"
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
CHAT = PATHS["chat"]
APIS = list(PATHS)
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = {
    "chat": [{"type": "function", "function": {"name": "weather", "parameters": CITY}}],
    "responses": [{"type": "function", "name": "weather", "parameters": CITY}],
    "messages": [{"name": "weather", "input_schema": CITY}],
}
OSLO = {"call": "weather", "arguments": {"city": "Oslo"}}
LIMA = {"call": "weather", "arguments": {"city": "Lima"}}


def always(reply, **settings):
    return {"fallback": reply, "templates": False, **settings}


def user(text):
    return {"role": "user", "content": text}


def body_for(api, prompt="Hello", **more):
    messages = [user(prompt)] if isinstance(prompt, str) else prompt
    own = {"input": messages} if api == "responses" else {"messages": messages}
    return {"model": "m", **own, **({"max_tokens": 4000} if api == "messages" else {}), **more}


@dataclass
class Raw:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]

    @property
    def events(self):
        lines = self.body.split(b"\n")
        return [json.loads(line[6:]) for line in lines if line.startswith(b"data: {")]

    @property
    def text(self):
        return self.json["choices"][0]["message"]["content"]


def connect(server):
    return http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=20)


def send(server, path, body=None, headers=(), method=None):
    connection = connect(server)
    data = json.dumps(body).encode() if isinstance(body, dict | list) else body
    try:
        connection.request(
            method or ("GET" if body is None else "POST"),
            path,
            data,
            {"Content-Type": "application/json", **dict(headers)},
        )
        reply = connection.getresponse()
        return Raw(reply.status, reply.headers, reply.read())
    finally:
        connection.close()


def ask(server, api="chat", prompt="Hello", headers=(), **more):
    return send(server, PATHS[api], body_for(api, prompt, **more), headers)


def eventually(find):
    deadline = time.monotonic() + 10
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return found


def open_session(server, **fields):
    """The header that names a new session, and that session's route."""
    session = send(server, "/sim/v1/sessions", fields).json["session_id"]
    return {"X-CIT-Sim-Session": session}, f"/sim/v1/sessions/{session}"


@cache
def _http():
    """Shared, since making one loads every certificate."""
    return httpx2.Client(trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))


def sdk(server, api="chat", **options):
    options = {"api_key": "test", "max_retries": 0, "http_client": _http(), **options}
    if api == "messages":
        return anthropic.Anthropic(base_url=server.url, **options)
    return openai.OpenAI(base_url=f"{server.url}/v1", **options)


@dataclass
class Said:
    text: str
    calls: list
    ending: str
    tokens: int = field(default=0, compare=False)
    reasoning: str = ""
    refusal: str = ""
    ids: list = field(default_factory=list, compare=False)


class Talk:
    """Keeps a history as each API's own documentation says to."""

    def __init__(self, server, api, stream=False, **options):
        self.client = sdk(server, api, **options)
        self.api, self.stream, self.history = api, stream, []

    def say(self, prompt, **more):
        self.history.append(user(prompt))
        return self.again(**more)

    def answer(self, said, result="Mild", **more):
        if self.api == "messages":
            blocks = [
                {"type": "tool_result", "tool_use_id": i, "content": result} for i in said.ids
            ]
            self.history.append(user(blocks))
        elif self.api == "responses":
            kind = {"type": "function_call_output", "output": result}
            self.history += [{**kind, "call_id": i} for i in said.ids]
        else:
            self.history += [
                {"role": "tool", "tool_call_id": i, "content": result} for i in said.ids
            ]
        return self.again(**more)

    def again(self, **more):
        request = body_for(self.api, self.history, **{"tools": TOOLS[self.api], **more})
        return getattr(self, f"_{self.api}")(request)

    def _chat(self, request):
        if self.stream:
            from openai.lib.streaming.chat import ChatCompletionStreamState

            state, usage = ChatCompletionStreamState(), {"include_usage": True}
            with self.client.chat.completions.create(
                **request, stream=True, stream_options=usage
            ) as chunks:
                for chunk in chunks:
                    state.handle_chunk(chunk)
            reply = state.current_completion_snapshot
        else:
            reply = self.client.chat.completions.create(**request)
        message = reply.choices[0].message
        calls = message.tool_calls or []
        self.history.append(message.model_dump(exclude_none=True))
        return Said(
            message.content or "",
            [(call.function.name, call.function.arguments) for call in calls],
            reply.choices[0].finish_reason,
            reply.usage and reply.usage.completion_tokens,
            getattr(message, "reasoning_content", ""),
            message.refusal or "",
            [call.id for call in calls],
        )

    def _responses(self, request):
        if self.stream:
            with self.client.responses.stream(**request) as events:
                reply = [event for event in events if hasattr(event, "response")][-1].response
        else:
            reply = self.client.responses.create(**request)
        self.history += [
            item.model_dump(exclude_none=True, warnings=False) for item in reply.output
        ]
        calls = [item for item in reply.output if item.type == "function_call"]
        parts = [part for item in reply.output if item.type == "message" for part in item.content]
        return Said(
            reply.output_text,
            [(call.name, call.arguments) for call in calls],
            reply.incomplete_details.reason if reply.incomplete_details else reply.status,
            reply.usage and reply.usage.output_tokens,
            "".join(item.summary[0].text for item in reply.output if item.type == "reasoning"),
            "".join(part.refusal for part in parts if part.type == "refusal"),
            [call.call_id for call in calls],
        )

    def _messages(self, request):
        if self.stream:
            with self.client.messages.stream(**request) as events:
                reply = events.get_final_message()
        else:
            reply = self.client.messages.create(**request)
        self.history.append({"role": "assistant", "content": reply.content})
        calls = [block for block in reply.content if block.type == "tool_use"]
        return Said(
            "".join(block.text for block in reply.content if block.type == "text"),
            [(call.name, json.dumps(call.input, ensure_ascii=False)) for call in calls],
            reply.stop_reason,
            reply.usage.output_tokens,
            "".join(block.thinking for block in reply.content if block.type == "thinking"),
            "",
            [call.id for call in calls],
        )
