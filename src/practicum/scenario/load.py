"""Loads a scenario of either version from a file, from text or from Python data."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from practicum.scenario import BUILT_IN_FOLDER, SUFFIXES
from practicum.scenario.findings import Findings
from practicum.scenario.from_python import OnError, plain_data
from practicum.scenario.graph import Scenario
from practicum.scenario.lab_files import Beside, LabFiles
from practicum.support.errors import InvalidFile, PracticumError, Problem, did_you_mean
from practicum.support.files import MIB, read_text
from practicum.support.yaml_document import Block, Node, node_of, parse_document

MAX_FILE_BYTES = 16 * MIB
DEFAULT_SCENARIO = "built-in:interaction-demo"
BUILT_IN = {
    DEFAULT_SCENARIO: "interaction-guide.yaml",
    "built-in:interaction-guide": "interaction-guide.yaml",
    "built-in:harness-demo": "harness-demo.yaml",
}


def load_scenario(
    source: str | Path = DEFAULT_SCENARIO, seed: int | None = None, name: str | None = None
) -> Scenario:
    """Raises InvalidFile with every problem in the file, which its messages call `name`."""
    name = name or str(source)
    if name.startswith("built-in:") and name not in BUILT_IN:
        fix = did_you_mean(name, BUILT_IN) or f"Choose from: {', '.join(BUILT_IN)}."
        raise PracticumError(f"There is no scenario named {name}.", fix)
    path = BUILT_IN_FOLDER / BUILT_IN[name] if name in BUILT_IN else Path(source)
    if path.suffix.lower() not in SUFFIXES:
        fault = "is not a scenario file" if path.exists() else "was not found"
        raise PracticumError(f"{name} {fault}.", "Name a .yaml, .yml or .json file.")
    scenario = parse_scenario(read_text(path, MAX_FILE_BYTES), name, seed, path.parent)
    if name in BUILT_IN:
        scenario.other_names = ("cit495-simulator",)  # as cit-ai-model-simulator called it
    return scenario


def parse_scenario(
    text: str, file: str, seed: int | None = None, beside: Beside | None = None
) -> Scenario:
    problems: list[Problem] = []
    with _no_garbage_collection():
        return _compile(parse_document(text, file, problems), file, problems, seed, beside or {})


def scenario_from_data(
    data: Mapping[str, Any], seed: int | None = None, on_error: OnError = lambda error: None
) -> Scenario:
    """`on_error` is told of whatever one of its functions raises."""
    document = node_of({"schema_version": 2, **plain_data(data, on_error)}, 0)
    return _compile(document, "scenario", [], seed, Path())


def json_schema() -> dict[str, Any]:
    """The version 2 format, for editors."""
    import msgspec

    from practicum.scenario.v2.spec import ScenarioFile

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | msgspec.json.schema(ScenarioFile)


def _compile(
    document: Node, file: str, problems: list[Problem], seed: int | None, beside: Beside
) -> Scenario:
    if not isinstance(document, Block):
        fix = "A scenario is a set of `key: value` lines that starts with `schema_version: 2`."
        raise InvalidFile([Problem(file, 1, "This is not a scenario.", fix)])
    found = Findings(document, file, problems)
    # Without a usable version, the keys tell which format's errors will help.
    version = document.get("schema_version")
    if version == "1" or (version != "2" and "states" in document):
        from practicum.scenario.v1.compiler import compile_v1

        return compile_v1(found)
    from practicum.scenario.v2.compiler import compile_v2

    return compile_v2(found, document, seed, LabFiles(beside))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A large file makes a million objects and no cycles; scanning them doubles its load time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
