"""Making the ZIP: check the last run, confirm the name, and say which file to upload."""

import asyncio
from typing import TYPE_CHECKING

from textual.content import Content

from practicum.submission.package import Packaged, package_lab
from practicum.submission.readiness import packageable_run
from practicum.tui.screens.dialogs import Notice
from practicum.tui.screens.forms import Field, Form
from practicum.tui.text import FAILURES, MUTED, advice, plain, prose

if TYPE_CHECKING:
    from practicum.tui.app import WorkbenchApp


async def hand_in(app: "WorkbenchApp") -> None:
    workspace, lab = app.workspace, app.lab
    try:
        await asyncio.to_thread(packageable_run, workspace, lab)
    except FAILURES as error:
        shortcut = prose("\nHere: close this, and press `t`.")
        app.push_screen(Notice("The ZIP cannot be made yet", advice(error) + shortcut))
        return
    name = Field("Your full name, as your instructor knows it", app.preferences.student_name)

    async def package(student_name: str) -> Packaged:
        return await asyncio.to_thread(package_lab, workspace, lab, student_name)

    form = Form(f"Make the ZIP for {lab.id}", [name], "Make the ZIP", package, interruptible=False)
    if packaged := await app.push_screen_wait(form):
        app.remember(student_name=packaged.student_name)
        app.push_screen(Notice("Ready to upload", _receipt(packaged), "news"))
        app.page.arrive()


def _receipt(packaged: Packaged) -> Content:
    facts = {
        "Folder": str(packaged.archive_path.parent),
        "Name": packaged.student_name,
        "Score": str(packaged.score),
        "Source": ", ".join(packaged.source_taken),
        "Left out": ", ".join(f"{path} ({why})" for path, why in packaged.source_left_out),
    }
    lines = [plain(f"{packaged.archive_path.name}\n", "bold $primary")]
    lines += [plain(f"{label:<10}", MUTED) + plain(fact) for label, fact in facts.items() if fact]
    lines += [plain(f"\n{warning}", "$warning") for warning in packaged.warnings]
    return Content("\n").join(lines)
