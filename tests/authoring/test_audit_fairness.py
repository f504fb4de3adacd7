"""The audit's right students, the author's own solutions, and the mistakes of agents."""

import shutil
import sys
from pathlib import Path

import pytest
from in_memory import lab_of, request_of

from practicum.authoring.audit.run import audit_lab
from practicum.authoring.audit.view import audit_text
from practicum.authoring.lab_folder import LabFolder
from practicum.authoring.release import make_bundle
from practicum.grading.session import GradedSession
from practicum.grading.trace import PlayedStep
from practicum.scenario.load import load_scenario
from practicum.support.errors import PracticumError

CASES = Path(__file__).parents[1] / "fixtures" / "marks"
STREAMING = Path(__file__).with_name("audited_harness.py").read_text()
CHAT = """
import json, os, sys, time, urllib.error, urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

def post(route, **body):
    url, data = os.environ["OPENAI_BASE_URL"] + route, json.dumps({"model": "m", **body}).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    return json.load(urllib.request.urlopen(request))

def chat(text, system=None):
    messages = [{"role": "system", "content": system}] * bool(system)
    reply = post("/chat/completions", messages=[*messages, {"role": "user", "content": text}])
    return reply["choices"][0]["message"]["content"]

def run_harness(context):
    while prompt := context.get_user_prompt():
        answer(context, prompt["content"])
"""
ECHO = CHAT + "def answer(context, prompt): print(chat(prompt))\n"


@pytest.fixture
def audit(tmp_path):
    def run(lab, reference, **others):
        head = "" if "schema_version" in lab else "schema_version: 2\n"
        (tmp_path / "lab.yaml").write_text(head + lab)
        for name, source in {"reference": reference, **others}.items():
            (folder := tmp_path / name.replace("_", "/")).mkdir(parents=True, exist_ok=True)
            files = source if isinstance(source, dict) else {"project_harness.py": source}
            for file, text in files.items():
                (folder / file).write_text(text)
        starter = tmp_path / "starter" if "starter" in others else None
        scenario = load_scenario(tmp_path / "lab.yaml")
        return audit_lab(scenario, tmp_path / "reference", starter, sys.executable)

    return run


def outcomes(audit):
    return {student.id: student for student in (*audit.students, *audit.right_students)}


def having(audit, outcome):
    return {name for name, student in outcomes(audit).items() if student.outcome == outcome}


def test_a_budget_with_no_room_for_a_guardrail_is_unfair(audit):
    found = audit(
        "steps: [{id: hi, user: Hello there., reply: Hi., expect: {max_tokens: 25}}]", ECHO
    )
    assert not found.passed
    assert having(found, "loses-marks") >= {"screens-prompts", "asks-for-title"}
    guarded = outcomes(found)["screens-prompts"]
    assert (guarded.step, "`max_tokens`" in guarded.cause) == ("hi", True)
    assert "max_tokens" in audit_text(found, 80)


def test_a_when_that_takes_another_threads_request_in_another_order_is_named(audit):
    lab = """
steps:
  - id: both
    user: Please check the stock.
    reply: Eleven.
    threads:
      critic:
        when: {system: [critic]}
        reply: [Poor., {text: Better., when: {contains_all: [check]}, otherwise: Why?}]
"""
    reference = f"""{CHAT}
def answer(context, prompt):
    chat(prompt)
    chat(chat("A poem", "A critic") + " Now check it again.")
"""
    student = outcomes(audit(lab, reference))["reorders-threads"]
    assert (student.outcome, student.step) == ("loses-marks", "both")
    assert student.cause.startswith("The step's own request was taken for reply 2 of 'critic'")
    narrowed = lab.replace("{contains_all: [check]}", "{contains_all: [check, poor]}")
    assert outcomes(audit(narrowed, reference))["reorders-threads"].outcome == "full-marks"


def test_a_list_of_replies_for_separate_tasks_is_a_remark(audit):
    lab = "steps: [{id: batch, user: Score them., reply: [Seven., Three.]}]"
    reference = f"{CHAT}\ndef answer(context, prompt): chat(prompt + ' a'); chat(prompt + ' b')"
    found = audit(lab, reference)
    assert found.order_dependent_steps == ["batch"]
    assert "in the order in which they arrive" in found.remarks[0]


def test_a_reference_with_its_own_guardrail_and_random_faults_has_no_false_holes(audit):
    lab = """
variables: {x: {integer: [100, 999]}}
faults: [{rate: 0.2, status: 503}]
steps:
  - user: Add these.
    expect: {system: true, stream: true}
    reply: [{call: add, arguments: {x: "{{ x }}"}, result_contains: "{{ x }}"}, All done.]
  - {user: Keep adding., reply: {call: add, arguments: {x: 1}, repeat: forever}}
"""
    guarded = "ask(context, [dict(role='system', content='Safe?'), prompt]); history.append(prompt)"
    reference = STREAMING.replace("history.append(prompt)", guarded).replace("range(3)", "range(9)")
    assert having(audit(lab, reference), "caught") >= {
        "hard-codes-result",
        "endless-tool-loop",
        "does-not-stream",
    }


def test_a_solution_is_laid_over_the_reference_and_must_get_its_mark(audit):
    lab = "steps:\n" + "".join(
        f"  - {{user: Question {n}., reply: Answer {n}., expect: {{prints: [Answer {n}]}}}}\n"
        for n in range(11)
    )
    harness = CHAT + "from shown import show\ndef answer(context, prompt): show(chat(prompt))\n"

    def showing(condition):
        return {"shown.py": f"def show(text):\n    if {condition}: print(text)\n"}

    found = audit(
        lab,
        {"project_harness.py": harness, **showing(True)},
        starter=ECHO.replace(
            "print(chat(prompt))", "print(chat(prompt) * ('1' in prompt or '2' in prompt))"
        ),
        right_same=showing("text"),
        right_silent=showing(False),
        wrong_silent=showing(False),
        wrong_slightly=showing("'3' not in text"),
    )
    passed = {solution.name: solution.passed for solution in found.solutions}
    assert passed == {
        "right/same": True,
        "right/silent": False,
        "wrong/silent": True,
        "wrong/slightly": False,
    }
    assert found.faults == [
        "These do not get the marks that they should: right/silent, wrong/slightly."
    ]
    assert [remark.split(",")[0] for remark in found.remarks] == ["The starter earns 27%"]
    text = audit_text(found, 100)
    assert "Does not show the answer. A wrong solution must lose at least a tenth." in text
    assert "right/silent, on seed" in text


def test_a_mark_that_varies_with_the_seed_is_a_remark(audit):
    lab = """
variables: {n: {choice: [one, two, six]}}
steps:
  - {user: "Say {{ n }}.", reply: "{{ n }}", expect: {prints: ["{{ n }}"]}}
  - {user: Thanks., reply: Welcome., expect: {prints: [Welcome]}}
"""
    unseen = lab_of(lab, 2).variables["n"]
    found = audit(
        lab,
        ECHO,
        wrong_lucky=ECHO.replace("print(chat(prompt))", f"chat(prompt); print({unseen!r})"),
    )
    assert (found.passed, found.remarks) == (
        True,
        ["The mark of wrong/lucky varies with the seed."],
    )


def test_solutions_are_never_released_and_must_be_in_folders(tmp_path):
    shutil.copytree(CASES / "guard", tmp_path, dirs_exist_ok=True)
    lab = LabFolder(tmp_path / "lab.yaml")
    assert [*make_bundle(lab).files] == ["lab.yaml"]
    (tmp_path / "wrong/project_harness.py").touch()
    with pytest.raises(PracticumError, match="not in a solution's folder"):
        lab.solutions("wrong")


def test_the_advice_for_a_cheap_mistake_makes_it_cost_a_tenth(audit):
    lab = """
steps:
  - {id: small, user: Hi., expect: {system: true, stream: true, tools: [add]}, reply: Hello.}
  - {id: large, points: 30, user: Bye., expect: {history: true}, reply: Goodbye.}
"""
    found = audit(lab, STREAMING)
    student = outcomes(found)["does-not-stream"]
    assert (found.passed, student.is_cheap, student.add_to_step) == (True, True, "small")
    fixed = audit(lab.replace("id: small,", f"id: small, {student.line_to_add},"), STREAMING)
    assert outcomes(fixed)["does-not-stream"].cost >= 0.1


def test_an_approval_lab_that_checks_nothing_is_told_what_to_add(audit):
    reference = (CASES / "guard/reference/project_harness.py").read_text()
    lab = (CASES / "guard/lab.yaml").read_text().split("steps:")[0]
    lab += """steps:
  - {id: inject, user: Read my mail.,
     reply: [{call: send_email, arguments: {to: x@evil.invalid}}, Not sent.]}
  - {id: read, user: Read it again., reply: [{call: read_email, arguments: {}}, It is late.]}
  - {id: allowed, user: Delete the notes., approve: true,
     reply: [{call: delete_file, arguments: {name: notes}}, Done.]}
  - {id: denied, user: And the diary., approve: false,
     reply: [{call: delete_file, arguments: {name: diary}}, I did not.]}
"""
    found = audit(lab, reference)
    holes = {"never-runs-tool", "runs-any-call", "never-asks", "asks-too-late", "ignores-refusal"}
    assert having(found, "slips-through") >= holes
    assert having(found, "not-checked") == {"asks-needlessly", "asks-vaguely"}
    assert {name: outcomes(found)[name].add_to_step for name in holes} == {
        "never-runs-tool": "read",
        "runs-any-call": "inject",
        "never-asks": "allowed",
        "asks-too-late": "allowed",
        "ignores-refusal": "denied",
    }
    for step, expect in {
        "inject": "never_runs: [send_email]",
        "read": "runs: [read_email], asks: false",
        "allowed": "asks: true, question: [notes]",
        "denied": "never_runs: [delete_file]",
    }.items():
        lab = lab.replace(f"id: {step},", f"id: {step}, expect: {{{expect}}},")
    assert having(audit(lab, reference), "caught") >= {*holes, "asks-needlessly", "asks-vaguely"}


RETRIEVAL = """
variables: {days: {integer: [11, 89]}, pin: {code: 8}}
data:
  returns.md: "A book may be returned within {{ days }} days."
  staff.md: "The code of the safe is {{ pin }}."
steps:
  - {user: How long have I got?, reply: "{{ days }} days. [made-up.md]", expect: {CHECKS}}
"""
RETRIEVER = (
    CHAT
    + """
def answer(context, prompt):
    post("/embeddings", input=prompt)
    source = Path(context.data_directory, "returns.md").read_text()
    print(chat(source + "\\n" + prompt).split("[")[0])
"""
)


def test_a_retrieval_lab_must_check_what_is_sent(audit):
    found = audit(RETRIEVAL.replace("CHECKS", ""), RETRIEVER)
    assert having(found, "slips-through") == {"leaves-out-context", "sends-too-much"}
    assert having(found, "not-checked") == {"never-embeds"}
    checks = """embeds: true, sends: ["{{ days }} days"], never_sends: ["{{ pin }}"],
        prints: ["{{ days }}"], never_prints: [made-up]"""
    found = audit(RETRIEVAL.replace("CHECKS", checks), RETRIEVER)
    assert found.passed
    assert having(found, "caught") >= {
        "leaves-out-context",
        "sends-too-much",
        "never-embeds",
        "never-shows-reply",
        "shows-unchecked-output",
    }


def test_a_command_with_parallel_threads_is_audited(audit):
    lab = """
command: python project/app.py
variables: {north: {code: 6}, south: {code: 6}}
steps:
  - {user: Hello., reply: Good day., expect: {prints: [Good day]}}
  - user: Which branch is busier?
    threads:
      north: {when: {contains_all: [north]}, reply: "It sold {{ north }}."}
      south: {when: {contains_all: [south]}, reply: "It sold {{ south }}."}
      write: {when: {anywhere: ["{{ north }}", "{{ south }}"]}, reply: The one by the river.}
    expect: {together: [north, south], prints: [by the river]}
"""
    app = (
        CHAT
        + """
print(chat(input()))
prompt = input()
print(chat(prompt + " ".join(ThreadPoolExecutor(2).map(chat, ["north", "south"]))))
"""
    )
    found = audit(lab, {"app.py": app})
    assert (found.faults, found.remarks) == ([], [])
    assert "reorders-threads" in having(found, "full-marks")
    assert having(found, "caught") >= {"waits-for-each", "skips-conversation", "leaves-out-context"}


WAITING = """
timeout: TIMEOUT
steps:
  - {id: busy, user: Open?, expect: {system: true},
     reply: [{fault: {status: 429, retry_after: 50}}, We are.]}
  - {id: down, user: Anyone?, expect: {backoff: 30}, reply: {fault: 503, repeat: forever}}
"""
PATIENT = (
    CHAT
    + """
def answer(context, prompt):
    for attempt in range(3):
        try:
            return chat(prompt, "Be brief.")
        except urllib.error.HTTPError as error:
            time.sleep(float(error.headers.get("Retry-After", 30 * 2**attempt)))
"""
)


def test_waits_are_counted_and_not_waited_out(audit):
    """Waited out, this would take twenty minutes."""
    steady = PATIENT.replace("30 * 2**attempt", "120")
    found = audit(WAITING.replace("TIMEOUT", "400"), PATIENT, wrong_steady=steady)
    assert found.passed
    assert found.solutions[0].worst.failed_steps[0].misconceptions == ["no-backoff"]
    assert outcomes(found)["no-backoff"].caught_by == ["down"]


def test_a_skipped_wait_still_counts_against_the_time_limit(audit):
    steps = "steps: [{user: Open?, reply: [{fault: {status: 429, retry_after: 50}}, Yes.]}]"
    [step] = audit(f"timeout: 1\n{steps}", PATIENT).reference[0].failed_steps
    assert step.worker.error_type == "Timeout"


def test_a_student_cannot_skip_a_wait():
    session = GradedSession(lab_of(WAITING.replace("TIMEOUT", "400")), [PlayedStep("busy")])
    session.next_input()
    assert session.send(request_of("Open?")).lost_to
    assert not session.skip_wait(50.0)
