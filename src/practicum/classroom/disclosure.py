"""What a student may be told of a graded run, when the lab has hidden steps.

Once student code has been given a hidden prompt, it can repeat it in anything: a later request,
its output, an exception, a file. So from then on nothing that it wrote is shown. The same
holds once the model has written it a summary with a fact that only a hidden step asks for.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from practicum.chat.text import normalise
from practicum.engine.check import CheckResult
from practicum.grading.conductors import Conductor
from practicum.grading.plan import Step
from practicum.grading.results import StepResult
from practicum.runner.results import ProcessResult

#: Checks that look at the whole process, and not at the requests of one step.
_OF_THE_PROCESS = ("artifact.", "log.", "record", "harness.status", "(crash)", "(stopped)")
#: A reply is shortened for showing, so only its start is compared with the script.
_COMPARED = 1000
_WITHHELD = (
    "Some details are left out, because they could show a hidden step. "
    "Testing on your own copy of the lab shows them all."
)


class Disclosure:
    """Tell it of each process as that ends, and then of that process's results."""

    def __init__(self, steps: Sequence[Step], *, prompts_come_at_once: bool) -> None:
        self._steps = {step.id: step for step in steps}
        self._at_once = prompts_come_at_once
        self._revealed = False
        #: Steps whose requests were all sent before anything hidden was given out.
        self._before: set[str] = set()
        #: Each result; whether its process saw anything hidden; whether it came before that.
        self._results: list[tuple[StepResult, bool, bool]] = []

    def saw(self, conductor: Conductor, process: ProcessResult) -> None:
        given = conductor.steps if self._at_once else conductor.steps[: conductor.index + 1]
        self._before = set()
        for step in given:
            self._revealed |= step.hidden
            if not (self._revealed or self._at_once):
                self._before.add(step.id)

    def add(self, result: StepResult) -> None:
        self._results.append(
            (result, self._revealed, not self._revealed or result.id in self._before)
        )

    def shown(self) -> list[StepResult]:
        """In the lab's order, once every result has been added."""
        by_id = {result.id: result for result in self._visible()}
        numbers = {name: n for n, name in enumerate((k for k in self._steps if k not in by_id), 1)}
        results = {result.id: result for result, _, _ in self._results}
        return [
            by_id.get(name) or _points_only(results[name], numbers[name]) for name in self._steps
        ]

    def _visible(self) -> Iterator[StepResult]:
        visible = [entry for entry in self._results if not entry[0].hidden]
        told = [self._was_told_a_hidden_fact(result) for result, _, _ in visible]
        first_told = told.index(True) if any(told) else len(told)
        for at, (result, revealed, early) in enumerate(visible):
            result = replace(result, failure_artifacts=[])
            if self._steps[result.id].browser is None and (revealed or any(told)):
                result = _without_its_words(result, early=early and at < first_told)
            yield result

    def _was_told_a_hidden_fact(self, result: StepResult) -> bool:
        steps = self._steps.values()
        facts = {normalise(fact) for step in steps if step.hidden for fact in step.expect.keeps}
        facts -= {
            normalise(fact) for step in steps if not step.hidden for fact in step.expect.keeps
        }
        scripted = {item.reply.text[:_COMPARED] for item in self._steps[result.id].script}
        replies = (exchange.reply.content for exchange in result.conversation if exchange.reply)
        said = normalise(" ".join(text for text in replies if text[:_COMPARED] not in scripted))
        # Of many exchanges, those in the middle are not kept, so they cannot be looked at.
        has_gap = bool(result.conversation) and result.conversation[-1].number > len(
            result.conversation
        )
        return any(has_gap or fact in said for fact in facts)


def _points_only(result: StepResult, number: int) -> StepResult:
    return StepResult(
        id=f"hidden-{number}",
        title="A hidden step",
        scored=result.scored,
        status=result.status,
        score=result.score,
        possible=result.possible,
        hidden=True,
    )


def _without_its_words(result: StepResult, *, early: bool) -> StepResult:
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
