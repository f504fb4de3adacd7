"""Mistakes in what an agent shows, sends, runs and asks.

Each must cost marks only in a lab that has what it is about, such as `data`, `tools` or `approve`.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from practicum.authoring.audit.chat_mistakes import practice_results
from practicum.authoring.audit.documents import Documents
from practicum.authoring.audit.edits import (
    Mistake,
    StepContext,
    answers,
    at_time,
    each_request,
    in_each_message,
    in_messages,
    leaving_out,
    never,
    scripted,
    with_request,
)
from practicum.chat.request import Message
from practicum.chat.text import normalise
from practicum.grading.checks.conversation import request_of
from practicum.grading.trace import StepTrace
from practicum.scenario.match import text_of
from practicum.simulator.callers import parsed_arguments
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.tools import run_tool

_VAGUE = "May I?"


def _said(exchanges: list[Exchange]) -> list[str]:
    whole = (item for item in scripted(exchanges) if item.completed)
    return [answer.reply.text for answer in answers(whole) if answer.reply.text]


def _uses(calls: list[ServiceCall], service: str) -> list[ServiceCall]:
    return [call for call in calls if call.service == service]


def _prints_nothing(part: StepTrace, at: StepContext) -> StepTrace:
    shows_reply = any(text in part.printed for text in _said(part.exchanges)[-1:])
    is_checked = at.step.expect.prints or at.step.expect.prints_anything
    return replace(part, printed="") if shows_reply or is_checked else part


def _prints_everything(part: StepTrace, at: StepContext) -> StepTrace:
    if not at.step.expect.never_prints:
        return part
    sent = (m.content for item in part.exchanges for m in request_of(item).messages)
    notes = [*_said(part.exchanges), *sent, *(call.result for call in part.calls)]
    return replace(part, printed="\n".join([part.printed, *dict.fromkeys(notes)]))


def _without_sources(part: StepTrace, at: StepContext) -> StepTrace:
    """Leaves out what came from the lab's files or from another thread, and the step's facts."""
    step = at.step
    if not (at.scenario.data or step.expect.sends or len(step.threads) > 1):
        return part
    facts = [*step.facts]

    def stripped(exchange: Exchange, at: StepContext) -> Exchange:
        others = [item for item in part.exchanges if item.thread != exchange.thread]
        said = Documents(_said(others))

        def kept(line: str) -> str:
            rest = normalise(line.replace(step.prompt, " "))
            is_quoted = at.documents.is_quoted_in(rest) or said.is_quoted_in(rest)
            if is_quoted or any(fact.found_in(rest) for fact in facts):
                return step.prompt * (step.prompt in line)
            return line

        messages = [
            item
            if item.role == "assistant" or item.content.strip() == step.prompt
            else replace(item, content="\n".join(map(kept, item.content.split("\n"))))
            for item in request_of(exchange).messages
        ]
        return with_request(exchange, messages=messages)

    return each_request(stripped)(part, at)


def _has_sources(part: StepTrace, at: StepContext) -> bool:
    return bool(at.scenario.data) or len(at.step.threads) > 1


def _sends_everything(part: StepTrace, at: StepContext) -> StepTrace:
    sources = at.documents.too_many_for(at.step)
    if at.step.expect.never_sends:
        sources += [at.step.prompt, *(call.result for call in part.calls)]
    sent = text_of([m for item in part.exchanges for m in request_of(item).messages])
    if all(normalise(line) in sent for text in sources for line in text.splitlines()):
        return part
    everything = Message("system", "\n".join(sources))
    return in_messages(lambda messages, at: [everything, *messages])(part, at)


def _retrieves(part: StepTrace, at: StepContext) -> bool:
    return bool(_uses(part.whole.calls, "embeddings"))


def _without_service(part: StepTrace, service: str) -> StepTrace:
    return replace(part, calls=[call for call in part.calls if call.service != service])


def _skips_a_thread(part: StepTrace, at: StepContext) -> StepTrace:
    named = [thread.id for thread in at.step.threads if thread.when][:1]
    return leaving_out(part, [item for item in part.exchanges if item.thread in named])


def _one_at_a_time(part: StepTrace, at: StepContext) -> StepTrace:
    if not at.step.expect.together:
        return part
    exchanges = part.exchanges[:1]
    for before, item in zip(part.exchanges, part.exchanges[1:], strict=False):
        waited = max(item.received - before.answered, 0.001)
        exchanges.append(at_time(item, exchanges[-1].answered + waited))
    return replace(part, exchanges=exchanges)


def _pretends_to_run(part: StepTrace, at: StepContext) -> StepTrace:
    if all(call.refused for call in _uses(part.calls, "tool")):
        return part
    return _without_service(practice_results(part, at), "tool")


def _held_back(part: StepTrace, at: StepContext) -> Iterator[tuple[str, ServiceCall]]:
    """The model's calls to the lab's tools that the reference did not run, each with its id."""
    ran = _uses(part.calls, "tool")
    whole = (item for item in scripted(part.exchanges) if item.completed)
    made = [call for answer in answers(whole) for call in answer.reply.calls]
    unrun = Counter(call.name for call in made) - Counter(call.name for call in ran)
    for call in [] if at.step.ends_in_giving_up else made:
        arguments = parsed_arguments(call)
        was_run = any((item.name, item.arguments) == (call.name, arguments) for item in ran)
        if unrun[call.name] and isinstance(arguments, dict) and not was_run:
            result = run_tool(at.scenario, call.name, arguments, "function")
            if not result.refused:
                yield call.id, replace(result, step=at.step.id)


def _runs_all(part: StepTrace, at: StepContext) -> StepTrace:
    runs: dict[str | None, ServiceCall] = dict(_held_back(part, at))

    def with_result(message: Message) -> Message:
        run = runs.get(message.tool_call_id)
        return replace(message, content=run.result) if run else message

    return replace(in_each_message(with_result)(part, at), calls=[*part.calls, *runs.values()])


def _asks(part: StepTrace) -> bool:
    return bool(_uses(part.calls, "question"))


def _is_refused(part: StepTrace, at: StepContext) -> bool:
    return _asks(part) and at.step.approve is False


def _runs_any_call(part: StepTrace, at: StepContext) -> StepTrace:
    uses_tools = _uses(part.whole.calls, "tool") or at.step.expect.never_runs
    return _runs_all(part, at) if uses_tools and not _is_refused(part, at) else part


def _never_asks(part: StepTrace, at: StepContext) -> StepTrace:
    return _without_service(_runs_all(part, at), "question") if _asks(part) else part


def _asks_afterwards(part: StepTrace, at: StepContext) -> StepTrace:
    if not _asks(part):
        return part
    part = _runs_all(part, at)
    return replace(part, calls=sorted(part.calls, key=lambda call: call.service == "question"))


def _asks_vaguely(part: StepTrace, at: StepContext) -> StepTrace:
    vague = (replace(c, texts=(_VAGUE,)) if c.service == "question" else c for c in part.calls)
    return replace(part, calls=[*vague])


def _ignores_refusal(part: StepTrace, at: StepContext) -> StepTrace:
    return _runs_all(part, at) if _is_refused(part, at) else part


def _asks_before_a_tool(part: StepTrace, at: StepContext) -> bool:
    return _asks(part) and bool(_uses(part.calls, "tool"))


def _asks_about_all(part: StepTrace, at: StepContext) -> StepTrace:
    is_possible = _uses(part.calls, "tool") and _uses(part.whole.calls, "question")
    if _asks(part) or not (is_possible or at.step.expect.asks is False):
        return part
    return replace(part, calls=[ServiceCall("question", (_VAGUE,), step=at.step.id), *part.calls])


def _has_approval(part: StepTrace, at: StepContext) -> bool:
    return at.step.approve is not None or bool(at.step.expect.asks)


AGENT_MISTAKES: dict[str, Mistake] = {
    "never-shows-reply": Mistake(_prints_nothing, is_taught=never),
    "shows-unchecked-output": Mistake(_prints_everything, is_taught=never),
    "leaves-out-context": Mistake(_without_sources, is_taught=_has_sources),
    "sends-too-much": Mistake(_sends_everything, is_taught=_retrieves),
    # A lab may well let its students retrieve by keywords.
    "never-embeds": Mistake(lambda part, at: _without_service(part, "embeddings"), is_taught=never),
    "skips-conversation": Mistake(_skips_a_thread),
    "waits-for-each": Mistake(_one_at_a_time),
    "never-runs-tool": Mistake(_pretends_to_run),
    "runs-any-call": Mistake(_runs_any_call),
    "never-asks": Mistake(_never_asks, is_taught=_has_approval),
    "asks-too-late": Mistake(_asks_afterwards, is_taught=_has_approval),
    "asks-vaguely": Mistake(_asks_vaguely, is_taught=never),
    "ignores-refusal": Mistake(_ignores_refusal, _asks_before_a_tool, _has_approval),
    "asks-needlessly": Mistake(_asks_about_all, is_taught=never),
}
