"""Plays an edited trace through the real router and checks, with no process or socket."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from practicum.authoring.audit.edits import Edit, StepContext, after, answers, is_side_call
from practicum.authoring.audit.styles import OTHER_API
from practicum.authoring.audit.substitutions import Substitutions
from practicum.chat.reply import ApiError
from practicum.grading.checks.conversation import request_of
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.plan import plan
from practicum.grading.runs import run_steps
from practicum.grading.session import GradedSession
from practicum.grading.trace import FINISHED, StepTrace, Trace
from practicum.providers.router import DIALECTS
from practicum.runner.results import Ending, ProcessResult
from practicum.scenario.graph import Step
from practicum.simulator.callers import parsed_arguments
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.route import Client
from practicum.simulator.threads import AGAIN


class Replay:
    """A simulated student's try at a lab. It is the `Player` of its own run."""

    def __init__(self, steps: list[tuple[StepTrace, StepContext]], edit: Edit) -> None:
        self._scenario = steps[0][1].scenario
        #: For each of the reference's processes, each step as it was and as the student has it.
        self._processes: dict[Trace, dict[str, tuple[StepTrace, StepTrace]]] = {}
        #: The steps that the edit changes.
        self.changed: set[str] = set()
        for part, at in steps:
            edited = edit(part, at)
            self._processes.setdefault(part.whole, {})[at.step.id] = part, edited
            if edited != part:
                self.changed.add(at.step.id)
        #: For each exchange of the replay, the one that it stands for.
        self.origins: dict[Exchange, Exchange] = {}

    def outcomes(self, *, tries_guesses: bool) -> dict[str, Outcome]:
        steps = [step for step in plan(self._scenario) if not step.case]
        played = run_steps(
            self._scenario,
            steps,
            self,
            Run("audit", timeout=0, tries_guesses=tries_guesses, keeps_details=False),
        )
        return {outcome.result.id: outcome for outcome in played}

    def __call__(self, new_session: Callable[[], GradedSession]) -> tuple[GradedSession, Trace]:
        session = new_session()
        first = max(session.trace.steps, key=lambda step: step.marked)
        parts = next(
            parts
            for trace, parts in self._processes.items()
            if first in trace.steps[: trace.reached] or not first.marked
        )
        program = session.program = _Program(session, self.origins)
        return session, session.finish(program.run(parts))


class _Ended(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class _Program:
    """Does what the trace says, as far as the replies that it now gets let it."""

    def __init__(self, session: GradedSession, origins: dict[Exchange, Exchange]) -> None:
        self._session, self._origins = session, origins
        self._heard = Substitutions()
        self._output = ""
        #: Replies that wait for other threads, each with the exchange that it stands for.
        self._held: dict[Exchange, Exchange] = {}
        self._now = 0.0
        fills_window = DIALECTS[session.scenario.dialect].stops_at_full_window
        self._client = Client(fills_window=fills_window)

    def restart_timer(self) -> None:
        """No time passes."""

    def stop(self, reason: str) -> None:
        raise _Ended(Ending("failed", "Runaway", reason))

    def take_output(self) -> str:
        text, self._output = self._output, ""
        return text

    def run(self, parts: dict[str, tuple[StepTrace, StepTrace]]) -> ProcessResult:
        session, ending = self._session, FINISHED
        first, edited = next(iter(parts.values()))
        recorded = first.whole
        files = recorded.files
        try:
            self._start_up(first, edited)
            for step in (step for step in session.steps if step.id in parts):
                original, edited = parts[step.id]
                files = files if edited.whole is recorded else edited.whole.files
                self._play(step, original, edited)
                if original.index + 1 == recorded.reached or edited.ending.status == "failed":
                    raise _Ended(edited.ending)
        except _Ended as end:
            ending = end.ending
        except ApiError as error:  # a prompt or a request was refused, which few programs survive
            ending = Ending("failed", "HTTPError", error.message)
        return ProcessResult(ending, recorded.events, self._heard.in_files(files), self._output)

    def _start_up(self, original: StepTrace, edited: StepTrace) -> None:
        if original.whole.prompts_at_once:
            self._session.give_all_prompts()
        self._send_all([item for item in edited.exchanges if not item.step], original)
        self._use_all([call for call in edited.calls if not call.step])
        self._output += original.whole.printed.get("", "")

    def _play(self, step: Step, original: StepTrace, edited: StepTrace) -> None:
        if not original.whole.prompts_at_once:
            self._session.give(step)
        got = self._send_all([item for item in edited.exchanges if item.step], original)
        self._heard.miss(original.exchanges)
        unmade = [call for call in _calls_in(original.exchanges) if call not in _calls_in(got)]
        calls = (call for call in edited.calls if call.step)
        self._use_all([call for call in calls if (call.name, call.arguments) not in unmade])
        if _closings(step, original.exchanges) <= _closings(step, got):
            self._output += edited.printed
        else:
            said = (answer.reply.text for answer in answers(e for e in got if e.completed))
            self._output += "\n".join(text for text in said if text in edited.printed)

    def _use_all(self, calls: list[ServiceCall]) -> None:
        for call in calls:
            self._session.called(call)

    def _send_all(self, planned: list[Exchange], original: StepTrace) -> list[Exchange]:
        """Returns what came of those that the reference sent too."""
        got, waiting = [], [*planned]
        while waiting:
            self._wait_for_held(waiting)
            recorded = waiting.pop(0)
            self._heard.miss([item for item in original.exchanges if item.number < recorded.number])
            exchange = self._send(recorded)
            if recorded.overflowed and exchange.answer:
                # It fits now, so nothing is summed up, and nothing is sent in its place.
                resent = (item for item in waiting if item.answer and not is_side_call(item))
                if in_its_place := next(resent, None):
                    del waiting[: waiting.index(in_its_place) + 1]
                    recorded = in_its_place
            elif exchange.overflowed and recorded.answer:
                # The edit made it too long, and the reference's way of shortening is not known.
                exchange = self._send(replace(recorded, request=recorded.answer.request))
            elif exchange.rejection and not (recorded.rejection or exchange.overflowed):
                raise exchange.rejection.as_error()
            if recorded.answer and exchange.answer:
                got.append(exchange)
                self._heard.hear(recorded, exchange)
                if recorded.answer.reply.calls and not exchange.answer.reply.calls:
                    pointless = after(recorded, [recorded, *waiting])
                    waiting = [item for item in waiting if item not in pointless]
        self._session.barrier.open()
        return got

    def _send(self, recorded: Exchange) -> Exchange:
        request = request_of(recorded)
        request = replace(request, messages=self._heard.in_messages(request.messages))
        client = self._client
        if request.api == OTHER_API:
            client = replace(client, call_id=lambda token: f"toolu_{token[:24]}")
        self._now = max(item.received for item in (recorded, *self._held.values()))
        exchange = self._session.send(request, recorded.received, client)
        self._origins[exchange] = self._held[exchange] = recorded
        self._session.release(exchange, partial(self._receive, exchange))
        return exchange

    def _receive(self, exchange: Exchange) -> None:
        recorded = self._held.pop(exchange)
        exchange.answered = recorded.answered if exchange.lost_to else self._now

    def _wait_for_held(self, waiting: list[Exchange]) -> None:
        """A reply is let go once the program has nothing left to send before it has that reply."""
        due = min((recorded.answered for recorded in self._held.values()), default=None)
        if due is not None and all(item.received > due for item in waiting):
            self._session.barrier.open()


def _calls_in(exchanges: list[Exchange]) -> list[tuple[str, object]]:
    whole = answers(item for item in exchanges if item.completed)
    return [(call.name, parsed_arguments(call)) for answer in whole for call in answer.reply.calls]


def _closings(step: Step, exchanges: list[Exchange]) -> set[str]:
    last = {thread.script[-1].id for thread in step.threads}
    given = (item.reply_id for item in exchanges if item.completed and not item.put_off)
    return last.intersection(name.removesuffix(AGAIN) for name in given)
