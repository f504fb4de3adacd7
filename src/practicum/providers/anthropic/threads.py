"""Conversations that Anthropic keeps, so that a request sends only its new turn.

The SDK's tool runner uses them by default.
"""

from practicum.chat.reply import ApiError
from practicum.providers.api import Json
from practicum.providers.storage import Storage

#: A thread keeps those of the request that created it.
KEPT_FIELDS = ("system", "tools")


class Threads:
    def __init__(self) -> None:
        self._kept: Storage[Json] = Storage()

    def whole(self, fields: Json, previous: str | None) -> Json:
        """The request as it would be without a thread."""
        if previous is None:
            return fields
        if (kept := self._kept.get(previous)) is None:
            message = f"No thread was found for previous_message_id {previous[:80]!r}."
            raise ApiError(404, "thread_not_found", message, "thread")
        return fields | kept | {"messages": kept["messages"] + fields["messages"], "thread": None}

    def keep(self, fields: Json, previous: str | None, reply: Json) -> None:
        whole = self.whole(fields, previous)
        kept = {name: whole[name] for name in KEPT_FIELDS if name in whole}
        said = [{"role": "assistant", "content": reply["content"]}] if reply["content"] else []
        kept["messages"] = whole["messages"] + said
        self._kept.put(reply["id"], kept, kept)
