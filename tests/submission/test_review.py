"""Remarks on the code of a harness that failed."""

import json
from pathlib import Path

import pytest

import practicum
from practicum.grading.checks.result import check
from practicum.grading.results import SeenCall, SeenExchange, SeenMessage, StepResult
from practicum.submission.review.notes import CodeReview

RUN = "tool = TOOLS[call.function.name]\ntool(%sloads(call.function.arguments))"
#: What was written, what is said of it, and a right way.
SUSPECTS = [
    ("def a(x):\n    ask('Say {x}')", "write f before", "def a(x):\n    ask('{x}'.format(x=x))"),
    ("if not context.confirm: a()", "`confirm` is not called", "if not context.confirm(q): a()"),
    ("def save(): ...\nsave", "`save` is not called", "def save(): ...\npool.submit(save)"),
    ("a = n == 'x' or 'y'", "always true", "a = name or 'y'"),
    ("a = n is 'x'", "`is` does not compare", "a = n is None"),
    ("a = error.code in ('429', '408')", "a number with text", "a = error.code == 'too_long'"),
    ("a = context.confirm(q) == 'no'", "True or False with", "a = context.confirm(q) == 0"),
    ("a = 2 ^ n", "not a power", "a = 2 ** n"),
    ("pool.submit(work(task))", "runs at once", "pool.submit(work, plan(task))"),
    ("line.strip()", "changes nothing", "line = line.strip()"),
    ("done == True", "only compares", "done = True"),
    ("names = names.sort()", "returns None", "names.sort()"),
    ("for a in b:\n    return a", "first round", "for a in b:\n    if a: continue\n    break"),
    ("def a(h):\n    h = h[-2:]", "`h[:] = ...`", "def a():\n    global h\n    h = h[-2:]"),
    ("def a(): ...\ndef a(): ...", "defined again", "@b\ndef a(): ...\n@c\ndef a(): ..."),
    ("open(path, 'w')", "empties the file", "open(path, 'a')"),
    ("a = sorted(n, key=score)", "least similar", "a = sorted(n, key=lambda b: -score(b))"),
    ("try: a()\nexcept: pass", "hides every error", "try: a()\nexcept KeyError: pass"),
    (RUN % "", "as one dict", RUN % "**"),
]


def failed_step():
    wrong = check("a", "", False, 1, 2, kind="artifacts", misconception="hard-codes-result")
    asked = SeenExchange("chat; model m", [], reply=SeenMessage("assistant", "", "calls a()"))
    facts = {"checks": [wrong], "conversation": [asked], "calls": [SeenCall("embeddings", "")]}
    return StepResult(id="a", title="", scored=True, status="failed", score=0, possible=1, **facts)


def remarks(path, text=None):
    if text is not None:
        path.write_text(text)
    CodeReview(path, frozenset()).explain(step := failed_step())
    return " ".join([*step.warnings, step.checks[0].slip]).strip()


@pytest.mark.parametrize(("wrong", "said", "right"), SUSPECTS, ids=[row[1] for row in SUSPECTS])
def test_a_slip_is_pointed_out_and_the_right_way_is_not(tmp_path, wrong, said, right):
    assert said in remarks(tmp_path / "a.py", wrong)
    assert remarks(tmp_path / "a.py", right) == ""


def test_the_course_gets_no_remark():
    programs = [*Path(practicum.__file__).parent.glob("authoring/course/*/reference/*.py")]
    assert programs
    assert {remarks(path) for path in programs} == {""}


def test_a_remark_names_its_cell_and_is_made_once(tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in ("a = 1", "!ls\na == 2")]
    (path := tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
    review, steps = CodeReview(path, frozenset()), [failed_step(), failed_step()]
    for step in steps:
        review.explain(step)
    assert steps[0].warnings[0].startswith("Look at line 2 of cell 2 in a.ipynb.")
    assert steps[1].warnings == []


def test_code_that_python_cannot_read_gets_none(tmp_path):
    assert remarks(tmp_path / "a.py", "a == (") == ""
