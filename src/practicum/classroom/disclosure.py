"""What a student may be told of a graded run, when the lab has hidden steps.

Once student code has been given a hidden prompt, it can repeat it in anything: a later request,
its output, an exception, a file. So from then on nothing that it wrote is shown.
"""

from msgspec.structs import replace

from practicum.engine.check import CheckResult
from practicum.grading.conductors import Conductor
from practicum.grading.results import StepResult
from practicum.runner.results import ProcessResult

#: Checks that look at the whole process, and not at the requests of one step.
_OF_THE_PROCESS = ("artifact.", "log.", "record", "harness.status", "(crash)", "(stopped)")
_WITHHELD = (
    "Some details are left out, because they could show a hidden step. "
    "Testing on your own copy of the lab shows them all."
)


class Disclosure:
    """Tell it of each process as that ends, and then ask it about that process's steps."""

    def __init__(self, *, prompts_come_at_once: bool) -> None:
        self._at_once = prompts_come_at_once
        self._revealed = False
        #: Steps whose requests were all sent before anything hidden was given out.
        self._before: set[str] = set()
        self._hidden = 0

    def saw(self, conductor: Conductor, sitting: ProcessResult) -> None:
        given = conductor.steps if self._at_once else conductor.steps[: conductor.index + 1]
        self._before = set()
        for step in given:
            self._revealed |= step.hidden
            if not (self._revealed or self._at_once):
                self._before.add(step.id)

    def shown(self, result: StepResult, *, in_browser: bool = False) -> StepResult:
        if result.hidden:
            self._hidden += 1
            return StepResult(
                id=f"hidden-{self._hidden}",
                title="A hidden step",
                scored=result.scored,
                status=result.status,
                score=result.score,
                possible=result.possible,
                hidden=True,
            )
        result = replace(result, failure_artifacts=[])
        if in_browser or not self._revealed:
            return result
        early = result.id in self._before

        def bare(check: CheckResult) -> CheckResult:
            if early and not check.id.startswith(_OF_THE_PROCESS):
                return check
            return replace(check, expected=None, actual=None, message="")

        return replace(
            result,
            checks=[*map(bare, result.checks)],
            causes=[*map(bare, result.causes)],
            worker=None,
            conversation=result.conversation if early else [],
            warnings=[_WITHHELD] * (result.status == "failed" and not early),
        )
