"""Carries out one action or assertion on a page. No Playwright error gets past `perform`."""

import asyncio
import io
import os
from contextlib import suppress
from typing import Any, NamedTuple

from playwright.async_api import Error, Locator, Page, expect

from practicum.grading.browser import wording
from practicum.grading.browser.finding import SETTING, BrowserUnavailable
from practicum.grading.browser.launching import first_line
from practicum.grading.browser.markup import injected_html
from practicum.grading.browser.places import Place
from practicum.grading.browser.watch import Watch
from practicum.scenario.common import BrowserStep
from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError
from practicum.support.files import MIB

RETRY_SECONDS = 5
#: For a question that a live page answers at once.
ANSWER_SECONDS = 5
_MAX_DOWNLOAD_BYTES = 20 * MIB


class Seen(NamedTuple):
    passed: bool
    #: None stands for just what was expected.
    actual: Any = None
    message: str = ""
    hint: str = ""


class Setting(NamedTuple):
    origin: str
    #: Seconds for each action.
    timeout: float
    #: Every wait is this many times as long, on a machine that is short of time.
    patience: float
    place: Place


class Operator:
    def __init__(self, page: Page, watch: Watch, setting: Setting) -> None:
        self.page = page
        self._watch = watch
        self._origin, timeout, self._patience, self._place = setting
        self._longest = self._patience * (2 * timeout + RETRY_SECONDS)
        self._typed_markup: list[str] = []
        #: Each later step would wait out its whole limit too.
        self.frozen = False
        page.set_default_timeout(1000 * self._patience * timeout)

    async def perform(self, item: BrowserStep) -> Seen:
        if item.action == "fill" and "<" in item.value:
            self._typed_markup.append(item.value)
        seen = await self._outcome(item)
        if not (seen.passed or self.frozen) and self._typed_markup:
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(ANSWER_SECONDS):
                    if found := await injected_html(self.page, self._typed_markup):
                        return seen._replace(message=found, hint=wording.INJECTED)
        return seen

    async def _outcome(self, item: BrowserStep) -> Seen:
        try:
            if not self.frozen:
                async with asyncio.timeout(self._longest):
                    return await self._attempt(item)
        except (Error, AssertionError, TimeoutError) as error:
            try:
                async with asyncio.timeout(self._patience * ANSWER_SECONDS):
                    return await self._explain(item, error)
            except TimeoutError:
                self.frozen = True
            except Error as cause:
                return Seen(False, "no answer", first_line(cause))
        return Seen(False, "no answer", hint=wording.FROZEN)

    async def _attempt(self, item: BrowserStep) -> Seen:
        target = self.page.locator(item.selector)
        match item.action:
            case "open":
                await self.page.goto(self._origin + item.path, wait_until="domcontentloaded")
            case "click":
                await target.click()
            case "fill":
                await target.fill(item.value)
            case "press":
                await target.press(item.key)
            case None:
                return await self._judge(item, target)
        return Seen(True)

    async def _judge(self, item: BrowserStep, target: Locator) -> Seen:
        retry_ms = 1000 * self._patience * RETRY_SECONDS
        match item.assertion:
            case "visible":
                await expect(target).to_be_visible(timeout=retry_ms)
            case "enabled":
                await expect(target).to_be_enabled(timeout=retry_ms)
            case "text":
                await expect(target).to_contain_text(item.contains, timeout=retry_ms)
            case "count":
                await expect(target).to_have_count(item.equals, timeout=retry_ms)
                return Seen(True, item.equals)
            case "download":
                return await self._download(target, item)
            case "requests_only_to_harness" | "no_console_errors":
                await self._watch.settle(self.page)
                is_console = item.assertion == "no_console_errors"
                notes = self._watch.errors if is_console else self._watch.outside_requests
                return Seen(not notes, "\n".join(notes) or None)
        return Seen(True)

    async def _download(self, target: Locator, item: BrowserStep) -> Seen:
        async with self.page.expect_download() as expected:
            await target.click()
        download = await expected.value
        name = download.suggested_filename
        if failure := await download.failure():
            hint = "Check the link's address: the harness did not send a file for it."
            return Seen(False, f"{name}, which did not arrive ({failure})", hint=hint)
        try:
            with self._place.open_download(await download.path()) as file:
                size = os.fstat(file.fileno()).st_size
                data = file.read(min(size, _MAX_DOWNLOAD_BYTES)) if item.contains else b""
        except OSError as error:
            fix = f"Run `practicum browser install --force`, or name another browser in {SETTING}."
            raise BrowserUnavailable("This browser hides its downloads from us.", fix) from error
        seen = f"{name}, {size:,} bytes"
        if item.contains and not _holds(data, item.contains):
            hint = "This is not the file that was asked for. Check the link's address."
            return Seen(False, f"{seen}, without {item.contains!r} in it", hint=hint)
        return Seen(size > 0 and item.filename_contains in name, seen)

    async def _explain(self, item: BrowserStep, error: Exception) -> Seen:
        """What the page shows instead, in a student's words."""
        target = self.page.locator(item.selector)
        count = await target.count()
        errors = self._watch.errors
        message = f"The page's first error: {errors[0]}" if errors else ""
        if item.action == "open":
            return Seen(False, first_line(error), message)
        if item.assertion == "count":
            return Seen(False, count, message)
        if count != 1:
            hint = (wording.SEVERAL_MATCH if count else wording.NO_MATCH).format(item.selector)
            return Seen(False, f"{count} matching elements", message, hint)
        if item.assertion == "text":
            return Seen(False, " ".join((await target.text_content() or "").split()), message)
        if not await target.is_visible():
            return Seen(False, "a hidden element", message)
        if not await target.is_enabled():
            return Seen(False, "a disabled element", message)
        return Seen(False, "no download" if item.assertion else first_line(error), message)


def _holds(download: bytes, text: str) -> bool:
    """In the file, or in any member if it is a ZIP."""
    contents = [download]
    with (
        suppress(PracticumError),
        open_zip(io.BytesIO(download), max_bytes=_MAX_DOWNLOAD_BYTES) as archive,
    ):
        contents = [*map(archive.read, archive.infolist())]
    return any(text.encode() in data for data in contents)
