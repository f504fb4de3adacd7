"""Labs in which the student writes the MCP server."""

import json
import shutil
import sys

import pytest
from in_memory import lab_of
from scripted_labs import failures, run, set_up
from workspaces import ASK

from practicum.authoring.audit.run import audit_lab
from practicum.authoring.audit.server_mistakes import SERVER_MISTAKES, PlayedCase
from practicum.classroom.jobs import MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.unpacking import File
from practicum.grading.judge import marks
from practicum.grading.mcp_server.judge import judge_case
from practicum.grading.mcp_server.replies import read_reply
from practicum.grading.mcp_server.schemas import parameter_faults
from practicum.grading.saved_runs import load_run
from practicum.grading.trace import ServerRecord, Trace
from practicum.scenario.load import load_scenario
from practicum.scenario.student_copy import student_copy
from practicum.support.errors import InvalidFile

LAB = """\
schema_version: 2
variables: {n: {integer: [100, 999]}, word: {code: 6}}
data: {hours.txt: "{{ word }}"}
mcp_server:
  cases:
    - id: schema
      tools:
        triple:
          description: true
          parameters:
            properties: {n: {type: integer, minimum: 1}, unit: {enum: [kg, lb]}}
            required: [n]
    - id: calls
      calls:
        - {call: triple, arguments: {n: "{{ n }}"}, result: {total: "{{ n * 3 }}"}}
        - {call: triple, arguments: {n: 13}, error: unlucky}
        - {read: "shop://hours", result_contains: "{{ word }}"}
"""
SDK = '''
import enum, os, pathlib, typing
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

server = MCPServer("shop")
Unit = enum.Enum("Unit", {"kg": "kg", "lb": "lb"})

@server.tool()
async def triple(n: typing.Annotated[int, Field(gt=0)], unit: Unit | None = None) -> dict[str, int]:
    """Three times as many."""
    if n == 13:
        raise ToolError("That is unlucky.")
    return {"total": n * 3, "of": n}

@server.resource("shop://hours")
def hours() -> str:
    return pathlib.Path(os.environ["PRACTICUM_DATA"], "hours.txt").read_text()

if __name__ == "__main__":
    server.run()
'''
BY_HAND = """
import json, os, sys

SCHEMA = {"n": {"type": "integer", "minimum": 1}, "unit": {"type": "string", "enum": ["lb", "kg"]}}
TOOL = {"name": "triple", "description": "Three times."}
TOOL["inputSchema"] = {"type": "object", "properties": SCHEMA, "required": ["n"]}

def text(said, **more):
    return {"result": {"content": [{"type": "text", "text": said}], **more}}

def answer(method, params):
    if method == "initialize":
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]} if "cursor" in params else {"tools": [], "nextCursor": "2"}}
    if method == "resources/read":
        with open(os.environ["PRACTICUM_DATA"] + "/hours.txt") as file:
            return {"result": {"contents": [{"uri": params["uri"], "text": file.read()}]}}
    if (n := params["arguments"]["n"]) == 13:
        return text("Unlucky.", isError=True)
    return text(json.dumps({"total": n * 3}))

for line in sys.stdin:
    if "id" in (asked := json.loads(line)):
        reply = answer(asked["method"], asked["params"])
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""  # noqa: E501
STATELESS = BY_HAND.replace(
    '    if method == "initialize":',
    '    if "_meta" not in params:\n        return {"error": {"code": -32022, "message": "Old."}}\n'
    '    if method == "server/discover":',
)


def graded(desk, server, lab=LAB, **options):
    set_up(desk, lab)
    desk.write("project/server.py", server)
    return run(desk, **options)


@pytest.mark.parametrize(
    ("server", "more"),
    [(SDK, ""), (BY_HAND, ""), (STATELESS, ""), (BY_HAND, "command: python project/server.py")],
    ids=["sdk", "by hand", "stateless", "command"],
)
def test_a_right_server_gets_full_marks_and_its_trace_gives_the_same(desk, server, more):
    record = graded(desk, server, LAB + more, seed=4)
    assert (failures(record), record.score.earned) == ({}, 2)
    saved = load_run(desk.root / "labs/lab01/results/trace.json.gz")
    assert [step.score for step in marks(lab_of(LAB, 4), saved.traces).values()] == [1, 1]


@pytest.mark.parametrize(
    ("right", "wrong", "earned", "cause"),
    [
        ('"Unlucky."', '"No."', 5 / 3, "does not say what went wrong"),
        ('return text("Unlucky.", isError=True)', "1 / 0", 4 / 3, "leave the server running"),
        ('"text": said', '"value": said', 4 / 3, "A client cannot read this reply"),
        ('["n"]}', '["n", "unit"]}', 1.75, "'unit' must be optional"),
        ('"Three times."', '" "', 1.75, "has a description"),
        ('"name": "triple"', '"name": "thrice"', 1 / 3, "lists the tool triple"),
        (", flush=True", "", 0, "flush it"),
        ("for line in sys.stdin", "for line in []", 0, "ended before it had answered"),
        ("import json", "import jsno", 0, "No module named 'jsno'"),
    ],
)
def test_a_mistake_costs_marks_and_is_named(desk, right, wrong, earned, cause):
    assert right in BY_HAND
    record = graded(desk, BY_HAND.replace(right, wrong), timeout=1)
    roots = [root for step in record.steps.values() for root, _ in step.failures()]
    assert cause in f"{roots[0].label} {roots[0].message} {roots[0].hint}"
    assert record.score.earned == pytest.approx(earned)


def test_an_error_needs_a_reason_even_if_any_will_do(desk):
    lab = LAB.replace("error: unlucky", "error: true")
    assert failures(graded(desk, BY_HAND, lab)) == {}
    record = graded(desk, BY_HAND.replace('"Unlucky."', '" "'), lab)
    assert failures(record) == {"server.calls": ["call.2"]}


def test_a_call_can_name_a_data_file_by_its_full_path(desk):
    lab = LAB.replace("shop://hours", "$PRACTICUM_DATA/hours.txt")
    server = BY_HAND.replace('os.environ["PRACTICUM_DATA"] + "/hours.txt"', 'params["uri"]')
    assert failures(graded(desk, server, lab)) == {}


def test_an_exception_that_the_sdk_hides_is_shown(desk):
    record = graded(desk, SDK.replace('"of": n', '"of": m'), case="calls")
    traceback = record.steps["server.calls"].worker.traceback
    assert 'File "project/server.py"' in traceback
    assert "NameError: name 'm' is not defined" in traceback


def test_a_stray_line_is_pointed_out(desk):
    record = graded(desk, f"print('Starting')\n{BY_HAND}")
    assert failures(record) == {}
    assert "file=sys.stderr" in record.steps["server.calls"].warnings[0]


def judged(call, *results):
    lab = lab_of(f"mcp_server: {{cases: [{{id: a, calls: [{call}]}}]}}")
    lines = [json.dumps({"jsonrpc": "2.0", "result": result}) for result in results]
    hello, tools = '{"result": {}}', '{"result": {"tools": [{"name": "t"}]}}'
    trace = Trace([], server=ServerRecord("server.a", [hello], [tools], lines, []))
    return judge_case(lab.graded_steps[0], trace).score


def said(*texts, **more):
    return {"content": [{"type": "text", "text": text} for text in texts], **more}


@pytest.mark.parametrize(
    ("wanted", "result", "score"),
    [
        ("result: [a, b]", said("a", "b"), 1),
        ("result: [a, b]", said('["a", "b"]'), 1),
        ("result: [a, b]", said(structuredContent={"result": ["a", "b"]}), 1),
        ("result: [a, b]", said("a", "b", "c"), 0),
        ("result: []", said(), 1),
        ("result: 12", said("12.0"), 1),
        ("result: 12", said("120"), 0),
        ("result: true", said("True"), 1),
        ("result_contains: '12'", said(" ".join(map(str, range(99)))), 0),
        ("result_contains: a, never_contains: pin", said("a pin"), 0),
        ("result: 1", said("[" * 5000), 0),
        ("result: 1", {"content": [None]}, 0),
        ("result: 1", None, 0),
    ],
)
def test_a_result_is_read_however_it_is_wrapped(wanted, result, score):
    assert judged(f"{{call: t, {wanted}}}", result) == score


@pytest.mark.parametrize(
    ("line", "is_error", "is_readable"),
    [
        ('{"jsonrpc": "2.0", "error": {"code": -1, "message": "No", "data": [7]}}', True, True),
        ('{"jsonrpc": "2.0", "error": "No"}', False, False),
        ('{"result": {"content": []}}', False, False),
    ],
)
def test_an_error_of_the_protocol_counts_if_a_client_can_read_it(line, is_error, is_readable):
    reply = read_reply("tools/call", line)
    assert (reply.is_error, not reply.fault) == (is_error, is_readable)


def test_a_schema_is_compared_to_any_depth():
    def of(item):
        return {"properties": {"books": {"items": {"properties": {"id": item}}}}}

    wanted, right = of({"type": "integer", "description": True}), {"description": "Its number."}
    assert [*parameter_faults("books", wanted, of(right | {"type": "integer"}), {})] == []
    assert len([*parameter_faults("books", wanted, of({"type": "string"}), {})]) == 2


def test_a_server_that_fails_every_call_earns_nothing():
    failed = said("No.", isError=True)
    assert judged("{call: t}, {call: t, error: true}, {call: u, error: true}", *[failed] * 3) == 0


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("{id: a}", "checks nothing"),
        ("{id: a, calls: [{arguments: {}}]}", "Give one of"),
        ("{id: a, calls: [{call: t, error: true, result: 1}]}", "has no result"),
        ("{id: a, tools: {t: {parameters: {book: integer}}}}", "not the JSON Schema"),
    ],
)
def test_a_slip_in_the_lab_is_named(case, said):
    with pytest.raises(InvalidFile, match=said):
        lab_of(f"mcp_server: {{cases: [{case}]}}")


HIDING = LAB + (
    "    - {id: more, hidden: true, points: 2, calls: [{call: triple, arguments: {n: 7777777}, "
    "result_contains: '23333331'}]}\n"
)


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs Linux and bubblewrap")
@pytest.mark.parametrize("more", ["", "steps: [{user: Hi., reply: Hello.}]"])
def test_a_lone_server_is_graded_in_the_sandbox_with_its_hidden_cases(more):
    copy = student_copy(HIDING + more, "lab.yaml")
    assert ("23333331" in copy.text, copy.load().suite.hidden_points) == (False, 2)
    marker = Marker(Setup(HIDING + more, "lab.yaml", sys.executable))
    marked = marker.mark(MarkingJob("secret", [File("server.py", BY_HAND.encode())]))
    assert (marked.marking.score, marked.marking.possible) == (4, 4 + bool(more))
    assert "23333331" not in repr(marked.steps)


@pytest.mark.parametrize("more", ["", "steps: [{user: Hi., reply: Hello.}]"])
def test_the_audit_runs_the_reference_the_starter_and_the_solutions(desk, more):
    desk.write("lab/reference/project_harness.py", ASK + "run_harness = converse")
    for folder, server in (("reference", BY_HAND), ("starter", ""), ("wrong/none", "pass")):
        desk.write(f"lab/{folder}/server.py", server)
    lab = desk.write("lab/lab.yaml", LAB + more)
    folders = lab.with_name("reference"), lab.with_name("starter")
    audit = audit_lab(load_scenario(lab), *folders, sys.executable)
    assert (audit.reference_passes, len(audit.reference), len(audit.solutions)) == (True, 3, 1)
    outcomes = {student.id: student.outcome for student in audit.students}
    assert ("alters-prompt" in outcomes) == bool(more)
    assert [name for name in SERVER_MISTAKES if outcomes[name] != "caught"] == ["prints-to-stdout"]


def test_each_simulated_server_is_told_its_own_mistake(desk):
    lab = LAB.replace("- id: calls\n", "- id: calls\n      only_messages: true\n")
    traces = []
    for seed in (1, 2):
        graded(desk, BY_HAND, lab, seed=seed)
        traces.append(load_run(desk.root / "labs/lab01/results/trace.json.gz").traces)
    played = [*zip(lab_of(lab, 2).graded_steps, traces[1], traces[0], strict=True)]
    for name, mistake in SERVER_MISTAKES.items():
        results = [
            judge_case(step, mistake.edit(PlayedCase(step.server, *two))) for step, *two in played
        ]
        assert {cause for result in results for cause in result.misconceptions} == {name}


def test_a_server_lab_that_checks_no_result_is_told_what_to_add(desk):
    desk.write("lab/reference/server.py", BY_HAND)
    case = "{id: a, calls: [{call: triple, arguments: {n: 2}}]}"
    lab = desk.write("lab/lab.yaml", f"schema_version: 2\nmcp_server: {{cases: [{case}]}}")
    [hole] = audit_lab(load_scenario(lab), lab.with_name("reference"), None, sys.executable).holes
    assert (hole.id, hole.add_to_step) == ("gives-fixed-results", "server.a")
