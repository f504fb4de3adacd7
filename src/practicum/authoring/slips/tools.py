"""Checks on tools and approval that do not fit the model's scripted calls."""

from difflib import get_close_matches

from practicum.authoring.slips.phrases import thread_place
from practicum.authoring.slips.sources import Sources, runs_of
from practicum.chat.text import normalise
from practicum.grading.checks.actions import is_call_of
from practicum.scenario.expect import ExpectedRun
from practicum.scenario.findings import Findings, Place
from practicum.scenario.graph import Scenario, Step, Transition


def check_tools(
    found: Findings, place: Place, scenario: Scenario, step: Step, sources: Sources
) -> None:
    _check_approval(found, place, step)
    if not scenario.tools:
        return
    for name in step.expect.tools:
        _check_name(found, (*place, "expect", "tools"), scenario, name)
    for thread in step.threads:
        for index, item in enumerate(thread.script):
            at = (*thread_place(place, thread), "reply", index)
            _check_results(found, at, scenario, step, item, sources)
    # Where the model makes no calls at all, the program decides by itself what to run.
    if any(item.reply.calls for one in scenario.steps for item in one.replies):
        _check_runs(found, (*place, "expect"), scenario, step)


def _needs_a_yes(step: Step, tool: str) -> bool:
    expect = step.expect
    return bool(expect.asks) and (not expect.asks_before or tool in expect.asks_before)


def _check_approval(found: Findings, place: Place, step: Step) -> None:
    expect, at = step.expect, (*place, "expect")
    if expect.asks and step.approve is None:
        message = "The program must ask the user, but the step does not give the user's answer."
        found.warn((*at, "asks"), message, "Add `approve: true` or `approve: false` to the step.")
    names = [*dict.fromkeys(call.name for item in step.replies for call in item.reply.calls)]
    if expect.asks and not expect.asks_before and len(names) > 1 and step.approve is not False:
        message = f"A program that runs {names[0]} without asking will fail this check."
        fix = f"Name the tools that need a yes, as in `asks: [{names[-1]}]`."
        found.warn((*at, "asks"), message, fix)
    if expect.asks is False and expect.question:
        message = "With `asks: false`, there is no question to look at."
        found.warn((*at, "question"), message, "Remove one of them.")
    if expect.in_order and len(expect.runs) < 2:
        found.warn((*at, "in_order"), "There is no order to check.", "List two or more `runs`.")
    for run in expect.runs if step.approve is False else ():
        if _needs_a_yes(step, run.tool):
            message = f"The user says no, but {run.tool} must run."
            fix = "Use `never_runs`, or list under `asks` only the tools that need a yes."
            found.warn((*at, "runs"), message, fix)


def _check_name(found: Findings, place: Place, scenario: Scenario, name: str) -> None:
    """A program may have tools of its own, so only a near miss is taken for a slip."""
    if name not in scenario.tools and (close := get_close_matches(name, scenario.tools, 1, 0.85)):
        found.warn(place, f"The lab has no tool named '{name}'.", f"Did you mean '{close[0]}'?")


def _check_results(
    found: Findings,
    place: Place,
    scenario: Scenario,
    step: Step,
    item: Transition,
    sources: Sources,
) -> None:
    for call, phrases in zip(runs_of(scenario, item), item.results, strict=False):
        _check_name(found, place, scenario, call.name)
        is_refused = step.approve is False and _needs_a_yes(step, call.name)
        is_held_back = is_refused or any(is_call_of(run, call) for run in step.expect.never_runs)
        for phrase in phrases if call.name in scenario.tools else ():
            is_in_result = phrase.found_in(normalise(call.result))
            if is_held_back and is_in_result and sources.is_seeded(phrase):
                message = f"{call.name} must not run, so its result cannot hold {phrase.quoted}."
                found.warn(place, message, "Remove `result_contains`.")
            elif not (is_held_back or is_in_result or sources.can_be_written(phrase, "")):
                message = f"This call returns {call.result[:200]!r}, which lacks {phrase.quoted}."
                found.warn(place, message, "Change the arguments, or `result_contains`.")


def _check_runs(found: Findings, place: Place, scenario: Scenario, step: Step) -> None:
    replies, expect = step.replies, step.expect
    calls = [call for item in replies for call in runs_of(scenario, item) if not call.refused]

    def is_called(run: ExpectedRun) -> bool:
        is_named = any(run.tool in item.reply.text for item in replies)  # as ReAct has it
        return is_named or any(is_call_of(run, call) for call in calls)

    fix = "Add the call to `reply`, with arguments that fit both the tool and this check."
    for run in (run for run in expect.runs if not is_called(run)):
        message = f"{run.tool} must run, but the model makes no such call in this step."
        found.warn((*place, "runs"), message, fix)
    if expect.never_runs and not any(map(is_called, expect.never_runs)):
        message = "The model makes no such call in this step, so every program passes this check."
        found.warn((*place, "never_runs"), message, fix)
