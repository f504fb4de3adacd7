"""Records a test's first run. The file gets its name only if the test passes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from practicum.recorder.recording import claimed
from practicum.recorder.service import Passed, RecordService
from practicum.recorder.upstreams import Upstreams
from practicum.testing.traffic import Traffic


@contextmanager
def recorder(
    path: Path,
    upstream: str | None,
    traffic: Traffic,
    not_recorded: list[str],
    has_passed: Callable[[], bool],
) -> Iterator[RecordService]:
    def passed(item: Passed) -> None:
        traffic.add(item.http, item.request, item.status, item.reply, item.fault, item.problem)
        if item.problem:
            not_recorded.append(f"A request could not be recorded: {item.problem}")

    upstreams = Upstreams.one(upstream, "record") if upstream else Upstreams.usual()
    with claimed(path, replace=False) as recording:
        # Half a recording would be replayed for ever after, so it is saved under another name.
        recording.path = draft = path.with_name(f"{path.stem}.unfinished{path.suffix}")
        yield RecordService(upstreams, recording, passed)
        if has_passed() and len(recording) and not not_recorded:
            draft.replace(path)
