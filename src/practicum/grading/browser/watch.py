"""What a case's pages do on their own: their requests and their errors."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page, Request, WebError

_MAX_NOTES = 20
_SETTLE_SECONDS = 2


class Watch:
    """It only takes notes. What blocks a request is the fence in launching.py."""

    def __init__(self, context: BrowserContext, origin: str) -> None:
        self.outside_requests: list[str] = []
        self.errors: list[str] = []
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
            place = message.location.get("url", "").removeprefix(self._origin)
            _note(self.errors, f"{message.text} ({place})" if place else message.text)

    def _raised(self, event: WebError) -> None:
        said = (event.error.stack or event.error.message).replace(self._origin, "")
        _note(self.errors, "Uncaught " + " ".join(map(str.strip, said.split("\n")[:2])))


async def _pause_in(page: Page) -> None:
    with suppress(Error):  # a page that is leaving has nothing more to say
        await page.evaluate("new Promise(done => setTimeout(done, 10))")


def _note(notes: list[str], text: str) -> None:
    if len(notes) < _MAX_NOTES and text[:500] not in notes:
        notes.append(text[:500])
