"""`lab graph`: a scenario as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from practicum.scenario.graph import MAIN, Scenario, Step, Transition
from practicum.scenario.v2.lint import START

_UNSAFE = re.compile(r"[^\w ,.?!'/-]|(?<![a-z])_|_(?![a-z])")
_LINE_WIDTH = 48


def mermaid(scenario: Scenario) -> str:
    body = _states(scenario) if scenario.format_version == 1 else _steps(scenario)
    return "\n  ".join(["flowchart TD", *body, *_cases(scenario)]) + "\n"


def _label(*lines: str) -> str:
    """Every sign that Mermaid, Markdown or HTML could act on is written as its character code."""
    short = (" ".join(line.split()) for line in lines)
    cut = (line if len(line) <= _LINE_WIDTH else line[: _LINE_WIDTH - 3] + "..." for line in short)
    safe = (_UNSAFE.sub(lambda sign: f"#{ord(sign[0])};", line) for line in cut)
    return '"' + ("<br>".join(safe) or " ") + '"'


def _states(scenario: Scenario) -> Iterator[str]:
    nodes = {name: f"n{number}" for number, name in enumerate(scenario.states)}
    for name, node in nodes.items():
        shape = "([{}])" if name == scenario.initial_state else "[{}]"
        yield node + shape.format(_label(name))
    for name, state in scenario.states.items():
        for item in state.transitions:
            arrow, words = ("-->", item.option.label) if item.option else ("-.->", item.trigger)
            yield f"{nodes[name]} {arrow}|{_label(words)}| {nodes[item.next_state or name]}"


def _steps(scenario: Scenario) -> Iterator[str]:
    names = [START, *(step.id for step in scenario.steps)]
    nodes = {name: f"n{number}" for number, name in enumerate(names)}
    yield f"n0([{_label(START)}])"
    for step in scenario.steps:
        node, onward = nodes[step.id], step.threads[-1].script[-1].next_state
        yield f"{node}[{_label(*_described(step))}]" + ":::hidden" * step.hidden
        yield f"{nodes[step.after or START]} --> {node}"
        if onward in nodes and onward != step.id:
            yield f"{node} -.->|then| {nodes[onward]}"
    local = [(name, item) for name in names for item in scenario.states[name].transitions]
    rules = [*((None, item) for item in scenario.rules), *local]
    for number, (after, rule) in enumerate(pair for pair in rules if not pair[1].option):
        yield f"r{number}>{_label(f'when {rule.trigger}', _reply(rule))}]"
        if after:
            yield f"{nodes[after]} -.-> r{number}"
        if rule.next_state in nodes:
            yield f"r{number} -.->|then| {nodes[rule.next_state]}"
    yield "classDef hidden stroke-dasharray: 5 5"


def _described(step: Step) -> Iterator[str]:
    entry = step.entry
    assert entry is not None
    notes = [f"{entry.points:g} pt" if entry.option else "not graded", *["hidden"] * step.hidden]
    yield f"{step.id} - {', '.join(notes)}"
    if entry.option:
        yield f"User - {entry.option.prompt}"
    if step.context_limit:
        yield f"must fit {step.context_limit} tokens"
    for thread in step.threads:
        if thread.id != MAIN:
            yield f"Thread - {thread.id}"
        yield from map(_reply, thread.script[:6])
        if thread.script[6:]:
            yield f"and {len(thread.script) - 6} more"


def _reply(item: Transition) -> str:
    lead, fault = "Model, for ever - " if item.repeats_forever else "Model - ", item.fault
    if fault and fault.loses_reply:
        return f"{lead}fault {fault.status if fault.kind == 'status' else fault.kind}"
    if item.reply.calls:
        return f"{lead}calls {', '.join(call.name for call in item.reply.calls)}"
    return lead + (item.reply.text or item.reply.refusal)


def _cases(scenario: Scenario) -> Iterator[str]:
    for number, case in enumerate(scenario.suite.browser.cases if scenario.suite.browser else ()):
        yield f"b{number}[/{_label('In the browser' + ', hidden' * case.hidden, case.title)}/]"
    for number, item in enumerate(scenario.suite.server.cases if scenario.suite.server else ()):
        yield f"m{number}[/{_label('The MCP server' + ', hidden' * item.hidden, item.title)}/]"
