"""Quiz review: `check` by size, the 2PL fit beside girth's, and how often wrong keys are found.

All data is made here from fixed seeds. girth is installed into a throwaway environment.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from _support import install
from wordfreq import top_n_list

from practicum.quiz.responses import analyze_answers
from practicum.quiz.responses.irt import fit_logistic
from practicum.support.tables import write_csv

GIRTH = """
import json, sys, time, numpy, girth
marks = numpy.load(sys.argv[1]).T.astype(int)
start = time.perf_counter()
fit = girth.twopl_mml(marks)
seconds = time.perf_counter() - start
print(json.dumps([seconds, list(fit["Discrimination"]), list(fit["Difficulty"])]))
"""


def command_seconds(*arguments):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        command = [sys.executable, "-m", "practicum", "quiz", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def time_check(folder):
    words, draw = top_n_list("en", 8000), random.Random(1)
    weights = list(np.cumsum(1 / np.arange(10, len(words) + 10)))

    def phrase(shortest, longest):
        return " ".join(draw.choices(words, cum_weights=weights, k=draw.randint(shortest, longest)))

    print("check --grade 8, whole command     seconds")
    for count in (1000, 3000, 10_000):
        rows = [
            [f"Which {phrase(8, 25)}?", *(phrase(2, 8) for _ in "ABCD"), draw.choice("ABCD")]
            for _ in range(count)
        ]
        write_csv(folder / "bank.csv", [["Question", *"ABCD", "Answer"], *rows])
        seconds = command_seconds("check", folder / "bank.csv", "--grade", 8)
        print(f"  {count:>6,} questions {seconds:>23.2f}")


def draw_marks(draw, students, questions, guessing=0.0):
    slopes, difficulties = draw.lognormal(0, 0.3, questions), draw.normal(0, 1, questions)
    chance = 1 / (1 + np.exp(-slopes * (draw.normal(size=(students, 1)) - difficulties)))
    return draw.random(chance.shape) < guessing + (1 - guessing) * chance, slopes, difficulties


def write_choices(path, draw, marks):
    """A is right. Wrong answers favour some options over others, as real ones do."""
    appeal = draw.dirichlet([1.5] * 3, marks.shape[1])
    wrong = np.column_stack([draw.choice(list("BCD"), len(marks), p=p) for p in appeal])
    header = [f"Q{number + 1}" for number in range(marks.shape[1])]
    write_csv(path, [header, *np.where(marks, "A", wrong).tolist()])


def time_fit(folder, girth_python):
    draw = np.random.default_rng(2)
    marks, slopes, difficulties = draw_marks(draw, 10_000, 100)
    start = time.perf_counter()
    fit = fit_logistic(marks.astype(float))
    ours = time.perf_counter() - start, fit.slopes, -fit.intercepts / fit.slopes
    np.save(folder / "marks.npy", marks)
    theirs = json.loads(subprocess.check_output([girth_python, "-c", GIRTH, folder / "marks.npy"]))
    print("\n2PL fit, 10,000 x 100   seconds   slope RMSE   difficulty RMSE")
    for name, (seconds, *found) in (("practicum", ours), ("girth", theirs)):
        a, b = np.sqrt(np.mean((np.array(found) - [slopes, difficulties]) ** 2, axis=1))
        print(f"  {name:<20} {seconds:>8.2f} {a:>12.4f} {b:>17.4f}")
    print(f"  {theirs[0] / ours[0]:.1f} times as fast, with standard errors as well")
    start = time.perf_counter()
    fit = fit_logistic(np.where(np.random.default_rng(4).random(marks.shape) < 0.3, np.nan, marks))
    error = np.sqrt(np.mean((fit.slopes - slopes) ** 2))
    print(f"  with 30% not shown: {time.perf_counter() - start:.2f} s, slope RMSE {error:.4f}")
    write_choices(folder / "answers.csv", draw, marks)
    seconds = command_seconds("analyze", folder / "answers.csv", "--key", "A" * 100)
    print(f"  the whole analyze command: {seconds:.2f} s")


def count_wrong_keys(folder, classes=200):
    draw = np.random.default_rng(3)
    print(f"\n1 wrong key in 20 questions, {classes} classes   found   sound ones flagged")
    for students in (15, 30, 100, 500):
        found = false = 0
        for _ in range(classes):
            write_choices(folder / "class.csv", draw, draw_marks(draw, students, 20, 0.2)[0])
            first, *rest = analyze_answers(folder / "class.csv", key="B" + "A" * 19).items
            found += first.suggested_key == "A"
            false += sum(item.suggested_key is not None for item in rest)
        print(f"  {students:>4} students {found / classes:>33.0%} {false / classes / 19:>20.2%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--girth-python", help="a Python that already has girth")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_check(Path(scratch))
        girth = options.girth_python or install(Path(scratch, "girth"), "girth") / "python"
        time_fit(Path(scratch), girth)
        count_wrong_keys(Path(scratch))
