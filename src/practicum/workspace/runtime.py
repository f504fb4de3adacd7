"""The note that tells `run` and the workbench where this workspace's simulator is."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from practicum.scenario.graph import Scenario
from practicum.support.files import write_atomic
from practicum.workspace.paths import Workspace

#: The `owner` of a simulator that the workbench started.
WORKBENCH = "cit-course-tui"


class RunningModel(msgspec.Struct, omit_defaults=True):
    schema_version: int
    runtime_id: str
    component: str
    workspace: str
    pid: int
    started_at: str
    model_url: str
    scenario_path: str
    scenario_id: str
    scenario_version: str
    scenario_digest: str
    owner: str | None = None


def _note(workspace: Workspace) -> Path:
    return workspace.checked(workspace.control / "runtime" / "model.json")


def announced_model(workspace: Workspace) -> RunningModel | None:
    """It may be stale: a killed server leaves its note behind."""
    try:
        return msgspec.json.decode(_note(workspace).read_bytes(), type=RunningModel)
    except (OSError, msgspec.DecodeError):
        return None


@contextmanager
def announce_model(
    workspace: Workspace, scenario: Scenario, path: Path, url: str, owner: str | None = None
) -> Iterator[None]:
    running = RunningModel(
        1,
        uuid.uuid4().hex,
        "model-simulator",
        str(workspace.root),
        os.getpid(),
        datetime.now(UTC).isoformat(),
        url,
        workspace.relative(path),
        scenario.id,
        scenario.version,
        scenario.digest,
        owner,
    )
    write_atomic(_note(workspace), msgspec.json.format(msgspec.json.encode(running)) + b"\n")
    try:
        yield
    finally:
        if announced_model(workspace) == running:
            _note(workspace).unlink(missing_ok=True)
