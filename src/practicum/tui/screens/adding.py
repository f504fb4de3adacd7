"""`lab add` as a dialog."""

import asyncio
import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from textual.content import Content

from practicum.authoring.install import Added, add_bundle
from practicum.authoring.lab_folder import course_lab, course_labs
from practicum.authoring.release import make_bundle, named_bundle
from practicum.scenario.load import load_scenario
from practicum.tui.journey import lab_summary
from practicum.tui.screens.dialogs import Notice, Picker
from practicum.tui.screens.forms import Field, Form
from practicum.tui.text import FAILURES, MUTED, one_line, plain
from practicum.workspace.paths import Workspace

if TYPE_CHECKING:
    from practicum.tui.app import WorkbenchApp

_QUESTION = (
    "Drag your instructor's ZIP here, or type its path.\n"
    "For the ready course, close this and press l."
)
#: No lab has this name.
_FROM_ZIP = "(zip)"


async def pick_lab(app: "WorkbenchApp") -> None:
    own = await asyncio.to_thread(_own_rows, app.workspace)
    ready = await asyncio.to_thread(_ready_rows, own)
    if app.screen.is_modal:
        return
    rows = own | {_FROM_ZIP: plain(" Add a lab from your instructor's ZIP…", "$primary")} | ready
    name = await app.push_screen_wait(Picker("Choose a lab", rows, app.lab.id))
    if name == _FROM_ZIP:
        await add_lab(app)
    elif name in ready:
        try:
            bundle = await asyncio.to_thread(make_bundle, course_lab(name))
            await _open(app, await asyncio.to_thread(add_bundle, app.workspace, bundle))
        except FAILURES as error:
            app.explain(f"{name} was not added", error)
    else:
        await app.choose_lab(name)


def _own_rows(workspace: Workspace) -> dict[str, Content]:
    labs = (lab for lab in workspace.labs() if lab.scenario_files())
    return {lab.id: _row(lab.id, *lab_summary(workspace, lab)) for lab in labs}


def _ready_rows(taken: Collection[str]) -> dict[str, Content]:
    return {
        name: _row(name, load_scenario(lab.file).title, "add ready lab", MUTED)
        for name, lab in course_labs().items()
        if name not in taken
    }


def _row(name: str, title: str, note: str, style: str = "") -> Content:
    row = one_line(f" {name:<7} {title}", style).truncate(47, ellipsis=True, pad=True)
    return row + one_line(f"{note:>15}", MUTED)


async def add_lab(app: "WorkbenchApp") -> None:
    async def add(typed: str) -> Added:
        return await asyncio.to_thread(_add, app.workspace, typed)

    form = Form("Add a lab", [Field(_QUESTION)], "Add", add, interruptible=False)
    if added := await app.push_screen_wait(form):
        await _open(app, added)


async def _open(app: "WorkbenchApp", added: Added) -> None:
    await app.choose_lab(added.lab.id)
    if added.kept:
        names = ", ".join(map(app.workspace.relative, added.kept))
        news = f"{names}\n\nThis lab's own versions are in labs/{added.lab.id}/starter/."
        app.push_screen(Notice("Your files are kept as they were", plain(news), "news"))


def _add(workspace: Workspace, typed: str) -> Added:
    # A terminal quotes or escapes the path of a file that is dropped on it.
    path = typed.removeprefix("& ").strip("\"'")
    path = path if os.sep == "\\" else re.sub(r"\\(.)", r"\1", path)
    return add_bundle(workspace, named_bundle(os.path.expanduser(path)))
