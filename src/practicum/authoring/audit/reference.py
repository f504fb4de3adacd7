"""What the reference did on one seed, ready to be edited."""

from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.documents import Documents
from practicum.authoring.audit.edits import StepContext, leaving_out
from practicum.grading.judge import judge
from practicum.grading.stand_ins import step_played
from practicum.grading.trace import StepTrace, Trace, split
from practicum.scenario.graph import Scenario
from practicum.simulator.exchange import Exchange


class ReferenceRun(NamedTuple):
    scenario: Scenario
    #: For each step, the trace that it was marked on.
    traces: dict[str, Trace]

    @property
    def has_harness(self) -> bool:
        """A lab of browser or server cases alone has no requests to edit."""
        return any(trace.by_harness and trace.exchanges for trace in self.traces.values())

    def steps(self, practice: "ReferenceRun") -> list[tuple[StepTrace, StepContext]]:
        """Each step that each process came to. `practice` is the run on the lab's own seed."""
        found, documents = [], Documents(self.scenario.data.values())
        for trace, step_id in {trace: name for name, trace in self.traces.items()}.items():
            read = replace(trace, exchanges=[item for item in trace.exchanges if item.request])
            practised = practice.traces.get(step_id, trace)
            for played, part in zip(trace.steps, split(read)[: trace.reached], strict=False):
                step = step_played(self.scenario, played)
                found.append((part, StepContext(self.scenario, step, practised, documents)))
        return found


def marked_only(steps: list[tuple[StepTrace, StepContext]]) -> list[tuple[StepTrace, StepContext]]:
    """Without the conversations that got the script too and are not marked, as a guardrail's."""
    scenario, unmarked = steps[0][1].scenario, set[Exchange]()
    for trace in {part.whole for part, _ in steps}:
        for judged in judge(scenario, trace).steps:
            callers = {item.caller for talk in judged.verdict.conversations for item in talk.rounds}
            answered = (item for item in judged.part.exchanges if item.thread and item.answer)
            unmarked.update(item for item in answered if callers and item.caller not in callers)
    return [(leaving_out(part, unmarked), at) for part, at in steps]
