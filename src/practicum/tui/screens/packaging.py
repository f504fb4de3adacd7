"""Making the ZIP: check the last run, confirm the name, and say which file to upload."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.content import Content

from practicum.submission.names import check_student_name
from practicum.submission.package import Packaged, package_lab
from practicum.submission.readiness import packageable_run
from practicum.tui.screens.dialogs import Notice
from practicum.tui.screens.forms import Field, Form
from practicum.tui.text import FAILURES, MUTED, advice, plain, prose
from practicum.workspace.preferences import save_preferences

if TYPE_CHECKING:
    from practicum.tui.app import WorkbenchApp

_NEXT_LINE = "\n" + " " * 10


async def hand_in(app: "WorkbenchApp") -> None:
    workspace, lab = app.workspace, app.lab
    try:
        await asyncio.to_thread(packageable_run, workspace, lab)
    except FAILURES as error:
        shortcut = prose("\nTo run the tests from here, close this and press `t`.")
        app.push_screen(Notice("The ZIP cannot be made yet", advice(error) + shortcut))
        return
    if app.screen.is_modal:  # the key was pressed twice
        return
    name = Field("Your full name, as your instructor knows it", app.preferences.student_name)

    async def package(typed: str) -> Notice:
        """Only a fault in the name keeps the form open."""
        student_name = check_student_name(typed)
        try:
            packaged = await asyncio.to_thread(package_lab, workspace, lab, student_name)
        except FAILURES as error:
            return Notice("The ZIP was not made", advice(error))
        with suppress(*FAILURES):  # then it is only typed again next time
            save_preferences(workspace, student_name=student_name)
        app.preferences = app.preferences._replace(student_name=student_name)
        if packaged.unanswered:
            way = prose("\n\nTo answer them here, close this and press `F2`.")
            return Notice("The ZIP is made, but answers are missing", _receipt(packaged) + way)
        return Notice("Ready to upload", _receipt(packaged), "news")

    form = Form(f"Make the ZIP for {lab.id}", [name], "Make the ZIP", package, interruptible=False)
    if (outcome := await app.push_screen_wait(form)) is not None:
        app.push_screen(outcome)
        app.page.arrive()


def _receipt(packaged: Packaged) -> Content:
    facts = {
        "Folder": str(packaged.archive_path.parent),
        "Name": packaged.student_name,
        "Score": str(packaged.score),
        "Source": _NEXT_LINE.join(packaged.source_taken),
        "Left out": _NEXT_LINE.join(f"{path} ({why})" for path, why in packaged.source_left_out),
    }
    lines = [plain(f"{packaged.archive_path.name}\n", "bold $primary")]
    lines += [plain(f"{label:<10}", MUTED) + plain(fact) for label, fact in facts.items() if fact]
    lines += [plain(f"\n{warning}", "$warning") for warning in packaged.warnings]
    return Content("\n").join(lines)
