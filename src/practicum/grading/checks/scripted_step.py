"""Judges a version 2 step by what the server saw. Each mistake costs its own check."""

from practicum.engine.check import CheckResult
from practicum.grading.checks import causes
from practicum.grading.checks.asking import asking_checks
from practicum.grading.checks.conduct import conduct_checks
from practicum.grading.checks.history import Ledger
from practicum.grading.checks.replies import script_checks
from practicum.grading.checks.traffic import Traffic
from practicum.grading.evidence import Evidence
from practicum.grading.plan import Step
from practicum.grading.scoring import Verdict, unmet
from practicum.scenario.graph import Scenario

#: A harness that raises for one of these has crashed because of it, not the other way round.
_EXPLAIN_A_CRASH = {"never-retries", "accepts-broken-reply", "never-compacts", "trusts-bad-output"}
#: These account for any ending, a refusal or being stopped included.
_EXPLAIN_ALL = {"retries-forever", "endless-tool-loop", "retries-client-errors", "never-compacts"}
#: What a harness leaves undone when it ends early. A wrong value that was sent is not among them.
_LEFT_UNDONE = {None, "ignores-tool-calls", *_EXPLAIN_A_CRASH}
#: Sending a prompt and reading the reply earn marks only where a step asks for nothing more.
_BASICS = ("prompt.preserved", "response.completed")


def judge_scripted_step(
    scenario: Scenario, step: Step, evidence: Evidence, ledger: Ledger
) -> Verdict:
    """Call it for each step of one process in order, with the same ledger."""
    traffic = Traffic(step, evidence.exchanges)
    asking = asking_checks(step, traffic, ledger)
    script = list(script_checks(step, traffic, evidence.ending))
    tools_failed = any(not item.passed and item.id.startswith("tool-") for item in script)
    if scenario.dialect != "llama.cpp":
        script += ledger.pairing_check(traffic, tools_failed)
    final = traffic.closing.answer.reply.text if traffic.closing else None
    conduct = list(conduct_checks(scenario, step, evidence, final))
    after_stream = ledger.last_was_streamed
    ledger.close(step, traffic)

    if traffic.opening is None:
        checks = [*map(unmet, _beyond_basics(asking + script)), *conduct]
        root = causes.why_unfinished(evidence, after_stream) or causes.silence_cause(evidence)
        causes.fold(checks, root)
        return Verdict(checks, [root])
    checks, later = _beyond_basics(asking + script + conduct), script + conduct
    for item in asking:
        if item.id == "context.fits" and not item.passed:
            causes.fold(later, item)
    if _ending_is_explained(step, evidence, {item.misconception for item in asking + script}):
        return Verdict(checks, [])
    root = _ending_cause(evidence)
    undone = [item for item in later if item.misconception in _LEFT_UNDONE and not item.caused_by]
    causes.fold(undone, root)
    return Verdict(checks, [root])


def _beyond_basics(checks: list[CheckResult]) -> list[CheckResult]:
    if all(item.id in _BASICS for item in checks):
        return checks
    return [item for item in checks if not (item.passed and item.id in _BASICS)]


def _ending_is_explained(step: Step, evidence: Evidence, named: set[str | None]) -> bool:
    """False for a crash or a refusal that no failed check accounts for."""
    if named & _EXPLAIN_ALL:
        return True
    if evidence.exchanges[-1].refusal is not None:
        return False
    ending = evidence.ending
    gave_up = step.ends_in_giving_up and not (ending.was_stopped or "ignores-tool-calls" in named)
    is_allowed = ending.status == "completed" or step.expect.status == "failed" or gave_up
    return is_allowed or bool(named & _EXPLAIN_A_CRASH)


def _ending_cause(evidence: Evidence) -> CheckResult:
    root = causes.why_unfinished(evidence)
    assert root is not None
    if _choked_on_fragments(evidence):
        root.misconception, root.hint = "loses-argument-fragments", ""
    return root


def _choked_on_fragments(evidence: Evidence) -> bool:
    """It failed to parse JSON straight after a streamed call whose arguments were sound."""
    turn = evidence.exchanges[-1].turn
    if turn is None or evidence.ending.error_type != "JSONDecodeError":
        return False
    return turn.answer.request.stream and bool(turn.answer.reply.calls) and not turn.answer.fault
