"""Moves aside a log that an earlier run left unusable, so that it cannot cost marks now."""

import uuid
from collections.abc import Iterable

from practicum.grading.files import CONVERSATION_LOG, parse_jsonl
from practicum.runner.files import MAX_LOG_BYTES, log_path, read_regular
from practicum.scenario.graph import Step
from practicum.workspace.paths import Lab, Workspace

# A log grows with every run, so it is moved while there is still room for one more.
_ROOMY_BYTES = MAX_LOG_BYTES * 3 // 4


def recover_logs(lab: Lab, steps: Iterable[Step]) -> list[str]:
    """Returns where each went, from the workspace root. Nothing is deleted."""
    workspace = Workspace(lab.root)
    formats = {rule.path: rule.format for step in steps for rule in step.expect.artifacts}
    moved = []
    for name, kind in (formats | {CONVERSATION_LOG: "jsonl"}).items():
        path = log_path(lab.logs, name)
        if path is None or _is_sound(read_regular(path, _ROOMY_BYTES), kind):
            continue
        target = workspace.control / "recovered-logs" / lab.id / f"{uuid.uuid4().hex}-{path.name}"
        workspace.checked(target).parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
        moved.append(workspace.relative(target))
    return moved


def _is_sound(data: bytes | None, kind: str) -> bool:
    if data is None or kind != "jsonl":
        return data is not None
    try:
        parse_jsonl(data)
    except ValueError:
        return False
    return not data or data.endswith(b"\n")
