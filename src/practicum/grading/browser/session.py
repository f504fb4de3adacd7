"""A run's one browser. Cases go side by side, each in a lane with its own port and mock."""

import asyncio
import socket
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from playwright.async_api import Browser, Error

from practicum.grading.browser.captures import Captures
from practicum.grading.browser.case import run_case
from practicum.grading.browser.finding import BrowserUnavailable
from practicum.grading.browser.launching import fenced_context, first_line, open_browser
from practicum.grading.browser.mock_harness import MockHarness
from practicum.grading.outcomes import Outcome, Run
from practicum.runner.programs import Submission
from practicum.scenario.common import Viewport
from practicum.scenario.graph import Step
from practicum.server.host import Host
from practicum.support.sockets import listen, url_of

# A case mostly waits, above all a failing one. Each lane costs one more browser process.
_LANES = 4
_CHECKPOINT_SECONDS = 0.1
_CLOSE_SECONDS = 15


class Session:
    def __init__(self, client: Path, viewport: Viewport, submission: Submission, run: Run) -> None:
        self._client = client
        self._viewport = viewport
        self._submission = submission
        self._run = run

    def outcomes(self, steps: Sequence[Step]) -> Generator[Outcome, None, None]:
        """In the order of `steps`. However it is left, nothing stays running."""
        with ExitStack() as running:
            ports = [running.enter_context(listen()) for _ in steps[:_LANES]]
            host = running.enter_context(Host({port: MockHarness(self._client) for port in ports}))
            runner = running.enter_context(asyncio.Runner())
            loop = runner.get_loop()
            results = {step: loop.create_future() for step in steps}
            whole = loop.create_task(self._run_all(results, host, ports))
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

    async def _run_all(
        self,
        results: dict[Step, asyncio.Future[Outcome]],
        host: Host,
        ports: list[socket.socket],
    ) -> None:
        waiting = iter(results)

        async def lane(browser: Browser, port: socket.socket) -> None:
            for step in waiting:
                host.route(port, MockHarness(self._client))
                results[step].set_result(await self._run_one(step, browser, port))

        async with open_browser([port.getsockname()[1] for port in ports]) as (browser, _):
            lanes = [asyncio.create_task(lane(browser, port)) for port in ports]
            try:
                await asyncio.gather(*lanes)
            finally:
                for task in lanes:
                    task.cancel()
                await asyncio.gather(*lanes, return_exceptions=True)

    async def _run_one(self, step: Step, browser: Browser, port: socket.socket) -> Outcome:
        assert step.browser is not None
        viewport = step.browser.viewport or self._viewport
        captures = Captures(self._submission, step)
        try:
            context = await fenced_context(browser, port.getsockname()[1], viewport)
            outcome = await run_case(step, context, url_of(port), self._run.timeout, captures)
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), _CLOSE_SECONDS)
        except Error as error:
            raise _browser_failed(first_line(error)) from error
        if outcome.result.status != "passed" and not browser.is_connected():
            raise _browser_failed("it closed in the middle of a case.")
        return outcome


async def _first_of(result: asyncio.Future[Outcome], whole: asyncio.Task[None]) -> None:
    awaited: list[asyncio.Future[Outcome] | asyncio.Task[None]] = [result, whole]
    await asyncio.wait(awaited, timeout=_CHECKPOINT_SECONDS, return_when=asyncio.FIRST_COMPLETED)


def _browser_failed(reason: str) -> BrowserUnavailable:
    fix = "Run the test again. If it keeps happening, see `practicum browser status`."
    return BrowserUnavailable(f"The browser failed: {reason}", fix)
