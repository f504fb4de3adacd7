"""`practicum grade` in this process, with stand-ins for its pool of workers."""

import contextlib
import re
from types import SimpleNamespace

from click.testing import CliRunner

from practicum.classroom.jobs import Marked, pack
from practicum.classroom.marker import Marker
from practicum.classroom.results import Marking, StepMark
from practicum.classroom.source_text import source_texts
from practicum.classroom.unpacking import unpack
from practicum.cli import practicum
from practicum.grading.plan import plan
from practicum.grading.results import unmarked
from practicum.scenario.load import parse_scenario


def scoring(points, *misconceptions):
    return f"SCORE = {points}\nHOLDS = {' '.join(misconceptions)!r}\n"


class OneAtATime:
    """Real grading, in real sandboxes, without the cost of starting workers."""

    def __init__(self, setup, jobs):
        self.marker = Marker(setup)

    def fingerprint(self):
        return self.marker.fingerprint

    def close(self):
        del self.marker

    def mark_all(self, jobs):
        return ((ticket, self.marker.mark(job)) for ticket, job in jobs)


class StatedScores:
    """For programs that state their own score, and are not run."""

    def __init__(self, setup, jobs):
        self.lab, self.setup = parse_scenario(setup.lab_text, setup.lab_name), setup

    def fingerprint(self):
        return f"{self.lab.digest} {self.setup.timeout} {self.setup.limits}"

    def close(self):
        pass

    def mark_all(self, jobs):
        return ((ticket, self.mark(unpack(job.uploads))) for ticket, job in jobs)

    def mark(self, work):
        if not work.harness:
            return Marked(Marking(standing="no-source", reason="There is nothing in it."))
        code, steps = work.files[work.harness].decode(), []
        left = float(re.search(r"SCORE = ([\d.]+)", code)[1])
        marking = Marking(
            standing="graded", claim=work.documents.claim, seed=int(work.digest[:7], 16)
        )
        marking.misconceptions = re.search(r"HOLDS = '(.*?)'", code)[1].split()
        for step in plan(self.lab):
            steps.append(result := unmarked(step, "passed" if left >= step.points else "failed"))
            result.score = min(left, step.points)
            left -= result.score
            marking.steps[step.id] = StepMark(result.status, result.score)
            marking.possible += step.points
        sources = source_texts(work.files, work.harness)
        return Marked(marking, steps, [], pack(sources), work.documents.write_ups)


def run_here(*arguments, cwd=".", env=None):
    with contextlib.chdir(cwd):
        result = CliRunner(env=env).invoke(
            practicum, [*map(str, arguments)], catch_exceptions=False
        )
    return SimpleNamespace(returncode=result.exit_code, stdout=result.stdout, stderr=result.stderr)
