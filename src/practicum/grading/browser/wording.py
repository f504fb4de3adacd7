"""How each browser step reads in a report, and what to try when it fails."""

from typing import Any

from practicum.grading.checks.result import CheckResult, check
from practicum.scenario.common import BrowserStep
from practicum.scenario.graph import Step

#: For each action and assertion: its label, what it expects, and a hint.
_WORDS = {
    "open": (
        "The page {s.path} opens",
        "a loaded page",
        "Look for a script that never finishes, or that leaves the page as it loads.",
    ),
    "click": (
        "{s.selector} can be clicked",
        "one visible, enabled element",
        "The element must be shown and enabled, with nothing on top of it.",
    ),
    "fill": (
        "{s.selector} can be typed in",
        "one visible field that can be edited",
        "Use an <input> or a <textarea> that is shown, and neither disabled nor read-only.",
    ),
    "press": (
        "{s.key} can be pressed in {s.selector}",
        "one element",
        "The element must be on the page, and able to take the focus.",
    ),
    "visible": (
        "{s.selector} is visible",
        "one visible element",
        "Check `hidden` and your CSS at this case's window size. An empty element has no size.",
    ),
    "enabled": (
        "{s.selector} is enabled",
        "one enabled element",
        "Remove its `disabled` attribute once it can be used.",
    ),
    "text": (
        "{s.selector} shows the right text",
        "{s.contains}",
        "Letter case counts. Update the page after the harness replies: await the fetch.",
    ),
    "count": (
        "{s.selector} matches {s.equals} element(s)",
        "{s.equals}",
        "Check that the action before this has its effect, and clear a list before redrawing it.",
    ),
    "download": (
        "Clicking {s.selector} downloads a file",
        "a file that is not empty, with '{s.filename_contains}' in its name",
        'The harness sends no file name, so give the link one: <a download="NAME" href="...">.',
    ),
    "requests_only_to_harness": (
        "The page talks only to its harness",
        "no request to anywhere else",
        "Call the harness by a path, such as /api/health. Copy libraries and fonts into your "
        "client's folder. Only the harness may talk to the model.",
    ),
    "no_console_errors": (
        "The browser's console shows no errors",
        "no errors",
        "Open the page, press F12 and read the Console tab. A fetch that gets a 4xx counts too.",
    ),
}
NO_MATCH = "Nothing on the page matches {}. Check the spelling of your ids and classes."
SEVERAL_MATCH = "{} must match exactly one element. Use an id only once."
INJECTED = "Show what was typed with textContent. With innerHTML, it becomes part of the page."
FROZEN = "The page stopped answering. Look for a loop that never ends."


def operation_of(item: BrowserStep) -> str:
    return item.action or item.assertion or ""


def check_id(step: Step, number: int) -> str:
    return f"{step.id}.{number:02d}"


def checked(
    step: Step,
    number: int,
    item: BrowserStep,
    passed: bool,
    actual: Any,
    message: str = "",
    hint: str = "",
) -> CheckResult:
    label, wording, usual_hint = _WORDS[operation_of(item)]
    expected = wording.format(s=item).replace(", with '' in its name", "")
    result = check(
        check_id(step, number),
        label.format(s=item),
        passed,
        item.equals if item.assertion == "count" else expected,
        expected if actual is None else actual,
        message=message,
        hint=hint or usual_hint,
    )
    result.requirement_id, result.required = item.requirement_id, item.required
    return result
