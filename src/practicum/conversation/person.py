"""The User Simulator's routes, with a person behind them."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal, TypeVar

from practicum.chat.reply import ApiError
from practicum.conversation.events import Event, PromptWanted, Question
from practicum.conversation.model import Model
from practicum.conversation.watcher import Watcher
from practicum.server.lab_service import Mcp, ToolService
from practicum.simulator.exchange import ServiceCall
from practicum.simulator.tools import run_tool
from practicum.support.errors import MissingExtra

T = TypeVar("T")

#: A command does not say when it wants a prompt, so the person is asked once it has fallen silent.
_SILENT_SECONDS = 0.7


class Person:
    def __init__(self, model: Model, watcher: Watcher, is_command: bool) -> None:
        self.model, self.watcher, self._is_command = model, watcher, is_command
        #: When they ended the chat, on the monotonic clock.
        self.left_at: float | None = None
        self._said: list[str] = []
        #: The last time of activity, while the latest prompt may be read once more.
        self._unused_since: float | None = None
        self._attention = asyncio.Lock()
        self._open: Future[Any] = Future()

    async def next_prompt(self) -> str | None:
        self.watcher.catch_up()
        # Under test a prompt stays until it is sent, and a program may rely on that.
        if self._unused_since == self.watcher.last_active and not self._is_command:
            self._unused_since = None
            return self._said[-1]
        while self._is_command and not self._is_silent():
            await asyncio.sleep(_SILENT_SECONDS / 7)
        if self.left_at is None and (prompt := await self._ask(self._prompt_wanted)) is not None:
            self._said.append(prompt)
            self.model.begin(prompt)
            self._unused_since = self.watcher.last_active = time.monotonic()
            return prompt
        self.left_at, self._unused_since = self.left_at or time.monotonic(), None
        return None

    async def confirm(self, question: str) -> bool:
        self.watcher.catch_up()
        return await self._ask(lambda answer: Question(question, answer))

    def give_up(self) -> None:
        self._open.cancel()

    def _prompt_wanted(self, answer: "Future[str | None]") -> PromptWanted:
        offers = [step.prompt for step in self.model.steps()]
        unsaid = (place for place, offer in enumerate(offers) if offer not in self._said)
        return PromptWanted(offers, next(unsaid, None), answer)

    async def _ask(self, event_for: "Callable[[Future[T]], Event]") -> T:
        async with self._attention:  # threads that ask at once are answered in turn
            answer = self._open = Future[T]()
            self.watcher.tell(event_for(answer))
            try:
                return await asyncio.wrap_future(answer)
            finally:
                self.watcher.last_active = time.monotonic()

    def _is_silent(self) -> bool:
        is_busy = self.watcher.is_waiting or self._attention.locked()
        return not is_busy and time.monotonic() - self.watcher.last_active > _SILENT_SECONDS


class PersonService(ToolService):
    def __init__(self, person: Person, model_url: str) -> None:
        super().__init__(person.model.scenario, person.model.session_id, model_url, self._prompt)
        self._person = person

    async def is_complete(self) -> bool:
        return self._person.left_at is not None

    async def confirm(self, question: str) -> bool:
        return await self._person.confirm(question)

    def call_tool(
        self, name: str, arguments: dict[str, Any], via: Literal["function", "mcp"]
    ) -> ServiceCall:
        self._person.watcher.called(call := run_tool(self.scenario, name, arguments, via))
        return call

    async def load_mcp(self) -> None:
        try:
            await asyncio.to_thread(Mcp.load)
        except MissingExtra as error:
            self._person.watcher.note(str(error))
            raise ApiError(503, "not_ready", str(error)) from None

    async def _prompt(self) -> dict[str, Any] | None:
        if (prompt := await self._person.next_prompt()) is None:
            return None
        return {"status": "ready", "message": {"role": "user", "content": prompt}}
