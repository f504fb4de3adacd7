"""A lab as students get it: without its hidden parts, or anything that would give them away."""

from collections.abc import Iterator
from typing import Any

import yaml

from practicum.chat.text import normalise
from practicum.scenario.common import is_template
from practicum.scenario.graph import Scenario
from practicum.scenario.load import parse_scenario
from practicum.scenario.templates import names_in
from practicum.scenario.v2.lint import START
from practicum.support.errors import PracticumError
from practicum.support.yaml_document import Unquoted, parse_document, plain

Data = dict[str, Any]
_TAG = "tag:yaml.org,2002:"


def released_text(text: str, file: str) -> str:
    """YAML without comments, since any might speak of a hidden step. `file` names it in errors.

    A version 1 lab that hides nothing is returned as it is.
    """
    scenario = parse_scenario(text, file)
    document: Any = parse_document(text, file, [])
    lab, is_old = dict(document), scenario.format_version == 1
    hid_cases = _drop_hidden_cases(lab, scenario, "browser_tests" if is_old else "browser")
    if is_old and not hid_cases:
        return text
    if any(step.hidden for step in scenario.steps):
        _drop_hidden_steps(lab, scenario)
    if not is_old:
        _drop_hidden_data(lab)
        _drop_unused_variables(lab)
        if not (lab.get("steps") or lab.get("browser")):
            raise PracticumError(f"{file} has no step that students can see.", "Unhide one.")
    return yaml.serialize(_yaml_node(lab), allow_unicode=True, width=100)


def released_digest(text: str, file: str) -> str:
    """The `scenario_digest` in the record of a student's run, whatever its seed."""
    released = released_text(text, file)
    return parse_scenario(released, file if released is text else "lab.yaml").digest


def _written_out(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        message = "Hidden parts cannot be taken out of a list that a template makes."
        raise PracticumError(message, "Write the steps, rules and cases out one by one.")
    return value


def _drop_hidden_cases(lab: Data, scenario: Scenario, key: str) -> bool:
    cases = scenario.suite.browser.cases if scenario.suite.browser else []
    if not any(case.hidden for case in cases):
        return False
    written = _written_out(_written_out(lab[key], dict)["cases"], list)
    shown = [item for item, case in zip(written, cases, strict=True) if not case.hidden]
    lab[key] = {**lab[key], "cases": shown}
    if not shown:
        del lab[key]
    return True


def _drop_hidden_steps(lab: Data, scenario: Scenario) -> None:
    #: For each hidden step, the nearest visible one on the way to it.
    instead: dict[str, str] = {}
    shown: list[Data] = []
    hidden, previous = [], START
    pairs = zip(_written_out(lab["steps"], list), scenario.steps, strict=True)
    for index, (written, step) in enumerate(pairs):
        parent = instead.get(step.after or START, step.after or START)
        if step.hidden:
            instead[step.id] = parent
            hidden.append(written)
            continue
        written = dict(_written_out(written, dict))
        if len(shown) != index:
            written["id"] = step.id  # a default id comes from the step's position
        if parent != previous or "after" in written:
            written["after"] = parent
        shown.append(written)
        previous = step.id
    lab["steps"] = shown
    if plain(lab.get("rules", [])):
        rules = (dict(_written_out(rule, dict)) for rule in _written_out(lab["rules"], list))
        lab["rules"] = [rule for rule in rules if rule.get("after") not in instead]
    for item in (*shown, *(lab.get("rules") or ())):
        if isinstance(item, dict) and item.get("then") in instead:
            item["then"] = instead[item["then"]]
    _drop_hidden_searches(lab, hidden)


def _drop_hidden_searches(lab: Data, hidden: list[Data]) -> None:
    """The results for a query that only hidden steps mention."""
    if not isinstance(lab.get("search"), list):
        return
    secret, public = (normalise(" ".join(_texts(steps))) for steps in (hidden, lab["steps"]))

    def is_secret(rule: Any) -> bool:
        query = normalise(rule.get("query", "")) if isinstance(rule, dict) else ""
        return query in secret and query not in public

    lab["search"] = [rule for rule in lab["search"] if not is_secret(rule)]


def _drop_hidden_data(lab: Data) -> None:
    if plain(lab.get("data", {})):
        files = _written_out(lab["data"], dict).items()
        lab["data"] = {
            path: item
            for path, item in files
            if not (isinstance(item, dict) and plain(item.get("hidden", "")))
        }


def _drop_unused_variables(lab: Data) -> None:
    variables = lab.get("variables")
    if not isinstance(variables, dict):
        return
    used: set[str] = set()
    if plain(lab.get("templates", "")) is not False:
        used = _names_used({key: value for key, value in lab.items() if key != "variables"})
        for name in reversed(variables):  # each is worked out from earlier ones only
            used |= _names_used(variables[name]) if name in used else set()
    lab["variables"] = {name: way for name, way in variables.items() if name in used}
    if not used:
        del lab["variables"]


def _names_used(value: Any) -> set[str]:
    return {name for text in filter(is_template, _texts(value)) for name in names_in(text)}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        return
    for item in value.values() if isinstance(value, dict) else value:
        yield from _texts(item)


def _yaml_node(value: Any) -> yaml.Node:
    """Scalars keep the spelling that they were typed in, so `007` and `no` mean what they meant."""
    if isinstance(value, dict):
        pairs = [(_yaml_node(key), _yaml_node(item)) for key, item in value.items()]
        return yaml.MappingNode(f"{_TAG}map", pairs, flow_style=False)
    if isinstance(value, list):
        is_short = all(isinstance(item, str) and len(item) < 30 for item in value)
        return yaml.SequenceNode(f"{_TAG}seq", [*map(_yaml_node, value)], flow_style=is_short)
    if isinstance(value, Unquoted):
        kind = "null" if value.value is None else type(value.value).__name__
        return yaml.ScalarNode(_TAG + kind, str(value))
    return yaml.ScalarNode(f"{_TAG}str", value, style=None if value.isprintable() else '"')
