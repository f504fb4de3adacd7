"""Collects a file's errors and warnings, and holds the checks that both versions share.

Checks run on data from which faulty values were left out, so they expect gaps.
"""

from collections.abc import Collection, Iterator
from typing import Any

from practicum.scenario.common import BROWSER_FIELDS
from practicum.support.errors import InvalidFile, Problem, did_you_mean
from practicum.support.files import is_contained
from practicum.support.shapes import is_curly_quoted
from practicum.support.yaml_document import Node, line_of

Place = tuple[str | int, ...]
Data = dict[str, Any]

_RESERVED_FILES = {"evaluation.md", "evidence.jsonl", "test-summary.md", "submission-manifest.json"}


class Findings:
    def __init__(self, document: Node, file: str, errors: list[Problem]) -> None:
        self.document = document
        self.file = file
        self.errors = errors
        self.warnings: list[Problem] = []

    def line(self, place: Place) -> int | None:
        return line_of(self.document, *place)

    def error(self, place: Place, message: str, fix: str = "") -> None:
        self.errors.append(Problem(self.file, self.line(place), message, fix))

    def warn(self, place: Place, message: str, fix: str = "") -> None:
        self.warnings.append(Problem(self.file, self.line(place), message, fix))

    def raise_errors(self) -> None:
        if self.errors:
            raise InvalidFile(self.errors)

    def refer(self, place: Place, name: str | None, known: Collection[str], noun: str) -> bool:
        """Whether `name` is given and known. Reports it if it is given and unknown."""
        if name is not None and name not in known:
            # Suggestions compare with every known name, which is slow for thousands of errors.
            close = did_you_mean(name, known) if len(self.errors) < 20 else ""
            self.error(
                place, f"There is no {noun} named '{name}'.", close or "Define or rename it."
            )
        return name in known

    def once(self, place: Place, value: Any, seen: dict[Any, Place], noun: str) -> None:
        if value in seen:
            message = f"The {noun} '{value}' is also used on line {self.line(seen[value])}."
            self.error(place, message, "Give each its own.")
        elif value is not None:
            seen[value] = place


def each(data: Data, key: str, place: Place) -> Iterator[tuple[Place, Data]]:
    """The mappings in the list `data[key]`, each with its place in the file."""
    for index, item in enumerate(data.get(key) or ()):
        if isinstance(item, dict):
            yield (*place, key, index), item


def check_phrases(found: Findings, place: Place, data: Data, *keys: str) -> None:
    for key in keys:
        value = data.get(key)
        for phrase in value if isinstance(value, list) else [value]:
            if isinstance(phrase, str) and is_curly_quoted(phrase):
                message = f"The curly quotes in {phrase} count as part of the phrase."
                found.warn((*place, key), message, "Use straight quotes.")


def check_artifacts(found: Findings, place: Place, expect: Data, key: str) -> None:
    for at, rule in each(expect, key, place):
        if not is_contained(rule.get("path", "")):
            message = "This path leaves the lab's logs folder, so the check can never pass."
            found.warn((*at, "path"), message, "Use a relative path without '..'.")
        check_phrases(found, at, rule, "contains", "not_contains")
        if rule.get("format") == "jsonl":
            continue
        for name in ("record_matches", "record_counts"):
            if name in rule:
                found.error((*at, name), "This needs records.", "Add `format: jsonl`.")
        for name in ("minimum_records", "required_keys"):
            if rule.get(name):
                found.warn((*at, name), f"'{name}' can never pass on text.", "Add `format: jsonl`.")


def check_submitted_files(found: Findings, place: Place, names: list[str | None]) -> None:
    seen: dict[Any, Place] = {}
    for index, name in enumerate(names):
        at, folded = (*place, index), (name or "?").casefold()
        found.once(at, name and folded, seen, "file")
        if {"", ".", ".."} & set(folded.split("/")):
            found.error(at, f"'{name}' has an empty, '.' or '..' part.", "Use a plain path.")
        elif folded in _RESERVED_FILES:
            found.error(at, f"'{name}' is a file that every ZIP already has.", "Rename it.")
        elif folded.startswith("editing-history/"):
            found.warn(at, "editing-history/ is kept for recordings.", "Use another folder.")


def check_browser(found: Findings, key: str, browser: Data) -> None:
    if not is_contained(browser.get("client_directory", "")):
        message = "The client folder must be inside the workspace."
        found.error((key, "client_directory"), message, "Use a relative path without '..'.")
    ids: set[str | None] = set()
    for place, case in each(browser, "cases", (key,)):
        if case.get("id") in ids - {None}:
            found.warn(place, f"Two cases have the id '{case['id']}'.", "Give each its own.")
        ids.add(case.get("id"))
        steps = list(each(case, "steps", place))
        if steps and not any("assert" in step for _, step in steps):
            found.warn(place, "This case asserts nothing.", "Add an `assert` step.")
        for at, step in steps:
            _check_browser_step(found, at, step)


def _check_browser_step(found: Findings, place: Place, step: Data) -> None:
    if ("action" in step) == ("assert" in step):
        found.error(place, "A browser step needs one valid `action` or `assert`.")
        return
    kind = step.get("action") or step["assert"]
    allowed = {"action", "assert", *BROWSER_FIELDS[kind]}
    allowed |= {"requirement_id", "required"} if "assert" in step else set()
    allowed |= {"filename_contains", "contains"} if kind == "download" else set()
    for name in BROWSER_FIELDS[kind]:
        if name not in step:
            found.error(place, f"'{kind}' needs a valid '{name}'.", f"Add `{name}: ...`.")
    for name in step.keys() - allowed:
        found.error((*place, name), f"'{kind}' takes no '{name}'.", "Remove it.")
