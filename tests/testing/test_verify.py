"""A test that uses the simulator fails when its requests are not as scripted."""

import subprocess
import sys

import pytest
from wire.kit import ALL_APIS, OSLO, TOOLS, Talk, ask, send, user

from practicum import Simulator

REFUND = {"steps": [{"user": "Refund order 1", "reply": "Refunded."}]}


def step(reply="Arr.", **expect):
    return {"steps": [{"user": "Hi", "expect": expect, "reply": reply}]}


def run(script, program, **options):
    """What the `with` block fails with, or nothing."""
    try:
        with Simulator(script, **options) as sim:
            program(sim)
    except AssertionError as error:
        return str(error)
    return ""


def call(sim, prompt="Hi"):
    return ask(sim, prompt=prompt, tools=TOOLS["chat"]).json["choices"][0]["message"]


def answer(sim, made, result, prompt="Hi"):
    sent = {"role": "tool", "tool_call_id": made["tool_calls"][0]["id"], "content": result}
    return ask(sim, prompt=[user(prompt), made, sent], tools=TOOLS["chat"])


PIRATE = [{"role": "system", "content": "Be a pirate."}, user("Hi")]


@pytest.mark.parametrize(
    ("expect", "right", "wrong", "cause"),
    [
        ({"system": ["pirate"]}, {"prompt": PIRATE}, {}, "drops the system prompt"),
        ({"stream": True}, {"stream": True}, {}, "waits for the whole reply"),
        ({"tools": ["weather"]}, {"tools": TOOLS["chat"]}, {}, "does not offer its tools"),
        ({"sends": "pirate"}, {"prompt": PIRATE}, {}, "not in any request"),
        ({"never_sends": "pirate"}, {}, {"prompt": PIRATE}, "it was in a request"),
        ({"request": lambda r: r.model == "big"}, {"model": "big"}, {}, "<lambda> returns true"),
    ],
)
@pytest.mark.parametrize("place", ["step", "bare step", "list", "rule", "fallback"])
def test_expect_is_enforced_wherever_it_stands(place, expect, right, wrong, cause):
    reply = {"text": "Arr.", "expect": expect}
    script = {
        "step": step(**expect),
        "bare step": {"steps": [{"expect": expect, "reply": "Arr."}]},
        "list": [reply],
        "rule": {"rules": [{"when": {"role": "user"}, "reply": reply}]},
        "fallback": {"fallback": reply},
    }[place]
    assert run(script, lambda sim: ask(sim, **{"prompt": "Hi", **right}), strict=True) == ""
    assert cause in run(script, lambda sim: ask(sim, **{"prompt": "Hi", **wrong}))


@pytest.mark.parametrize("api", ALL_APIS)
def test_result_contains_is_enforced_through_every_api(api):
    def loop(sim):
        talk = Talk(sim, api)
        talk.answer(talk.say("Weather?"))

    assert run([{**OSLO, "result_contains": "mild"}, "Coat."], loop, strict=True) == ""
    failure = run([{**OSLO, "result_contains": "rain"}, "Coat."], loop)
    assert "expected: a result that holds rain" in failure


def test_a_result_that_never_comes_fails():
    assert "no tool result" in run([{**OSLO, "result_contains": "mild"}, "Coat."], call)


@pytest.mark.parametrize("results", [("mild", "mild"), ("mild", "rain"), ("rain", "mild")])
def test_every_conversation_has_to_pass(results):
    def interleaved(sim):
        made = [call(sim), call(sim, "Hi, please")]
        answer(sim, made[1], results[1], "Hi, please")
        answer(sim, made[0], results[0])

    script = step([{**OSLO, "result_contains": "mild"}, "Coat."], max_requests=2)
    assert bool(run(script, interleaved, strict=True)) == ("rain" in results)


def test_one_good_conversation_does_not_hide_a_bad_one():
    assert run(step(system=True), lambda sim: [ask(sim, prompt=one) for one in (PIRATE, "Hi")])


def test_history_is_checked_across_steps():
    script = {
        "steps": [*step()["steps"], {"user": "Bye", "expect": {"history": True}, "reply": "Ta"}]
    }
    whole = [user("Hi"), {"role": "assistant", "content": "Arr."}, user("Bye")]
    assert run(script, lambda sim: [ask(sim, prompt=one) for one in ("Hi", whole)]) == ""
    failure = run(script, lambda sim: [ask(sim, prompt=one) for one in ("Hi", "Bye")])
    assert '- assistant: "Arr."' in failure
    assert "forgets the history" in failure


def test_retries_count_towards_max_requests():
    script = step([{"fault": 500, "repeat": "forever"}], max_requests=2)
    assert run(script, lambda sim: [ask(sim, prompt="Hi") for _ in range(2)]) == ""
    assert "at most 2" in run(script, lambda sim: [ask(sim, prompt="Hi") for _ in range(3)])


def test_a_thread_is_checked_only_if_it_was_begun():
    critic = {"when": {"contains_any": ["judge"]}, "expect": {"stream": True}, "reply": "Fine."}
    script = {"steps": [{"user": "Hi", "threads": {"critic": critic}, "reply": "Arr."}]}
    assert run(script, lambda sim: ask(sim, prompt="Hi")) == ""
    assert "never used" in run(script, lambda sim: ask(sim, prompt="Hi"), strict=True)
    assert "streamed" in run(script, lambda sim: [ask(sim, prompt=one) for one in ("Hi", "judge")])


def test_a_step_does_not_answer_another_prompt():
    with Simulator(REFUND) as sim:
        assert "no reply scripted" in ask(sim, prompt="Delete my account").text
        assert ask(sim, prompt="The customer says: Refund order 1").text == "Refunded."
    for wrong in ("Delete my account", "Refund order 2"):
        failure = run(REFUND, lambda sim, text=wrong: ask(sim, prompt=text), strict=True)
        assert f"expected: Refund order 1\n  got:      {wrong}" in failure


@pytest.mark.parametrize(
    ("script", "program", "words"),
    [
        (["a", "b"], ask, "never used (step-1#2): 'b'"),
        (["a"], lambda sim: [ask(sim), ask(sim)], "no scripted reply"),
        (["a"], lambda sim: [ask(sim, temperature=9), ask(sim)], "refused (400)"),
        (["a"], lambda sim: [send(sim, "/chat/completions", {}), ask(sim)], "refused (404)"),
        ([OSLO], ask, 'weather({"city": "Oslo"})'),
        ({"rules": [{"when": {"model": "x"}, "reply": "a"}], "fallback": "b"}, ask, "rule:1"),
    ],
)
def test_only_strict_minds_what_was_unused_or_unmatched(script, program, words):
    assert run(script, program) == ""
    assert words in run(script, program, strict=True)


def test_an_unused_fallback_and_a_scripted_fault_are_fine():
    assert run({"fallback": "a"}, lambda sim: None, strict=True) == ""
    assert run([{"fault": 429}, "a"], lambda sim: [ask(sim), ask(sim)], strict=True) == ""


def test_verify_on_demand_or_not_at_all():
    assert run(step(stream=True), lambda sim: ask(sim, prompt="Hi"), verify=False) == ""
    with Simulator(["a"], strict=True) as sim:
        for _ in range(2):
            with pytest.raises(AssertionError, match="never used"):
                sim.verify()
        ask(sim)
        sim.verify()


def test_the_blocks_own_error_comes_first():
    with pytest.raises(KeyError) as caught, Simulator(["a"], strict=True):
        raise KeyError
    assert "never used" in caught.value.__notes__[0]


def test_a_failure_is_explained_by_the_requests_even_without_strict():
    with pytest.raises(KeyError) as caught, Simulator(["a"]) as sim:
        ask(sim, temperature=9).json["choices"]
    assert "A request was refused (400)" in caught.value.__notes__[0]


def test_a_function_sees_the_headers():
    with Simulator([lambda request: request.headers["x-tenant"]]) as sim:
        assert ask(sim, headers={"X-Tenant": "7"}).text == "7"
    assert sim.requests[0].headers["x-tenant"] == "7"


def test_what_cannot_be_seen_is_said():
    with pytest.warns(UserWarning, match="practicum test"):
        assert run(step(prints="Arr", log="success"), lambda sim: ask(sim, prompt="Hi")) == ""


def test_exchanges_hold_every_request():
    with Simulator([{"fault": "drop"}, {"fault": 503}, "a"]) as sim:
        with pytest.raises(ConnectionError):
            ask(sim)
        ask(sim), ask(sim, headers={"X-Tenant": "1"}), ask(sim, temperature=9)
        send(sim, "/v1/models"), send(sim, "/v1/chat/completions", b"{")
    assert [item.status for item in sim.exchanges] == [0, 503, 200, 400, 200, 400]
    dropped, _, answered, refused, listed, _ = sim.exchanges
    assert (dropped.fault.kind, dropped.reply) == ("drop", None)
    assert (answered.reply.text, answered.headers["x-tenant"]) == ("a", "1")
    assert (refused.request.body["temperature"], "temperature" in refused.error) == (9, True)
    assert (listed.method, listed.path) == ("GET", "/v1/models")


USERS_TESTS = """
import json, socket, sys, unittest, urllib.request
import pytest

PORTS = []

def test_nothing_to_check(simulator):
    (sim := simulator(["a"])).verify()
    PORTS.append(int(sim.url.rpartition(":")[2]))
    assert not [name for name in sys.modules if name.startswith("practicum.grading")]

def test_the_last_tests_server_has_gone():
    socket.create_server(("127.0.0.1", PORTS[0])).close()

def test_unused(simulator):
    simulator(["a"], strict=True)

class Old(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def recorder(self, simulator):
        self.sim = simulator("r.yaml", record=simulator(["a"]).url)

    def test_fails_after_a_request(self):
        body = json.dumps({"model": "m", "input": "Hi"}).encode()
        url, headers = f"{self.sim.base_url}/responses", {"Content-Type": "application/json"}
        urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
        self.fail()
"""


def test_the_fixture_fails_the_test_itself_and_loads_the_grader_late(tmp_path):
    (tmp_path / "test_it.py").write_text(USERS_TESTS)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:asyncio",
        "-p",
        "no:hypothesispytest",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert "FAILED test_it.py::test_unused" in done.stdout
    assert "The simulator got no request" in done.stdout
    assert "2 failed, 2 passed in" in done.stdout
    assert [file.name for file in tmp_path.glob("*.yaml")] == ["r.unfinished.yaml"]
