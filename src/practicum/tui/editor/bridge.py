"""`python -m cit_course_tools.editor_bridge`: one question from an editor, one line of JSON."""

import argparse
import json
import re
import sys
from importlib.util import find_spec
from typing import Any

from practicum.support.errors import PracticumError
from practicum.support.terminal import printable
from practicum.workspace.paths import Workspace
from practicum.workspace.preferences import load_preferences, save_preferences

#: The only labs that protocol 1 can name.
_NUMBERED_LAB = re.compile(r"lab(0\d|1[0-2])")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m cit_course_tools.editor_bridge")
    parser.add_argument("action", choices=["status", "select", "close"])
    parser.add_argument("lab", nargs="?", help="for select")
    parser.add_argument("--instance", metavar="UUID", help="ask the workbench that has this id")
    options = parser.parse_intermixed_args()
    if options.action == "select" and not options.lab:
        parser.error("select needs a lab, such as lab01")
    if options.action == "close" and not options.instance:
        parser.error("close needs --instance")
    try:
        print(json.dumps(_answer(Workspace.find(), options.action, options.lab, options.instance)))
    except (PracticumError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return 2
    return 0


def _answer(workspace: Workspace, action: str, lab: str, instance: str | None) -> dict[str, Any]:
    if instance and action != "status":
        from practicum.tui.editor.control import Mailbox

        mailbox = Mailbox(workspace, instance)
        if action == "close":
            return mailbox.ask("close")
        return mailbox.ask("select-lab", workspace.lab(lab).id)
    if action == "select":
        save_preferences(workspace, active_lab=workspace.lab(lab).id)
    return _status(workspace)


def _status(workspace: Workspace) -> dict[str, Any]:
    labs = [lab.id for lab in workspace.labs() if _NUMBERED_LAB.fullmatch(lab.id)]
    preferred = load_preferences(workspace).active_lab
    has_terminal = sys.platform != "win32" or find_spec("winpty") is not None
    return {
        "protocol": 1,
        "lab_recordings": True,
        "recording_layout": 3,
        "tui_control": 1,
        "embedded_terminal": {"protocol": 1, "available": has_terminal},
        "workspace": str(workspace.root),
        "labs": labs,
        "active_lab": preferred if preferred in labs else next(iter(labs), None),
    }
