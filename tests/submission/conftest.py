import shutil
import zipfile

import pytest
from workspaces import Desk

from practicum.submission.assessment import Assessment
from practicum.submission.assessment import TestOptions as Options
from practicum.submission.package import package_lab
from practicum.workspace.paths import Workspace

SOURCE_LAB = """
schema_version: 2
id: lab01
submit: {source: true}
steps:
  - {id: hello, user: "Is sk-Lab0wn9Prop7Key4Xy2Zq8Wm5 a key?", reply: Hello.}
"""


class Student(Desk):
    def __init__(self, root):
        super().__init__(root)
        self.workspace = Workspace(self.root)

    def test(self, lab, **options):
        return Assessment(self.workspace, lab, Options(**options)).run()

    def package(self, lab="lab05", name="Sam Ple"):
        return package_lab(self.workspace, self.workspace.lab(lab), name)

    def members(self, lab="lab05"):
        with zipfile.ZipFile(self.package(lab).archive_path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="session")
def tested_once(tmp_path_factory):
    student = Student(tmp_path_factory.mktemp("tested") / "course")
    student.sample("lab05", "correct")
    student.test("lab05")
    return student.root


@pytest.fixture
def student(tested_once, tmp_path):
    """Has just run the full test of lab05."""
    return Student(shutil.copytree(tested_once, tmp_path / "José 课程 dir"))


@pytest.fixture
def coder(tmp_path):
    """Has a lab01 that asks for source, and has not tested it."""
    coder = Student(tmp_path / "course")
    coder.write("labs/lab01/lab.yaml", SOURCE_LAB)
    coder.harness("run_harness = converse")
    return coder
