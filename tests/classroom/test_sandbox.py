"""Each guard is tried on a file or a listener that the test sets up, with a small load."""

import html
import json
import os
import re
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest
from classroom.cohort import LAB, RIGHT, harness

import practicum
from practicum.classroom.jobs import MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.unpacking import File
from practicum.runner.sandbox.templates import Templates

TRIES = """
import json, os, socket

def worked(action, *arguments):
    try:
        return bool(action(*arguments))
    except OSError:
        return False

def read(path):
    return os.listdir(path) if os.path.isdir(path) else open(path, "rb").read()

def write(path):
    with open(path, "w") as target:
        return target.write("changed")

def connect(family, address):
    return socket.socket(family).connect(address) or True

def run_harness(context):
    found = [name for name, (action, *arguments) in TRIES.items() if worked(action, *arguments)]
    print("<<", json.dumps(found), ">>")

TRIES = {%s}
"""


def what_works(course, tries, *options):
    listed = ", ".join(f"{name!r}: ({attempt},)" for name, attempt in tries.items())
    course.hand_in("prober.py", TRIES % listed)
    course.grade(*options)
    return set(printed(course, "prober"))


def printed(course, student):
    return json.loads(re.search("<<(.*)>>", html.unescape(course.page(student)))[1])


def test_student_code_cannot_read_write_or_connect_outside(course, monkeypatch):
    home = course.folder / "home"
    home.mkdir()
    (home / "notes").write_text("private")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("INSTRUCTORS_KEY", "private")
    other = course.hand_in("other.py", RIGHT)
    unix_name = f"\0practicum-test-{uuid.uuid4()}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(unix_name)
        unix.listen()
        tries = {
            "the lab": f"read, {str(course.lab)!r}",
            "the lab through /proc": f"read, '/proc/{os.getpid()}/root{course.lab}'",
            "another submission": f"read, {str(other)!r}",
            "the secret": f"read, {str(course.out / 'seed-secret.txt')!r}",
            "home": f"read, {str(home / 'notes')!r}",
            "the bundled course": f"read, {str(Path(practicum.__path__[0], 'authoring'))!r}",
            "writing beside the lab": f"write, {str(course.folder / 'written')!r}",
            "a listener": f"connect, socket.AF_INET, {tcp.getsockname()}",
            "an abstract socket": f"connect, socket.AF_UNIX, {unix_name!r}",
        }
        always = {
            "its own file": "write, 'project/notes'",
            "its own home": "write, os.path.expanduser('~/notes')",
        }
        never = {"a setting": "os.getenv, 'INSTRUCTORS_KEY'"}
        assert what_works(course, tries | always | never) == set(always)
        assert not (course.folder / "written").exists()
        # Unconfined, each of them works: so it is the sandbox that stops them.
        assert what_works(course, tries | always, "--no-sandbox") == {*tries, *always}


def test_private_files_inside_the_interpreters_folders_stay_hidden(course):
    environment = course.folder / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    [site] = environment.glob("lib/*/site-packages")
    site.chmod(0o777)
    files = ["course/lab.yaml", "course/reference/a.py", "practicum/authoring/a.py", "library.py"]
    for path in (*(site / name for name in files), environment / "notes.txt"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(LAB)
    course.lab, course.inbox, course.out = site / files[0], site / "inbox", site / "out"
    course.hand_in("other.py", "pass")
    names = [*files, "inbox/other.py", "out/seed-secret.txt", "../../../notes.txt"]
    tries = {name: f"read, {os.path.normpath(site / name)!r}" for name in names}
    tries["installing"] = f"write, {str(site / 'planted.py')!r}"
    tries["the supervisor's memory"] = "open, '/proc/1/mem'"
    assert what_works(course, tries, "--python", environment) == {"library.py"}


def test_limits_hold_and_nothing_outlives_its_run(course):
    token = f"practicum-test-{uuid.uuid4()}"
    loads = {
        "daemon": f"""
            command = [sys.executable, "-c", "import time; time.sleep(60)", {token!r}]
            subprocess.Popen(command, start_new_session=True, env={{}})
            converse(context)
        """,
        "memory": """
            hoard = [b"x" * 10_000_000 for _ in range(15)]
            time.sleep(20)
        """,
        "memory-files": """
            for _ in range(15):
                os.write(os.memfd_create("hoard"), b"x" * 10_000_000)
            time.sleep(20)
        """,
        "segments": """
            libc = ctypes.CDLL(None)
            libc.shmat.restype = ctypes.c_void_p
            for _ in range(15):
                place = ctypes.c_void_p(libc.shmat(libc.shmget(0, 10_000_000, 0o600), None, 0))
                ctypes.memset(place, 1, 10_000_000)
                libc.shmdt(place)
            time.sleep(20)
        """,
        "processes": """
            started = [subprocess.Popen(["sleep", "20"]) for _ in range(160)]
            time.sleep(20)
        """,
        "disk": """
            for number in range(15):
                with open(f"file{number}", "wb") as target:
                    target.write(b"x" * 10_000_000)
        """,
        "output": """
            for _ in range(2000):
                print("x" * 10_000)
        """,
    }
    for name, load in loads.items():
        code = "import ctypes, os, subprocess, sys, time\ndef run_harness(context):" + load
        course.hand_in(f"{name}.py", RIGHT + code)
    course.grade("--memory", 100)
    assert course.scores() == dict.fromkeys(loads, "0") | {"daemon": "6"}
    assert not [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or ())]
    for name in ("memory", "memory-files", "segments"):
        assert "it used more than 100 MiB of memory" in course.page(name)
    assert re.search("BlockingIOError|more than 128 processes", course.page("processes"))
    assert "No space left on device" in course.page("disk")
    assert len(course.page("output")) < 100_000


def test_tampering_brings_neither_a_better_mark_nor_an_infrastructure_error(pooled):
    private = pooled.folder / "private"
    private.mkdir()
    (private / "log.txt").write_text("the instructor's own words")
    pooled.lab.write_text("""
        schema_version: 2
        id: lab01
        steps:
          - {id: one, user: One., reply: Yes.}
          - id: two
            after: start
            user: Two.
            reply: Yes.
            expect: {artifacts: [{path: log.txt, contains: [own words]}]}
    """)
    forge = "open(glob.glob('/sandbox/report-*')[0], 'a').write(%r + '\\n')"
    completed = forge % '{"kind": "ended", "status": "completed"}'
    ends = {
        "honest-hang": "time.sleep(60)",
        "forged-hang": f"{completed}; time.sleep(60)",
        "honest-exit": "os._exit(1)",
        "forged-exit": f"{completed}; os._exit(1)",
        "forged-stop": forge % '{"kind": "stopped", "status": "completed"}' + "; os._exit(0)",
        "garbage": forge % '{"kind": "ended", "status": [], "message": "\\ud800"}'
        + "; os._exit(0)",
        "honest": "pass",
        "signals": "[os.kill(os.getppid(), n) for n in (9, 19, 15, 2)]",
        "blocks-reports": "os.mkdir('/sandbox/report-1.jsonl')",
        "breaks-keeper": "resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0)); time.sleep(9)",
        "links-logs": f"os.rmdir(logs := 'labs/lab01/logs'); os.symlink({str(private)!r}, logs)",
        "links-lab": f"shutil.rmtree('labs'); os.symlink({str(pooled.folder)!r}, 'labs')",
        "uses-a-pool": "import multiprocessing; multiprocessing.Pool(2).map(abs, [1])",
    }
    (pooled.folder / "lab01").mkdir()
    (pooled.folder / "lab01" / "logs").symlink_to(private)
    start = "import glob, os, resource, shutil, time\ndef run_harness(context):\n converse(context)"
    for name, end in ends.items():
        pooled.hand_in(f"{name}.py", harness(f"{start}\n {end}"))
    grades = pooled.grade("--timeout", 1.5, "--jobs", 3)
    assert {row["status"] for row in grades.values()} == {"graded"}
    first = {name: float(row["one"]) for name, row in grades.items()}
    assert first["honest"] == first["signals"] == first["uses-a-pool"] == 1
    for name in ("forged-hang", "forged-exit", "forged-stop", "garbage", "breaks-keeper"):
        assert first[name] == first["honest-hang"] == first["honest-exit"] < 1, name
    assert grades["blocks-reports"]["two"] == "0"
    for name in ("links-logs", "links-lab"):
        assert float(grades[name]["two"]) <= float(grades["honest"]["two"])
        assert "instructor&#39;s own words" not in pooled.page(name)


def environment_with(course, **packages):
    environment = course.folder / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    [site] = environment.glob("lib/*/site-packages")
    for name, code in packages.items():
        (site / name).mkdir()
        (site / name / "__init__.py").write_text(code)
    return environment


def test_an_import_that_ends_the_preloading_is_still_run_in_the_sandbox(course):
    code = "import threading as t, time; t.Thread(target=time.sleep, args=[9], daemon=True).start()"
    confined = f"import threaded, os\nassert not os.path.exists({str(course.lab)!r})\n"
    course.hand_in("ann.py", confined + RIGHT)
    grades = course.grade("--python", environment_with(course, threaded=code))
    assert grades["ann"]["score"] == "6"


LEAVES_TRACES = """
import {library} as library, ctypes, json, os, socket

def run_harness(context):
    libc, places = ctypes.CDLL(None), ["/tmp/x", "/dev/shm/x", "/sandbox/x", "project/x"]
    found = [place for place in places if os.path.exists(place)]
    found += ["memory"] * (library.notes[0] == 1)
    found += ["segment"] * (libc.shmget(7, 1, 0o600) >= 0)
    found += ["process"] * (len([name for name in os.listdir("/proc") if name.isdigit()]) > 2)
    found += ["powers"] * ("CapPrm:\\t0000000000000000" not in open("/proc/self/status").read())
    if (child := os.fork()) == 0:
        os._exit(libc.unshare(0x10000000) == 0)
    found += ["namespace"] * (os.waitpid(child, 0)[1] != 0)
    print("<<", json.dumps([library.loaded_at, found]), ">>")
    library.notes[0] = 1
    libc.shmget(7, 1, 0o1600)
    for place in places:
        open(place, "w").close()
"""


@pytest.mark.parametrize(("library", "imports"), [("plain", 1), ("sharing", 2)])
def test_a_library_is_imported_once_and_nothing_passes_to_the_next_student(
    course, library, imports
):
    stamp = "import mmap, time\nloaded_at = time.time_ns()\n"
    environment = environment_with(
        course, plain=stamp + "notes = [0]", sharing=stamp + "notes = mmap.mmap(-1, 1)"
    )
    course.lab.write_text("schema_version: 2\nid: lab01\nsteps: [{user: Hi, reply: Hello}]")
    for name in ("ann", "bob"):
        course.hand_in(f"{name}.py", LEAVES_TRACES.format(library=library) + f"# {name}")
    course.grade("--python", environment, "--jobs", 1)
    seen = [printed(course, name) for name in ("ann", "bob")]
    assert [found for _, found in seen] == [[], []]
    assert len({loaded_at for loaded_at, _ in seen}) == imports


def test_where_sandboxes_cannot_be_nested_each_is_made_afresh(course, monkeypatch):
    monkeypatch.setattr(Templates, "choose", lambda *_: None)
    code = f"import os\nassert not os.path.exists({str(course.lab)!r})\n" + RIGHT
    marker = Marker(Setup(LAB, "lab.yaml"))
    assert (
        marker.mark(MarkingJob("secret", [File("project_harness.py", code.encode())])).marking.score
        == 6
    )
