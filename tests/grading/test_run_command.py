"""`practicum test`: its options, refusals, result files and checks on files."""

import gzip
import json

import pytest
from workspaces import failed_checks


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["lab99"], "no lab named 'lab99'"),
        (["lab03"], "has no scenario file yet"),
        (["lab02"], "does not exist yet"),
        (["labs/lab02/nope.yaml"], "was not found"),
        (["lab01", "--case", "leave"], "ridge-leave, marsh-leave"),
        (["lab01", "--case", "pick-rigde"], "Did you mean 'pick-ridge'?"),
        (["lab01", "--harness", "README.md"], "not a Python file"),
        (["lab01", "--harness", "../outside.py"], "outside the workspace"),
        (["lab01", "--python", "no-such-python"], "was not found"),
        (["lab01", "--timeout", "0"], "--timeout"),
        (["labs/lab04/lab01.yaml"], "Move it to labs/lab01/"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_keeps_the_last_result(desk, arguments, said):
    desk.sample("lab01")
    desk.sample("lab02")
    desk.write("labs/lab04/lab01.yaml", (desk.root / "labs/lab01/lab01.yaml").read_text("utf-8"))
    (desk.root.parent / "outside.py").touch()
    result = desk.run("test", *arguments)
    assert (result.returncode, said in result.stderr) == (2, True), result.stderr
    assert not list((desk.root / ".cit-course/state").iterdir())


def test_a_lab_for_a_newer_version_is_refused(desk):
    desk.sample("lab01")
    edit(desk.root / "labs/lab01/lab01.yaml", "0.3.0b2", "99.0.0")
    assert "needs Practicum 99.0.0" in desk.run("test", "lab01").stderr


def test_a_path_typed_in_a_subfolder_is_found(desk):
    desk.sample("lab01")
    assert desk.grade("lab01.yaml", cwd=desk.root / "labs/lab01")["earned"] == 6


def test_result_files_hold_the_run_and_no_prompt_or_secret(desk):
    desk.sample("lab02", "partial")
    secret = "sk-abcdefghijklmnop1234"
    edit(
        desk.root / "project/project_harness.py",
        "name=name)",
        f'name=name, token="t0p"); print("{secret}")',
    )
    result = desk.run("test", "lab02")
    results = desk.root / "labs/lab02/results"
    assert f"Report:   {results / 'test-summary.md'}" in result.stdout

    first, *records = lines_of(results / "evidence.jsonl")
    assert first["event_type"] == "test_suite_run"
    kinds = [entry["event_type"] for entry in records if entry["test_step_id"] == "check-stock"]
    assert kinds[:2] == ["session_created", "user_option_selected"]
    assert kinds[-2:] == ["response_completed", "tool_ran"]
    assert "Imani" not in (results / "evidence.jsonl").read_text("utf-8")

    summary = (results / "test-summary.md").read_text("utf-8")
    for expected in (
        "**3.72 / 5.00** (74.46%)",
        "## search-depth: Look",
        "**FAIL** [FR-03]",
        "HTTPError",
    ):
        assert expected in summary
    for path in (*results.iterdir(), desk.root / ".cit-course/state/lab02.json"):
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
        assert secret not in text
        assert "t0p" not in text


def test_the_root_cause_comes_first_with_its_consequences_folded(desk):
    desk.sample("lab05", "correct")
    edit(desk.root / "project/project_harness.py", "bicycle mechanic", "pirate")
    shown = desk.run("test", "lab05", "--case", "ask-care").stdout
    assert shown.count("\nFAIL ") == 1
    assert "An earlier prompt was refused for this: 'My chain skips on hills.'" in shown
    assert "Expected: mechanic\n     Got:      You are a pirate." in shown
    assert "Failed only because of this: prompt.final-role" in shown


def test_a_required_phrase_that_the_instructions_lack_is_pointed_out(desk):
    desk.sample("lab02", "correct")
    desk.write("project/SIM_AGENTS.md", "You staff a seed library.")
    [warning] = desk.grade("lab02", "--case", "introduce")["steps"]["introduce"]["warnings"]
    assert "SIM_AGENTS.md does not hold 'never promise a harvest'" in warning


@pytest.mark.parametrize("spoilt", [b'{"a": 1}\n{"cut', b'{"a": 1}', b"\xff\xfe\n", b"[1]\n"])
def test_a_malformed_log_is_moved_aside_whole(desk, spoilt):
    desk.sample("lab02", "correct")
    (desk.root / "labs/lab02/logs/conversation.jsonl").write_bytes(spoilt)
    record = desk.grade("lab02", "--case", "introduce")
    assert record["passed"]
    assert [(desk.root / path).read_bytes() for path in record["recovered_logs"]] == [spoilt]


def test_a_line_separator_inside_a_record_does_not_split_it(desk):
    desk.sample("lab02", "correct")
    edit(
        desk.root / "project/project_harness.py",
        "json.dumps(row)",
        'json.dumps(row | {"x": "\\u2028"}, ensure_ascii=False)',
    )
    assert [desk.grade("lab02", "--case", "introduce")["recovered_logs"] for _ in range(2)] == [
        [],
        [],
    ]
    assert desk.state("lab02")["steps"]["introduce"]["status"] == "passed"


def test_overwriting_the_log_costs_only_that_check(desk):
    desk.sample("lab02", "correct")
    desk.write("labs/lab02/logs/conversation.jsonl", '{"old": true}\n')
    edit(
        desk.root / "project/project_harness.py",
        '"conversation.jsonl"), "a"',
        '"conversation.jsonl"), "wa"[kind != "request"]',
    )
    step = desk.grade("lab02", "--case", "introduce")["steps"]["introduce"]
    assert failed_checks(step) == ["log.appended"]


@pytest.mark.parametrize(
    ("written", "failed"),
    [
        ("pass", ["exists"]),
        ("path.mkdir()", ["exists"]),
        ("path.write_bytes(b'\\xff')", ["utf8"]),
        (
            "path.write_text('')",
            ["current", "minimum-records", "required-keys", "record-matches.1"],
        ),
        (
            "path.write_text('nope')",
            ["jsonl", "minimum-records", "required-keys", "record-matches.1"],
        ),
        ("""path.write_text('{"a": [1, NaN, "\\\\ud800"]}')""", ["record-matches.1"]),
        ("""path.write_text('\\n{"a": [1], "b": 2}')""", []),
    ],
)
def test_artifact_checks(desk, written, failed):
    desk.sample("lab05")
    lab = desk.root / "labs/lab05/lab05.json"
    rule = {"path": "m.jsonl", "format": "jsonl", "minimum_records": 1, "required_keys": ["a"]}
    rules = json.dumps([rule | {"record_matches": [{"a": [1]}]}])
    edit(lab, '"system_required"', f'"artifact_assertions": {rules}, "system_required"')
    desk.harness(f"""
        import pathlib
        def run_harness(context):
            converse(context)
            path = pathlib.Path(context.artifacts_directory, "m.jsonl")
            {written}
    """)
    step = desk.grade("lab05", "--case", "skip")["steps"]["report-skip"]
    assert failed_checks(step) == [f"artifact.1.m.jsonl.{suffix}" for suffix in failed]


def test_results_are_carried_forward_only_while_the_lab_is_the_same(desk):
    desk.sample("lab01")
    desk.grade("lab01")
    carried = desk.grade("lab01", "--case", "birds")
    assert (carried["earned"], carried["steps"]["pick-ridge"]["carried_forward"]) == (6, True)
    evidence = lines_of(desk.root / "labs/lab01/results/evidence.jsonl")
    assert {entry["test_step_id"] for entry in evidence[1:]} == set(carried["steps"])

    edit(desk.root / "labs/lab01/lab01.yaml", "two litres", "three litres")
    result = desk.run("test", "lab01", "--case", "birds")
    assert "Score: 1.00 / 1.00 (incomplete: 5.00 more not graded)" in result.stdout


def test_a_change_to_the_source_during_a_run_blocks_packaging(desk):
    desk.sample("lab05")
    desk.harness("""
        def run_harness(context):
            converse(context)
            open("project/notes.txt", "w").write("x")
    """)
    record = desk.grade("lab05")
    assert (record["earned"], record["submission_ready"]) == (3, False)
    assert "project/notes.txt changed during the run" in record["warnings"][0]
