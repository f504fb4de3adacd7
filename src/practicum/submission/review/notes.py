"""Adds what the code shows to a failed step's feedback. It never changes a mark."""

import ast
import warnings
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from practicum.grading.checks.result import CheckResult
from practicum.grading.checks.slips import IN_A_CRASH, PASSED_WHOLE, UNPARSED
from practicum.grading.results import StepResult
from practicum.harness.notebook import as_python, code_cells
from practicum.runner.files import read_regular
from practicum.runner.imports import MAX_SOURCE_BYTES
from practicum.submission.review import arguments, patterns
from practicum.workspace.inputs import MAX_FILE_BYTES
from practicum.workspace.paths import NOTEBOOK

#: In the other formats, a call's arguments are an object already.
_SENT_AS_TEXT = ("chat;", "responses;")
_MAX_NOTES = 3
#: A notebook's cells make one tree, in which cell 3 begins after line 3,000,000.
_CELL = 1_000_000


class CodeReview:
    def __init__(self, harness: Path, tools: frozenset[str]) -> None:
        self._harness, self._tools = harness, tools
        self._has_remarked = False

    def explain(self, failed: StepResult) -> None:
        """General remarks go to the first failed step only."""
        with suppress(SyntaxError, ValueError, RecursionError):
            self._explain_arguments(failed)
            if not self._has_remarked:
                self._has_remarked = True
                failed.warnings += [
                    f"Look at {self._place(line)}. {words}"
                    for line, words in patterns.suspects(self._tree, failed)[:_MAX_NOTES]
                ]

    def _explain_arguments(self, result: StepResult) -> None:
        calls = (item for item in result.conversation if item.reply and item.reply.note)
        if not any(item.settings.startswith(_SENT_AS_TEXT) for item in calls):
            return
        if not (failures := _may_be_about_arguments(result)):
            return
        for slip, find in (
            (UNPARSED, arguments.left_unparsed),
            (PASSED_WHOLE, arguments.passed_whole),
        ):
            if line := find(self._tree, self._tools):
                for failure in failures:
                    slip.explain(failure)
                    failure.hint += f" See {self._place(line)}."
                return

    @cached_property
    def _tree(self) -> ast.Module:
        content = read_regular(self._harness, MAX_FILE_BYTES) or b""
        parts: dict[int, str | bytes] = {0: content}
        if self._harness.suffix.lower() == NOTEBOOK:
            parts = {cell.number: as_python(cell.source) for cell in code_cells(content, "")}
        whole = ast.Module([], [])
        if sum(map(len, parts.values())) <= MAX_SOURCE_BYTES:
            with warnings.catch_warnings(action="ignore"):
                for number, source in parts.items():
                    whole.body += ast.increment_lineno(ast.parse(source), number * _CELL).body
        return whole

    def _place(self, line: int) -> str:
        cell, line = divmod(line, _CELL)
        return f"line {line} of {f'cell {cell} in ' * bool(cell)}{self._harness.name}"


def _may_be_about_arguments(result: StepResult) -> list[CheckResult]:
    failures = [root for root, _ in result.failures() if root.misconception == "hard-codes-result"]
    if result.worker and result.worker.error_type in ("TypeError", "AttributeError"):
        vaguer = ("", IN_A_CRASH["text-with-key"].name)
        failures += [cause for cause in result.causes if cause.slip in vaguer]
    return failures
