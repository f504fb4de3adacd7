"""Records a test's first run. The file gets its name only if the test passes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from practicum.harness.variables import client_environment
from practicum.recorder.recording import claimed
from practicum.recorder.service import WAS_REDACTED, Passed, RecordService
from practicum.recorder.upstreams import TO_OLLAMA, Upstreams
from practicum.support.redaction import REDACTED, is_credential
from practicum.testing.traffic import Traffic


def recording_environment(url: str, key: str, to_each_service: bool) -> dict[str, str]:
    """The keys and API versions that are set keep their real values."""
    variables = client_environment(url, key)
    # Google's SDK prefers one of its two keys, so a made-up one could hide the real one.
    google = os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY")
    variables |= dict.fromkeys(("GOOGLE_API_KEY", "GEMINI_API_KEY"), google or key)
    for name, value in variables.items():
        if not value.startswith(url):
            variables[name] = os.environ.get(name) or value
        elif to_each_service and name.startswith("OLLAMA_"):
            variables[name] = value.replace(url, url + TO_OLLAMA)
    return variables


@contextmanager
def recorder(
    path: Path, upstream: str | None, wait: float, traffic: Traffic, has_passed: Callable[[], bool]
) -> Iterator[RecordService | None]:
    """None if another process has recorded the file in the meantime."""

    def passed(item: Passed) -> None:
        # These keys are real, and pytest prints the values in a failed assertion.
        headers = {
            name: REDACTED.encode() if is_credential(name.decode("latin-1")) else value
            for name, value in item.http.headers.items()
        }
        http = replace(item.http, headers=headers)
        traffic.add(http, item.request, item.status, item.reply, item.fault, item.problem)
        if item.problem:
            traffic.not_recorded.append(f"A request could not be recorded: {item.problem}")
        if item.is_redacted:
            traffic.warnings.append(f"{path.name}, request {item.number}: {WAS_REDACTED}")

    upstreams = Upstreams.one(upstream, "record") if upstream else Upstreams.usual()
    with claimed(path, replace=True, wait=wait) as recording:
        if not path.exists():
            # Half a recording would be replayed for ever after, so it is saved under another name.
            recording.path = draft = path.with_name(f"{path.stem}.unfinished{path.suffix}")
            yield RecordService(upstreams, recording, passed)
            if has_passed() and len(recording) and not traffic.not_recorded:
                draft.replace(path)
            return
    yield None
