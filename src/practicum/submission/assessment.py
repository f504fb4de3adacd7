"""`practicum test`: grades a lab in a workspace, and keeps the results."""

from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from practicum.chat.text import normalise
from practicum.grading.extras import check_extras
from practicum.grading.grade import grade
from practicum.grading.outcomes import Outcome, Run, new_attempt_id
from practicum.grading.plan import plan
from practicum.grading.results import RunRecord, StepResult, unmarked
from practicum.runner.environment import RunEnvironment
from practicum.runner.files import FileWatch
from practicum.runner.programs import Submission, program_for
from practicum.runner.python import choose_python
from practicum.scenario.graph import Step
from practicum.scenario.load import load_scenario
from practicum.submission import result_files
from practicum.submission.log_recovery import recover_logs
from practicum.submission.review.notes import CodeReview
from practicum.submission.selection import check_suitable, choose_harness, select_steps
from practicum.submission.state import holding, load_record, logs_to_hand_in, save_record
from practicum.support.errors import PracticumError
from practicum.support.files import read_text
from practicum.version import __version__
from practicum.workspace.inputs import MAX_FILE_BYTES, file_digest, hash_inputs
from practicum.workspace.paths import INSTRUCTIONS, Workspace, entry_names
from practicum.workspace.provided import put_back
from practicum.workspace.questions import ask_questions

if TYPE_CHECKING:
    from practicum.grading.trace import Trace


class TestOptions(NamedTuple):
    harness: str | None = None
    only_failed: bool = False
    case: str | None = None
    timeout: float | None = None
    python: str | None = None
    seed: int | None = None
    #: The run has no time limits, so it cannot be handed in.
    debug: bool = False


class Assessment:
    """Making one checks that the run can start, and raises PracticumError if it cannot."""

    def __init__(
        self,
        workspace: Workspace,
        scenario: str | None,
        options: TestOptions,
        open_environment: Callable[[Submission, str], RunEnvironment] = RunEnvironment,
    ) -> None:
        self._open_environment = open_environment
        self.workspace = workspace
        self.options = options
        self.lab, self.path = workspace.scenario(scenario)
        self._file_digest = file_digest(self.path.read_bytes())
        self.scenario = load_scenario(self.path, options.seed, workspace.relative(self.path))
        self.steps = plan(self.scenario)
        check_suitable(self.scenario, self.lab, self.steps)
        check_extras(self.scenario)
        harness = choose_harness(workspace, self.scenario, options.harness)
        self.submission = Submission(
            workspace.root,
            program_for(harness, self.scenario.suite.command),
            choose_python(options.python, workspace.root),
            workspace.checked(self.lab.logs),
            workspace.checked(self.lab.results),
        )
        self._review = harness and CodeReview(harness, self.scenario.tool_names)
        earlier = load_record(self.lab)
        same = earlier and earlier.scenario_digest == self.scenario.digest
        comparable = earlier and same and earlier.seed in (None, self.scenario.seed)
        self._earlier = earlier.steps if earlier and comparable else {}
        self.mode, self.selected = select_steps(
            self.steps, self._earlier, options.case, options.only_failed
        )

    def run(
        self,
        on_start: Callable[[Step], None] = lambda step: None,
        on_result: Callable[[StepResult], None] = lambda result: None,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> RunRecord:
        """To cancel, raise from `checkpoint`. The old report is then left marked as stale."""
        with holding(self.lab):
            record = self._begin()
            watch = FileWatch(self.lab.logs, logs_to_hand_in(record))
            timeout = self.options.timeout or self.scenario.suite.timeout_seconds
            traces: list[Trace] = []
            run = Run(record.attempt_id, timeout, on_start, checkpoint, traces.append)
            outcomes: dict[str, Outcome] = {}
            graded = grade(
                self.scenario, self.selected, self.submission, run, self._open_environment
            )
            with closing(graded):
                for outcome in graded:
                    outcomes[outcome.result.id] = outcome
                    on_result(self._annotated(outcome.result, record))
            record.submission_digests = {
                name: file_digest(change.after)
                for name, change in watch.changes().items()
                if change.written and change.after is not None
            }
            result_files.write_traces(self.lab, record, self.scenario, traces)
            self._conclude(record, outcomes)
        return record

    def succeeded(self, record: RunRecord) -> bool:
        judged = self.selected if self.mode == "single-case" else self.steps
        return all(record.steps[step.id].status == "passed" for step in judged)

    def _inputs(self) -> dict[str, str]:
        harness = [self.submission.harness] if self.submission.harness else []
        return {"package_version": __version__} | hash_inputs(self.workspace, self.path, harness)

    def _begin(self) -> RunRecord:
        restored = put_back(self.lab, self.scenario.suite.provided)
        ask_questions(self.lab, self.scenario.suite)
        scenario, harness, inputs = self.scenario, self.submission.harness, self._inputs()
        harness_name = self.workspace.relative(harness) if harness else None
        record = RunRecord(
            attempt_id=new_attempt_id(),
            mode="running",
            package_version=__version__,
            lab_id=self.lab.id,
            suite_title=scenario.suite.title,
            scenario_id=scenario.id,
            scenario_version=scenario.version,
            scenario_digest=scenario.digest,
            scenario_file_digest=self._file_digest,
            scenario_path=self.workspace.relative(self.path),
            seed=scenario.seed,
            harness_name=harness_name,
            harness_digest=f"sha256:{inputs[harness_name]}" if harness_name else None,
            assessment_inputs=inputs,
            submission_artifacts=list(scenario.suite.submission_artifacts),
            submit_source=scenario.suite.submit_source,
            hidden_points=scenario.suite.hidden_points,
            warnings=restored.notes(self.workspace) + self._passed_over(),
            conversation_log_required=any(step.expect.log for step in self.steps),
            steps=self._earlier,
        )
        save_record(self.lab, record)
        result_files.mark_stale(self.lab)
        record.recovered_logs = list(recover_logs(self.lab, self.steps))
        return record

    def _passed_over(self) -> list[str]:
        """A lab's starter would otherwise hide a notebook that was written in its place."""
        if self.options.harness or not (harness := self.submission.harness):
            return []
        used, *others = entry_names(self.workspace.relative(harness))
        return [
            f"{used} was tested, and {other} was not. If your work is in {other}, delete or "
            f"rename {used}. Your instructor's run chooses in the same way."
            for other in others
            if (self.workspace.root / other).exists()
        ]

    def _annotated(self, result: StepResult, record: RunRecord) -> StepResult:
        result.attempt_id, result.assessment_inputs = record.attempt_id, record.assessment_inputs
        failed = (check for check in result.checks if not check.passed)
        unsent = {check.expected for check in failed if check.kind == "system"}
        step = next(step for step in self.steps if step.id == result.id)
        wanted = [phrase for phrase in step.expect.system_phrases if str(phrase) in unsent]
        if result.status == "failed" and self._review:
            self._review.explain(result)
        instructions = self.workspace.root / INSTRUCTIONS
        if wanted and instructions.is_file():
            text = normalise(read_text(instructions, MAX_FILE_BYTES))
            result.warnings += [
                f"{INSTRUCTIONS} does not hold {phrase.quoted}, which this lab needs. Add it."
                for phrase in wanted
                if not phrase.found_in(text)
            ]
        return result

    def _conclude(self, record: RunRecord, outcomes: dict[str, Outcome]) -> None:
        def result_of(step: Step) -> StepResult:
            if step.id in outcomes:
                return outcomes[step.id].result
            kept = self._earlier.get(step.id)
            if kept and kept.status != "not_run":
                return replace(kept, carried_forward=True)
            return unmarked(step, "not_run")

        record.steps = {step.id: result_of(step) for step in self.steps}
        record.mode, record.generated_at = self.mode, datetime.now(UTC).isoformat()
        changed = _changed(record.assessment_inputs, self._inputs)
        if file_digest(self.path.read_bytes()) != self._file_digest:
            changed = changed or record.scenario_path
        if changed:
            record.warnings.append(
                f"{changed} changed during the run, so it cannot be packaged. If your harness "
                "writes there, write under context.artifacts_directory instead."
            )
        if self.options.debug:
            record.warnings.append("Before you package your work, test it once without --debug.")
        is_whole = self.mode == "full" and record.score.complete
        record.submission_ready = is_whole and not (changed or self.options.debug)
        result_files.write_results(self.lab, record, outcomes)
        save_record(self.lab, record)


def _changed(before: dict[str, str], look: Callable[[], dict[str, str]]) -> str | None:
    try:
        after = look()
    except PracticumError:
        return "project/"
    return next((name for name in before | after if before.get(name) != after.get(name)), None)
