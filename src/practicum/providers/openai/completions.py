"""OpenAI's older Completions API, which takes one text and continues it."""

from typing import Any

from practicum.chat.reply import Answer, Reply
from practicum.chat.request import ChatRequest, Message
from practicum.chat.text import parts_of
from practicum.providers.api import Api, Event, Json, to_json
from practicum.providers.body import Body, invalid
from practicum.providers.openai.chat import DONE, OpenAIChat
from practicum.providers.openai.chat_requests import Settings
from practicum.providers.reading import reply_of


class _Request(Settings, kw_only=True):
    prompt: str | list[Any]
    suffix: str | None = None
    echo: bool | None = None
    #: Here it is a count, where Chat Completions has true or false.
    logprobs: int | None = None  # type: ignore[assignment]


class Completions(OpenAIChat):
    whole_stream = Api.whole_stream

    def decode(self, body: Body) -> ChatRequest:
        sent = body.read(_Request)
        prompts = [sent.prompt] if isinstance(sent.prompt, str) else sent.prompt
        if len(prompts) != 1 or not isinstance(prompts[0], str):
            reason = "the simulator takes one text at a time. In LangChain, set batch_size=1"
            raise invalid("prompt", reason)
        if sent.echo:
            raise invalid("echo", "the simulator does not repeat the prompt, so leave this out")
        request = sent.request(body, [Message("user", prompts[0])])
        request.api, request.other_input = "completions", (sent.suffix,) if sent.suffix else ()
        return request

    def plain(self, answer: Answer, note: bytes) -> bytes:
        reply = answer.reply
        choices = _choices(answer, reply.text or reply.refusal, reply.finish)
        return _completion(answer, choices, self.totals(answer))

    def events(self, answer: Answer) -> list[Event]:
        parts = parts_of(answer.reply, answer.timing.chunk_words)
        spoken = [part for part in parts if part.kind in ("text", "refusal")]
        timed = [(one.tokens, one.text, None) for part in spoken for one in part.pieces]
        end = parts[-1].ends
        events = [
            Event(tokens, self.framing.wrap(_completion(answer, [choice])))
            for tokens, text, finish in (*timed, (end, "", answer.reply.finish))
            for choice in _choices(answer, text, finish)
        ]
        if answer.request.include_usage:
            events.append(
                Event(end, self.framing.wrap(_completion(answer, [], self.totals(answer))))
            )
        return [*events, Event(end, DONE)]

    def read(self, whole: Json) -> Reply:
        choice = whole["choices"][0]
        texts = {"text": choice["text"], "reasoning": "", "refusal": ""}
        return reply_of(texts, [], choice.get("finish_reason"))

    def assemble(self, events: list[Json]) -> Json | None:
        firsts = [one for event in events for one in event["choices"] if not one.get("index")]
        finish = next(filter(None, (one.get("finish_reason") for one in firsts)), None)
        choice = {"text": "".join(one["text"] for one in firsts), "finish_reason": finish}
        return {"id": events[-1].get("id"), "choices": [choice]} if finish else None


def _choices(answer: Answer, text: str, finish: str | None) -> list[Json]:
    choice = {"text": text, "logprobs": None, "finish_reason": finish}
    return [choice | {"index": index} for index in range(answer.request.n)]


def _completion(answer: Answer, choices: list[Json], totals: bytes = b"") -> bytes:
    return b'{"id":"cmpl-%b","object":"text_completion","created":%d,"model":%b,"choices":%b%b}' % (
        answer.token.encode(),
        answer.created,
        to_json(answer.request.model),
        to_json(choices),
        totals,
    )
