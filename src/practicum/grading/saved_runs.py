"""A run's traces in a file, from which it can be judged again without running anything."""

import gzip
import json
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from practicum.chat.text import normalise
from practicum.grading.files import watched_files
from practicum.grading.stand_ins import GREETING
from practicum.grading.trace import Trace
from practicum.scenario.graph import Scenario
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, write_atomic
from practicum.support.redaction import redact_text

MAX_SAVED_BYTES = 512 * MIB


class SavedRun(msgspec.Struct, kw_only=True):
    trace_version: Literal[1] = 1
    scenario_digest: str
    seed: int
    #: One for each process, in the order in which they ran.
    traces: list[Trace]


def save_run(path: Path, scenario: Scenario, traces: list[Trace]) -> None:
    saved = SavedRun(scenario_digest=scenario.digest, seed=scenario.seed, traces=traces)
    data, redacted = msgspec.to_builtins(saved), _redactor(scenario)
    for answer, _ in _answers(data):
        del answer["request"]
    for request in _requests(data):
        request["messages"] = []
    data = _without_keys(data, redacted)
    # A history is sent again with each request, so each message is looked through only once.
    written = cache(lambda message: _without_keys(msgspec.to_builtins(message), redacted))
    sent = (item.request for trace in traces for item in trace.exchanges if item.request)
    for request, original in zip(_requests(data), sent, strict=True):
        request["messages"] = [*map(written, original.messages)]
    # Unlike msgspec, json can write half a surrogate pair, which a program may have recorded.
    text = json.dumps(data)
    write_atomic(path, gzip.compress(text.encode(), compresslevel=1))


def _redactor(scenario: Scenario) -> Callable[[str], str]:
    """A lab may plant something that looks like a key, and its checks must still find that."""
    expected = [step.expect for step in scenario.steps]
    planted = [*scenario.facts, *(p for e in expected for p in (*e.never_sends, *e.never_prints))]

    @cache
    def redacted(text: str) -> str:
        if (safe := redact_text(text)) == text:
            return text
        before, after = normalise(text), normalise(safe)
        lost = [str(one) for one in planted if one.found_in(before) and not one.found_in(after)]
        return " ".join([safe, *lost])

    return redacted


def _without_keys(value: Any, redacted: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _without_keys(item, redacted) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_keys(item, redacted) for item in value]
    return redacted(value) if isinstance(value, str) else value


def load_run(path: Path) -> SavedRun:
    try:
        with gzip.open(path) as file:
            if len(text := file.read(MAX_SAVED_BYTES + 1)) > MAX_SAVED_BYTES:
                raise ValueError(f"it holds over {MAX_SAVED_BYTES // MIB} MiB")
        data = json.loads(text)
        for answer, request in _answers(data):
            answer["request"] = request
        return msgspec.convert(data, SavedRun)
    except (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        RecursionError,
    ) as error:
        fix = "Name the trace.json.gz that `practicum test` writes in a lab's results folder."
        raise PracticumError(f"{path} cannot be read as a saved run: {error}.", fix) from None


def _exchanges(data: Any) -> list[dict[str, Any]]:
    return [item for trace in data["traces"] for item in trace["exchanges"]]


def _requests(data: Any) -> list[dict[str, Any]]:
    return [item["request"] for item in _exchanges(data) if item["request"]]


def _answers(data: Any) -> list[tuple[dict[str, Any], Any]]:
    """An answer holds its request again, which need not be saved twice."""
    return [(item["answer"], item["request"]) for item in _exchanges(data) if item["answer"]]


def check_fits(run: SavedRun, scenario: Scenario) -> None:
    """Raises PracticumError if the lab needs something that the run cannot show."""
    steps = {step.id: step for step in (*scenario.steps, GREETING)}
    cases = {step.id for step in scenario.graded_steps if step.server}
    for trace in run.traces:
        if trace.server and trace.server.step not in cases:
            message = f"The run has a case '{trace.server.step}', and this lab does not."
            raise PracticumError(message, "Name the lab that the run was made with.")
        for played in trace.steps:
            if (step := steps.get(played.id)) is None or not (step.entry and step.entry.option):
                message = f"The run has a step '{played.id}', and this lab does not."
                raise PracticumError(message, "Name the lab that the run was made with.")
            unseen = watched_files([step]) - trace.files.keys()
            if unseen and trace.by_harness and not played.simplified:
                message = f"The run did not keep {min(unseen)}, which the lab now checks."
                raise PracticumError(message, "Run `practicum test` again.")
