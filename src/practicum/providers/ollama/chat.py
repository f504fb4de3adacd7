"""Replies of Ollama's /api/chat and /api/generate. A stream has one JSON object on each line."""

import time
from collections import defaultdict
from typing import Any

from practicum.chat.pairing import Unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.chat.text import parts_of
from practicum.providers.api import Api, Event, Json, to_json
from practicum.providers.body import Body, json_object
from practicum.providers.call_ids import IssuedCalls
from practicum.providers.framing import JSON_LINES
from practicum.providers.ollama.requests import decode_chat, decode_generate
from practicum.providers.reading import arguments_text, reply_of
from practicum.providers.storage import Storage


def timestamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class OllamaChat(Api):
    stream_headers = ((b"content-type", b"application/x-ndjson"),)
    framing = JSON_LINES
    checks_media_type = False

    def __init__(self) -> None:
        self.issued = IssuedCalls()

    def decode(self, body: Body) -> ChatRequest:
        return decode_chat(body)

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        message = refusal.message
        if refusal.code == "context_length_exceeded":
            message = f"the input length exceeds the context length. {message}"
        elif wait := (refusal.details or {}).get("retry_after"):
            message += f" Retry in {wait:g}s."  # its SDK shows no headers
        return refusal.status, to_json({"error": message})

    def unpaired(self, fault: Unpaired) -> ApiError | None:
        return None

    def call_id(self, token: str) -> str:
        return f"call_{token[:8]}"

    def closing_events(self, request: ChatRequest) -> int:
        return 1

    def said(self, text: str, thinking: str = "", calls: list[Json] | None = None) -> Json:
        """The members of a reply, or of one line, that hold what the model wrote."""
        more = {"thinking": thinking, "tool_calls": calls}
        present = {key: value for key, value in more.items() if value}
        return {"message": {"role": "assistant", "content": text, **present}}

    def ending(self, answer: Answer) -> Json:
        timing, finish = answer.timing, answer.reply.finish
        total = round(timing.elapsed_ms(answer.completion_tokens) * 1e6)
        reading = timing.ttft_ms * 1_000_000
        return {
            "done": True,
            "done_reason": "stop" if finish in ("tool_calls", "content_filter") else finish,
            "total_duration": total,
            "load_duration": 0,
            "prompt_eval_count": answer.prompt_tokens,
            "prompt_eval_duration": reading,
            "eval_count": answer.completion_tokens,
            "eval_duration": total - reading,
        }

    def plain(self, answer: Answer, note: bytes) -> bytes:
        reply = answer.reply
        calls = [_call(reply, index) for index in range(len(reply.calls))]
        said = self.said(
            reply.text + reply.refusal, reply.reasoning * answer.request.reasoning, calls
        )
        return to_json(_head(answer) | said | self.ending(answer))

    def events(self, answer: Answer) -> list[Event]:
        lines: list[tuple[int, Json]] = []
        for part in parts_of(answer.reply, answer.timing.chunk_words):
            if part.kind == "call":
                lines.append((part.ends, self.said("", calls=[_call(answer.reply, part.call)])))
            elif part.kind != "reasoning":
                lines += [(piece.tokens, self.said(piece.text)) for piece in part.pieces]
            elif answer.request.reasoning:
                lines += [(piece.tokens, self.said("", piece.text)) for piece in part.pieces]
        lines = [(tokens, said | {"done": False}) for tokens, said in lines]
        lines.append((lines[-1][0] if lines else 0, self.said("") | self.ending(answer)))
        head = _head(answer)
        return [Event(tokens, self.framing.wrap(to_json(head | line))) for tokens, line in lines]

    def id_of(self, whole: Json) -> str:
        return str(whole.get("created_at"))

    def read(self, whole: Json) -> Reply:
        said = _message_in(whole)
        texts = {"text": said["content"], "reasoning": said.get("thinking") or "", "refusal": ""}
        calls = [
            ToolCall(
                call.get("id") or f"{self.id_of(whole)}-{index}",
                call["function"]["name"],
                arguments_text(call["function"]["arguments"]),
            )
            for index, call in enumerate(said.get("tool_calls") or ())
        ]
        return reply_of(texts, calls, whole.get("done_reason"))

    def assemble(self, events: list[Json]) -> Json | None:
        if not (events and events[-1].get("done")):
            return None
        whole: dict[str, Any] = defaultdict(str, tool_calls=[])
        for said in map(_message_in, events):
            for key in ("content", "thinking", "tool_calls"):
                whole[key] += said.get(key) or ""
        return events[-1] | {"message": whole}


class OllamaGenerate(OllamaChat):
    """Its `context` stands for the conversation so far. Here that is a key, and not tokens."""

    def __init__(self) -> None:
        self._conversations: Storage[list[Message]] = Storage()

    def decode(self, body: Body) -> ChatRequest:
        return decode_generate(body)

    def expand(self, request: ChatRequest) -> ChatRequest:
        if context := request.body.get("context"):
            request.messages[-1:-1] = self._conversations.get(str(context)) or ()
        return request

    def keep(self, answer: Answer) -> None:
        turns = [message for message in answer.request.messages if message.role != "system"]
        turns.append(answer.reply.as_message())
        self._conversations.put(str(_context(answer)), turns, turns)

    def said(self, text: str, thinking: str = "", calls: list[Json] | None = None) -> Json:
        return {"response": text, "thinking": thinking} if thinking else {"response": text}

    def ending(self, answer: Answer) -> Json:
        return super().ending(answer) | {"context": _context(answer)}


def _head(answer: Answer) -> Json:
    return {"model": answer.request.model, "created_at": timestamp(answer.created)}


def _call(reply: Reply, index: int) -> Json:
    call = reply.calls[index]
    called = {"index": index, "name": call.name, "arguments": json_object(call.arguments)}
    return {"id": call.id, "function": called}


def _context(answer: Answer) -> list[int]:
    return list(bytes.fromhex(answer.token))


def _message_in(line: Json) -> Json:
    return line.get("message") or {"content": line["response"], "thinking": line.get("thinking")}
