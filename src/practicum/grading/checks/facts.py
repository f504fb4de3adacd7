"""Checks on where the lab's facts went: to the model, to another service, or to the user."""

import json
from collections.abc import Iterator

from practicum.chat.request import Message
from practicum.chat.text import normalise
from practicum.grading.checks.own_words import as_shown, has_own_words
from practicum.grading.checks.result import CheckResult, check, forbidding
from practicum.grading.trace import StepTrace
from practicum.scenario.expect import Expect
from practicum.scenario.graph import Scenario
from practicum.scenario.match import text_of
from practicum.scenario.phrases import Phrase
from practicum.simulator.exchange import Exchange

_SHOWN_CHARACTERS = 600


def sending_checks(expect: Expect, exchanges: list[Exchange]) -> list[CheckResult]:
    """What reached a chat model in any of these requests, even one that it then refused."""
    if not (expect.sends or expect.never_sends):
        return []
    requests = [item.request for item in exchanges if item.request]
    messages = dict.fromkeys(message for request in requests for message in request.messages)
    tools = (tool for request in requests for tool in request.tools)
    described = {f"{tool.description} {json.dumps(tool.parameters or {})}" for tool in tools}
    text = text_of([*messages, *(Message("system", words) for words in described)])
    wanted = (
        check(
            f"sends.{number}",
            f"{phrase.quoted} is sent to the model",
            found := phrase.found_in(text),
            str(phrase),
            str(phrase) if found else "not in any request",
            kind="sends",
            misconception="leaves-out-context",
        )
        for number, phrase in enumerate(expect.sends, 1)
    )
    forbidden = (
        check(
            f"never-sends.{number}",
            f"{phrase.quoted} is never sent to the model",
            not phrase.found_in(text),
            f"no {phrase.quoted}",
            "it was in a request",
            kind="never_sends",
            misconception="sends-too-much",
        )
        for number, phrase in enumerate(expect.never_sends, 1)
    )
    return [*wanted, *forbidding(forbidden)]


def printing_checks(scenario: Scenario, expect: Expect, part: StepTrace) -> list[CheckResult]:
    trace, printed = part.whole, part.printed
    if trace.prompts_at_once:
        # Output to a pipe is often held back, and a command does not say when it moves on.
        printed = "".join(trace.printed.get(step.id, "") for step in trace.steps[part.index :])
    shown = as_shown(printed if expect.prints or expect.prints_anything else "")
    sought = [
        (f"prints.{number}", phrase.quoted, str(phrase), phrase.stated_in(shown))
        for number, phrase in enumerate(expect.prints, 1)
    ]
    if expect.prints_anything:
        wording = "some words" + " that are not printed for every prompt" * bool(shown)
        sought.append(("prints", "a message", wording, has_own_words(scenario, part, printed)))
    wanted = (
        check(
            check_id,
            f"The user is shown {named}",
            found,
            expected,
            printed.strip()[-_SHOWN_CHARACTERS:] or "nothing was printed",
            kind="prints",
            misconception="never-shows-reply",
        )
        for check_id, named, expected, found in sought
    )
    from_start = trace.printed.get("", "") * (part.index == 0) + part.printed
    own = as_shown(from_start if expect.never_prints else "")
    forbidden = (
        check(
            f"never-prints.{number}",
            f"The user is never shown {phrase.quoted}",
            not _is_shown_in_step(phrase, part, own),
            f"no {phrase.quoted}",
            from_start.strip()[-_SHOWN_CHARACTERS:],
            kind="never_prints",
            misconception="shows-unchecked-output",
        )
        for number, phrase in enumerate(expect.never_prints, 1)
    )
    return [*wanted, *forbidding(forbidden)]


def may_be_forbidden(expect: Expect, printed: str) -> bool:
    shown = as_shown(printed) if expect.never_prints else ""
    return any(phrase.found_in(shown) for phrase in expect.never_prints)


def _is_shown_in_step(phrase: Phrase, part: StepTrace, own: str) -> bool:
    """A command has shown it if it does so more often with this step's prompt than without."""

    def times(printed: str) -> int:
        lines = sum(phrase.found_in(as_shown(line)) for line in printed.splitlines())
        return lines or phrase.found_in(as_shown(printed))

    steps, until = part.whole.steps, part.whole.printed_until
    before = until.get(steps[part.index - 1].id) if part.index else ""
    if before is None or (after := until.get(steps[part.index].id)) is None:
        return phrase.found_in(own)
    return times(after) > times(before)


def service_checks(expect: Expect, part: StepTrace) -> Iterator[CheckResult]:
    if expect.embeds is not None:
        # Documents are embedded once, often before the first prompt.
        texts = [t for call in part.whole.calls if call.service == "embeddings" for t in call.texts]
        for check_id, what, found in _uses("embeds", expect.embeds, texts):
            actual = what if found else f"{len(texts)} other text(s)"
            label = f"The program embeds {what}"
            yield check(
                check_id, label, found, what, actual, kind="embeds", misconception="never-embeds"
            )
    yield from forbidding(_embedding_once_checks(expect, part))
    if expect.searches is not None:
        texts = [text for call in part.calls if call.service == "search" for text in call.texts]
        for check_id, what, found in _uses("searches", expect.searches, texts):
            label, hint = (
                f"The program searches for {what}",
                "Send the query to the search service.",
            )
            yield check(
                check_id, label, found, what, texts or "no search", kind="searches", hint=hint
            )


def _embedding_once_checks(expect: Expect, part: StepTrace) -> Iterator[CheckResult]:
    """Steps are counted, not texts, because the pieces of a document may overlap."""
    calls = [call for call in part.whole.calls if call.service == "embeddings"]
    for number, phrase in enumerate(expect.embeds_once, 1):
        steps = {call.step for call in calls if phrase.found_in(normalise("\n".join(call.texts)))}
        yield check(
            f"embeds-once.{number}",
            f"{phrase.quoted} is embedded only once",
            len(steps) <= 1,
            "once",
            f"{len(steps)} times",
            kind="embeds_once",
            hint="Embed the documents when the program starts, and keep their vectors.",
        )


def _uses(key: str, phrases: tuple[Phrase, ...], texts: list[str]) -> list[tuple[str, str, bool]]:
    text = normalise("\n".join(texts)) if phrases else ""
    each = [
        (f"{key}.{number}", phrase.quoted, phrase.found_in(text))
        for number, phrase in enumerate(phrases, 1)
    ]
    return each or [(key, "some text", bool(texts))]


def budget_check(most: int, exchanges: list[Exchange]) -> CheckResult:
    answers = [item.answer for item in exchanges if item.answer and not item.lost_to]
    used = sum(answer.prompt_tokens + answer.completion_tokens for answer in answers)
    return check(
        "tokens.maximum",
        "The step stays within its budget of tokens",
        used <= most,
        f"at most {most} tokens",
        f"{used} tokens in {len(answers)} request(s)",
        kind="max_tokens",
        misconception="sends-too-much",
    )
