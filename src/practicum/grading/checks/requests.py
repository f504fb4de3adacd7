"""Checks on one request: the simulator's comparisons, each with its likely cause."""

from practicum.chat.request import ChatRequest
from practicum.grading.checks.result import CheckResult, check, first_failure, fold
from practicum.scenario.common import CheckKind
from practicum.scenario.expect import Expect
from practicum.scenario.match import RequestText
from practicum.simulator.expectations import Comparison, compare_prompt, compare_request

#: Stands in for a request that never came, so that its checks still exist.
NO_REQUEST = ChatRequest("chat", "", [])


def exact_prompt_checks(prompt: str, request: ChatRequest) -> list[CheckResult]:
    role, text = compare_prompt(prompt, request)
    checks = [
        _result(role, None, "Append the prompt last, with the role 'user'."),
        _result(text, "alters-prompt", ""),
    ]
    fold(checks, first_failure(checks))
    return checks


def request_checks(expect: Expect, request: ChatRequest) -> list[CheckResult]:
    checks = [
        _result(item, *_explanation(item.kind, expect, request))
        for item in compare_request(expect, request)
    ]
    if expect.system and not request.system:
        fold(checks, first_failure(checks, "system"), "system")
    return checks


def _result(item: Comparison, misconception: str | None, hint: str) -> CheckResult:
    return check(
        item.id,
        item.label,
        item.holds,
        item.expected,
        item.actual,
        kind=item.kind,
        hint=hint,
        misconception=misconception,
    )


def _explanation(kind: CheckKind, expect: Expect, request: ChatRequest) -> tuple[str | None, str]:
    """A misconception, or else a hint."""
    roles = {message.role for message in request.messages}
    match kind:
        case "system" if "system" in roles:
            return None, "Send the whole of your instructions as the system message."
        case "system":
            return "drops-system-prompt", ""
        case "response_format":
            return "no-output-format", ""
        case "tools":
            return "omits-tools", ""
        case "request" if _holds_too_much(expect, request):
            return "sends-too-much", ""
        case "stream":
            unwanted = None, "Leave `stream` out of this request."
            return ("does-not-stream", "") if expect.stream else unwanted
        case "min_messages" | "messages" if "assistant" in roles:
            return None, "Send every earlier message again, unchanged and in order."
        case "messages" if not any(turn.role == "assistant" for turn in expect.sequence):
            return None, "Compare the two lists, message by message."
        case "min_messages" | "messages":
            has_prompts = len(request.messages) - ("system" in roles) > 1
            return "forgets-replies" if has_prompts else "forgets-history", ""
    return None, ""


def _holds_too_much(expect: Expect, request: ChatRequest) -> bool:
    unwanted = expect.request.unless if expect.request else None
    return bool(unwanted and unwanted.anywhere and unwanted.accepts(RequestText(request)))
