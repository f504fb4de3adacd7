"""Finds a lab's slips. They are warnings, since an author may have meant any of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from practicum.authoring.lab_folder import LabFolder
from practicum.authoring.slips.phrases import check_phrases
from practicum.authoring.slips.sources import Sources
from practicum.authoring.slips.threads import check_threads
from practicum.authoring.slips.tools import check_tools
from practicum.scenario.findings import Findings, Place
from practicum.scenario.graph import Scenario, Step
from practicum.scenario.v2 import spec
from practicum.scenario.v2.usage import used_variables
from practicum.support.errors import Problem
from practicum.support.files import MIB
from practicum.workspace.inputs import project_files

_SINGLE_BRACES = re.compile(r"(?<!\{)\{ *(\w+) *\}(?!\})")
#: The checks that only a key of `expect` brings about.
_OPTIONAL_KINDS = {*spec.Expect.__struct_fields__} - {"max_requests", "status"}


def find_slips(scenario: Scenario) -> list[Problem]:
    if (document := scenario.document) is None:
        return []
    found = Findings(document, scenario.source, [])
    _check_variables(found, scenario, document)
    sources = Sources(scenario, "\n".join(_authors_texts(LabFolder(Path(scenario.source)))))
    for index, step in enumerate(scenario.steps):
        if step.id in scenario.prompted:
            place = ("steps", index)
            check_phrases(found, place, step, sources)
            check_threads(found, place, step, sources)
            check_tools(found, place, scenario, step, sources)
            if isinstance(written := document["steps"], list):
                _check_required(found, place, step, written[index])
    return sorted(dict.fromkeys(found.warnings), key=lambda problem: problem.line or 0)


def _authors_texts(lab: LabFolder) -> Iterator[str]:
    handouts = map(lab.file.with_name, ("handout.md", "handout.html"))
    for path in (*handouts, *project_files(lab.reference)):
        if path.is_file() and path.stat().st_size < MIB:
            yield path.read_text(encoding="utf-8", errors="replace")


def _values(node: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(node, str):
        yield place, node
        return
    for key, item in node.items() if isinstance(node, dict) else enumerate(node):
        yield from _values(item, (*place, key))


def _check_variables(found: Findings, scenario: Scenario, document: dict[str, Any]) -> None:
    sources = scenario.data_sources.items()
    files = {name: one.content for name, one in sources if one.content and one.allows_templates}
    for name in scenario.variables.keys() - used_variables(document, files):
        fix = f"Write {{{{ {name} }}}} where its value belongs, or remove it."
        found.warn(("variables", name), f"The variable '{name}' is never used.", fix)
    for place, text in _values(document, ()) if scenario.variables else ():
        for name in scenario.variables.keys() & _SINGLE_BRACES.findall(text):
            message = f"{{{name}}} is left as it is written: a variable needs double braces."
            found.warn(place, message, f"Write {{{{ {name} }}}}.")


def _check_required(found: Findings, place: Place, step: Step, written: Any) -> None:
    places = (inner for inner, _ in _values(written, ()) if "expect" in inner[:-1])
    checked = {inner[inner.index("expect") + 1] for inner in places}
    for kind in _OPTIONAL_KINDS.intersection(step.required) - checked:
        message = f"`{kind}` is required, but this step has no such check."
        found.warn((*place, "required"), message, f"Add `{kind}` to `expect`, or remove it here.")
