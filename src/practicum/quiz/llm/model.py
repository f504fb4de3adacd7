"""A model that is asked each thing once: cached, validated, and a few requests at a time."""

import asyncio
import hashlib
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from practicum.client.defaults import DEFAULT_MODEL, OPENAI_URL
from practicum.client.errors import ModelError, ModelRefused, ModelUnavailable, UnusableReply
from practicum.client.usage import Usage
from practicum.quiz.llm import cache as disk
from practicum.quiz.llm.prompts import Answer, Prompt
from practicum.quiz.questions.model import InvalidValue
from practicum.support.recent import Recent

if TYPE_CHECKING:
    from practicum.client.model import ModelClient

OFFLINE = "offline"
ASKS = 3
"""How often one prompt is put before an unusable reply is an error."""
OUTAGE = 8
"""After this many prompts in a row find the server down, the waiting ones fail untried."""
REMEMBERED = 10_000


Progress = Callable[[int, int], None]


async def gather_outcomes(
    asking: Sequence[Awaitable[Answer]], progress: Progress | None = None
) -> list[Answer | ModelError]:
    """Each one's result or its error. If all fail, the first error is raised."""
    done = 0

    async def attempt(one: Awaitable[Answer]) -> Answer | ModelError:
        nonlocal done
        try:
            return await one
        except ModelError as error:
            return error
        finally:
            done += 1
            if progress:
                progress(done, len(asking))

    outcomes = await asyncio.gather(*map(attempt, asking))
    errors = [outcome for outcome in outcomes if isinstance(outcome, ModelError)]
    if errors and len(errors) == len(outcomes):
        raise errors[0]
    return outcomes


class ModelOptions(TypedDict, total=False):
    concurrency: int
    retries: int
    timeout: float
    cache: bool | str | Path


@dataclass
class _Session:
    """What the overlapping calls in one event loop share."""

    slots: asyncio.Semaphore
    client: "ModelClient | None" = None
    pending: dict[str, asyncio.Task[str]] = field(default_factory=dict)
    callers: int = 0
    failures: int = 0
    given_up: ModelError | None = None


class Model:
    def __init__(
        self,
        api_key: str | None = None,
        base_url: str | None = None,
        name: str = DEFAULT_MODEL,
        *,
        concurrency: int = 8,
        retries: int = 3,
        timeout: float = 300,
        cache: bool | str | Path = True,
    ) -> None:
        if concurrency < 1:
            raise InvalidValue(f"Concurrency is {concurrency}.", "Give 1 or more.", "concurrency")
        self.api_key = api_key or os.environ.get("OPENAI_API_KEY") or None
        self.base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self.name = name
        self.usage = Usage()
        self._concurrency, self._retries, self._timeout = concurrency, retries, timeout
        self._folder = disk.default_folder() if cache is True else Path(cache) if cache else None
        self._replies: Recent[str, str] = Recent(REMEMBERED)
        self._unsupported: set[str] = set()
        self._sessions: dict[asyncio.AbstractEventLoop, _Session] = {}

    @property
    def is_offline(self) -> bool:
        return self.name == OFFLINE

    @property
    def is_available(self) -> bool:
        """A local server needs no key, so an address alone is enough."""
        return not self.is_offline and bool(self.api_key or self.base_url)

    async def ask(self, prompt: Prompt[Answer]) -> Answer:
        # Local servers answer to any model name, so the address is part of the model's identity.
        parts = [self.base_url, self.name, prompt.instructions, prompt.material, prompt.schema]
        key = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
        if known := self._replies.get(key):
            return prompt.read(known)
        if self._folder and (saved := disk.load(self._folder, key)):
            with suppress(ValueError):
                answer = prompt.read(saved)
                self.usage.cached += 1
                self._replies.put(key, saved)
                return answer
        async with self._session() as session:
            if key not in session.pending:
                session.pending[key] = asyncio.create_task(self._fetch(session, key, prompt))
            return prompt.read(await asyncio.shield(session.pending[key]))

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[_Session]:
        """Open only while someone waits, so a model outlives any number of `asyncio.run` calls."""
        loop = asyncio.get_running_loop()
        session = self._sessions.setdefault(loop, _Session(asyncio.Semaphore(self._concurrency)))
        session.callers += 1
        try:
            yield session
        finally:
            session.callers -= 1
            if not session.callers:
                del self._sessions[loop]
                abandoned = list(session.pending.values())
                for task in abandoned:
                    task.cancel()
                await asyncio.gather(*abandoned, return_exceptions=True)
                if session.client:
                    await session.client.aclose()

    async def _fetch(self, session: _Session, key: str, prompt: Prompt[Any]) -> str:
        try:
            async with session.slots:
                if session.given_up:
                    raise type(session.given_up)(*session.given_up.args)
                session.client = session.client or self._connect()
                reply = await self._converse(session.client, prompt)
            session.failures = 0
            self._replies.put(key, reply)
            if self._folder:
                await asyncio.to_thread(disk.save, self._folder, key, self.name, reply)
            return reply
        except (ModelRefused, ModelUnavailable) as error:
            session.failures += 1
            if isinstance(error, ModelRefused) or session.failures >= OUTAGE:
                session.given_up = error
            raise
        finally:
            del session.pending[key]

    def _connect(self) -> "ModelClient":
        from practicum.client.model import ModelClient

        return ModelClient(
            self.base_url or OPENAI_URL,
            self.api_key,
            retries=self._retries,
            timeout=self._timeout,
            usage=self.usage,
            unsupported=self._unsupported,
        )

    async def _converse(self, client: "ModelClient", prompt: Prompt[Any]) -> str:
        schema = {"name": prompt.name, "strict": True, "schema": prompt.schema}
        request: dict[str, Any] = {
            "model": self.name,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": 0,
        }
        opening = [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.material},
        ]
        messages = opening
        for _ in range(ASKS):
            reply, refusal, finish = await client.complete(request | {"messages": messages})
            if refusal or finish == "content_filter":
                why = " ".join(refusal.split())[:300].rstrip(".") or "its content filter stopped it"
                message = f"{self.name} declined to answer: {why}."
                raise UnusableReply(message, "Reword the question, or try another model.")
            try:
                prompt.read(reply)
            except ValueError as error:
                complaint = str(error)[:400].rstrip(".")
            else:
                return reply
            if finish == "length":
                message = f"The reply of {self.name} was cut off at its limit of tokens."
                fix = "Reasoning counts too. Try a model that reasons less, or a larger context."
                raise UnusableReply(message, fix)
            again = f"That cannot be used: {complaint}. Reply with the whole JSON object only."
            messages = [
                *opening,
                {"role": "assistant", "content": reply[-4000:] or "(nothing)"},
                {"role": "user", "content": again},
            ]
            request["temperature"] = 0.4  # at 0, a model tends to repeat its mistake
        message = f"{self.name} gave no usable reply in {ASKS} tries. The last: {complaint}."
        raise UnusableReply(message, "Try a stronger model.")
