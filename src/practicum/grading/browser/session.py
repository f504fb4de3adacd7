"""A run's one browser. Cases go side by side, each in a lane with its own port and mock."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import psutil
from playwright.async_api import Browser, Error

from practicum.grading.browser.captures import Captures
from practicum.grading.browser.case import run_case
from practicum.grading.browser.finding import BrowserUnavailable
from practicum.grading.browser.launching import fenced_context, first_line, open_browser
from practicum.grading.browser.mock_harness import MockHarness
from practicum.grading.browser.operations import Setting
from practicum.grading.browser.places import Place, Sandboxed
from practicum.grading.outcomes import Outcome, Run
from practicum.runner.clock import TICK_SECONDS, Clock
from practicum.runner.programs import Submission
from practicum.scenario.common import Viewport
from practicum.scenario.graph import Step
from practicum.server.host import Host
from practicum.support.sockets import url_of

# A case mostly waits, above all a failing one. Each lane costs one more browser process.
_LANES = 4
_MAX_TRIES = 3
#: How many times slower than an idle machine leaves a right page time enough.
_BEARABLE = 4
_CLOSE_SECONDS = 15

Results = dict[Step, asyncio.Future[Outcome]]


class Session:
    def __init__(self, client: Path, viewport: Viewport, submission: Submission, run: Run) -> None:
        self._client = client
        self._viewport = viewport
        self._submission = submission
        self._run = run
        self._clock = Clock(partial(psutil.Process().children, recursive=True))
        self._usable_seconds = 0.0

    def outcomes(self, steps: Sequence[Step]) -> Generator[Outcome, None, None]:
        """In the order of `steps`. However it is left, nothing stays running."""
        with ExitStack() as running:
            runner = running.enter_context(asyncio.Runner())
            loop = runner.get_loop()
            results = {step: loop.create_future() for step in steps}
            whole = loop.create_task(self._run_all(results, running))
            try:
                for step, result in results.items():
                    self._run.on_start(step)
                    while not result.done():
                        self._run.checkpoint()
                        if whole.done():
                            whole.result()
                        runner.run(_first_of(result, whole))
                    yield result.result()
            finally:
                # Only our own task: Playwright's must live on, to close the browser.
                if not all(result.done() for result in results.values()):
                    whole.cancel()
                runner.run(asyncio.wait([whole]))

    async def _run_all(self, results: Results, running: ExitStack) -> None:
        lanes, sandbox = min(_LANES, len(results)), self._submission.sandbox
        place = Sandboxed(running, lanes, sandbox) if sandbox else Place(running, lanes)
        waiting = iter(results)
        async with open_browser(place) as (browser, _):
            ports = place.listeners()
            host = running.enter_context(Host({port: MockHarness(self._client) for port in ports}))

            async def lane(port: socket.socket) -> None:
                async def attempt(step: Step, patience: float) -> Outcome:
                    host.route(port, MockHarness(self._client))
                    return await self._run_one(step, browser, place, port, patience)

                for step in waiting:
                    results[step].set_result(await self._fair_outcome(partial(attempt, step)))

            tasks = [asyncio.create_task(lane(port)) for port in ports]
            timer = asyncio.create_task(self._keep_time())
            try:
                await asyncio.gather(*tasks)
            finally:
                for task in (timer, *tasks):
                    task.cancel()
                await asyncio.gather(timer, *tasks, return_exceptions=True)

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._usable_seconds += self._clock.tick()

    async def _fair_outcome(self, attempt: Callable[[float], Awaitable[Outcome]]) -> Outcome:
        """A page's waits go by the wall clock. If the machine used them up, it is tried again."""
        patience = 1.0
        for _ in range(_MAX_TRIES):
            started, usable, pauses = time.monotonic(), self._usable_seconds, self._clock.pauses
            outcome = await attempt(patience)
            self._usable_seconds += self._clock.tick()
            slowdown = (time.monotonic() - started) / (self._usable_seconds - usable + 1)
            paused = self._clock.pauses > pauses
            if outcome.result.status != "failed" or not (paused or slowdown > _BEARABLE * patience):
                break
            patience = patience if paused else slowdown
        return outcome

    async def _run_one(
        self, step: Step, browser: Browser, place: Place, port: socket.socket, patience: float
    ) -> Outcome:
        assert step.browser is not None
        viewport = step.browser.viewport or self._viewport
        setting = Setting(url_of(port), self._run.timeout, patience, place)
        captures = Captures(self._submission, step)
        captures.clear()
        try:
            context = await fenced_context(browser, port.getsockname()[1], viewport)
            outcome = await run_case(step, context, setting, captures)
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), _CLOSE_SECONDS)
        except Error as error:
            raise _browser_failed(first_line(error)) from error
        if outcome.result.status != "passed" and not browser.is_connected():
            raise _browser_failed("it closed in the middle of a case.")
        return outcome


async def _first_of(result: asyncio.Future[Outcome], whole: asyncio.Task[None]) -> None:
    awaited: list[asyncio.Future[Outcome] | asyncio.Task[None]] = [result, whole]
    await asyncio.wait(awaited, timeout=TICK_SECONDS, return_when=asyncio.FIRST_COMPLETED)


def _browser_failed(reason: str) -> BrowserUnavailable:
    fix = "Run the test again. If it keeps happening, see `practicum browser status`."
    return BrowserUnavailable(f"The browser failed: {reason}", fix)
