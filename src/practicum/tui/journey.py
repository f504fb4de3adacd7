"""How far a student is with a lab, as a list of stages. It reads files and changes none."""

from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from practicum.grading.results import RunRecord
from practicum.scenario.graph import Scenario, Suite
from practicum.scenario.load import load_scenario
from practicum.submission.evaluation import count_answers
from practicum.submission.readiness import changed_inputs, packageable_run
from practicum.submission.state import load_record
from practicum.support.errors import PracticumError
from practicum.support.files import read_text
from practicum.tui.changes import Stamps, stamps
from practicum.workspace.inputs import MAX_FILE_BYTES
from practicum.workspace.paths import GUIDE_LAB, Lab, Workspace

HANDOUT = "handout.md"

#: An `optional` stage is not done, and no longer worth pointing to.
Standing = Literal["done", "to do", "attention", "optional"]


class Stage(NamedTuple):
    title: str
    standing: Standing
    #: A few words on how it stands.
    fact: str
    advice: str
    #: What Enter does: one of the app's actions, and its label.
    action: str
    verb: str


class Journey(NamedTuple):
    title: str
    stages: list[Stage]

    @property
    def next(self) -> int:
        waiting = (n for n, s in enumerate(self.stages) if s.standing in ("to do", "attention"))
        return next(waiting, 0)


def journey_inputs(workspace: Workspace, lab: Lab) -> Stamps:
    """While these stay the same, so does the journey."""
    return stamps(workspace, [lab.state_file, lab.session_evidence, *lab.folder.glob("*.*")])


def trace_journey(workspace: Workspace, lab: Lab, handout_read: bool = False) -> Journey:
    try:
        path = workspace.checked(lab.scenario_file())
        scenario = load_scenario(path, name=workspace.relative(path))
    except PracticumError as error:
        return Journey("", [_missing(lab, error)])
    record = load_record(lab)
    is_current = record is not None and _is_current(workspace, path, record)
    tests = _tests(workspace, lab, record, is_current)
    stages = _handout(lab, handout_read, record)
    if not scenario.suite.is_only_a_server:
        stages.append(_conversation(lab, scenario, record))
    if scenario.suite.requires_harness:
        stages.append(_harness(workspace, scenario.suite, record, tests))
    stages += [tests, _questions(workspace, lab), *_handing_in(workspace, lab, is_current)]
    return Journey(scenario.suite.title, stages)


def lab_summary(workspace: Workspace, lab: Lab) -> tuple[str, str]:
    """Its title and its last score, either of which may be empty."""
    if not lab.scenario_files():
        return "", ""
    record = load_record(lab)
    score = _points(record) if record and record.mode != "running" else ""
    try:
        return load_scenario(workspace.checked(lab.scenario_file())).suite.title, score
    except PracticumError:
        return "Cannot be read", score


def _points(record: RunRecord) -> str:
    score = record.score
    return f"{score.earned:.2f} / {score.possible + score.ungraded:.2f}"


def _missing(lab: Lab, error: PracticumError) -> Stage:
    if lab.scenario_files():
        advice = f"{error}\n\nIf you did not change this file, ask your instructor for a new copy."
        return Stage("Fix the lab's file", "attention", "cannot be read", advice, "", "")
    advice = (
        "Add it from the ZIP that your instructor gave you, or from the ready course. "
        f"If you were given a single scenario file, copy it into `labs/{lab.id}`."
    )
    return Stage("Add this lab", "to do", "not here yet", advice, "add_lab", "Add it")


def _introductory(done: bool, record: RunRecord | None) -> Standing:
    return "done" if done else "optional" if record else "to do"


def _handout(lab: Lab, read: bool, record: RunRecord | None) -> list[Stage]:
    stage = partial(Stage, "Read the handout")
    advice = "It says what this lab is about, and what your program must do."
    if (lab.folder / HANDOUT).is_file():
        standing: Standing = "done" if read or record else "to do"
        advice += " `h` opens it again from any screen."
        return [stage(standing, f"labs/{lab.id}/{HANDOUT}", advice, "handout", "Read it")]
    advice += " Open it from your file manager."
    others = sorted(lab.folder.glob("handout.*"))[:1]
    return [stage("optional", f"labs/{lab.id}/{path.name}", advice, "", "") for path in others]


def _conversation(lab: Lab, scenario: Scenario, record: RunRecord | None) -> Stage:
    standing = _introductory(any(lab.session_evidence.glob("sim-*.jsonl")), record)
    if lab.id == GUIDE_LAB:
        title, fact = "Take the tour", "about two minutes"
        advice = (
            "Welcome. Talk with the simulated model, and learn how the labs work. "
            "You choose what to say from a menu, so nothing can go wrong."
        )
    else:
        title, fact = "Try the conversation", f"with {scenario.model}"
        advice = "Play the user, and see the prompts that the tests will hand to your program."
    return Stage(title, standing, fact, advice, "show('workbench')", "Start")


def _harness(workspace: Workspace, suite: Suite, record: RunRecord | None, tests: Stage) -> Stage:
    stage = partial(Stage, f"Write your {'server' if suite.is_only_a_server else 'harness'}")
    name = workspace.relative(entry := workspace.entry(suite.entry))
    if suite.is_only_a_server and not entry.is_file():
        advice = f"In your editor, create `{name}`. The handout says which tools it must offer."
        return stage("to do", "not there yet", advice, "", "")
    if not entry.is_file():
        advice = (
            f"In your editor, create `{name}`. Its function `run_harness(context)` "
            "takes each prompt and sends it to the model. You can leave this window open."
        )
        return stage("to do", "not there yet", advice, "example", "See an example")
    advice = (
        f"Open `{name}` in your editor, and add what this lab asks for. "
        "Test as you go: a failed step tells you what is still missing. `F8` lets you talk to it."
    )
    standing = _introductory(tests.standing == "done", record)
    return stage(standing, name, advice, "test", "Run the tests")


def _is_current(workspace: Workspace, scenario: Path, record: RunRecord) -> bool:
    is_this_file = workspace.relative(scenario) == record.scenario_path
    try:
        return is_this_file and not changed_inputs(workspace, record)
    except PracticumError:
        return False


def _tests(workspace: Workspace, lab: Lab, record: RunRecord | None, is_current: bool) -> Stage:
    def stage(standing: Standing, fact: str, advice: str, read: bool = False) -> Stage:
        action, verb = ("show('tests')", "See the results") if read else ("test", "Run the tests")
        return Stage("Pass the tests", standing, fact, advice, action, verb)

    if record is None:
        advice = "They run on this computer, and you can run them as often as you like."
        if lab.id == GUIDE_LAB:
            advice = f"This lab needs no code, so its tests should pass at once. {advice}"
        return stage("to do", "not run yet", advice)
    if record.mode == "running":
        return stage("to do", "last run unfinished", "The last run has not reached its end.")
    score = _points(record)
    if not is_current:
        advice = "Your files have changed since the last run. See how they do now."
        return stage("to do", f"{score}, before your edits", advice)
    fact = f"{score}, {'full' if record.mode == 'full' else 'partial'} run"
    if unpassed := sum(step.status in ("failed", "error") for step in record.steps.values()):
        advice = (
            f"{unpassed} of {len(record.steps)} steps did not pass. Each one says what was "
            "expected, what your program did and what to try."
        )
        if record.submission_ready:
            advice += " Out of time? `z` makes the ZIP with the marks that you have."
        return stage("attention", fact, advice, read=True)
    try:
        packageable_run(workspace, lab)
    except PracticumError as error:
        return stage("to do", fact, f"{error.message} The ZIP needs one more full run.")
    return stage("done", fact, "Every step passed.", read=True)


def _questions(workspace: Workspace, lab: Lab) -> Stage:
    try:
        text = read_text(workspace.checked(lab.evaluation), MAX_FILE_BYTES)
    except PracticumError as error:
        advice = f"{error.message} `practicum init` puts back a missing file."
        return Stage("Answer the questions", "attention", "cannot be read", advice, "", "")
    answered, asked = count_answers(text)
    advice = (
        f"Write under each question in `{workspace.relative(lab.evaluation)}`, here or in your "
        "own editor. It goes into your ZIP, and the tests do not mark it."
    )
    standing: Standing = "done" if answered == asked else "to do"
    fact = f"{answered} of {asked} answered"
    return Stage("Answer the questions", standing, fact, advice, "answer", "Write here")


def _handing_in(workspace: Workspace, lab: Lab, is_current: bool) -> list[Stage]:
    def written(path: Path) -> int:
        return path.lstat().st_mtime_ns if path.exists() else 0

    newest = max(lab.folder.glob(f"{lab.id}-*-submission.zip"), key=written, default=None)
    advice = "It holds your results and your answers. You will be asked for your name."
    making = Stage("Make the ZIP", "to do", "not made yet", advice, "package", "Make it")
    if newest is None:
        return [making]
    fresh = written(newest) >= max(written(lab.state_file), written(lab.evaluation))
    if not (fresh and is_current):
        return [making._replace(fact="older than your latest work")]
    shown = workspace.relative(newest)
    advice = f"Upload this file where your instructor asks for it:\n\n`{shown}`"
    return [
        making._replace(standing="done", fact=newest.name, verb="Make it again"),
        Stage("Upload it", "to do", "on your course's site", advice, "labs", "Choose the next lab"),
    ]
