"""The lab's tools over MCP."""

import sys
from zipfile import ZipFile

import pytest
from scripted_labs import failures, run, set_up

from practicum.classroom.gradescope.bundle import autograder_zip
from practicum.scenario.load import load_scenario
from practicum.server.lab_service import Mcp
from practicum.simulator.tools import tool_list
from practicum.support.errors import MissingExtra

LAB = """
tools:
  stock:
    description: Copies in stock.
    parameters: {type: object, properties: {book: {type: integer}}, required: [book]}
    result: "{{ arguments.book * 3 }} copies"
    cases: [{arguments: {book: 0}, error: No such book.}]
steps:
  - user: Hello.
    reply: Hello.
    expect:
      runs: [{tool: stock, via: mcp}]
      prints: ["stock ['book']", "False 21 copies", "True Error: No such book", "True Error: there"]
"""
CLIENT = """
import json, os, sys, urllib.request

def post(url, **body):
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    return json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)))

def rpc(method, **params):
    return post(os.environ["PRACTICUM_MCP_URL"], jsonrpc="2.0", id=1, method=method, params=params)["result"]

post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", model="m", messages=[{"role": "user", "content": input()}])
for tool in rpc("tools/list")["tools"]:
    print(tool["name"], tool["inputSchema"]["required"])
for name, book in (("stock", 7), ("stock", 0), ("other", 1)):
    result = rpc("tools/call", name=name, arguments={"book": book})
    print(result["isError"], result["content"][0]["text"])
"""  # noqa: E501
UNASKED = LAB.replace(", via: mcp", "")


def graded(desk, lab):
    set_up(desk, f"{lab}command: python project/client.py")
    desk.write("project/client.py", CLIENT)
    return run(desk)


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(Mcp, "answer", None)
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, "practicum.server.mcp_tools", raising=False)


@pytest.mark.parametrize("lab", [LAB, UNASKED], ids=["asked", "unasked"])
def test_a_command_lists_and_calls_them_and_errors_are_marked(desk, monkeypatch, lab):
    monkeypatch.setattr(Mcp, "answer", None)
    assert failures(graded(desk, lab)) == {}


@pytest.mark.parametrize(("lab", "listed"), [(LAB, []), (UNASKED, ["stock"])])
def test_a_tool_that_must_be_run_over_mcp_is_listed_only_there(desk, lab, listed):
    set_up(desk, lab)
    tools = tool_list(load_scenario(desk.root / "labs/lab01/lab.yaml"))
    assert [tool["function"]["name"] for tool in tools] == listed


def test_a_lab_that_needs_the_extra_does_not_start_without_it(desk, no_extra):
    with pytest.raises(MissingExtra, match=r'pip install.* "mcp'):
        graded(desk, LAB)


def test_a_program_that_chose_mcp_is_left_ungraded_without_the_extra(desk, no_extra):
    [step] = graded(desk, UNASKED).steps.values()
    assert step.status == "error"
    assert "pip install" in step.infrastructure_error


def test_gradescope_installs_the_extra(desk):
    set_up(desk, LAB)
    path = desk.root / "autograder.zip"
    path.write_bytes(autograder_zip(load_scenario(desk.root / "labs/lab01/lab.yaml")))
    with ZipFile(path) as zipped:
        assert b"\nmcp" in zipped.read("grader-requirements.txt")
        assert b"\nmcp" in zipped.read("requirements.txt")
