"""Clients for the tests: raw HTTP, and one conversation held through any official SDK."""

import http.client
import json
import ssl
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
PATHS = {
    "chat": "/v1/chat/completions",
    "responses": "/v1/responses",
    "messages": "/v1/messages",
    "azure": "/openai/deployments/MODEL/chat/completions?api-version=1",
    "gemini": "/v1beta/models/MODEL:generateContent",
    "ollama": "/api/chat",
}
CHAT = PATHS["chat"]
APIS = ["chat", "responses", "messages"]
OTHER_APIS = ["azure", "gemini", "ollama"]
ALL_APIS = APIS + OTHER_APIS
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = {
    "chat": [{"type": "function", "function": {"name": "weather", "parameters": CITY}}],
    "responses": [{"type": "function", "name": "weather", "parameters": CITY}],
    "messages": [{"name": "weather", "input_schema": CITY}],
    "gemini": [{"functionDeclarations": [{"name": "weather", "parametersJsonSchema": CITY}]}],
}
TOOLS["azure"] = TOOLS["ollama"] = TOOLS["chat"]
OSLO = {"call": "weather", "arguments": {"city": "Oslo"}}
LIMA = {"call": "weather", "arguments": {"city": "Lima"}}


def always(reply, **settings):
    return {"fallback": reply, "templates": False, **settings}


def user(text):
    return {"role": "user", "content": text}


def body_for(api, prompt="Hello", **more):
    if api == "gemini":
        contents = [{"parts": [{"text": prompt}]}] if isinstance(prompt, str) else prompt
        return {"contents": contents, **more}
    messages = [user(prompt)] if isinstance(prompt, str) else prompt
    more = {"stream": False, **more} if api == "ollama" else more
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
        if "ndjson" in self.headers["content-type"]:
            return [json.loads(line) for line in lines[:-1]]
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


def path_for(api, model="m", stream=False):
    path = PATHS[api].replace("MODEL", model)
    return path.replace(":generateContent", ":streamGenerateContent?alt=sse") if stream else path


def ask(server, api="chat", prompt="Hello", headers=(), **more):
    path = path_for(api, more.get("model") or "m", more.get("stream"))
    return send(server, path, body_for(api, prompt, **more), headers)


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


_PLAIN = {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "trust_env": False}
_NO_CERTIFICATES = {"client_args": _PLAIN, "async_client_args": {**_PLAIN, "ssl": _PLAIN["verify"]}}


def sdk(server, api="chat", **options):
    if api == "gemini":
        from google import genai

        settings = {"base_url": server.url, "retry_options": {"attempts": 1}, **_NO_CERTIFICATES}
        return genai.Client(api_key="test", http_options=settings)
    if api == "ollama":
        import ollama

        return ollama.Client(server.url, **_PLAIN)
    options = {"api_key": "test", "max_retries": 0, "http_client": _http(), **options}
    if api == "azure":
        return openai.AzureOpenAI(azure_endpoint=server.url, api_version="1", **options)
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
        turn = {"role": "user", "parts": [{"text": prompt}]}
        self.history.append(turn if self.api == "gemini" else user(prompt))
        return self.again(**more)

    def answer(self, said, result="Mild", **more):
        if self.api == "messages":
            blocks = [
                {"type": "tool_result", "tool_use_id": i, "content": result} for i in said.ids
            ]
            self.history.append(user(blocks))
        elif self.api == "gemini":
            results = [{"name": name, "response": {"result": result}} for name, _ in said.calls]
            self.history.append(
                {"role": "user", "parts": [{"function_response": r} for r in results]}
            )
        elif self.api == "ollama":
            self.history += [
                {"role": "tool", "tool_name": n, "content": result} for n, _ in said.calls
            ]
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

    _azure = _chat

    def _gemini(self, request):
        config = {"thinking_config": {"include_thoughts": True}, "tools": request["tools"]}
        config["max_output_tokens"] = request.get("max_tokens")
        asked = {"model": request.get("model", "m"), "contents": self.history, "config": config}
        models = self.client.models
        create = models.generate_content_stream if self.stream else models.generate_content
        chunks = list(create(**asked)) if self.stream else [create(**asked)]
        # As the SDK's own chats do, each chunk is kept as a turn.
        self.history += (turns := [chunk.candidates[0].content for chunk in chunks])
        parts = [part for turn in turns for part in turn.parts]
        calls = [part.function_call for part in parts if part.function_call]
        usage = chunks[-1].usage_metadata
        return Said(
            "".join(part.text or "" for part in parts if not part.thought),
            [(call.name, json.dumps(call.args, ensure_ascii=False)) for call in calls],
            chunks[-1].candidates[0].finish_reason,
            usage.total_token_count - usage.prompt_token_count,
            "".join(part.text for part in parts if part.thought),
            ids=[call.id for call in calls],
        )

    def _ollama(self, request):
        request["options"] = {"num_predict": request.pop("max_tokens", None)}
        reply = self.client.chat(**request | {"stream": self.stream})
        chunks = list(reply) if self.stream else [reply]
        text = "".join(chunk.message.content for chunk in chunks)
        calls = [call for chunk in chunks for call in chunk.message.tool_calls or ()]
        self.history.append({"role": "assistant", "content": text, "tool_calls": calls})
        return Said(
            text,
            [
                (c.function.name, json.dumps(c.function.arguments, ensure_ascii=False))
                for c in calls
            ],
            chunks[-1].done_reason,
            chunks[-1].eval_count,
            "".join(chunk.message.thinking or "" for chunk in chunks),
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
