"""Reads live requests as the simulator will read them on replay, stored conversations included."""

import re
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from practicum.chat.fingerprint import digest
from practicum.chat.reply import EPOCH, Answer, ApiError
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import Context
from practicum.providers.api import Api
from practicum.providers.body import parse_body
from practicum.providers.body_reader import BodyReader
from practicum.providers.provider import ServedModel
from practicum.providers.reading import Heard
from practicum.providers.router import DIALECTS, USUAL_DIALECT, Router
from practicum.recorder.upstreams import BARE_PATHS
from practicum.scenario.v2.compiler import DEFAULT_TIMING
from practicum.server.http import Request

_CONVERSATION_ID = re.compile(r"conv_\w+")


class Asked(NamedTuple):
    api: Api
    request: ChatRequest


def served_path(http: Request) -> str:
    """The recorder, unlike the simulator, also takes the commonest paths without their /v1."""
    return "/v1" * (http.path in BARE_PATHS) + http.path


class Follower:
    def __init__(self) -> None:
        any_model = ServedModel(name="", context=Context(0))
        self._routers = {name: Router(name, any_model) for name in DIALECTS}
        self._bodies = BodyReader()
        #: For each of the service's conversations, the id of our copy.
        self._conversations: dict[str, str] = {}

    def api_of(self, http: Request) -> Api | None:
        """None if the simulator has no such route."""
        found = (router.find(self._as_ours(http)) for router in self._routers.values())
        return next((route.api for route, _ in filter(None, found)), None)

    def read(self, http: Request, dialect: str | None) -> Asked | None:
        """None if it is not a chat. Raises ApiError if the simulator would refuse it."""
        http = self._as_ours(http)
        if (found := self._routers[dialect or USUAL_DIALECT].find(http)) is None or found[0].serve:
            return None
        (route, from_url), api = found, found[0].api
        body = self._bodies.read(http.body, from_url)
        if route.shortcut and route.shortcut(body):
            return None
        return Asked(api, api.expand(api.decode(body)))

    def keep(self, asked: Asked, heard: Heard) -> str:
        """The part of the reply's id that a replay must give it again, if it is stored."""
        token = heard.id.partition("_")[2] if asked.request.store else ""
        if not re.fullmatch(r"[\w-]+", token, re.ASCII):
            token = ""
        answer = Answer(asked.request, heard.reply, token, EPOCH, 0, 0, DEFAULT_TIMING)
        answer.token = token or digest(heard.id) * 2
        asked.api.keep(answer)
        return token

    def mirror(self, http: Request, response: bytes) -> None:
        """Does to our copy of a conversation what the request did to the service's."""
        found = self._routers[USUAL_DIALECT].find(http := self._as_ours(http))
        if not (found and found[0].serve and "/conversations" in http.path):
            return
        with suppress(ApiError, ValueError, LookupError, TypeError):
            ours = found[0].serve(parse_body(http.body or b"{}", found[1])).delivery.frames[0].data
            theirs, own = (msgspec.json.decode(data)["id"] for data in (response, ours))
            self._conversations[theirs] = own

    def _as_ours(self, http: Request) -> Request:
        def own(text: str) -> str:
            return _CONVERSATION_ID.sub(lambda id_: self._conversations.get(id_[0], id_[0]), text)

        path, body = served_path(http), http.body
        if self._conversations:
            path, body = own(path), own(body.decode("latin-1")).encode("latin-1")
        return replace(http, path=path, body=body)
