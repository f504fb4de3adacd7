"""What a case's pages do on their own: their requests and their errors."""

import asyncio
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page, Request, WebError

_MAX_NOTES = 20
_SETTLE_SECONDS = 2


class Watch:
    """It only takes notes. What blocks a request is the fence in launching.py."""

    def __init__(self, context: BrowserContext, origin: str) -> None:
        self.outside_requests: list[str] = []
        self._errors: list[str] = []
        #: Where each uncaught error arose.
        self._places: dict[str, str] = {}
        self._origin = origin
        self._in_flight: set[Request] = set()
        self._quiet = asyncio.Event()
        self._quiet.set()
        context.on("request", self._began)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._ended)
        context.on("console", self._logged)
        context.on("weberror", self._raised)
        context.on("page", self._opened)

    @property
    def errors(self) -> list[str]:
        return [error + self._places.get(error, "") for error in self._errors]

    async def follow(self, page: Page) -> None:
        """Playwright does not say where a syntax error is, but Chromium does."""
        session = await page.context.new_cdp_session(page)
        session.on("Runtime.exceptionThrown", self._located)
        await session.send("Runtime.enable")

    async def settle(self, page: Page) -> None:
        """Lets requests under way finish, so that a verdict does not depend on who is quicker."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SETTLE_SECONDS):
                calm_rounds = 0
                while calm_rounds < 2:
                    await self._quiet.wait()
                    await _pause_in(page)
                    calm_rounds = 0 if self._in_flight else calm_rounds + 1

    def _began(self, request: Request) -> None:
        self._contacted(request.url)
        self._in_flight.add(request)
        self._quiet.clear()

    def _ended(self, request: Request) -> None:
        self._in_flight.discard(request)
        if not self._in_flight:
            self._quiet.set()

    def _opened(self, page: Page) -> None:
        page.on("websocket", lambda socket: self._contacted(socket.url))

    def _contacted(self, url: str) -> None:
        parts = urlsplit(url)
        elsewhere = parts.netloc.rpartition("@")[2] != urlsplit(self._origin).netloc
        if elsewhere and parts.scheme in ("http", "https", "ws", "wss"):
            _note(self.outside_requests, url)

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            # A failed request is placed at what it asked for, which has no line.
            line = message.location["lineNumber"] if message.args else None
            _note(self._errors, message.text + self._place(message.location["url"], line))

    def _raised(self, event: WebError) -> None:
        said = ": ".join(filter(None, [event.error.name, event.error.message]))
        _note(self._errors, _uncaught(said))

    def _located(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        frames = details.get("stackTrace", {}).get("callFrames", [])
        where = next((at for at in (details, *frames) if at.get("url")), None)
        if where and len(self._places) < _MAX_NOTES:
            said = _uncaught(str(thrown.get("description", thrown.get("value"))))
            self._places.setdefault(said, self._place(where["url"], where["lineNumber"]))

    def _place(self, url: str, line: int | None) -> str:
        file = url.removeprefix(self._origin)
        if line is None or not file:
            return f" ({file})" if file else ""
        return f" ({file + 'index.html' * file.endswith('/')}, line {line + 1})"


def _uncaught(said: str) -> str:
    return "Uncaught " + said.partition("\n")[0][:300]


async def _pause_in(page: Page) -> None:
    with suppress(Error):  # a page that is leaving has nothing more to say
        await page.evaluate("new Promise(done => setTimeout(done, 10))")


def _note(notes: list[str], text: str) -> None:
    if len(notes) < _MAX_NOTES and text[:500] not in notes:
        notes.append(text[:500])
