"""The User Simulator over HTTP, from which a harness reads its prompts."""

from collections.abc import Awaitable, Callable
from typing import Any

from practicum.chat.reply import ApiError
from practicum.providers.delivery import Delivery, reply_json
from practicum.providers.provider import no_such_route
from practicum.server.http import Request, Service
from practicum.version import __version__

_COMPONENT = {"component": "user-simulator"}


class UserService(Service):
    def __init__(
        self,
        session_id: str,
        model_url: str,
        next_input: Callable[[], Awaitable[dict[str, Any] | None]],
    ) -> None:
        """`next_input` gives the model service's `user-input` reply, or None at the end."""
        self.session_id = session_id
        self.next_input = next_input
        self.info = _COMPONENT | {
            "simulator_version": __version__,
            "session_id": session_id,
            "model_url": model_url,
        }

    async def handle(self, call: Request) -> None:
        try:
            call.check()
            reply = await self.route(call)
            delivery = reply if isinstance(reply, Delivery) else reply_json(reply)
        except ApiError as refusal:
            error = _COMPONENT | {"code": refusal.code, "message": refusal.message}
            delivery = reply_json({"error": error}, refusal.status)
        delivery.headers.append((b"x-cit-component", b"user-simulator"))
        call.respond(delivery)

    async def is_complete(self) -> bool:
        return await self.next_input() is None

    async def route(self, call: Request) -> Any:
        match call.method, call.path.split("/")[1:]:
            case "GET", ["sim", "v1", "info"]:
                return self.info
            case "GET", ["health"]:
                return self.info | {"status": "ok", "ready": True}
            case "GET", ["sim", "v1", "sessions", self.session_id, "user-input"]:
                complete = _COMPONENT | {"session_id": self.session_id, "status": "complete"}
                if call.query == b"peek":
                    return complete if await self.is_complete() else complete | {"status": "open"}
                return await self.next_input() or complete
            case "GET", ["sim", "v1", "sessions", _, "user-input"]:
                message = f"This User Simulator serves only the session {self.session_id}."
                raise ApiError(404, "session_not_found", message)
        raise no_such_route(call)
