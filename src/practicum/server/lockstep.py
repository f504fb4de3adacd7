"""Takes the requests that are ready through each stage together, with no task for any of them.

A task costs a fifth of a request, and most requests never wait. Running one stage for many of
them, while its code is still in the processor's cache, saves as much again.
"""

import asyncio
import logging
import types
from collections.abc import Coroutine, Generator
from typing import Any

Handling = Coroutine[Any, Any, None]
_NEEDS_TASK = object()


@types.coroutine
def end_of_stage() -> Generator[None, None, None]:
    """Lets the other requests catch up. In a task, it gives the event loop one turn."""
    yield


@types.coroutine
def move_to_task() -> Generator[object, None, None]:
    """A request in lockstep must await this once, before it waits for anything."""
    yield _NEEDS_TASK


class Lockstep:
    def __init__(self, loop: asyncio.AbstractEventLoop, tasks: set[asyncio.Task[None]]) -> None:
        self._loop = loop
        self._tasks = tasks
        self._ready: list[tuple[Handling, asyncio.Transport]] = []

    def add(self, handling: Handling, connection: asyncio.Transport) -> None:
        if not self._ready:
            self._loop.call_soon(self._run)
        self._ready.append((handling, connection))

    def _run(self) -> None:
        going, self._ready = self._ready, []
        while going:
            stage, going = going, []
            for request in stage:
                handling, connection = request
                try:
                    if handling.send(None) is _NEEDS_TASK:
                        self._give_task(handling, connection)
                    else:
                        going.append(request)
                except StopIteration:
                    pass
                except Exception as error:
                    _fail(connection, error)

    def _give_task(self, handling: Handling, connection: asyncio.Transport) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                _fail(connection, error)

        self._tasks.add(task := self._loop.create_task(handling))
        task.add_done_callback(ended)


def _fail(connection: asyncio.Transport, error: BaseException) -> None:
    """Left open, the connection would keep its client waiting for ever."""
    logging.getLogger("practicum").error("The simulator failed on a request.", exc_info=error)
    connection.close()
