"""An editor's requests to a running workbench, passed as small files."""

import json
import re
import shutil
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from practicum.support.errors import PracticumError
from practicum.support.files import is_link, read_bytes, write_atomic
from practicum.workspace.paths import Workspace

ID_VARIABLE = "CIT_COURSE_CONTROL_ID"
POLL_SECONDS = 0.2
PATIENCE_SECONDS = 8.0
_MAX_LIFE_SECONDS = 10.0
_MAX_BYTES = 4096
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Request(NamedTuple):
    command: str
    lab: str


class Mailbox:
    def __init__(self, workspace: Workspace, instance: str) -> None:
        if not _UUID.fullmatch(instance):
            raise PracticumError(f"'{instance}' is not a workbench's id.", "Use a lower-case UUID.")
        self.folder = workspace.checked(workspace.control / "tui-control" / instance)

    def open(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def close(self) -> None:
        """A reply that the editor has not collected yet stays for it."""
        if not any(self.folder.glob("reply-*.json")):
            shutil.rmtree(self.folder, ignore_errors=True)

    async def answer(self, obey: Callable[[Request], Awaitable[dict[str, Any]]]) -> None:
        """The workbench's side. `obey` gives the reply's fields, or refuses with PracticumError."""
        for path in sorted(self.folder.glob("request-*.json")):
            name = path.stem.removeprefix("request-")
            if not _UUID.fullmatch(name):
                continue
            try:
                reply = {"ok": True} | await obey(_take_request(path, name))
            except (PracticumError, OSError) as error:
                reply = {"ok": False, "error": str(error)[:300]}
            with suppress(OSError):
                write_atomic(self.folder / f"reply-{name}.json", json.dumps({"id": name} | reply))

    def ask(self, command: str, lab: str | None = None) -> dict[str, Any]:
        """The editor's side. A refusal is raised."""
        _wait_for(self.folder.is_dir, "That workbench is not running.")
        name = str(uuid.uuid4())
        request, reply = (self.folder / f"{kind}-{name}.json" for kind in ("request", "reply"))
        expires = time.time() + PATIENCE_SECONDS
        body = {"id": name, "command": command, "lab": lab, "expires": expires}
        try:
            write_atomic(request, json.dumps(body))
            _wait_for(reply.is_file, "That workbench did not answer.")
            answer = _read(reply, name)
        finally:
            request.unlink(missing_ok=True)
            reply.unlink(missing_ok=True)
        if answer.get("ok") is not True:
            raise PracticumError(str(answer.get("error")))
        if answer.get("closing"):
            self.close()
        return answer


def _take_request(path: Path, name: str) -> Request:
    try:
        body = _read(path, name)
    finally:
        path.unlink(missing_ok=True)
    expires, command, lab = body.get("expires"), body.get("command"), body.get("lab")
    now = time.time()
    if not isinstance(expires, int | float) or not now <= expires <= now + _MAX_LIFE_SECONDS:
        raise PracticumError("The request has expired, or expires more than 10 seconds ahead.")
    if command != "close" and (command != "select-lab" or not isinstance(lab, str)):
        raise PracticumError("The command must be close, or select-lab with a lab.")
    return Request(str(command), str(lab))


def _read(path: Path, name: str) -> dict[str, Any]:
    with suppress(PracticumError, ValueError, RecursionError):
        if path.is_file() and not is_link(path):
            body = json.loads(read_bytes(path, _MAX_BYTES))
            if isinstance(body, dict) and body.get("id") == name:
                return body
    raise PracticumError(f"{path.name} must be a JSON object with its id, within 4096 bytes.")


def _wait_for(happened: Callable[[], bool], failure: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not happened():
        if time.monotonic() > deadline:
            raise PracticumError(failure, "Open it again from the editor.")
        time.sleep(0.02)
