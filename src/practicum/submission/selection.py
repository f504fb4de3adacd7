"""Which of a lab's steps a run covers, and with what program."""

from pathlib import Path

from practicum.grading.results import Mode, StepResult
from practicum.scenario import SUFFIXES
from practicum.scenario.graph import Scenario, Step
from practicum.support.errors import PracticumError, did_you_mean
from practicum.support.litter import any_name_of, is_litter
from practicum.version import __version__
from practicum.workspace.paths import NOTEBOOK, Lab, Workspace


def check_suitable(scenario: Scenario, lab: Lab, steps: list[Step]) -> None:
    suite = scenario.suite
    if suite.lab_id and suite.lab_id.casefold() != lab.id.casefold():
        message = f"This scenario is for {suite.lab_id}, but it is in labs/{lab.id}."
        raise PracticumError(message, f"Move it to labs/{suite.lab_id.lower()}/.")
    if suite.minimum_version:
        from packaging.version import Version

        if Version(__version__) < Version(suite.minimum_version):
            message = f"This lab needs Practicum {suite.minimum_version}; this is {__version__}."
            raise PracticumError(message, "Install the newer version.")
    if not steps:
        fix = "Give a step a `user` line, or in version 1 give a transition an `option`."
        raise PracticumError("This scenario has no steps to grade.", fix)


def choose_harness(workspace: Workspace, scenario: Scenario, typed: str | None) -> Path | None:
    if typed is None:
        if not scenario.suite.requires_harness:
            return None
        if (named := scenario.suite.entry) and named in scenario.suite.provided:
            return workspace.project / named  # which the run puts there
        if not (entry := workspace.entry(scenario.suite.entry)).exists():
            raise _no_harness(workspace, entry, scenario.suite.is_only_a_server)
        typed = workspace.relative(entry)
    path = workspace.locate(typed)
    if path.suffix.lower() not in (".py", NOTEBOOK) or not path.is_file():
        fix = "Name a .py or .ipynb file with --harness."
        raise PracticumError(f"{typed} is not a Python file.", fix)
    return path


def _no_harness(workspace: Workspace, entry: Path, is_server: bool) -> PracticumError:
    """It has often been written, and saved as .py.txt, or in the folder above."""
    message = f"This lab needs {workspace.relative(entry)}, which does not exist yet."
    alike = any_name_of([entry.stem.replace("_", "?") + "*"])
    folders = (workspace.project, workspace.root, *(lab.folder for lab in workspace.labs()))
    for folder in folders:
        for path in sorted(folder.glob("*.*")):
            if alike.match(path.name) and not is_litter(path.name) and path.suffix not in SUFFIXES:
                fix = f"If {workspace.relative(path)} is your harness, save it under that name."
                return PracticumError(message, fix)
    if is_server:
        return PracticumError(message, "Write your MCP server in it, as the handout says.")
    return PracticumError(message, "Write run_harness(context) in it; project/README.md shows how.")


def select_steps(
    steps: list[Step], earlier: dict[str, StepResult], case: str | None, only_failed: bool
) -> tuple[Mode, list[Step]]:
    if case is not None:
        return "single-case", [_find_case(steps, case)]
    if only_failed:
        passed = {name for name, result in earlier.items() if result.status == "passed"}
        return "continued", [step for step in steps if step.id not in passed]
    return "full", steps


def _find_case(steps: list[Step], case: str) -> Step:
    def short_name(step: Step) -> str:
        return step.case.id if step.case else step.option.id

    by_id = [step for step in steps if step.id == case]
    found = by_id or [step for step in steps if short_name(step) == case]
    if len(found) == 1:
        return found[0]
    names = [step.id for step in found or steps]
    listed = f"Choose from: {', '.join(names[:30])}."
    if found:
        raise PracticumError(f"Several steps have the option '{case}'.", listed)
    raise PracticumError(f"There is no step named '{case}'.", did_you_mean(case, names) or listed)
