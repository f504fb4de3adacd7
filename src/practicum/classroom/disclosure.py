"""What a student may be told of a graded run, when the lab has hidden steps.

Once student code has been given a hidden prompt, it can repeat it in anything: a later request,
its output, an exception, a file. So from then on nothing that it wrote is shown. The same holds
once the model has written it a summary with a fact that only a hidden step asks for, and from the
start in a lab with hidden data.
"""

from msgspec.structs import replace

from practicum.grading.checks.result import CheckResult
from practicum.grading.outcomes import Outcome
from practicum.grading.results import StepResult, Totals
from practicum.grading.trace import StepTrace, Trace, split
from practicum.scenario.graph import Scenario
from practicum.scenario.hidden import hidden_data
from practicum.scenario.match import text_of

#: Checks that look at the whole process, and not at the requests of one step. None is a cause.
_OF_THE_PROCESS = ("artifacts", "log", "events", "status", None)
_WITHHELD = (
    "Some details are left out, because they could show a hidden step. "
    "Testing on your own copy of the lab shows them all."
)


class Disclosure:
    """Tell it of each process as that ends, and then ask it about the steps."""

    def __init__(self, scenario: Scenario) -> None:
        self._hidden_steps = {step.id for step in scenario.graded_steps if step.hidden}
        public = {fact for step in scenario.steps if not step.hidden for fact in step.facts}
        self._hidden_facts = [fact for fact in scenario.facts if fact not in public]
        #: For each process that may have seen something hidden, the steps that were over by then.
        self._early: dict[Trace, set[str]] = {}
        self._hidden = 0
        self._has_hidden_data = bool(hidden_data(scenario))

    def saw(self, trace: Trace) -> None:
        parts = split(trace)[: None if trace.prompts_at_once else trace.reached]
        is_hidden_case = trace.server and trace.server.step in self._hidden_steps
        knows = self._early or self._has_hidden_data or is_hidden_case
        first = 0 if knows else next((p.index for p in parts if self._reveals(p)), None)
        if first is not None:
            over = [] if trace.prompts_at_once else trace.steps[:first]
            self._early[trace] = {step.id for step in over}

    def _reveals(self, part: StepTrace) -> bool:
        answers = (item.answer for item in part.exchanges if item.answer and not item.thread)
        said = text_of([answer.reply.as_message() for answer in answers])
        is_hidden = part.whole.steps[part.index].id in self._hidden_steps
        return is_hidden or any(fact.found_in(said) for fact in self._hidden_facts)

    def shown(self, outcome: Outcome) -> StepResult:
        result = outcome.result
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
        if outcome.trace is None or outcome.trace not in self._early:
            return result
        early = result.id in self._early[outcome.trace]

        def bare(check: CheckResult) -> CheckResult:
            if early and check.kind not in _OF_THE_PROCESS:
                return check
            return replace(check, expected=None, actual=None, message="")

        return replace(
            result,
            checks=[*map(bare, result.checks)],
            causes=[*map(bare, result.causes)],
            worker=None,
            conversation=result.conversation if early else [],
            calls=result.calls if early else [],
            totals=result.totals if early else Totals(),
            printed=result.printed if early else "",
            warnings=[_WITHHELD] * (result.status == "failed" and not early),
        )
