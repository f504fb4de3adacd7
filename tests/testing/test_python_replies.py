import dataclasses
import datetime
import json
import re
import subprocess
import sys

import pytest
from pydantic import BaseModel, Field
from wire.kit import ALL_APIS, OSLO, Talk, ask, send, user

from practicum import InvalidFile, PracticumError, Simulator, load_scenario
from practicum.chat.schema_sample import sample


class Fare(BaseModel):
    price: int = Field(alias="Price")


@dataclasses.dataclass
class Trip:
    day: datetime.date
    fare: Fare


TRIP = Trip(datetime.date(2030, 1, 2), Fare(Price=3))
AS_JSON = {"day": "2030-01-02", "fare": {"Price": 3}}


@pytest.mark.parametrize("reply", [TRIP, {"json": TRIP}, lambda request: TRIP])
def test_models_and_dataclasses_are_sent_as_json(simulator, reply):
    assert json.loads(ask(simulator([reply])).text) == AS_JSON


@pytest.mark.parametrize(
    "reply",
    [
        *(object(), b"a", Fare, {"text": object()}, {"json": {"a": {1}}}, {"json": {"when": len}}),
        *({"json": {object(): 1}}, Trip(object(), None), {"function": "weather"}),
    ],
)
def test_any_other_object_is_an_error(reply):
    with pytest.raises(PracticumError):
        Simulator([reply])


@pytest.mark.parametrize("api", ALL_APIS)
def test_functions_make_a_tool_round_and_run_once_each(simulator, api):
    seen = []

    def closing(request):
        seen.append(request.messages[-1].content)
        return seen[-1].upper()

    replies = [lambda request: OSLO, closing]
    talk = Talk(simulator({"steps": [{"reply": replies}, {"reply": "Bye."}]}, strict=True), api)
    said = talk.answer(talk.say("Weather?"))
    assert talk.say("Thanks").text == "Bye."
    assert [said.text] == [text.upper() for text in seen]


def test_a_function_may_return_a_fault_or_follow_one(simulator):
    sim = simulator([lambda request: {"fault": 503}, {"fault": 429}, lambda request: "a"])
    assert [ask(sim).status for _ in range(3)] == [503, 429, 200]


def test_a_condition_sees_each_earlier_turn_as_it_was(simulator):
    rule = {"when": lambda request: len(request.messages) == 1, "reply": ["First.", "Second."]}
    talk = Talk(simulator({"rules": [rule], "fallback": "Other."}), "chat")
    assert [talk.say("a").text for _ in range(3)] == ["First.", "Second.", "Other."]


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ([lambda request: 1 / 0], ZeroDivisionError),
        ([lambda request: pytest.fail("No")], pytest.fail.Exception),
        ([lambda request: None], PracticumError),
        ([lambda request: object()], PracticumError),
        ([lambda request: {"txet": "a"}], InvalidFile),
        ([lambda request: {**OSLO, "result_contains": "a"}], InvalidFile),
        ({"rules": [{"when": lambda request: {}["a"], "reply": "a"}]}, KeyError),
    ],
)
def test_a_function_that_fails_fails_the_test(script, error):
    with pytest.raises(error), Simulator(script) as sim:
        code = ask(sim).error["code"]
    assert code == "function_failed"


def test_a_list_grows_even_after_it_has_ended(simulator):
    sim = simulator([], strict=False)
    assert ask(sim).error["code"] == "script_ended"
    sim.add("a", lambda request: sim.add("d") or "b")
    sim.add("c")
    assert [ask(sim).text for _ in range(4)] == [*"abcd"]
    assert ask(sim).error["code"] == "script_ended"
    sim.add({"text": "e", "expect": {"stream": True}})
    assert ask(sim).text == "e"
    with pytest.raises(AssertionError, match="streamed"):
        sim.verify()


def test_the_newest_rule_goes_first(simulator):
    sim = simulator({"rules": [{"when": {"role": "user"}, "reply": "Old."}]})
    sim.add(OSLO, "Coat.", when={"contains_any": ["weather"]})
    talk = Talk(sim, "chat")
    assert talk.answer(talk.say("Weather?")).text == "Coat."
    assert talk.say("Hi").text == "Old."
    with pytest.raises(PracticumError, match="which requests"):
        sim.add("a")
    with pytest.raises(PracticumError, match="in order"):
        simulator(["a"]).add("b", when={"role": "user"})


def test_usage_and_finish_are_sent_as_written(simulator):
    reply = {"text": "a", "finish": "pause_turn", "usage": {"input_tokens": 9, "output_tokens": 0}}
    sent = ask(simulator([reply]), "messages").json
    assert sent["stop_reason"] == "pause_turn"
    assert (sent["usage"]["input_tokens"], sent["usage"]["output_tokens"]) == (9, 0)
    with pytest.raises(InvalidFile, match="Did you mean 'length'"):
        Simulator([{"text": "a", "finish": "lenght"}])


def test_a_file_cannot_name_a_function(tmp_path):
    (tmp_path / "a.yaml").write_text("schema_version: 2\nfallback: {function: weather}\n")
    with pytest.raises(InvalidFile, match="call: TOOL_NAME"):
        load_scenario(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/embeddings", {"model": "e", "input": "a"}),
        ("/api/embed", {"model": "e", "input": "a"}),
        ("/v1beta/models/e:embedContent", {"content": {"parts": [{"text": "a"}]}}),
    ],
)
def test_embeddings_meet_faults(simulator, path, body):
    sim = simulator(["a"], embedding_faults=[429, {"status": 503}])
    assert [send(sim, path, body).status for _ in range(3)] == [429, 503, 200]
    sim = simulator({"fallback": "a", "faults": [{"rate": 0.5, "status": 500}]})
    assert {send(sim, path, body).status for _ in range(12)} == {200, 500}


def test_words_end_an_agent_through_its_final_answer_tool(simulator):
    def tool(name):
        parameters = {"type": "object", "properties": {"answer": {"type": "string"}}}
        return {"type": "function", "function": {"name": name, "parameters": parameters}}

    tools = [tool("final_answer"), tool("search")]
    sent = ask(simulator(["Hi"]), prompt=[user("q")], tools=tools, tool_choice="required").json
    [call] = sent["choices"][0]["message"]["tool_calls"]
    assert call["function"] == {"name": "final_answer", "arguments": '{"answer": "Hi"}'}


PATTERNS = [r"^[A-Z]{3}$", r"^\d{4}-\d\d$", r"^[^@\s]+@\w+\.(com|org)$", r"^(?=.*\d)\w{6}$", r"\W."]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_schemas_value_follows_its_pattern(pattern):
    for seed in "abcdefgh":
        value = sample({"type": "string", "pattern": pattern, "maxLength": 14}, seed)
        assert re.search(pattern, value)
        assert len(value) <= 14


@pytest.mark.parametrize("pattern", ["((a{999}){999}){999}", r"\p{L}+", "("])
def test_a_pattern_that_cannot_be_followed_still_gives_text(pattern):
    assert len(sample({"type": "string", "pattern": pattern}, "1")) < 20


def test_a_patterns_value_is_the_same_in_every_process(monkeypatch):
    schema = {"type": "string", "pattern": r"[^a]{9}\W{9}"}
    code = f"from practicum.chat.schema_sample import sample; print(ascii(sample({schema}, '1')))"
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == ascii(sample(schema, "1"))
