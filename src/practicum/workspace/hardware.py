"""Asks each operating system for its processor and graphics cards, and for nothing personal."""

import json
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

#: Those that decide how fast a local model runs.
_USEFUL_SETS = ["sse4_2", "avx", "avx2", "fma", "f16c", "avx512f", "avx512_vnni", "amx_int8"]
_USEFUL_SETS += ["neon", "dotprod", "i8mm", "sve"]
_OTHER_NAMES = {"asimd": "neon", "asimddp": "dotprod", "avx1_0": "avx", "avx2_0": "avx2"}
_WINDOWS_FEATURES = {"sse4_2": 38, "avx": 39, "avx2": 40, "avx512f": 41, "neon": 19, "dotprod": 43}
_WINDOWS_DISPLAYS = r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}"
_MAKERS = {"0x1002": "AMD", "0x8086": "Intel", "0x10de": "NVIDIA"}


class Gpu(NamedTuple):
    name: str
    #: None if it is unknown, or shared with the processor.
    memory_bytes: int | None


class Hardware(NamedTuple):
    system: str
    build: str
    cpu: str
    instruction_sets: list[str]
    gpus: list[Gpu]


def describe_hardware() -> Hardware:
    found = {"win32": _windows, "darwin": _mac}.get(sys.platform, _linux)()
    flags = {_OTHER_NAMES.get(flag, flag) for flag in found.instruction_sets}
    nvidia = _nvidia_cards()
    others = [gpu for gpu in found.gpus if not (nvidia and "nvidia" in gpu.name.lower())]
    sets = [name for name in _USEFUL_SETS if name in flags]
    return found._replace(instruction_sets=sets, gpus=nvidia + others)


def _output(program: str, *arguments: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if path := shutil.which(program):
            return subprocess.run(
                [path, *arguments], capture_output=True, errors="replace", timeout=15
            ).stdout.strip()
    return ""


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace").strip()
    return ""


def _nvidia_cards() -> list[Gpu]:
    table = _output("nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader,nounits")
    rows = re.findall(r"^(.+), (\d+|\[N/A\])\s*$", table, re.M)
    return [Gpu(name, int(mib) << 20 if mib.isdigit() else None) for name, mib in rows]


def _linux() -> Hardware:
    system = platform.system()
    with suppress(OSError):
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", _read(Path("/proc/cpuinfo")), re.M))
    flags = (facts.get("flags") or facts.get("Features", "")).split()
    gpus = []
    for device in sorted(Path("/sys/bus/pci/devices").glob("*")):
        if _read(device / "class").startswith("0x03"):
            named = re.findall(r'"([^"]*)"', _output("lspci", "-mm", "-s", device.name))[1:3]
            name = " ".join(named) or f"{_MAKERS.get(_read(device / 'vendor'), 'Unknown')} graphics"
            memory = _read(device / "mem_info_vram_total")
            gpus.append(Gpu(name, int(memory) if memory.isdigit() else None))
    # Only the number: whoever builds a kernel may put any name after it.
    kernel = re.split(r"[^\d.]", platform.release())[0]
    return Hardware(system, kernel, facts.get("model name", ""), flags, gpus)


def _mac() -> Hardware:
    present = r"^hw\.optional\.(?:arm\.FEAT_)?(\w+): 1$"
    flags = [flag.lower() for flag in re.findall(present, _output("sysctl", "hw.optional"), re.M)]
    gpus = []
    with suppress(ValueError, KeyError):
        report = json.loads(_output("system_profiler", "-json", "SPDisplaysDataType"))
        for card in report["SPDisplaysDataType"]:
            size = re.fullmatch(r"(\d+) ([MG])B", card.get("spdisplays_vram", ""))
            memory = int(size[1]) << (30 if size[2] == "G" else 20) if size else None
            gpus.append(Gpu(card["sppci_model"], memory))
    cpu = _output("sysctl", "-n", "machdep.cpu.brand_string")
    build = _output("sw_vers", "-buildVersion")
    return Hardware(f"macOS {platform.mac_ver()[0]}", build, cpu, flags, gpus)


def _windows() -> Hardware:
    gpus = []
    for number in range(16):
        key = rf"{_WINDOWS_DISPLAYS}\{number:04d}"
        if name := _registry(key, "DriverDesc"):
            memory = _registry(key, "HardwareInformation.qwMemorySize")
            gpus.append(Gpu(name, int(memory) if memory.isdigit() else None))
    cpu = _registry(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0", "ProcessorNameString")
    flags: list[str] = []
    if sys.platform == "win32":
        from ctypes import windll

        has = windll.kernel32.IsProcessorFeaturePresent
        flags = [name for name, feature in _WINDOWS_FEATURES.items() if has(feature)]
    return Hardware(f"Windows {platform.release()}", platform.version(), cpu, flags, gpus)


def _registry(key: str, name: str) -> str:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key) as opened:
            return str(winreg.QueryValueEx(opened, name)[0]).strip()
    return ""
