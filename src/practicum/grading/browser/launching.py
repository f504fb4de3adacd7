"""Starts a browser that can reach nothing but the mock harness."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from practicum.grading.browser.finding import (
    SETTING,
    BrowserUnavailable,
    installed_browsers,
    named_browser,
)
from practicum.grading.browser.places import Place
from practicum.scenario.common import Viewport
from practicum.support.errors import needs_extra
from practicum.support.installing import install_command

with needs_extra("browser"):
    from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

_MEND = (
    "Install Chrome, Edge or Chromium, or run `practicum browser install`. "
    f"If yours is in an unusual place, set {SETTING} to its path."
)
_PLAYWRIGHTS_OWN = "Playwright's Chromium"
# No name resolves, so whatever is sent to this proxy fails at once, inside the browser.
_DEAD_END = "http://blocked.invalid:1"
_LAUNCH_MS = 60_000
# Chromium reads only the last such list, so this replaces Playwright's.
_FEATURES_OFF = [
    # What upsets automation, or calls home.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,ThirdPartyStoragePartitioning,Translate",
    "MediaRouter,LensOverlay,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled",
    "PreconnectToSearch,SuppressFullscreenFromUnfocusedView,AvoidCorsURLLoaderRestartOnRedirect",
    "TcpPortRandomizationWin,msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion",
    # It would announce itself on the local network.
    "WebRtcHideLocalIpsWithMdns",
    # Two more processes for every context, which no case uses.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
]


class Launched(NamedTuple):
    browser: Browser
    program: str


@asynccontextmanager
async def open_browser(place: Place) -> AsyncIterator[Launched]:
    """It can connect to the place's ports and to nothing else. Raises BrowserUnavailable."""
    try:
        driver = await async_playwright().start()
    except Exception as error:  # Playwright raises a bare Exception when its driver dies
        fix = f"Install it again: {install_command('browser')} --force-reinstall"
        raise BrowserUnavailable(f"Playwright did not start: {first_line(error)}", fix) from error
    try:
        yield await _launch(driver, place)
    finally:
        await driver.stop()  # which also ends the browser, and removes its profile


async def fenced_context(browser: Browser, port: int, viewport: Viewport) -> BrowserContext:
    """A fresh profile whose one way out is its own mock: not even another case's."""
    return await browser.new_context(
        viewport={"width": viewport.width, "height": viewport.height},
        proxy={"server": _DEAD_END, "bypass": f"<-loopback>,127.0.0.1:{port}"},
    )


def _switches(ports: Sequence[int]) -> list[str]:
    """The fence is in the network layer, so it also holds for workers, sockets and popups."""
    rules = [f"MAP 127.0.0.1:{port} 127.0.0.1:{port}" for port in ports] + ["MAP * ^NOTFOUND"]
    return [
        f"--host-resolver-rules={', '.join(rules)}",
        # The full browser and the headless shell each have their own name for this.
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        f"--disable-features={','.join(_FEATURES_OFF)}",
        "--disable-gpu",
    ]


async def _launch(driver: Playwright, place: Place) -> Launched:
    failures = []
    for program in _programs(driver):
        for options in place.ways_to_launch(program):
            try:
                browser = await driver.chromium.launch(
                    args=_switches(place.ports), handle_sigint=False, timeout=_LAUNCH_MS, **options
                )
                return Launched(browser, program or _PLAYWRIGHTS_OWN)
            except Error as error:
                if program:
                    failures.append(f"{program} did not start: {first_line(error)}")
    raise BrowserUnavailable(failures[-1] if failures else "No browser was found.", _MEND)


def _programs(driver: Playwright) -> Iterator[str | None]:
    """None is Playwright's own headless build, the quickest, if it has been downloaded."""
    if named := named_browser():
        yield named
        return
    yield None
    if (full := Path(driver.chromium.executable_path)).is_file():
        yield str(full)
    # A sandbox must be told where the headless build is. It lies beside the full one's folder.
    yield from map(str, sorted(full.parents[2].glob("chromium_headless_shell-*/*/*headless?shell")))
    yield from installed_browsers()


def first_line(error: Exception) -> str:
    """Playwright's message without the name of its method, its call log or its banner."""
    line = str(error).strip().partition("\n")[0]
    method, _, rest = line.partition(": ")
    return (rest if "." in method and " " not in method else line).rstrip(".:") + "."


def describe_browser() -> str:
    """Starts the browser that a test would use, and says which it is. Raises BrowserUnavailable."""

    async def look() -> str:
        with ExitStack() as opened:
            async with open_browser(Place(opened, 0)) as (browser, program):
                return f"{program}, version {browser.version}"

    return asyncio.run(look())


def download_browser() -> None:
    """Playwright shows its own progress."""
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    if subprocess.run(command).returncode:
        fix = "Check your connection, or install Chrome, Edge or Chromium in the usual way."
        raise BrowserUnavailable("Chromium could not be downloaded.", fix)
