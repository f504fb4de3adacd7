"""The routes that read, change and delete stored responses and conversations."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from practicum.chat.reply import EPOCH, ApiError
from practicum.providers.api import Json
from practicum.providers.body import Body, invalid
from practicum.providers.delivery import Delivery, Frame, reply_json
from practicum.providers.openai.common import Metadata
from practicum.providers.openai.responses import Responses
from practicum.providers.openai.responses_output import finished
from practicum.providers.openai.responses_requests import input_items, read_items
from practicum.providers.openai.stored import Conversation, StoredResponse, as_listed, not_found
from practicum.providers.provider import Route, Served


class _Change(Struct):
    items: Annotated[list[dict[str, Any]], Meta(max_length=20)] | None = None
    metadata: Metadata | None = None


class _Query(Struct):
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    order: Literal["asc", "desc"] = "desc"
    after: str | None = None
    stream: bool = False
    starting_after: Annotated[int, Meta(ge=-1)] = -1


class StoredRoutes:
    def __init__(self, api: Responses) -> None:
        self._api, self._stored = api, api.stored

    def routes(self) -> dict[str, Route]:
        response, conversation = "/v1/responses/{response}", "/v1/conversations/{conversation}"
        documents: dict[str, Callable[[Body], Json]] = {
            f"DELETE {response}": self._delete_response,
            f"POST {response}/cancel": self._cancel,
            f"GET {response}/input_items": self._input_items,
            "POST /v1/conversations": lambda body: self._change(
                body, self._stored.new_conversation()
            ),
            f"POST {conversation}": lambda body: self._change(body, self._conversation(body)),
            f"GET {conversation}": lambda body: _described(self._conversation(body)),
            f"DELETE {conversation}": self._delete_conversation,
            f"POST {conversation}/items": self._add_items,
            f"GET {conversation}/items": lambda body: _page(self._conversation(body).items, body),
            f"GET {conversation}/items/{{item}}": self._item,
            f"DELETE {conversation}/items/{{item}}": self._delete_item,
        }
        routes = {key: self._json_route(write) for key, write in documents.items()}
        return routes | {f"GET {response}": Route(self._api, self._retrieve)}

    def _json_route(self, write: Callable[[Body], Json]) -> Route:
        return Route(self._api, lambda body: Served(reply_json(write(body))), needs_body=False)

    def _response(self, body: Body) -> StoredResponse:
        if (stored := self._stored.responses.get(name := body.from_url["response"])) is None:
            raise not_found(name, None)
        return stored

    def _retrieve(self, body: Body) -> Served:
        answer, query = self._response(body).answer, _query(body)
        if not query.stream:
            return Served(reply_json(finished(answer)))
        events = self._api.events(answer)[query.starting_after + 1 :]
        frames = [Frame(0.0, b"".join(event.data for event in events))]
        return Served(Delivery(200, [*self._api.stream_headers], frames, chunked=True))

    def _delete_response(self, body: Body) -> Json:
        self._response(body)
        self._stored.responses.pop(name := body.from_url["response"])
        return {"id": name, "object": "response.deleted", "deleted": True}

    def _cancel(self, body: Body) -> Json:
        """A response is whole as soon as it is made, even in the background."""
        self._response(body)
        raise ApiError(400, None, "Cannot cancel a completed response.")

    def _input_items(self, body: Body) -> Json:
        answer, items = self._response(body)
        start = len(items) - len(input_items(answer.request.body))
        numbered = enumerate(items[start:])
        return _page([as_listed(item, f"in{at:04x}{answer.token}") for at, item in numbered], body)

    def _conversation(self, body: Body) -> Conversation:
        if (found := self._stored.conversations.get(name := body.from_url["conversation"])) is None:
            raise not_found(name, None)
        return found

    def _change(self, body: Body, conversation: Conversation) -> Json:
        sent = body.read(_Change)
        conversation.add(self._checked(sent))
        conversation.metadata = conversation.metadata if sent.metadata is None else sent.metadata
        self._stored.save(conversation)
        return _described(conversation)

    def _delete_conversation(self, body: Body) -> Json:
        self._stored.conversations.pop(name := self._conversation(body).id)
        return {"id": name, "object": "conversation.deleted", "deleted": True}

    def _add_items(self, body: Body) -> Json:
        conversation = self._conversation(body)
        added = conversation.add(self._checked(body.read(_Change)))
        self._stored.save(conversation)
        return _listed(added, has_more=False)

    def _checked(self, sent: _Change) -> list[Json]:
        read_items(sent.items or [], "items")
        return self._stored.resolved(sent.items or [])

    def _item(self, body: Body) -> Json:
        items = self._conversation(body).items
        return items[_position(items, body.from_url["item"])]

    def _delete_item(self, body: Body) -> Json:
        conversation = self._conversation(body)
        del conversation.items[_position(conversation.items, body.from_url["item"])]
        return _described(conversation)


def _described(conversation: Conversation) -> Json:
    fields = {"id": conversation.id, "metadata": conversation.metadata}
    return fields | {"object": "conversation", "created_at": EPOCH}


def _query(body: Body) -> _Query:
    try:
        return msgspec.convert(body.from_url, _Query, strict=False)
    except msgspec.ValidationError as error:
        raise invalid("query", str(error)) from None


def _position(items: list[Json], item_id: str) -> int:
    for position, item in enumerate(items):
        if item["id"] == item_id:
            return position
    raise not_found(item_id, None)


def _page(items: list[Json], body: Body) -> Json:
    query = _query(body)
    items = items if query.order == "asc" else items[::-1]
    rest = items[_position(items, query.after) + 1 :] if query.after else items
    return _listed(rest[: query.limit], has_more=len(rest) > query.limit)


def _listed(items: list[Json], *, has_more: bool) -> Json:
    first, last = (items[0]["id"], items[-1]["id"]) if items else (None, None)
    return {
        "object": "list",
        "data": items,
        "first_id": first,
        "last_id": last,
        "has_more": has_more,
    }
