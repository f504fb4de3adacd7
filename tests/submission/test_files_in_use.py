import pytest
from open_files import held_open

from practicum.submission.state import load_record
from practicum.support.errors import PracticumError


@pytest.mark.parametrize(
    ("name", "is_handed_in"),
    [
        ("evidence.jsonl", True),
        ("test-summary.md", True),
        ("report.html", False),
        ("trace.json.gz", False),
    ],
)
def test_a_result_file_in_use_does_not_lose_the_run(student, name, is_handed_in):
    lab = student.workspace.lab("lab05")
    before = {path.name: path.read_bytes() for path in lab.results.iterdir() if path.is_file()}
    student.harness("def run_harness(context): pass")
    with held_open(lab.results / name):
        record = student.test("lab05")
    [warning] = record.warnings
    assert f"labs/lab05/results/{name} could not be replaced" in warning
    saved = load_record(lab)
    assert (saved.attempt_id, saved.mode, saved.warnings) == (record.attempt_id, "full", [warning])
    assert [old for old in before if (lab.results / old).read_bytes() == before[old]] == [name]
    if is_handed_in:
        with pytest.raises(PracticumError, match="Close the program that has it open"):
            student.package()
    else:
        assert student.package().score == record.score
