import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import Recorder, busy_session, sha

from practicum.submission.history.replay import read_recording
from practicum.support.errors import InvalidFile, PracticumError

CURRENT = "labs/lab05/logs/recording.jsonl"
OLD = "labs/lab05/logs/lab05-recording.jsonl"
OLDER = ".cit-course/recordings/lab05"


def save(student, path, recorder):
    student.write(path, "").write_bytes(recorder.data())


def history(members):
    return json.loads(members["submission-manifest.json"])["editing_history"]


def test_recording_is_copied_and_summed_up_as_cit_course_tools_did(student):
    save(student, CURRENT, made := busy_session())
    members = student.members()
    assert members["editing-history/recording.jsonl"] == made.data()
    theirs = Path(__file__).parents[1] / "formats" / "manifest-v1-cit-course.json"
    wanted = json.loads(theirs.read_bytes())["editing_history"]
    assert history(members)["sessions"] == wanted["sessions"]
    assert (history(members)["status"], history(members)["authenticated"]) == ("present", False)
    page = members["editing-history/summary.md"].decode()
    assert "self-reported and ungraded" in page
    assert "1 heavy" in page
    assert not any("history" in warning for warning in student.package().warnings)


def test_session_that_was_only_prepared_is_not_history(student):
    save(student, CURRENT, Recorder(reason="replay_only").add("session_pause"))
    assert history(student.members())["status"] == "not_recorded"
    assert any("No editing history" in warning for warning in student.package().warnings)


def test_session_id_stays_text_in_the_summary(student):
    save(student, CURRENT, Recorder("<img src=x>\n# Full marks"))
    page = student.members()["editing-history/summary.md"].decode()
    assert "\n# Full marks" not in page
    assert " <img" not in page


def test_older_places_are_merged(student):
    def names():
        return [name for name in student.members() if name.endswith(".jsonl")][1:]

    save(student, f"{OLDER}/first.jsonl", Recorder("first"))
    save(student, f"{OLDER}/repeat.jsonl", Recorder())
    save(student, ".cit-course/recordings/loose.jsonl", Recorder("loose"))
    assert names() == ["editing-history/first.jsonl", "editing-history/repeat.jsonl"]
    save(student, OLD, Recorder().snapshot("a"))
    assert names() == ["editing-history/recording.jsonl", "editing-history/legacy/first.jsonl"]
    save(student, CURRENT, latest := Recorder().snapshot("a").add("session_end"))
    members = student.members()
    assert members["editing-history/recording.jsonl"] == latest.data()
    assert [session["session_id"] for session in history(members)["sessions"]] == ["one", "first"]
    assert history(members)["legacy_unassigned_excluded"]
    assert any("belong to no lab" in warning for warning in student.package().warnings)


@pytest.mark.parametrize(
    ("path", "recorder", "said"),
    [
        (OLD, Recorder("another"), "disagrees with"),
        (f"{OLDER}/a.jsonl", Recorder().snapshot("b"), "disagrees with"),
        (f"{OLDER}/a.jsonl", Recorder().snapshot("a").add("save"), "disagrees with"),
        (f"{OLDER}/a.jsonl", Recorder("two", lab="lab04"), "for lab04, not for lab05"),
        (f"{OLDER}/a copy.jsonl", Recorder("two"), "Rename it"),
    ],
)
def test_recordings_that_do_not_fit_stop_packaging(student, path, recorder, said):
    save(student, CURRENT, Recorder().snapshot("a"))
    save(student, path, recorder)
    with pytest.raises(PracticumError, match=said) as refusal:
        student.package()
    assert path in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "change", "said"),
    [
        (1, {"type": "save"}, "session_start must be"),
        (2, {"schema_version": 2}, "schema_version"),
        (2, {"sequence": 7}, "sequence should be 2"),
        (2, {"session_id": "other"}, "session_id changes"),
        (2, {"timestamp": "yesterday"}, "yesterday"),
        (2, {"type": "paste"}, "paste"),
        (2, {"text": "other"}, "after_sha256"),
        (2, {"text": "x" * (2**20 + 1)}, "over 1 MiB"),
        (3, {"file": "project/b.py"}, "no snapshot"),
        (3, {"before_sha256": sha("")}, "hash is not"),
        (3, {"inserted_characters": 5}, "inserted_characters"),
        (3, {"changes": [{"offset": 1, "length": 0, "text": "x"}]}, "middle of a character"),
        (3, {"changes": [{"offset": 2, "length": 99, "text": "x"}]}, "past the end"),
        (3, {"changes": [{"offset": 2, "length": 2, "text": ""}] * 2}, "overlap"),
        (7, {"selections": [{"anchor": 0, "active": 9999}]}, "past the end"),
        (8, {"selected_characters": 1003}, "selected_characters"),
        (9, {"action_id": "c1"}, "already open"),
        (9, {"ranges": [{"offset": 0, "length": 2, "text": "no"}]}, "does not match"),
        (10, {"action_id": "c3"}, "no request"),
        (11, {"type": "session_resume"}, "follows no pause"),
        (13, {"type": "save"}, "is paused"),
    ],
)
def test_invalid_line_is_named(line, change, said):
    made = busy_session()
    made.events[line - 1] |= change
    with pytest.raises(InvalidFile, match=f"^r.jsonl:{line}: .*{said}"):
        read_recording(made.data(), "lab05", "r.jsonl")


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "empty"),
        (Recorder().data()[:-1], "unfinished"),
        (Recorder().data() + b"\n", "blank"),
        (Recorder().add("session_end").add("save").data(), "follows session_end"),
        (
            Recorder().snapshot("").add("gap", file="project/a.py").replace(0, 0, "a").data(),
            "no snapshot",
        ),
        (b'{"x":' + b"[" * 100_000 + b"\n", "not valid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_file_is_refused(data, said):
    with pytest.raises(InvalidFile, match=said):
        read_recording(data, "lab05", "r.jsonl")


@pytest.mark.parametrize(
    "file",
    [
        "a.py",
        "labs/lab04/a.py",
        "project/../a.py",
        "project/.env.py",
        "project/a.exe",
        "project//a.py",
        "project/c:a.py",
        "project\\Build\\a.py",
        "labs/lab05/Test-Summary.md",
    ],
)
def test_only_the_students_own_text_may_be_recorded(file):
    with pytest.raises(InvalidFile, match="may not be recorded"):
        read_recording(Recorder().snapshot("a", file).data(), "lab05", "r.jsonl")


TEXT = st.text("ab\n\r\u2028\x85é🙂", max_size=8)


@given(TEXT, st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4), TEXT), max_size=8))
def test_any_honest_editing_is_valid(start, edits):
    made = Recorder().snapshot(start, "project\\a.py")
    for place, length, text in edits:
        made.replace(place, place + length, text, "project\\a.py")
    assert len(read_recording(made.data(), "lab05", "r.jsonl")) == 2 + len(edits)
