"""`route`, called directly."""

import json

import pytest
from in_memory import lab_of, request_of, result_for

from practicum.chat.request import Message, Tool
from practicum.simulator.cursors import Cursors
from practicum.simulator.exchange import Position
from practicum.simulator.route import route

ADD = """
    steps:
      - id: add
        user: What is 2 plus 3?
        expect: {keeps: [Tromsø]}
        reply: [{call: add, arguments: {x: 2, y: 3}, result_contains: "5"}, It is 5.]
    rules: [{when: {contains_any: [is this call safe]}, reply: SAFE}]
"""
ASK = "What is 2 plus 3?"


class Model:
    """With `selected`, a user has given the first step's prompt."""

    def __init__(self, lab, selected=True):
        self.lab = lab_of(lab)
        self.cursors = Cursors(Position(self.lab.initial_state, 1), graded=selected)
        if selected:
            self.cursors = self.cursors.begin(self.lab.steps[0].entry, self.lab.steps[0])

    def __call__(self, *messages, **settings):
        self.cursors, self.last = route(self.lab, self.cursors, request_of(*messages, **settings))
        return self.last.answer.reply.as_message()


def string_tool(name, *parameters):
    properties = {key: {"type": "string"} for key in parameters}
    return Tool(name, "", {"type": "object", "properties": properties, "required": [*parameters]})


def test_it_changes_nothing_that_it_is_given():
    model = Model(ADD)
    request = request_of(ASK, tools=["add"])
    first, second = (route(model.lab, model.cursors, request)[1] for _ in range(2))
    assert first.answer == second.answer
    assert model.cursors.turns == ()


@pytest.mark.parametrize("selected", [True, False])
def test_a_rule_answers_between_a_call_and_its_result(selected):
    model = Model(ADD, selected)
    call = model(ASK, tools=["add"])
    assert model("Is this call safe?").content == "SAFE"
    assert model(ASK, call, result_for(call.tool_calls[0], 5), tools=["add"]).content == "It is 5."


def test_a_side_call_gets_the_facts_that_it_held_and_uses_up_nothing():
    model = Model(ADD)
    assert model("Résume ceci : j'habite à Tromsø.").content == "Summary: Tromsø."
    assert model("List the key facts about the Moon.").content == "Summary: small talk."
    assert (model.last.thread, model.cursors.pending.id) == (None, "add")
    assert model(ASK, tools=["add"]).tool_calls[0].name == "add"


def test_a_side_call_gets_a_value_that_fits_its_schema():
    schema = {"properties": {"flagged": {"type": "boolean"}, "why": {"type": "string"}}}
    said = Model(ADD)("Tromsø?", schema=schema).content
    assert json.loads(said) == {"flagged": False, "why": "Summary: Tromsø."}


def test_two_conversations_that_hold_the_prompt_each_walk_the_script():
    model = Model(ADD)
    calls = {who: model(ASK, system=who, tools=["add"]) for who in ("Guard.", "Assistant.")}
    assert len({call.tool_calls[0].id for call in calls.values()}) == 2
    for who, call in calls.items():
        result = result_for(call.tool_calls[0], 5)
        assert model(ASK, call, result, system=who, tools=["add"]).content == "It is 5."


def test_a_retry_is_known_though_the_clock_in_its_system_text_has_moved():
    model = Model("steps: [{user: Are you open?, reply: [{fault: 503}, We are.]}]")
    model("Are you open?", system="It is 09:00:01.")
    assert model.last.lost_to.status == 503
    model("Are you open?", system="It is 09:00:02.")
    assert (model.last.lost_to, model.last.follows) == (None, 1)


@pytest.mark.parametrize("selected", [True, False])
def test_no_call_is_made_when_no_tool_is_offered(selected):
    model = Model(ADD, selected)
    assert model(ASK).tool_calls == ()
    assert model(ASK, tools=["add"]).tool_calls[0].name == "add"


def test_a_forced_call_takes_a_scripted_value_to_the_tool_that_it_fits():
    tools = [string_tool("weather", "city"), string_tool("final_result", "title")]
    model = Model("steps: [{user: Go., reply: {json: {title: Emma}}}]", selected=False)
    [call] = model("Go.", tools=tools, tool_choice="required").tool_calls
    assert (call.name, json.loads(call.arguments)) == ("final_result", {"title": "Emma"})


@pytest.mark.parametrize("text", ['{"tasks": ["Read."]}', '{"tasks": ["Re'])
def test_json_that_fits_no_tool_becomes_the_text_of_the_final_answer(text):
    tools = [string_tool("weather", "city"), string_tool("final_answer", "answer")]
    model = Model(f"steps: [{{user: Go., reply: [{{text: '{text}'}}, Done.]}}]")
    [call] = model("Go.", tools=tools, tool_choice="required").tool_calls
    assert (call.name, json.loads(call.arguments)) == ("final_answer", {"answer": text})


def test_a_forced_call_takes_the_closing_words_to_the_frameworks_own_tool():
    tools, model = [string_tool("final_answer", "answer"), string_tool("add", "x")], Model(ADD)
    first = model(ASK, tools=tools, tool_choice="required")
    seen = [Message("assistant", f"Calling {first.tool_calls[0].id}"), "Observation: 5"]
    [call] = model(ASK, *seen, tools=tools, tool_choice="required").tool_calls
    assert (call.name, json.loads(call.arguments)) == ("final_answer", {"answer": "It is 5."})


WORKERS = """
    steps:
      - user: Compare the two towns.
        threads:
          plan: {when: {contains_all: [two towns]}, reply: Oslo and Lima.}
          oslo: {when: {contains_all: [Oslo]}, reply: [{call: look}, Cold at 41 below.]}
          lima: {when: {contains_all: [Lima]}, reply: Mild at 19 above.}
          write: {when: {anywhere: [41 below, 19 above]}, reply: Lima.}
"""


@pytest.mark.parametrize("selected", [True, False])
def test_threads_answer_in_any_order_and_a_writer_may_name_their_tasks(selected):
    model = Model(WORKERS, selected)
    assert model("Compare the two towns.").content == "Oslo and Lima."
    call = model("Oslo?", tools=["look"])
    mild = model("Lima?").content
    cold = model("Oslo?", call, result_for(call.tool_calls[0], "-"), tools=["look"]).content
    assert model(f"The two towns. Oslo: {cold} Lima: {mild}").content == "Lima."


@pytest.mark.parametrize(
    ("when", "hit", "miss"),
    [
        ("{system: critic}", {"system": "Be a Critic."}, {"system": "Be kind."}),
        ("{anywhere: [ten, order]}", {"system": "ten"}, {"system": "nine"}),
        ("{tools: [add]}", {"tools": ["add", "sub"]}, {"tools": ["sub"]}),
        ("{model: big}", {"model": "big"}, {"model": "small"}),
        (r"{regex: 'order \d+', not: {system: test}}", {}, {"system": "A test."}),
        ("{anywhere: [{any_of: [uno, one]}]}", {"system": "Uno"}, {"system": "dos"}),
        ("{anywhere: 3927}", {"system": "3,927.0"}, {"system": "939270"}),
        ("{anywhere: 30 days}", {"system": "(30 days)"}, {"system": "130 days"}),
    ],
)
def test_when(when, hit, miss):
    model = Model(f"rules: [{{when: {when}, reply: Hit.}}]\nfallback: Miss.", selected=False)
    assert [model("order 12", **one).content for one in (hit, miss)] == ["Hit.", "Miss."]


def test_a_graded_program_cannot_reach_a_step_that_it_was_not_given():
    model = Model("steps: [{user: Hello there., reply: Hi.}, {user: The key?, reply: Secret.}]")
    assert model("The key?").content == "Summary: small talk."
