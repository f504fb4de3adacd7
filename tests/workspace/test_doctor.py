import socket
import sys

import pytest

NO_BROWSER = {"PRACTICUM_BROWSER": "no-such-browser"}


def test_sound_workspace_needs_no_fixing(desk):
    result = desk.call("doctor", "--port", 0, env=NO_BROWSER)
    assert result.returncode == 0
    assert "Only browser labs need one" in result.stdout


@pytest.mark.not_under_wine("Playwright's driver cannot start")
def test_each_problem_comes_with_its_fix(desk):
    desk.sample("lab04")
    desk.write("labs/lab02/lab02.yaml", "schema_version: 2\nstepz: []")
    (desk.root / "project/SIM_AGENTS.md").unlink()
    desk.write(".venv/bin/python", "")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = desk.call("doctor", "--port", port, env=NO_BROWSER)
    assert result.returncode == 1
    for said in (
        "python does not start",
        "-m venv",
        "Missing or out of date: project/SIM_AGENTS.md",
        "practicum init",
        "labs/lab02/lab02.yaml:",
        f"Port {port} is already in use",
        "PRACTICUM_BROWSER names 'no-such-browser'",
        "4 problem(s)",
    ):
        assert said in result.stdout
    assert not (desk.root / "project/SIM_AGENTS.md").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_missing_sandbox_is_only_a_note(desk, tmp_path):
    result = desk.call("doctor", "--port", 0, env=NO_BROWSER | {"PATH": str(tmp_path)})
    assert result.returncode == 0
    assert "Install bubblewrap" in result.stdout
