"""`test` on the five-step lab02 and `--help`, beside cit-course-tools 0.3.2. Both are installed."""

import tempfile
from pathlib import Path

from _support import OLD_COURSE_TOOL, ROOT, install, median_seconds, sample_workspace

SDK_ASK = """
from openai import OpenAI

def ask(context, history):
    url, headers = context.model_url + "/v1", context.model_headers
    client = OpenAI(base_url=url, api_key="none", default_headers=headers)
    tools = [describe(*pair) for pair in OFFERED.items()]
    reply = client.chat.completions.create(model=context.model_name, messages=history, tools=tools)
    return reply.choices[0].message.model_dump(exclude_none=True)
"""


def workspace(tool, folder, extra_code):
    sample_workspace(tool, folder, "lab02")
    with (folder / "project/project_harness.py").open("a") as harness:
        harness.write(extra_code)
    return folder


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours = install(scratch / "ours", ROOT, "openai") / "practicum"
        old = install(scratch / "old", OLD_COURSE_TOOL, "openai") / "cit-course"
        print(f"{'median seconds':<34}{'Practicum':>10}{'0.3.2':>10}{'ratio':>8}")
        jobs = {
            "test, urllib harness": ["test", "labs/lab02/lab02.yaml"],
            "test, openai SDK harness": ["test", "labs/lab02/lab02.yaml"],
            "--help": ["--help"],
        }
        for number, (title, arguments) in enumerate(jobs.items()):
            times = []
            for tool, runs in ((ours, 9), (old, 3)):
                folder = workspace(
                    tool, scratch / f"{tool.name}{number}", SDK_ASK * ("SDK" in title)
                )
                times.append(median_seconds([tool, *arguments], runs, cwd=folder))
            print(f"{title:<34}{times[0]:>10.3f}{times[1]:>10.3f}{times[1] / times[0]:>7.1f}x")


if __name__ == "__main__":
    main()
