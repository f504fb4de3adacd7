"""The lab's own model, which answers a person's prompts as it would a test's."""

from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.chat.text import normalise
from practicum.conversation.chat import Chat
from practicum.conversation.events import Tell
from practicum.conversation.model import Model
from practicum.conversation.watcher import Watcher
from practicum.runner.debugging import DebugEnvironment, EchoingEnvironment
from practicum.scenario.graph import Scenario, Step, Transition
from practicum.scenario.match import ALWAYS
from practicum.server.http import Service
from practicum.server.model_service import ModelService
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.simulation import Observer, Settings, Simulation
from practicum.submission.assessment import Assessment, TestOptions
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.workspace.paths import Workspace

_NO_REPLY = Transition("(no reply)", ALWAYS, Reply("The script has no reply to this."), None)
_OFF_SCRIPT = (
    "The lab's script has no reply of its own to this. Choose one of its prompts, or try "
    "`practicum live` with a real model."
)


def scripted_chat(
    workspace: Workspace, lab: str, options: TestOptions, tell: Tell, *, at_terminal: bool
) -> Chat:
    """Raises PracticumError if it cannot start."""
    test = Assessment(workspace, lab, options)
    if test.submission.program is None:
        fix = "`practicum serve` and `practicum run` let you talk to its model alone."
        raise PracticumError(f"{test.lab.id} has no program to chat with.", fix)
    # What a test wrote in the lab's logs is handed in, so a chat must not add to it.
    submission = test.submission._replace(logs=workspace.checked(test.lab.logs / "chat"))
    watcher, opener = Watcher(tell), DebugEnvironment if at_terminal else EchoingEnvironment
    model = ScriptedModel(test.scenario, watcher)
    return Chat(submission, opener, model, watcher)


class ScriptedModel(Model, Observer):
    def __init__(self, scenario: Scenario, watcher: Watcher) -> None:
        super().__init__(scenario, scenario.model)
        self._watcher = watcher
        self._fallback = scenario.fallback or _NO_REPLY
        policy = replace(scenario.policy, needs_prompts=True)
        played = replace(scenario, policy=policy, fallback=self._fallback)
        self._simulation = Simulation(played, Settings(max_request_bytes=8 * MIB), None, self)
        self._session = self._simulation.default_session = self._simulation.open_session()
        self._session.cursors = replace(self._session.cursors, graded=True)
        self.session_id = self._session.id
        self.introduction = f"{scenario.suite.title}: your harness, with the lab's scripted model."

    def service(self) -> Service:
        return ModelService(self._simulation, graded=True)

    def steps(self) -> list[Step]:
        steps = super().steps()
        if not self.scenario.policy.refuses_mismatches:
            return steps
        state = self.scenario.states[self._session.cursors.position.state]
        offered = {entry.id for entry in state.options}
        return [step for step in steps if step.entry and step.entry.id in offered]

    def begin(self, prompt: str) -> None:
        said = (step for step in self.steps() if normalise(step.prompt) == normalise(prompt))
        step, cursors = next(said, None), self._session.cursors
        if step and step.entry:
            self._session.cursors = replace(cursors, graded=True)
            has_threads = not self.scenario.policy.refuses_mismatches
            self._simulation.select(self._session, step.entry, step if has_threads else None)
            return
        position = cursors.position
        if self.scenario.states[position.state].within is not None:  # a script was left unfinished
            position = replace(position, state=self.scenario.initial_state)
        self._session.cursors = replace(
            cursors, position=position, pending=None, step=None, turns=(), graded=False
        )

    def exchanged(self, exchange: Exchange) -> None:
        self._watcher.asked(exchange)
        self._watcher.answered(exchange)
        if exchange.reply_id == self._fallback.id:
            self._watcher.note(_OFF_SCRIPT)

    def called(self, call: ServiceCall) -> None:
        self._watcher.called(call)
