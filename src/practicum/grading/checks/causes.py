"""Things that go wrong before a check can pass."""

import re

from practicum.grading.checks import slips
from practicum.grading.checks.result import CheckResult, check, fold
from practicum.grading.trace import StepTrace
from practicum.runner.results import Ending
from practicum.simulator.exchange import Exchange

_ERROR_HINTS = {
    "Timeout": "Look for a loop that never ends. After the last prompt, get_user_prompt() is None.",
    "SlowImport": "Look at the imports, and at what the file does outside its functions.",
    "Runaway": "Give every loop a limit, and send each prompt once you have read it. Check "
    "that your call to the model is indented inside the loop over the prompts.",
    "ProcessExit": "Return from run_harness, or raise; do not end the process yourself.",
    "ModuleNotFoundError": "Install it in the Python that runs your harness: the active virtual "
    "environment, else the workspace's .venv. --python names another.",
    "FileNotFoundError": "A harness runs in the workspace's top folder, not in project/. Use "
    "context.instructions_path, context.artifacts_directory, or a path made from __file__.",
    **dict.fromkeys(
        ("URLError", "ConnectionError", "ConnectionRefusedError", "ConnectError"),
        "The model's address changes with every run. Take it from context.base_url.",
    ),
    "SyntaxError": "Python could not read the file. Fix the line that it shows, or the one before.",
    **dict.fromkeys(
        ("IndentationError", "TabError"),
        "The lines of one block must start with the same number of spaces. Do not mix in tabs.",
    ),
    "NameError": "Python does not know that name there. Check its spelling, and that it is "
    "imported or given a value first. A notebook's cells run from the top, in order.",
    "UnboundLocalError": "The function uses that variable before it gives it a value. A variable "
    "that a function assigns to is its own, even if there is one of that name outside.",
    "KeyError": "The dict has no such key. Check its spelling. If the key may be missing, use "
    "`.get(key)`.",
    **dict.fromkeys(
        ("TypeError", "ValueError"),
        "Read the traceback from its last line upwards. Is each value on your line what you "
        "expected? Text, a number, a list and a dict cannot stand in for each other.",
    ),
    "IndexError": "The list is shorter than your code expects. Places are counted from 0.",
    "RecursionError": "A function keeps calling itself. Use a loop, and give it a limit.",
    # These are our own, and their messages say what to do.
    **dict.fromkeys(("NoDebugger", "NoKeyboard"), ""),
}
_REFUSAL_HINTS = {
    "unsupported_endpoint": "Post to context.base_url + '/chat/completions'.",
    "model_not_found": "Send context.model_name as the model.",
    "unsupported_media_type": "Send the header Content-Type: application/json.",
    "invalid_json": "Send json.dumps(body).encode(), not str(body).",
    "session_not_found": "Send context.model_headers as they are, or leave them out.",
    "request_too_large": "Under test a request may be 8 MiB. Look for messages added twice.",
    "scenario_no_match": "The lab expects no further request here.",
}
_SHOWN_CHARACTERS = 300
_CONTENT = re.compile(r"messages\[\d+\]\.content")


def cause(
    name: str, label: str, message: str, hint: str = "", misconception: str | None = None
) -> CheckResult:
    return check(
        f"({name})",
        label,
        False,
        None,
        None,
        message=message,
        hint=hint,
        misconception=misconception,
    )


def crash_cause(ending: Ending) -> CheckResult:
    kind, message = ending.error_type or "", ending.message or ""
    if ending.was_stopped:
        return cause(
            "stopped", "The harness was stopped", f"{message.capitalize()}.", _ERROR_HINTS[kind]
        )
    words = f"{message.capitalize()}." if kind in ("Exit", "ProcessExit") else f"{kind}: {message}"
    usual = "Read the traceback from its last line upwards." if ending.traceback else ""
    crash = cause("crash", "The harness crashed", words, _ERROR_HINTS.get(kind, usual))
    if slip := slips.IN_A_CRASH.get(ending.slip):
        slip.explain(crash)
    return crash


def refusal_cause(exchange: Exchange, after_stream: bool = False) -> CheckResult:
    refusal, misconception = exchange.rejection, None
    assert refusal is not None
    if refusal.code == "context_length_exceeded":
        misconception = "never-compacts"
    elif after_stream and _CONTENT.fullmatch(refusal.param or ""):
        misconception = "keeps-last-chunk"  # the last chunk has no content at all
    usual = "" if misconception else "Compare the request with the API's format."
    label = f"The model refused the request ({refusal.status})"
    sent = f" You sent: {exchange.part_at_fault[:_SHOWN_CHARACTERS]}" * bool(exchange.part_at_fault)
    sent += "..." * (len(exchange.part_at_fault) > _SHOWN_CHARACTERS)
    hint = _REFUSAL_HINTS.get(refusal.code or "", usual)
    refused = cause("refused", label, refusal.message + sent, hint, misconception)
    if slip := slips.in_refusal(exchange):
        slip.explain(refused)
    return refused


def why_unfinished(part: StepTrace, after_stream: bool = False) -> CheckResult | None:
    """The refusal that the harness ended on, or else its crash."""
    if part.exchanges and part.exchanges[-1].rejection:
        return refusal_cause(part.exchanges[-1], after_stream)
    return crash_cause(part.ending) if part.ending.status == "failed" else None


def with_misspelling(
    causes: list[CheckResult], checks: list[CheckResult], ending: Ending
) -> list[CheckResult]:
    """A name that does not exist explains the failures better than a misconception does."""
    if causes or ending.error_type not in ("NameError", "UnboundLocalError"):
        return causes
    fold(checks, crash := crash_cause(ending))
    return [crash]


def silence_cause(part: StepTrace) -> CheckResult:
    if part.reached:
        hint = "Send each prompt to the model. Nothing else earns marks."
        return cause("no request", "No request was sent for this prompt", "", hint)
    hint = (
        "Call context.get_user_prompt() in a loop, until it returns None. A `return` or `break` "
        "inside the loop ends it early."
    )
    return cause("not reached", "The harness ended before it came to this prompt", "", hint)
