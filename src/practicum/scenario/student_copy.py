"""A lab as students get it: without its hidden parts, or anything that would give them away."""

from typing import Any, NamedTuple

import yaml

from practicum.chat.embeddings import words_in
from practicum.chat.text import normalise
from practicum.scenario import DATA, PLAIN_DATA, PROVIDED
from practicum.scenario.common import BrowserTests, leaves
from practicum.scenario.graph import Scenario
from practicum.scenario.hidden import hidden_cases, hidden_data, hidden_points
from practicum.scenario.lab_files import Beside
from practicum.scenario.load import parse_scenario
from practicum.scenario.mcp_server import ServerTests
from practicum.scenario.v2.lint import START
from practicum.scenario.v2.usage import used_variables
from practicum.support.errors import PracticumError
from practicum.support.yaml_document import Unquoted, node_of, parse_document, plain

Data = dict[str, Any]
_TAG = "tag:yaml.org,2002:"


class StudentCopy(NamedTuple):
    name: str
    text: str
    #: What it names, by path from it.
    files: dict[str, bytes]

    def load(self) -> Scenario:
        return parse_scenario(self.text, f"the students' {self.name}", None, self.files)


def student_copy(text: str, file: str, beside: Beside | None = None) -> StudentCopy:
    """YAML without comments, since any might speak of a hidden step. `file` names it in errors.

    A version 1 lab that hides nothing is returned as it is.
    """
    scenario = parse_scenario(text, file, None, beside)
    document: Any = parse_document(text, file, [])
    lab, is_old, suite = dict(document), scenario.format_version == 1, scenario.suite
    hid_cases = _drop_hidden_cases(lab, suite.browser, "browser_tests" if is_old else "browser")
    _drop_hidden_cases(lab, suite.server, "mcp_server")
    if is_old and not hid_cases:
        return StudentCopy("lab.json" if file.lower().endswith(".json") else "lab.yaml", text, {})
    if any(step.hidden for step in scenario.steps):
        _drop_hidden_steps(lab, scenario)
    files: dict[str, bytes] = {}
    if not is_old:
        _drop_hidden_tools(lab, scenario)
        files = _shown_data(lab, scenario) | _provided(lab, scenario)
        _drop_unused_variables(lab, files)
        if all(step.hidden for step in (*scenario.steps, *scenario.graded_steps)):
            raise PracticumError(f"{file} has no step that students can see.", "Unhide one.")
    if points := hidden_points(scenario) + scenario.suite.hidden_points:
        lab["hidden_points"] = node_of(round(points, 4), 0)
    text = yaml.serialize(_yaml_node(lab), allow_unicode=True, width=100)
    return StudentCopy("lab.yaml", text, files)


def _written_out(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        message = "Hidden parts cannot be taken out of a list that a template makes."
        raise PracticumError(message, "Write the steps, rules and cases out one by one.")
    return value


def _drop_hidden_cases(lab: Data, tests: BrowserTests | ServerTests | None, key: str) -> bool:
    hidden = [tests.cases[at].hidden for at in range(len(tests.cases))] if tests else []
    if not any(hidden):
        return False
    written = _written_out(_written_out(lab[key], dict)["cases"], list)
    shown = [item for item, is_hidden in zip(written, hidden, strict=True) if not is_hidden]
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
    _drop_hidden_synonyms(lab, hidden, scenario)


def _drop_hidden_searches(lab: Data, hidden: list[Data]) -> None:
    """The results for a query that only hidden steps mention."""
    if not isinstance(lab.get("search"), list):
        return
    secret, public = (normalise(" ".join(leaves(steps))) for steps in (hidden, lab["steps"]))

    def is_secret(rule: Any) -> bool:
        query = normalise(rule.get("query", "")) if isinstance(rule, dict) else ""
        return query in secret and query not in public

    lab["search"] = [rule for rule in lab["search"] if not is_secret(rule)]


def _drop_hidden_synonyms(lab: Data, hidden: list[Data], scenario: Scenario) -> None:
    """The words that only hidden steps use."""
    if not scenario.meanings:
        return
    unseen = hidden_data(scenario)
    shown = [lab["steps"], [text for name, text in scenario.data.items() if name not in unseen]]
    in_hidden, in_shown = ({*words_in(" ".join(leaves(part)))} for part in (hidden, shown))
    groups = (
        [word for word in _written_out(group, list) if normalise(word) not in in_hidden - in_shown]
        for group in _written_out(lab["synonyms"], list)
    )
    lab["synonyms"] = [group for group in groups if len(group) > 1]


def _drop_hidden_tools(lab: Data, scenario: Scenario) -> None:
    if not scenario.tools:
        return
    shown = {}
    for name, written in _written_out(lab["tools"], dict).items():
        tool = dict(_written_out(written, dict))
        if hidden := hidden_cases(scenario, scenario.tools[name]):
            cases = enumerate(_written_out(tool["cases"], list))
            tool["cases"] = [case for at, case in cases if at not in hidden]
        if not plain(tool.get("hidden", "")):
            shown[name] = tool
    lab["tools"] = shown


def _shown_data(lab: Data, scenario: Scenario) -> dict[str, bytes]:
    hidden, files = hidden_data(scenario), {}
    if isinstance(lab.get("data"), dict):
        lab["data"] = {name: item for name, item in lab["data"].items() if name not in hidden}
    elif scenario.data:
        for name, source in scenario.data_sources.items():
            if name not in hidden and source.content is not None:
                files[f"{DATA if source.allows_templates else PLAIN_DATA}/{name}"] = source.content
        folders = sorted({name.partition("/")[0] for name in files})
        lab["data"] = node_of([{"folder": one, "templates": one == DATA} for one in folders], 0)
    return files


def _provided(lab: Data, scenario: Scenario) -> dict[str, bytes]:
    if provided := scenario.suite.provided:
        lab["provides"] = {f"project/{name}": f"{PROVIDED}/{name}" for name in provided}
    return {f"{PROVIDED}/{name}": content for name, content in provided.items()}


def _drop_unused_variables(lab: Data, files: dict[str, bytes]) -> None:
    variables = lab.get("variables")
    if not isinstance(variables, dict):
        return
    data = {name: item for name, item in files.items() if name.startswith(f"{DATA}/")}
    used = used_variables(lab, data)
    lab["variables"] = {name: way for name, way in variables.items() if name in used}
    if not used:
        del lab["variables"]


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
