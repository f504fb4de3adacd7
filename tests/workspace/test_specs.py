import getpass
import json
import os
import platform
import re
import sys

import psutil
import pytest

from practicum.workspace import hardware
from practicum.workspace.specs import specs_report


def facts(report):
    return dict(line.split(": ", 1) for line in report.splitlines())


def test_report_describes_the_computer_and_not_the_person(desk):
    assert desk.run("specs", cwd=desk.root / "labs").returncode == 0
    report = (desk.root / "specs/hardware_specs.txt").read_text(encoding="utf-8")
    assert facts(report)["Logical cores"] == str(os.cpu_count())
    assert facts(report)["RAM"] == f"{psutil.virtual_memory().total / 2**30:.1f} GiB"
    words = set(re.split(r"[\s,:]+", report))
    assert not words & {getpass.getuser(), platform.node()}
    assert str(desk.root) not in report


def test_failed_specs_do_not_fail_init(cli, tmp_path):
    assert cli("init", tmp_path, "--with-specs").returncode == 0
    (report := tmp_path / "specs/hardware_specs.txt").unlink()
    report.mkdir()
    result = cli("init", tmp_path, "--with-specs")
    assert result.returncode == 0
    assert "specs report was not written" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="pretends to be another system")
def test_only_named_fields_are_taken_from_a_mac(monkeypatch, tmp_path):
    card = {"sppci_model": "Radeon 580", "spdisplays_vram": "8 GB", "serial-number": "C02SECRET"}
    outputs = {
        "hw.optional": "hw.optional.neon: 1\nhw.optional.arm.FEAT_I8MM: 1\nhw.optional.avx2_0: 1\n"
        "hw.optional.avx512f: 0",
        "SPDisplaysDataType": json.dumps({"SPDisplaysDataType": [card]}),
        "--format=csv,noheader,nounits": "NVIDIA GeForce RTX 4060, 8188",
    }
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(hardware, "_output", lambda *command: outputs.get(command[-1], ""))
    report = specs_report(tmp_path)
    assert facts(report).items() >= {
        ("CPU", "unknown"),
        ("Instruction sets", "AVX2, NEON, I8MM"),
        ("GPU 1", "NVIDIA GeForce RTX 4060"),
        ("GPU 2 memory", "8.0 GiB"),
    }
    assert "SECRET" not in report
