"""`lab add` as a dialog."""

import asyncio
import os
import re
from typing import TYPE_CHECKING

from practicum.authoring.install import Added, add_bundle, named_bundle
from practicum.tui.screens.dialogs import Notice
from practicum.tui.screens.forms import Field, Form
from practicum.tui.text import plain
from practicum.workspace.paths import Workspace

if TYPE_CHECKING:
    from practicum.tui.app import WorkbenchApp

_QUESTION = (
    "Drag your instructor's ZIP here, or type its path.\n"
    "On your own? Type lab01, lab02 and so on, for the ready course."
)


async def add_lab(app: "WorkbenchApp") -> None:
    async def add(typed: str) -> Added:
        return await asyncio.to_thread(_add, app.workspace, typed)

    form = Form("Add a lab", [Field(_QUESTION)], "Add", add, interruptible=False)
    if added := await app.push_screen_wait(form):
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
