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
        self._ready: list[Handling] = []

    def add(self, handling: Handling) -> None:
        if not self._ready:
            self._loop.call_soon(self._run)
        self._ready.append(handling)

    def _run(self) -> None:
        going, self._ready = self._ready, []
        while going:
            stage, going = going, []
            for handling in stage:
                try:
                    if handling.send(None) is not _NEEDS_TASK:
                        going.append(handling)
                        continue
                    self._tasks.add(task := self._loop.create_task(handling))
                    task.add_done_callback(self._tasks.discard)
                except StopIteration:
                    pass
                except Exception:
                    logging.getLogger("practicum").exception("The simulator failed on a request.")
