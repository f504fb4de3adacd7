"""`grade` on a class, sandboxed, beside cit-course-tools 0.3.2 run on each submission in turn.

Both are installed with pip, so both have bytecode. The lab is the five-step lab02, and a quarter of
the class hands in its partly wrong solution. The old tool is timed on a sample.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from zipfile import ZipFile

import psutil
from _support import ENVIRONMENT, LABS, OLD_COURSE_TOOL, ROOT, install, seconds
from grading import SDK_ASK

LAB = LABS / "lab02-seed-library"
EXPECTED = json.loads((LAB / "expected.json").read_text(encoding="utf-8"))["runs"]
SAMPLE = 2
GRAPH_ASK = """
from langchain_core.messages import convert_to_openai_messages
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

def ask(context, history):
    url, headers = context.model_url + "/v1", context.model_headers
    model = ChatOpenAI(model=context.model_name, base_url=url, api_key="x", default_headers=headers)
    model = model.bind_tools([describe(*pair) for pair in OFFERED.items()])
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_edge(START, "model")
    reply = graph.compile().invoke({"messages": history})["messages"][-1]
    # LangChain sends empty content as null, which the old tool refuses.
    return convert_to_openai_messages(reply) | {"content": reply.content or "One moment."}
"""
#: What takes the place of the solution's own `ask`.
ASKS = {"": "", "openai": SDK_ASK, "LangGraph": GRAPH_ASK}
LIBRARIES = ("openai", "langgraph", "langchain-openai")


def variant(number):
    return "partial" if number % 4 == 3 else "correct"


def project(number, sdk):
    folder = LAB / ("correct" if sdk else variant(number))
    files = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.*")}
    files["project_harness.py"] += ASKS[sdk] + f"\n# student {number}\n"
    return files


def time_old(tool, scratch, sdk):
    """Only `test` is timed: not unzipping, nor making a workspace."""
    times = []
    for number in range(SAMPLE):
        seconds([tool, "init", folder := scratch / f"old-{sdk}-{number}"])
        shutil.copy(LAB / "lab02.yaml", folder / "labs/lab02")
        for name, text in project(number, sdk).items():
            (folder / "project" / name).write_text(text, encoding="utf-8")
        times.append(seconds([tool, "test", "labs/lab02/lab02.yaml"], cwd=folder))
    return fmean(times)


def time_ours(tool, scratch, size, sdk):
    """Seconds, then the peak MiB of the command and of a worker."""
    download, out = scratch / f"{size}-{sdk}.zip", scratch / f"out-{size}-{sdk}"
    with ZipFile(download, "w") as bulk:
        for number in range(size):
            name = f"student_{1000 + number}_{number}_lab.zip"
            with bulk.open(name, "w") as member, ZipFile(member, "w") as upload:
                for path, text in project(number, sdk).items():
                    upload.writestr(f"project/{path}", text)
    command = [tool, "grade", LAB / "lab02.yaml", download, "--out", out]
    started, peaks = time.perf_counter(), {}
    run = psutil.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while run.poll() is None:
        with suppress(psutil.Error):
            for process in (run, *run.children()):
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            run.wait(0.25)
    taken = time.perf_counter() - started
    with (out / "grades.csv").open(encoding="utf-8-sig") as grades:
        marks = {int(row["id"]) - 1000: float(row["score"]) for row in csv.DictReader(grades)}
    assert marks == {n: EXPECTED["correct" if sdk else variant(n)]["earned"] for n in range(size)}
    return taken, peaks.pop(run.pid) / 2**20, max(peaks.values()) / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="Also grade 2,000 submissions.")
    classes = [(200, ""), *[(2000, "")] * parser.parse_args().large]
    classes += [(24, "openai"), (100, "openai"), (24, "LangGraph")]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours = install(scratch / "ours", ROOT, *LIBRARIES) / "practicum"
        old = install(scratch / "old", OLD_COURSE_TOOL, *LIBRARIES) / "cit-course"
        before = {sdk: time_old(old, scratch, sdk) for sdk in ASKS}
        print(f"On {os.cpu_count()} cores. Seconds, except for the peak memory in MiB.")
        row = "{:<14}{:>8}{:>8}{:>12}{:>7}{:>9}{:>8}".format
        print(row("class", "in all", "each", "0.3.2 each", "ratio", "command", "worker"))
        for size, sdk in classes:
            taken, *memory = time_ours(ours, scratch, size, sdk)
            times = f"{taken:.1f}", f"{taken / size:.3f}", f"{before[sdk]:.1f}"
            title = f"{size} {sdk or 'urllib'}"
            ratio = f"{before[sdk] * size / taken:.0f}x"
            print(row(title, *times, ratio, *map(round, memory)), flush=True)


if __name__ == "__main__":
    main()
