"""Plays altered requests through the real engine and the real checks, with no process or socket."""

from contextlib import suppress

from msgspec.structs import replace

from practicum.authoring.audit.traffic import Recording, Sent
from practicum.chat.reply import ApiError
from practicum.chat.request import Message
from practicum.grading.judge import judge
from practicum.grading.session import GradedSession
from practicum.simulator.exchange import Exchange


def failed_checks(recording: Recording, requests: list[list[Sent]]) -> set[tuple[str, str]]:
    """The step and check ids that fail when these requests stand in for the recorded ones."""
    recorded = recording.trace
    session = GradedSession(recording.scenario, recorded.steps[: recorded.reached])
    player = _Player(session)
    with suppress(ApiError):  # version 1 has left its path, or has refused a prompt
        for step, own, originals in zip(session.steps, requests, recording.requests, strict=True):
            session.give(step)
            player.play(own, originals)
    trace = replace(
        recorded,
        steps=session.trace.steps,
        reached=session.trace.reached,
        exchanges=session.trace.exchanges,
    )
    # The log is the reference's. A student who got another reply would have logged that one.
    logged_another = len(requests[-1]) == len(recording.requests[-1])
    return {
        (judged.step.id, check.id)
        for judged in judge(recording.scenario, trace).steps
        for check in judged.verdict.checks
        if not check.passed and not (logged_another and check.kind == "log")
    }


class _Player:
    def __init__(self, session: GradedSession) -> None:
        self.session = session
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
                needless = (
                    exchange.answer is not None
                )  # it fits now, so nothing is sent in its place
            elif exchange.overflowed:
                # The mistake made it too long. The reference's way of shortening is not known.
                self.send(originals[min(index, len(originals) - 1)])
            elif exchange.rejection and sent.answer:
                raise exchange.rejection.as_error()

    def send(self, sent: Sent) -> Exchange:
        self.clock += max(sent.waited, 1e-6)
        request = replace(sent.request, messages=[*map(self.renamed, sent.request.messages)])
        exchange = self.session.send(request, self.clock)
        if exchange.answer and sent.answer:
            pairs = zip(sent.answer.reply.calls, exchange.answer.reply.calls, strict=False)
            self.call_ids |= {old.id: new.id for old, new in pairs}
        return exchange

    def renamed(self, message: Message) -> Message:
        if not (message.tool_calls or message.tool_call_id):
            return message
        calls = tuple(
            replace(call, id=self.call_ids.get(call.id, call.id)) for call in message.tool_calls
        )
        answered = self.call_ids.get(message.tool_call_id or "", message.tool_call_id)
        return replace(message, tool_calls=calls, tool_call_id=answered)
