"""Plays altered requests through the real engine and the real checks, with no process or socket."""

from contextlib import suppress

from msgspec.structs import replace

from practicum.authoring.audit.traffic import Recording, Sent
from practicum.chat.reply import ApiError
from practicum.chat.request import Message
from practicum.grading.checks.history import Ledger
from practicum.grading.checks.option_step import judge_option_step
from practicum.grading.checks.scripted_step import judge_scripted_step
from practicum.grading.checks.traffic import overflowed
from practicum.grading.conductors import Conductor, PathConductor, ScriptConductor
from practicum.grading.evidence import FINISHED, Evidence
from practicum.grading.scoring import Verdict
from practicum.server.gateway import chat_api
from practicum.server.sessions import Exchange


def failed_checks(recording: Recording, requests: list[list[Sent]]) -> set[tuple[str, str]]:
    """The step and check ids that fail when these requests stand in for the recorded ones."""
    scenario, steps, sitting = recording.scenario, recording.steps, recording.sitting
    conduct = PathConductor if scenario.format_version == 1 else ScriptConductor
    conductor = conduct(scenario, steps)
    player = _Player(conductor)
    with suppress(ApiError):  # version 1 has left its path, or has refused a prompt
        for index, own in enumerate(requests):
            conductor.begin(index)
            player.play(own, recording.requests[index])
            conductor.runaway = None  # a real run would go on in a new process

    def evidence(exchanges: list[Exchange], is_last: bool) -> Evidence:
        ending = sitting.ending if is_last else FINISHED
        return Evidence(exchanges, ending, sitting.events, sitting.files)

    verdicts: dict[str, Verdict] = {}
    if scenario.format_version == 1:
        everything = [exchange for own in conductor.exchanges for exchange in own]
        verdicts[steps[-1].id] = judge_option_step(scenario, steps[-1], evidence(everything, True))
    else:
        ledger = Ledger()
        for step, seen in zip(steps, conductor.exchanges, strict=True):
            known = evidence(seen, step is steps[-1])
            verdicts[step.id] = judge_scripted_step(scenario, step, known, ledger)
    # The log is the reference's. A student who got another reply would have logged that one.
    logged_another = len(requests[-1]) == len(recording.requests[-1])
    return {
        (step_id, check.id)
        for step_id, verdict in verdicts.items()
        for check in verdict.checks
        if not check.passed and not (logged_another and check.id.startswith("log."))
    }


class _Player:
    def __init__(self, conductor: Conductor) -> None:
        self.conductor = conductor
        self.api = chat_api(conductor)
        self.clock = 0.0
        #: Call ids depend on the calls before them, so the replay's differ from the recording's.
        self.call_ids: dict[str, str] = {}

    def play(self, requests: list[Sent], originals: list[Sent]) -> None:
        needless = False
        for index, sent in enumerate(requests):
            if needless:
                needless = sent.overflowed
                continue
            exchange = self.send(sent)
            if sent.overflowed:
                needless = exchange.turn is not None  # it fits now, so nothing is sent in its place
            elif overflowed(exchange):
                # The mistake made it too long. The reference's way of shortening is not known.
                self.send(originals[min(index, len(originals) - 1)])
            elif exchange.refusal and sent.answer:
                raise exchange.refusal

    def send(self, sent: Sent) -> Exchange:
        conductor = self.conductor
        self.clock += max(sent.waited, 1e-6)
        request = replace(sent.request, messages=[*map(self.renamed, sent.request.messages)])
        exchange = Exchange(conductor.default_session, b"", self.clock, answered=self.clock)
        try:
            calls = conductor.answer(exchange, request, self.api, True).answer.reply.calls
        except ApiError as refusal:
            conductor.refuse(exchange, refusal)
        else:
            recorded = sent.answer.reply.calls if sent.answer else ()
            self.call_ids |= {old.id: new.id for old, new in zip(recorded, calls, strict=False)}
        conductor.observe(exchange)
        conductor.finish(exchange, whole=True)
        return exchange

    def renamed(self, message: Message) -> Message:
        if not (message.tool_calls or message.tool_call_id):
            return message
        calls = tuple(
            replace(call, id=self.call_ids.get(call.id, call.id)) for call in message.tool_calls
        )
        answered = self.call_ids.get(message.tool_call_id or "", message.tool_call_id)
        return replace(message, tool_calls=calls, tool_call_id=answered)
