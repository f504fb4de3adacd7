"""Presses keys in the workbench, and reads its screen as plain text."""

import asyncio
import functools
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

from practicum.tui.app import WorkbenchApp
from practicum.workspace.paths import Workspace
from practicum.workspace.preferences import save_preferences

SNAPSHOTS = Path(__file__).with_name("snapshots")


def in_a_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@asynccontextmanager
async def workbench(desk, lab=None, size=(80, 24), mailbox=None, first="Next step"):
    if lab:
        save_preferences(Workspace(desk.root), active_lab=lab)
    app = WorkbenchApp(Workspace(desk.root), mailbox)
    async with app.run_test(size=size) as pilot:
        person = Person(pilot)
        await person.sees(first)
        yield person


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "".join(strip.text.rstrip() + "\n" for strip in strips)

    async def until(self, happened):
        deadline = time.monotonic() + 30
        while not happened():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.04)

    async def sees(self, *texts):
        await self.until(lambda: all(map(self.screen.__contains__, texts)))

    async def presses(self, *keys, and_sees=()):
        await self.pilot.press(*keys)
        await self.sees(*([and_sees] if isinstance(and_sees, str) else and_sees))

    async def types(self, text, **then):
        self.app.focused.insert_text_at_cursor(text)
        await self.presses("enter", **then)

    async def clicks(self, text):
        await self.pilot.pause()  # or the text may move between being found and being clicked
        lines = self.screen.splitlines()
        row = next(number for number, line in enumerate(lines) if text in line)
        await self.pilot.click(offset=(lines[row].index(text), row))

    async def matches(self, name):
        """UPDATE_SNAPSHOTS=1 saves the screens instead."""
        path = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            await self.pilot.pause(0.5)
            path.write_text(self.screen, encoding="utf-8")
        expected = path.read_text(encoding="utf-8")
        deadline = time.monotonic() + 10
        while self.screen != expected and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        assert self.screen == expected
