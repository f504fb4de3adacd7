import subprocess
import sys

from workspaces import call

import practicum


def test_the_demo_really_grades_both_harnesses(tmp_path):
    result = call("demo", "--keep", "bakery", cwd=tmp_path)
    assert result.returncode == 0
    right, flawed = (line for line in result.stdout.split("\n") if line.startswith("Score:"))
    assert right == "Score: 3.00 / 3.00 (100.00%)"
    assert flawed != right
    for cause in ("keeps the prompts but not the replies", "wrong call id", "never retries"):
        assert cause in result.stdout

    project = tmp_path / "bakery/project"
    (project / "right_harness.py").replace(project / "project_harness.py")
    assert call("test", "demo", cwd=project).returncode == 0
    assert "not empty" in call("demo", "--keep", "bakery", cwd=tmp_path).stderr


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from practicum.cli import practicum as p; p(['--help'], standalone_mode=False)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; print(*sys.modules)"], text=True
    )
    heavy = {
        "asyncio",
        "httpx2",
        "jinja2",
        "msgspec",
        "numpy",
        "rich",
        "textual",
        "httptools",
        "yaml",
    }
    assert "demo" in loaded.split()
    assert not heavy & set(loaded.split())


def test_the_old_names_lead_to_the_same_program():
    import cit_course_tools
    import cit_course_tools.harness

    assert practicum.__version__ == cit_course_tools.VERSION
    assert cit_course_tools.harness.run_local_harness is cit_course_tools.harness.run_live_harness
    output = subprocess.check_output(
        [sys.executable, "-m", "cit_course_tools", "--version"], text=True
    )
    assert output.split()[-1] == practicum.__version__


def test_every_public_name_loads():
    assert all(getattr(practicum, name) for name in practicum.__all__)


def test_validate_lists_problems_and_sets_each_tools_exit_code(tmp_path):
    (tmp_path / "lab.yaml").write_text("schema_version: 2\nstep: []\ntimeout: 0\n")
    ours, old = (
        call("validate", "lab.yaml", cwd=tmp_path),
        call("sim", "validate", "lab.yaml", cwd=tmp_path),
    )
    assert (ours.returncode, old.returncode) == (2, 1)
    assert ours.stderr == old.stderr
    assert "lab.yaml:2: Unknown key 'step' in the file. Did you mean 'steps'?" in ours.stderr
    assert "lab.yaml:3: 0 is out of range" in ours.stderr
