"""The responses and conversations that OpenAI keeps, which later requests can name."""

import itertools
from typing import NamedTuple

from msgspec import Struct

from practicum.chat.reply import Answer, ApiError
from practicum.providers.api import Json
from practicum.providers.openai.responses_output import finished
from practicum.providers.openai.responses_requests import conversation_in, input_items, is_reference
from practicum.providers.storage import Storage


class StoredResponse(NamedTuple):
    answer: Answer
    #: All that came before its output. `instructions` are not among them.
    items: list[Json]


class Conversation(Struct):
    id: str
    metadata: dict[str, str] = {}
    items: list[Json] = []
    #: Items added so far, deleted ones too.
    added: int = 0

    def add(self, items: list[Json]) -> list[Json]:
        stem = self.id.removeprefix("conv_")
        listed = [as_listed(item, f"{stem}{at:04x}") for at, item in enumerate(items, self.added)]
        self.items += listed
        self.added += len(listed)
        return listed


class Stored:
    def __init__(self) -> None:
        self.responses: Storage[StoredResponse] = Storage()
        self.conversations: Storage[Conversation] = Storage()
        self._numbers = itertools.count(1)

    def whole_input(self, fields: Json) -> list[Json]:
        """A request's items, after those that it goes on from."""
        earlier: list[Json] = []
        if previous := fields.get("previous_response_id"):
            stored = self.responses.get(previous)
            if stored is None:
                raise not_found(
                    previous, "previous_response_id", "previous_response_not_found", 400
                )
            earlier = stored.items + finished(stored.answer)["output"]
        elif (name := conversation_in(fields)) and (known := self.conversations.get(name)):
            earlier = known.items
        return earlier + self.resolved(input_items(fields))

    def resolved(self, items: list[Json]) -> list[Json]:
        return [self._named(item.get("id") or "") if is_reference(item) else item for item in items]

    def keep(self, answer: Answer) -> None:
        fields = answer.request.body
        if answer.request.store:
            items = self.whole_input(fields)
            contents = (fields | {"input": items}, answer.reply)
            self.responses.put(f"resp_{answer.token}", StoredResponse(answer, items), contents)
        if name := conversation_in(fields):
            # A name that was never created starts a conversation.
            conversation = self.conversations.get(name) or Conversation(name)
            conversation.add(self.resolved(input_items(fields)) + finished(answer)["output"])
            self.save(conversation)

    def new_conversation(self) -> Conversation:
        return Conversation(f"conv_{next(self._numbers):024x}")

    def save(self, conversation: Conversation) -> None:
        self.conversations.put(conversation.id, conversation, conversation)

    def _named(self, item_id: str) -> Json:
        """An output item's id holds the 24 digits of its response's."""
        stored = self.responses.get(f"resp_{item_id.partition('_')[2][:24]}")
        for item in finished(stored.answer)["output"] if stored else ():
            if item["id"] == item_id:
                return dict(item)
        raise not_found(item_id, "input")


def as_listed(item: Json, suffix: str) -> Json:
    """An input item as the service lists it: with an id, a type, a status and parts."""
    if (item.get("type") or "message") != "message":
        return {"status": "completed", **item, "id": item.get("id") or f"item_{suffix}"}
    content = item["content"]
    if isinstance(content, str):
        spoken = {"type": "output_text", "annotations": [], "logprobs": []}
        content = [
            (spoken if item["role"] == "assistant" else {"type": "input_text"}) | {"text": content}
        ]
    own = {"type": "message", "id": item.get("id") or f"msg_{suffix}", "content": content}
    return {"status": "completed", **item, **own}


def not_found(name: str, param: str | None, code: str | None = None, status: int = 404) -> ApiError:
    message = f"'{name[:80]}' was not found. It was never stored, or is no longer kept."
    return ApiError(status, code, message, param)
