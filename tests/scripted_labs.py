"""Grades a version 2 lab in this process, with harnesses made from grading/styles/student.py."""

import shutil
import sys
import textwrap
from pathlib import Path

from practicum.submission.assessment import Assessment
from practicum.submission.assessment import TestOptions as Options
from practicum.workspace.paths import Workspace

STYLES = Path(__file__).parent / "grading" / "styles"
EVERY_SKILL = (Path(__file__).parent / "fixtures" / "every-skill.yaml").read_text(encoding="utf-8")
EXAMPLE = (Path(__file__).parent / "fixtures" / "shop-assistant.yaml").read_text(encoding="utf-8")


def set_up(desk, lab, methods="pass"):
    """`methods` replace those of the right harness."""
    lab = textwrap.dedent(lab)
    desk.write(
        "labs/lab01/lab.yaml", lab if "schema_version" in lab else f"schema_version: 2\n{lab}"
    )
    shutil.copytree(STYLES, desk.root / "project", dirs_exist_ok=True)
    body = textwrap.indent(textwrap.dedent(methods), "    ")
    desk.write(
        "project/project_harness.py",
        f"from student import *\nclass Mine(Student):\n{body}\n"
        "def run_harness(context):\n    Mine(context).run()\n",
    )


def run(desk, **options):
    return Assessment(
        Workspace(desk.root), "lab01", Options(python=sys.executable, **options)
    ).run()


def grade(desk, lab, methods="pass", **options):
    set_up(desk, lab, methods)
    return run(desk, **options)


def failures(record):
    """For each step that did not pass, the ids of its failed checks."""
    return {
        step.id: [check.id for check in step.checks if not check.passed]
        for step in record.steps.values()
        if step.status != "passed"
    }


def named(record):
    return {name for step in record.steps.values() for name in step.misconceptions}
