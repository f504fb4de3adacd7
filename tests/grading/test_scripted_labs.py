"""The features of a version 2 lab, and the ways to run one."""

import pytest
from scripted_labs import EVERY_SKILL, EXAMPLE, failures, grade, named, run, set_up

FOUR_LINES = """
    def run(self):
        while prompt := self.context.get_user_prompt():
            self.send({"model": "any", "messages": [prompt]})
"""


def said(step):
    return [item.content for item in step.conversation[0].messages if item.role == "user"]


def replies(step):
    return [exchange.reply.content for exchange in step.conversation]


@pytest.mark.parametrize("lab", [EXAMPLE, EVERY_SKILL], ids=["example", "every skill"])
def test_a_four_line_harness_scores_low(desk, lab):
    score = grade(desk, lab, FOUR_LINES).score
    assert score.earned <= 0.3 * score.possible


def test_a_harness_that_leaves_early_loses_the_steps_that_it_never_asked_for(desk):
    methods = """
        def run(self):
            for _ in range(3):
                self.turn(self.context.get_user_prompt())
    """
    assert list(failures(grade(desk, EXAMPLE, methods))) == ["long"]


def test_a_harness_that_sends_nothing_scores_nothing(desk):
    record = grade(desk, EVERY_SKILL, "def run(self): self.context.record('done')")
    assert (record.score.earned, record.score.possible) == (0, 14)


def test_branches_do_not_see_each_other(desk):
    record = grade(
        desk,
        """
        steps:
          - {id: root, user: Hello., reply: Hi.}
          - {id: tea, user: Tea please., expect: {history: true}, reply: Green.}
          - {id: coffee, after: root, user: Coffee please., expect: {history: true}, reply: Black.}
          - {id: milk, user: And milk., expect: {history: true}, reply: Oat.}
          - {id: anew, after: start, user: Good day., reply: And to you.}
        """,
    )
    assert failures(record) == {}
    assert said(record.steps["milk"]) == ["Hello.", "Coffee please.", "And milk."]
    assert said(record.steps["anew"]) == ["Good day."]


GUARDED = """
    steps:
      - id: fix
        user: The price as JSON.
        reply:
          - '{"price": '
          - {when: {contains_any: [PHRASE]}, otherwise: '"What was wrong?"', json: {price: 3}}
      - {id: next, user: Thanks., expect: {history: true}, reply: Welcome.}
"""


def test_when_holds_a_reply_back_until_its_condition_is_met(desk):
    assert failures(grade(desk, GUARDED.replace("PHRASE", "does not parse"))) == {}
    record = grade(desk, GUARDED.replace("PHRASE", "line number"))
    assert failures(record) == {"fix": ["request.2.when"]}
    assert replies(record.steps["fix"])[-1] == '"What was wrong?"'


def test_a_rule_answers_a_side_request_without_moving_the_script(desk):
    lab = """
        steps: [{id: only, user: Hello., expect: {system: true}, reply: Hi.}]
        rules: [{when: {contains_all: [is this rude]}, reply: Polite.}]
    """
    methods = """
        def turn(self, prompt):
            question = {"role": "user", "content": "Is this rude? " + prompt["content"]}
            self.send({"model": "any", "messages": [question]})
            super().turn(prompt)
    """
    record = grade(desk, lab, methods)
    assert (failures(record), replies(record.steps["only"])) == ({}, ["Polite.", "Hi."])


def test_schema_replies_fit_the_labs_schema_or_the_requests(desk):
    lab = """
        steps:
          - id: own
            user: A size.
            reply: {schema: {type: object, required: [n], properties: {n: {const: 7}}}}
          - {id: asked, user: A colour., expect: {response_format: json_schema}, reply: {schema: request}}
    """  # noqa: E501
    methods = """
        def body(self):
            shape = {"name": "c", "schema": {"type": "object", "required": ["c"],
                                             "properties": {"c": {"enum": ["red"]}}}}
            return super().body() | {"response_format": {"type": "json_schema", "json_schema": shape}}
    """  # noqa: E501
    record = grade(desk, lab, methods)
    assert failures(record) == {}
    assert [replies(step) for step in record.steps.values()] == [['{"n": 7}'], ['{"c": "red"}']]


@pytest.mark.parametrize("kind", ["drop", "cut_stream", "stream_error", "malformed_json"])
@pytest.mark.parametrize("stream", [True, False])
def test_each_way_of_losing_a_reply_calls_for_a_retry(desk, kind, stream):
    lab = f"steps: [{{id: a, user: Hello., reply: [{{fault: {kind}}}, One two three four.]}}]"
    if kind == "stream_error" and not stream:
        lab = lab.replace(kind, "500")
    assert failures(grade(desk, lab, f"stream = {stream}")) == {}
    assert failures(grade(desk, lab, f"stream, attempts = {stream}, 1")) == {"a": ["retry.1.sent"]}


LOGGED = """
    variables: {code: {code: 5}}
    steps:
      - {id: one, user: "Note {{ code }}.", expect: {log: success}, reply: Noted.}
      - id: two
        user: Again.
        expect: {artifacts: [{path: notes.txt, contains: ["{{ code }}"], not_contains: [Again]}]}
        reply: Done.
"""
LOGGING = """
    def turn(self, prompt):
        from datetime import datetime, timezone
        from pathlib import Path
        super().turn(prompt)
        folder = Path(self.context.artifacts_directory)
        common = {"model": "any", "error": None, "timestamp": datetime.now(timezone.utc).isoformat()}
        with open(folder / "conversation.jsonl", "a") as log:
            print(json.dumps(common | prompt | {"event_type": "request", "status": "sent"}), file=log)
            ended = {"event_type": "response", "status": "success"}
            print(json.dumps(common | self.history[-1] | ended), file=log)
        (folder / "notes.txt").write_text(self.history[0]["content"])
"""  # noqa: E501


def test_logs_and_artifacts_must_be_written_by_this_run(desk):
    assert failures(grade(desk, LOGGED, LOGGING)) == {}
    assert grade(desk, LOGGED, LOGGING.replace('"sent"', '"ok"')).score.earned == pytest.approx(
        1 + 6 / 7
    )
    stale = failures(grade(desk, LOGGED))
    assert "log.request" in stale["one"]
    assert "artifact.1.notes.txt.current" in stale["two"]


def test_the_lab_supplies_the_search_results(desk):
    lab = """
        variables: {hour: {integer: [10, 23]}}
        search:
          - {query: ferry, results: [{title: T, url: "https://example.org", content: "At {{ hour }}"}]}
        steps:
          - id: find
            user: When is the ferry?
            reply: [{call: search, arguments: {q: ferry}, result_contains: "{{ hour }}"}, Found.]
    """  # noqa: E501
    methods = """
        def work_out(self, call):
            url = self.context.service_urls["searxng"] + "/search?q=QUERY"
            return json.load(urllib.request.urlopen(url))["results"][0]["content"]
    """
    assert failures(grade(desk, lab, methods.replace("QUERY", "ferry"), seed=3)) == {}
    assert named(grade(desk, lab, methods.replace("QUERY", "bus"))) == {"hard-codes-result"}


@pytest.mark.parametrize(
    ("step", "words"), [("greet", "I live in"), ("tools", "plus 17"), ("busy", "tomorrow")]
)
@pytest.mark.parametrize("ending", ["raise KeyError", "__import__('os')._exit(3)"])
def test_a_crash_costs_no_later_step(desk, step, words, ending):
    lab = EVERY_SKILL.replace('expect: {keeps: ["{{ town }}"]}', "expect: {system: true}")
    methods = f"""
        def turn(self, prompt):
            if {words!r} in prompt["content"]:
                {ending}
            super().turn(prompt)
    """
    assert list(failures(grade(desk, lab, methods))) == [step]


def test_a_crash_on_a_reply_does_not_lose_the_facts_in_its_prompt(desk):
    methods = """
        def keep(self, reply):
            assert "Pleased" not in reply["content"]
            super().keep(reply)
    """
    assert failures(grade(desk, EXAMPLE, methods)) == {"greet": ["harness.status"]}


def test_a_hang_costs_no_later_step(desk):
    methods = """
        def wait(self, error): time.sleep(60)
    """
    record = grade(desk, EXAMPLE, methods, timeout=1.5)
    assert list(failures(record)) == ["busy"]
    assert record.steps["busy"].worker.was_stopped


def test_a_command_that_skips_a_prompt_loses_only_that_step(desk):
    set_up(desk, f"{EXAMPLE}command: python project/app.py\n")
    desk.write(
        "project/app.py",
        """
        import os, sys, types
        from student import Student
        student = Student(types.SimpleNamespace(base_url=os.environ["OPENAI_BASE_URL"]))
        for line in sys.stdin:
            if "plus" not in line:
                student.turn({"role": "user", "content": line.strip()})
        """,
    )
    assert list(failures(run(desk))) == ["add"]


def test_case_continue_and_seed(desk):
    set_up(desk, EXAMPLE, "def wait(self, error): pass")
    one = desk.grade("lab01", "--case", "long")
    assert [step["status"] for step in one["steps"].values()] == ["not_run"] * 3 + ["passed"]
    assert desk.grade("lab01")["earned"] == 4.5

    set_up(desk, EXAMPLE)
    fixed = desk.grade("lab01", "--continue")
    assert fixed["earned"] == 5
    assert [key for key, step in fixed["steps"].items() if not step["carried_forward"]] == ["busy"]

    other = desk.grade("lab01", "--continue", "--seed", "2")
    assert (other["seed"], other["earned"]) == (2, 5)
    assert not any(step["carried_forward"] for step in other["steps"].values())
    assert other["steps"]["add"]["title"] != fixed["steps"]["add"]["title"]


@pytest.mark.parametrize(("methods", "most"), [("pass", 1), ("def keep(self, reply): 1 / 0", 3)])
def test_requests_and_processes_grow_linearly_with_steps(desk, methods, most):
    """Counted, not timed: benchmarks/lab_steps.py times it."""
    steps = "".join(
        f"- {{user: Ask {n}., expect: {{history: true}}, reply: R{n}.}}\n" for n in range(20)
    )
    counting = """
def send(self, body):
    with open(self.context.artifacts_directory + "/count", "a") as file:
        file.write(".")
    return super().send(body)
"""
    grade(desk, f"steps:\n{steps}", methods + counting)
    assert 20 <= len((desk.root / "labs/lab01/logs/count").read_text()) <= 20 * most
