"""OpenAI's Responses API."""

from practicum.chat.pairing import Unpaired
from practicum.chat.reply import Answer, ApiError, Reply
from practicum.chat.request import ChatRequest
from practicum.providers.api import Api, Event, Json, named_event, to_json
from practicum.providers.body import Body, digest_of
from practicum.providers.openai.common import openai_error
from practicum.providers.openai.reading import assemble_response, read_response
from practicum.providers.openai.responses_output import finished, timeline
from practicum.providers.openai.responses_requests import (
    conversation_in,
    decode_responses,
    names_stored,
)
from practicum.providers.openai.stored import Stored


class Responses(Api):
    adjacent_results = False

    def __init__(self) -> None:
        self.stored = Stored()

    def expand(self, request: ChatRequest) -> ChatRequest:
        fields, digest = request.body, request.digest
        if not names_stored(fields):
            return request
        items = self.stored.whole_input(fields)
        if conversation_in(fields):
            # The same words at a later point of a conversation are another request.
            digest = digest_of((digest, items))
        return decode_responses(Body(fields, digest), items)

    def keep(self, answer: Answer) -> None:
        self.stored.keep(answer)

    def decode(self, body: Body) -> ChatRequest:
        return decode_responses(body)

    def read(self, whole: Json) -> Reply:
        return read_response(whole)

    def assemble(self, events: list[Json]) -> Json | None:
        return assemble_response(events)

    def error(self, refusal: ApiError, correlation_id: str) -> tuple[int, bytes]:
        if refusal.code == "context_length_exceeded":
            refusal.param = "input"
        return openai_error(refusal)

    def error_event(self, refusal: ApiError, events_sent: int) -> bytes:
        fields = {"code": refusal.code or "server_error", "message": refusal.message, "param": None}
        # The real service nests the error, which is what makes the SDKs raise; its spec does not.
        nested = {"error": {"type": "server_error", **fields}}
        return named_event(
            0, {"type": "error", "sequence_number": events_sent, **fields, **nested}
        ).data

    def unpaired(self, fault: Unpaired) -> ApiError | None:
        if fault.kind == "call":
            message = f"No tool output found for function call {fault.call_id}."
        else:
            message = f"No tool call found for function call output with call_id {fault.call_id}."
        return ApiError(400, None, message, "input")

    def plain(self, answer: Answer, note: bytes) -> bytes:
        return to_json(finished(answer))

    def events(self, answer: Answer) -> list[Event]:
        return [
            named_event(tokens, {"type": f"response.{name}", "sequence_number": number, **fields})
            for number, (tokens, name, fields) in enumerate(timeline(answer))
        ]
