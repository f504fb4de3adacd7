"""The hardware report: no user or computer name, path, serial number, address or time zone."""

import platform
import shutil
from datetime import UTC, datetime
from pathlib import Path

from practicum.support.files import write_atomic
from practicum.workspace.paths import Workspace

SPECS_FILE = "specs/hardware_specs.txt"


def write_specs(workspace: Workspace) -> Path:
    path = workspace.checked(workspace.root / SPECS_FILE)
    write_atomic(path, specs_report(workspace.root))
    return path


def specs_report(folder: Path) -> str:
    """The disk is the one that holds `folder`."""
    import psutil

    from practicum.workspace.hardware import describe_hardware

    hardware, disk = describe_hardware(), shutil.disk_usage(folder)
    facts = {
        "Time": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "Operating system": hardware.system,
        "Build": hardware.build,
        "Architecture": platform.machine(),
        "Python": platform.python_version(),
        "CPU": hardware.cpu,
        "Physical cores": psutil.cpu_count(logical=False),
        "Logical cores": psutil.cpu_count(),
        "Instruction sets": ", ".join(hardware.instruction_sets).upper(),
        "RAM": _gib(psutil.virtual_memory().total),
        "Disk total": _gib(disk.total),
        "Disk free": _gib(disk.free),
    }
    for number, gpu in enumerate(hardware.gpus, 1):
        memory = _gib(gpu.memory_bytes) if gpu.memory_bytes else "unknown, or shared with RAM"
        facts |= {f"GPU {number}": gpu.name, f"GPU {number} memory": memory}
    if not hardware.gpus:
        facts["GPU"] = "none found"
    return "".join(f"{label}: {value or 'unknown'}\n" for label, value in facts.items())


def _gib(size: int) -> str:
    return f"{size / 2**30:.1f} GiB"
