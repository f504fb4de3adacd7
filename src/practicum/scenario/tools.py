"""A tool that the lab provides and the grader runs."""

from typing import Any

from msgspec import Struct


class ToolCase(Struct, frozen=True):
    """The outcome for calls that have these arguments. Its templates may still need them."""

    arguments: dict[str, Any]
    result: Any
    error: str | None
    #: None if the author does not say.
    hidden: bool | None = None


class LabTool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    #: The first that fits is used, and the last fits any call.
    cases: tuple[ToolCase, ...]
    has_templates: bool


def has_arguments(given: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """7 and "7" are the same argument, since a lab's templates can make either."""
    return all(
        name in given and (given[name] == value or str(given[name]) == str(value))
        for name, value in wanted.items()
    )
