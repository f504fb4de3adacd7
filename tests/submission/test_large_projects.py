import pytest

from practicum.reports.feedback import notices
from practicum.submission.state import load_record
from practicum.support.errors import PracticumError
from practicum.workspace import inputs


def test_the_state_names_a_file_once_and_still_knows_what_is_unverified(student):
    def unverified():
        return any("not checked again" in notice for notice in notices(load_record(lab)))

    lab = student.workspace.lab("lab05")
    notes = student.write("project/notes.txt", "")
    first, *_ = student.test("lab05").steps
    assert lab.state_file.read_text(encoding="utf-8").count("project/notes.txt") == 1
    for added in (False, True, False):
        extra = student.write("project/extra.txt", "")
        if not added:
            extra.unlink()
        student.test("lab05", case=first)
        assert unverified() == added
    notes.unlink()
    student.test("lab05", case=first)
    assert unverified()


def test_the_limit_on_files_counts_only_those_in_project(student, monkeypatch):
    monkeypatch.setattr(
        inputs, "MAX_FILES", len(list(inputs.project_files(student.root / "project")))
    )
    assert student.test("lab05").submission_ready
    student.write("project/one-more.txt", "")
    with pytest.raises(PracticumError, match="project/ has more than"):
        student.test("lab05")


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("labs/lab05/logs/recording.jsonl", "move it out of its folder"),
        ("project/lab.ipynb", "Clear the outputs"),
        ("project/data.csv", "Keep large data outside project/"),
    ],
)
def test_a_file_that_is_too_large_gets_advice_that_can_be_followed(student, path, advice):
    student.write(path, "x" * (inputs.MAX_FILE_BYTES + 1))
    with pytest.raises(PracticumError, match=f"limit of 5 MiB.*{advice}"):
        student.package()
