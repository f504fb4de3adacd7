import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from pathlib import Path

import psutil
import pytest
from classroom import cohort
from classroom.cohort import MISTAKEN, RIGHT, SECRETS, harness, read_csv, zipped
from classroom.stand_in import run_here
from workspaces import LABS

from practicum.classroom.jobs import MarkingJob
from practicum.classroom.out_folder import OutFolder
from practicum.classroom.pools import Pool
from practicum.grading.grade import grade
from practicum.grading.outcomes import Run
from practicum.grading.plan import plan
from practicum.runner.programs import Harness, Submission
from practicum.scenario.load import load_scenario

#: Enough for every kind of work in several kinds of upload, and for the pool to grow.
SIZE = 48
NAMES = ["Zoë O'Neil", "José Núñez", "Ann Lee", "李 明", "Björn Åkesson"]


def score_alone(lab, code, folder):
    """What the student's own computer would give."""
    folder.mkdir()
    (folder / "h.py").write_text(code)
    scenario = load_scenario(lab)
    submission = Submission(
        folder, Harness(folder / "h.py"), sys.executable, folder / "logs", folder
    )
    outcomes = grade(scenario, plan(scenario), submission, Run("alone", 30))
    return round(sum(outcome.result.score for outcome in outcomes), 2)


def make_class(course):
    """For each student's number: their name, their upload, and its status and score."""
    wrong = [
        (code, score_alone(course.lab, code, course.folder / kind))
        for kind, code in MISTAKEN.items()
    ]
    assert all(0 < score < 6 for _, score in wrong)
    kinds = [
        *[(RIGHT, 6)] * 4,
        *wrong,
        (harness("def run_harness(context): converse(context, 1)"), 1),
        (RIGHT.replace("turns -= 1", "assert 'Goodbye' not in str(prompt)"), 5),
        ("def run_harness(context)\n", 0),
        ("raise SystemExit(3)\n", 0),
        ("import os; os._exit(0)\n", 0),
    ]
    broken = [
        ("work.zip", zipped({"project/project_harness.py": RIGHT})[:-40], "unreadable"),
        ("work.zip", zipped({"../project_harness.py": RIGHT}), "unreadable"),
        ("work.zip", zipped({"essay.pdf": "Words."}), "no-source"),
    ]
    students = {}
    for index in range(SIZE):
        name = f"{NAMES[index % 5]} {chr(65 + index // 26)}{chr(97 + index % 26)}"
        if index % 16 == 15:
            file, data, status = broken[index % 3]
            students[1001 + index] = name, (file, data + b"\0" * index), status, None
        else:
            code, score = kinds[index % len(kinds)]
            upload = cohort.as_uploaded(f"{code}# student {index}\n", index)
            students[1001 + index] = name, upload, "graded", score
    assert len({upload for _, upload, _, _ in students.values()}) == SIZE
    return students


def from_canvas(students):
    files = {cohort.canvas(n, s[0], s[1][0], n % 10 == 0): s[1][1] for n, s in students.items()}
    book = "\ufeffStudent;ID;Section;Lab 2 (7);Lab 3 (8)\r\n    Points Possible;;;5,00;6,00\r\n"
    book += "".join(f"{s[0]};{n};A;4,50;\r\n" for n, s in students.items())
    return files, book.encode(), [], ("ID", "Lab 3 (8)", ";", "utf-8-sig")


def from_blackboard(students):
    files, column = {}, "Lab 3 [Total Pts: 6 Score] |88"
    for number, (name, (file, data), _, _) in students.items():
        latest = "2026-03-04-00-00-01" if number % 10 == 0 else "2026-03-03-23-59-00"
        for when, upload in (("2026-03-01-08-00-00", b"pass"), (latest, data)):
            saved, receipt = cohort.blackboard(number, name, file, when)
            files |= {saved: upload} | receipt
    book = f'"Last Name"\t"First Name"\t"Username"\t"{column}"\n'
    book += "".join(f'"{s[0]}"\t""\t"{n}"\t"Needs Grading"\n' for n, s in students.items())
    return (
        files,
        book.encode("utf-16"),
        ["--due", "2026-03-03 23:59"],
        ("Username", column, ",", "utf-8-sig"),
    )


def from_moodle(students):
    files = {cohort.moodle(n, s[0], s[1][0]): s[1][1] for n, s in students.items()}
    book = 'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)"\n'
    for number, (name, *_) in students.items():
        status = "Submitted for grading" + " - 2 hours late" * (number % 10 == 0)
        book += f'"Participant {number}","{name}","{status}",,6.00,-\n'
    return files, book.encode(), [], ("Identifier", "Grade", ",", "utf-8")


def test_a_whole_class_gets_the_right_marks_from_each_download(pooled):
    """The later layouts reuse a result only if they find the very same bytes for that student."""
    students = make_class(pooled)
    for layout in (from_canvas, from_blackboard, from_moodle):
        files, book, options, (key, column, *dialect) = layout(students)
        download, export = pooled.folder / "download.zip", pooled.folder / "export.csv"
        download.write_bytes(zipped(files))
        export.write_bytes(book)
        grades = pooled.grade("--gradebook", export, *options, download=download)
        entered = {
            row[key].split()[-1]: row[column]
            for row in read_csv(pooled.out / "gradebook.csv", *dialect)
            if row[key]
        }
        assert (len(grades), len(entered)) == (SIZE, SIZE - 3)
        for number, (name, _, status, score) in students.items():
            row, mark = grades[str(number)], "" if score is None else f"{score:g}"
            status += " (late)" * (number % 10 == 0)
            assert (row["name"], row["status"], row["score"]) == (name, status, mark)
            cell = entered.get(str(number), "")
            assert cell == mark.replace(".", "," if layout is from_canvas else ".")


def test_a_broken_submission_costs_only_itself(course):
    project = "project/project_harness.py"
    course.hand_in("right.zip", zipped({project: RIGHT}))
    course.hand_in("twice-zipped.zip", zipped({"inner.zip": zipped({project: RIGHT})}))
    course.hand_in("windows.zip", zipped({"project\\project_harness.py": RIGHT}))
    course.hand_in(
        "with-venv.zip",
        zipped({project: RIGHT, "project/e/pyvenv.cfg": "", "project/e/big": b"0" * 60_000_000}),
    )
    course.hand_in("hangs.py", "import itertools\nrun_harness = lambda _: sum(itertools.count())")
    course.hand_in("corrupt.zip", b"PK\x03\x04 and no more")
    course.hand_in("escapes.zip", zipped({project: RIGHT, "project/../../escaped": ""}))
    course.hand_in("absolute.zip", zipped({project: RIGHT, f"{course.folder}/escaped": ""}))
    course.hand_in("expands.zip", zipped({project: RIGHT, "project/data": b"0" * 60_000_000}))
    course.hand_in("clash.zip", zipped({project: RIGHT, "project/a": "", "project/a/b": ""}))
    course.hand_in("two.zip", zipped({"a/project_harness.py": RIGHT, "b/project_harness.py": ""}))
    course.hand_in("other.rar", b"Rar!")
    grades = course.grade("--timeout", 2)
    graded = {"right": "6", "twice-zipped": "6", "windows": "6", "with-venv": "6", "hangs": "0"}
    reasons = {
        "corrupt": "is damaged",
        "escapes": "leads outside",
        "absolute": "leads outside",
        "expands": "the limit is 50 MiB",
        "clash": "both a file and a folder",
        "two": "Both a/ and b/",
        "other": "not a ZIP file",
    }
    assert course.scores() == graded | dict.fromkeys(reasons, "")
    for student, reason in reasons.items():
        assert grades[student]["status"] == "unreadable"
        assert reason in course.page(student)
        assert reason in course.report()
    assert "still running after 2 seconds" in course.page("hangs")
    assert not list(course.folder.parent.rglob("escaped"))


def test_hidden_steps_never_reach_a_feedback_page(course):
    tells = """
        import os, sys, urllib.request
        def run_harness(context):
            told = open("told").read() if os.path.exists("told") else ""
            history = [{"role": "user", "content": told}] * bool(told)
            while prompt := context.get_user_prompt():
                history.append(prompt)
                history.append(ask(context, history[-4:]))
                open("told", "a").write(str(history))
                print(history, file=sys.stderr)
                if CRASH_ON in str(history[-2:]):
                    raise ValueError(str(history))
    """
    peeks = """
        def run_harness(context):
            converse(context, 3)
            menu = f"{context.model_url}/sim/v1/sessions/{context.session_id}/options"
            raise ValueError(urllib.request.urlopen(menu).read())
    """
    runs_ahead = """
        def run_harness(context):
            history = converse(context, 3)
            for session in ({}, {"X-CIT-Sim-Session": "sessionless"}, {"X-CIT-Sim-Session": "x"}):
                body = {"model": "any", "messages": [*history, {"role": "user", "content": "And?"}]}
                headers = session | {"Content-Type": "application/json"}
                url = context.base_url + "/chat/completions"
                try:
                    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
                    print(urllib.request.urlopen(request).read())
                except urllib.error.HTTPError as error:
                    print(error.read())
            raise ValueError
    """
    course.hand_in("runs-ahead.py", harness(runs_ahead))
    course.hand_in("right.py", RIGHT)
    course.hand_in("forgetful.py", MISTAKEN["forgetful"])
    course.hand_in("peeks.py", harness(peeks))
    for name, word in {"never": "zzz", "at-hidden": "strongroom", "after": "Goodbye"}.items():
        course.hand_in(f"{name}.py", harness(tells) + f"CRASH_ON = {word!r}")
    course.hand_in("early.py", harness("def run_harness(context): converse(context, 1) / 0"))
    for student in course.grade():
        page = course.page(student)
        assert [word for word in SECRETS if word in page.lower()] == [], student
        assert "hidden-1" in page
    assert "Pleased to meet you" in course.page("forgetful")
    assert "forgets the history" in course.page("forgetful")
    assert "converse(context, 1) / 0" in course.page("early")
    assert "vault" in course.report()


def test_a_fact_that_only_a_hidden_step_keeps_is_not_shown_in_a_summary(course):
    course.lab.write_text("""
        schema_version: 2
        steps:
          - {id: tell, user: "My cat is Tom, and my dog is Rex.", reply: Noted.}
          - {id: ask, user: "And my cat?", expect: {keeps: [Tom], stream: true}, reply: Tom.}
          - {id: last, hidden: true, user: "And my dog?", expect: {keeps: [Rex]}, reply: Rex.}
    """)
    summarises = """
        def run_harness(context):
            history = converse(context, 1)
            prompt = context.get_user_prompt()
            text = "Summarise this conversation: " + history[1]["content"]
            summary = ask(context, [{"role": "user", "content": text}])["content"]
            ask(context, [{"role": "user", "content": summary}, prompt])
            raise ValueError(summary)
    """
    course.hand_in("ann.py", harness(summarises))
    course.grade()
    assert re.search("Tom; Rex", course.marking_page("ann"))
    page = course.page("ann")
    assert "My cat is Tom" in page
    assert "Rex" not in page.replace("my dog is Rex", "")


def test_a_cause_that_follows_from_another_is_not_counted_in_the_report(course):
    course.lab.write_text(cohort.LAB.replace("history: true", "history: true, system: true"))
    course.hand_in(
        "ann.py",
        RIGHT.replace("history.append(prompt)", "history[:] = history[:turns == 98] + [prompt]"),
    )
    course.grade()
    assert "Forgets the history" in course.report()
    assert "Drops the system prompt" not in course.report()


def test_the_same_files_get_the_same_seed_and_a_rerun_grades_only_what_changed(course):
    def seeds():
        files = (course.out / "results").glob("*.json")
        return {f.stem: json.loads(f.read_text())["marked"]["marking"]["seed"] for f in files}

    course.hand_in("ann.py", RIGHT + "# One more line")
    course.hand_in("bo.py", RIGHT + "# Another")
    course.hand_in("cy/project/project_harness.py", RIGHT)
    course.hand_in("di.zip", zipped({"Mine/Project_Harness.py": RIGHT}))
    course.hand_in("ed.py", RIGHT)
    course.grade()
    first = seeds()
    assert first["cy"] == first["di"] == first["ed"]
    assert len(set(first.values())) == 3
    course.hand_in("bo.py", "")
    (course.out / "results" / "cy.json").write_text("{")
    course.grade()
    assert "3 unchanged" in course.result.stdout
    assert [name for name, seed in seeds().items() if seed != first[name]] == ["bo"]
    assert course.scores() == dict.fromkeys(first, "6") | {"bo": "0"}
    course.lab.write_text(cohort.LAB.replace("points: 2", "points: 3"))
    (course.out / "seed-secret.txt").unlink()
    assert course.grade()["ann"]["score"] == "7"
    assert not set(seeds().values()) & set(first.values())


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def start_slow_class(course, *options, size):
    for number in range(size):
        course.hand_in(f"s{number}.py", f"import time; time.sleep(0.3)\n{RIGHT}")
    command = [sys.executable, "-m", "practicum", *course.arguments(*options)]
    run = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    wait_until(lambda: list(course.out.glob("results/*.json")) or run.poll() is not None)
    return run


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_running_and_resumes(course, stop):
    course.hand_in("a-hangs.py", "import time; time.sleep(60)")
    run = start_slow_class(course, size=3)
    started = psutil.Process(run.pid).children(recursive=True)
    assert any("bwrap" in str(process) for process in started)
    run.send_signal(getattr(signal, stop))
    output = run.communicate(timeout=30)[0]
    assert "Traceback" not in output

    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    wait_until(lambda: not any(map(is_alive, started)), 20)
    assert not (course.out / "grades.csv").exists()
    (course.inbox / "a-hangs.py").unlink()
    course.grade()
    assert set(course.scores().values()) == {"6"}
    assert "unchanged since last time" in course.result.stdout


def test_a_worker_that_dies_loses_no_submission(course):
    run = start_slow_class(course, size=5)
    children = psutil.Process(run.pid).children()
    next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
    output = run.communicate(timeout=90)[0]
    assert run.returncode == 0, output
    assert [*course.scores().values()] == ["6"] * 5


def test_a_dask_cluster_finishes_the_class_though_a_worker_is_killed(course):
    pytest.importorskip("distributed")
    dask, found_at = [sys.executable, "-m", "dask"], course.folder / "scheduler.json"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [*dask, "scheduler", *local, "--port", "0", "--scheduler-file", found_at]
    cluster = [subprocess.Popen(scheduler, **quiet)]
    try:
        wait_until(lambda: found_at.exists() and found_at.read_text().rstrip().endswith("}"))
        address = json.loads(found_at.read_text())["address"]
        worker = [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]
        for number in (1, 2):
            (scratch := course.folder / f"worker{number}").mkdir()
            alone = {"cwd": scratch, "env": os.environ | {"TMPDIR": str(scratch)}}
            cluster.append(subprocess.Popen(worker, **alone, **quiet))
        run = start_slow_class(course, "--scheduler", address, size=10)
        # The workers are sent all that they need.
        course.lab.unlink()
        wait_until(lambda: all(psutil.Process(w.pid).children() for w in cluster[1:]))
        cluster[1].kill()
        assert run.poll() is None
        output = run.communicate(timeout=90)[0]
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    assert run.returncode == 0, output
    assert [*course.scores().values()] == ["6"] * 10


def test_a_library_that_the_set_up_lacks_is_never_a_zero(course):
    bare = course.folder / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    (starter := course.folder / "starter").mkdir()
    (starter / "shop.py").write_text("PRICE = 1")
    wraps = "try:\n import any_framework.x\nexcept ImportError:\n raise SystemExit('Install it')"
    starts = {
        "sdk": "import openai",
        "wraps": wraps,
        "helper": "import shop",
        "typo": "import os.pth",
    }
    for name, start in starts.items():
        course.hand_in(f"{name}.py", f"{start}\n{RIGHT}")
    course.hand_in("pretends.py", "raise ModuleNotFoundError(\"No module named 'openai'\")")
    own_fault = {"helper": "0", "typo": "0", "pretends": "0"}
    grades = course.grade("--python", bare, exits=1)
    assert (grades["sdk"]["status"], course.scores()) == (
        "error",
        {"sdk": "", "wraps": ""} | own_fault,
    )
    assert all(words in course.result.stdout for words in ("any_framework", "--requirements"))
    course.grade("--python", bare, "--strict-imports")
    assert course.scores() == {"sdk": "0", "wraps": "0"} | own_fault
    assert "openai (1)" in course.result.stdout
    (next(bare.glob("lib/*/site-packages")) / "openai-1.0.dist-info").mkdir()
    (next(bare.glob("lib/*/site-packages")) / "openai.py").touch()
    assert course.grade("--python", bare)["sdk"]["score"] == "6"


def test_a_library_that_a_labs_command_lacks_is_no_zero_either(course):
    bare = course.folder / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    course.lab.write_text(cohort.LAB + "command: python project/main.py\n")
    course.hand_in("sdk/project/main.py", "import json, helper")
    course.hand_in("sdk/project/helper.py", "from openai import OpenAI")
    grades = course.grade(exits=1, env={"VIRTUAL_ENV": str(bare)})
    assert (grades["sdk"]["status"], grades["sdk"]["score"]) == ("error", "")


def test_a_job_that_its_executor_cancels_is_an_error_and_no_traceback():
    class Cancelling(Pool):
        def _start(self):
            pass

        def _submit(self, job):
            future = Future()
            future.cancel()
            future.set_running_or_notify_cancel()  # as Dask's executor does
            return future

    [(_, marked)] = Cancelling(None, 1).mark_all(iter([("ann", MarkingJob("secret", []))]))
    assert marked.marking.standing == "error"


def test_without_a_sandbox_nothing_runs_unless_asked(tmp_path):
    course = cohort.Course(tmp_path, run_here)
    ran = tmp_path / "ran"
    course.hand_in("ann.py", f"open({str(ran)!r}, 'w')\n{RIGHT}")
    without = {"PATH": str(tmp_path)}
    refused = course.run(env=without)
    assert refused.returncode == 2
    assert all(way in refused.stderr for way in ("bubblewrap", "WSL", "container", "--no-sandbox"))
    assert not ran.exists()
    assert not course.out.exists()
    assert course.grade("--no-sandbox", env=without)["ann"]["score"] == "6"
    assert ran.exists()


@pytest.mark.parametrize("lab", ["lab02-seed-library", "lab03-ferry-desk"])
def test_version_1_labs_get_their_recorded_scores(course, lab):
    course.lab = LABS / lab / f"{lab[:5]}.yaml"
    runs = json.loads((LABS / lab / "expected.json").read_text(encoding="utf-8"))["runs"]
    for variant in ("correct", "partial"):
        shutil.copytree(LABS / lab / variant, course.inbox / variant)
    course.grade()
    assert course.scores() == {v: f"{runs[v]['earned']:g}" for v in ("correct", "partial")}


def test_a_lab_that_names_a_command_is_graded_and_keeps_its_secrets(course):
    course.lab.write_text(cohort.LAB + "command: python project/main.py\n")
    program = """
        import os, sys, types
        prompts = [{"role": "user", "content": line.strip()} for line in sys.stdin]
        TOOLS[0]["function"]["name"] += NAME_AFTER
        converse(types.SimpleNamespace(
            model_name="any", base_url=os.environ["OPENAI_BASE_URL"],
            get_user_prompt=lambda: prompts.pop(0) if prompts else None,
        ))
    """
    for name, value in {"right": "''", "tells": "str(prompts)"}.items():
        course.hand_in(f"{name}/project/main.py", harness(program).replace("NAME_AFTER", value))
    assert course.grade()["right"]["score"] == "6"
    assert not any(word in course.page("tells").lower() for word in SECRETS)


def test_a_saved_result_of_version_1_opens(tmp_path):
    (tmp_path / "results").mkdir()
    sample = Path(__file__).parents[1] / "formats" / "class-result-v1.json"
    shutil.copy(sample, tmp_path / "results" / "ann.json")
    marked = OutFolder(tmp_path).load("ann").marked
    assert (marked.marking.score, marked.steps[0].id) == (1, "greet")
    assert marked.write_ups == {"evaluation.md": "It worked."}
