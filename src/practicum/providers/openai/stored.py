"""Conversations that the Responses API keeps, for `previous_response_id` and item references."""

from practicum.chat.reply import Answer, ApiError
from practicum.chat.request import ChatRequest, Message
from practicum.providers.openai.responses_requests import REFERENCE
from practicum.support.recent import Recent

MAX_STORED_TOKENS = 4_000_000
# Stands for the memory that even an empty conversation takes.
_ENTRY_TOKENS = 200


class StoredResponses:
    def __init__(self) -> None:
        self._conversations: Recent[str, list[Message]] = Recent(MAX_STORED_TOKENS)

    def keep(self, answer: Answer) -> None:
        """`instructions` are not carried over: each request brings its own."""
        request = answer.request
        messages = [*request.messages[_instructions(request) :], answer.reply.as_message()]
        weight = _ENTRY_TOKENS + answer.prompt_tokens + answer.completion_tokens
        self._conversations.put(answer.token, messages, weight)

    def expand(self, request: ChatRequest) -> None:
        """Make `request.messages` the whole conversation."""
        start = _instructions(request)
        messages = request.messages[:start]
        if previous := request.previous_response_id:
            messages += self._find(
                previous, "previous_response_id", "previous_response_not_found", 400
            )
        for message in request.messages[start:]:
            if message.role == REFERENCE:
                message = self._find(message.content, "input", None, 404)[-1]
                if messages and messages[-1] is message:
                    continue  # another item of the same reply
            messages.append(message)
        request.messages = messages

    def _find(self, item_id: str, param: str, code: str | None, status: int) -> list[Message]:
        if (messages := self._conversations.get(_token_in(item_id))) is None:
            message = f"'{item_id[:80]}' was not found. It was never stored, or is no longer kept."
            raise ApiError(status, code, message, param)
        return messages


def _instructions(request: ChatRequest) -> int:
    return 1 if request.body.get("instructions") else 0


def _token_in(item_id: str) -> str:
    """The answer that a response id or an output item's id came from."""
    return item_id.partition("_")[2][:24]
