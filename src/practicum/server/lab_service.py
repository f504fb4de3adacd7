"""What a graded program has besides the model: the user, who answers questions, and the tools."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from typing import Any, Literal, Protocol

from practicum.chat.reply import ApiError
from practicum.providers.body import parse_body
from practicum.providers.delivery import Delivery
from practicum.scenario.graph import Scenario
from practicum.server.http import Request
from practicum.server.user_service import UserService
from practicum.simulator.exchange import ServiceCall
from practicum.simulator.tools import tool_list


class Lab(Protocol):
    def next_input(self) -> dict[str, Any] | None: ...

    def is_complete(self) -> bool: ...

    def confirm(self, question: str) -> bool: ...

    def skip_wait(self, seconds: float) -> bool: ...

    def call_tool(
        self, name: str, arguments: dict[str, Any], via: Literal["function", "mcp"]
    ) -> ServiceCall: ...


class Mcp:
    """Its library is slow to import, so it is loaded only if wanted, and never during a run."""

    #: Its `answer`, once it is loaded.
    answer: Callable[..., Any] | None = None

    @classmethod
    def load(cls) -> None:
        """Raises MissingExtra."""
        cls.answer = import_module("practicum.server.mcp_tools").answer


class ToolService(UserService, ABC):
    """The routes. A subclass says who answers: a graded run, or a person."""

    def __init__(
        self,
        scenario: Scenario,
        session_id: str,
        model_url: str,
        next_input: Callable[[], Awaitable[dict[str, Any] | None]],
    ) -> None:
        super().__init__(session_id, model_url, next_input)
        self.scenario = scenario

    @abstractmethod
    async def confirm(self, question: str) -> bool: ...

    @abstractmethod
    def call_tool(
        self, name: str, arguments: dict[str, Any], via: Literal["function", "mcp"]
    ) -> ServiceCall: ...

    @abstractmethod
    async def load_mcp(self) -> None:
        """The program has come for MCP before it was loaded. Load it, or raise ApiError."""

    async def route(self, request: Request) -> Any:
        match request.method, request.path.split("/")[1:]:
            case "GET", ["tools"]:
                return tool_list(self.scenario)
            case "POST", ["tools", name]:
                arguments = parse_body(request.body or b"{}").fields
                call = self.call_tool(name, arguments, "function")
                return {"result": call.result, "is_error": call.failed}
            case _, ["mcp"] | ["mcp", ""]:
                return await self._over_mcp(request)
            case "POST", ["confirm"]:
                question = parse_body(request.body).fields.get("question")
                if not isinstance(question, str):
                    message = 'Send the question as JSON, like {"question": "Delete it?"}.'
                    raise ApiError(400, "invalid_request", message)
                return {"approved": await self.confirm(question)}
        return await super().route(request)

    async def _over_mcp(self, request: Request) -> Delivery:
        if Mcp.answer is None:
            await self.load_mcp()
        assert Mcp.answer is not None
        call_tool = partial(self.call_tool, via="mcp")
        delivery: Delivery = await Mcp.answer(request, self.scenario, call_tool)
        return delivery


class LabService(ToolService):
    def __init__(
        self,
        scenario: Scenario,
        session_id: str,
        model_url: str,
        lab: Lab,
        stop_program: Callable[[str], None],
    ) -> None:
        async def next_input() -> dict[str, Any] | None:
            return lab.next_input()

        super().__init__(scenario, session_id, model_url, next_input)
        self._lab = lab
        self._stop_program = stop_program
        #: The program came for MCP before that was loaded, and was stopped. Load it and run again.
        self.lacked_mcp = False

    async def is_complete(self) -> bool:
        return self._lab.is_complete()

    async def confirm(self, question: str) -> bool:
        return self._lab.confirm(question)

    def call_tool(
        self, name: str, arguments: dict[str, Any], via: Literal["function", "mcp"]
    ) -> ServiceCall:
        return self._lab.call_tool(name, arguments, via)

    async def load_mcp(self) -> None:
        self.lacked_mcp = True
        self._stop_program("MCP was not ready")
        raise ApiError(503, "not_ready", "MCP is not ready yet.")

    async def route(self, request: Request) -> Any:
        if (request.method, request.path) == ("POST", "/waits"):
            seconds = parse_body(request.body).fields.get("seconds")
            return {"skip": isinstance(seconds, float) and self._lab.skip_wait(seconds)}
        return await super().route(request)
