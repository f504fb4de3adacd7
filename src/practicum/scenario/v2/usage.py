"""Which of its variables a lab uses."""

from collections.abc import Mapping
from typing import Any

from practicum.scenario.common import is_template, leaves
from practicum.scenario.templates import names_in
from practicum.scenario.v2.files import template_in
from practicum.scenario.v2.variables import UNFILLED
from practicum.support.yaml_document import plain


def used_variables(lab: Mapping[str, Any], data_files: Mapping[str, bytes]) -> set[str]:
    variables = lab.get("variables")
    if not isinstance(variables, dict) or plain(lab.get("templates", "")) is False:
        return set()
    used = _names_used([value for key, value in lab.items() if key not in UNFILLED])
    used |= _names_used([template_in(content, name) for name, content in data_files.items()])
    for name in reversed(variables):  # each is worked out from earlier ones only
        used |= _names_used(variables[name]) if name in used else set()
    return used


def _names_used(value: Any) -> set[str]:
    return {name for text in filter(is_template, leaves(value)) for name in names_in(text)}
