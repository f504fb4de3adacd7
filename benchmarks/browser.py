"""A passing browser lab (lab04) beside cit-course-tools 0.3.2, in the same installed Chromium."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _support import ENVIRONMENT, OLD_COURSE_TOOL, ROOT, install, sample_workspace, seconds

ROUNDS = 3
FAILED_LAUNCH = """
from playwright.sync_api import sync_playwright
with sync_playwright() as driver:
    print("Executable doesn't exist at", driver.chromium.executable_path, flush=True)
    driver.chromium.launch()
"""


def lend_browser(python, chromium, folder):
    """0.3.2 takes only Playwright's own build, so ours is linked where it looks for that."""
    ENVIRONMENT.update(PLAYWRIGHT_BROWSERS_PATH=str(folder), PRACTICUM_BROWSER=chromium)
    said = subprocess.run(
        [python, "-c", FAILED_LAUNCH], capture_output=True, text=True, env=ENVIRONMENT
    )
    for place in set(re.findall("doesn't exist at (.+)", said.stdout + said.stderr)):
        Path(place).parent.mkdir(parents=True)
        Path(place).symlink_to(chromium)


def main():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        sys.exit("This needs chromium or google-chrome on the PATH.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours = install(scratch / "ours", f"{ROOT}[browser]") / "practicum"
        old = install(scratch / "old", OLD_COURSE_TOOL.replace("==", "[browser]==")) / "cit-course"
        lend_browser(old.with_name("python"), chromium, scratch / "browsers")
        folders = {
            tool: sample_workspace(tool, scratch / f"{tool.name}-work", "lab04")
            for tool in (ours, old)
        }
        print(f"{'median seconds':<28}{'Practicum':>10}{'0.3.2':>10}{'ratio':>8}")
        jobs = {
            "test, five browser cases": ["test", "labs/lab04/lab04.yaml"],
            "package": ["package", "lab04", "--student-name", "Sam Ple"],
        }
        for title, arguments in jobs.items():
            # In turns, so that other load on the machine falls on both.
            rounds = [
                [seconds([tool, *arguments], cwd=folder) for tool, folder in folders.items()]
                for _ in range(ROUNDS)
            ]
            mine, theirs = (sorted(times)[ROUNDS // 2] for times in zip(*rounds, strict=True))
            print(f"{title:<28}{mine:>10.3f}{theirs:>10.3f}{theirs / mine:>7.1f}x")


if __name__ == "__main__":
    main()
