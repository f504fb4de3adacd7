"""A class's answers to one lab, each made by choosing among the ways that people write each part.

`<a|b>` is a choice, and `$name` is a variable that each student names for themselves.
"""

import random
import re
import textwrap
from pathlib import Path

STARTER = '''\
"""The assistant of a shop."""

import json
import time
import urllib.error
import urllib.request

import shop


def post(context, body):
    """Send one request to the model's server, and return its open response."""
    request = urllib.request.Request(
        context.base_url + "/chat/completions",
        data=json.dumps(body).encode("utf-8"),
        headers={"Content-Type": "application/json", "Authorization": "Bearer " + context.api_key},
    )
    return urllib.request.urlopen(request, timeout=context.timeout_seconds)


def read_chunks(response):
    TODO


def read_stream(response):
    TODO


def ask(context, messages):
    TODO


def run_tool(call):
    TODO


def answer(context, history):
    TODO


def run_harness(context):
    TODO


if __name__ == "__main__":
    from practicum.harness import run_live_harness

    raise SystemExit(run_live_harness(run_harness))
'''
#: For each TODO, its ways. "===" parts one TODO from the next, and "---" one way from another.
PARTS = (Path(__file__).parents[1] / "fixtures" / "ways_to_solve.txt").read_text().split("\n===\n")
_WORDS = (
    "item entry value result current found part thing output temp info next_one obj rec buf acc"
)


def independent(seed):
    """One student's own solution."""
    chance = random.Random(seed)

    def part(_):
        way = chance.choice(next(parts).strip("\n").split("\n---\n"))
        way = re.sub(r"<(.*?)>", lambda found: chance.choice(found[1].split("|")), way)
        return textwrap.indent(way, "    ").lstrip()

    parts = iter(PARTS)
    return re.sub("TODO", part, STARTER)


def written_by(code, seed):
    """With that student's names for the variables, and their own comments."""
    chance, words = random.Random(f"names {seed}"), _WORDS.split()
    names = {
        name: f"{chance.choice(words)}_{n}"
        for n, name in enumerate(sorted({*re.findall(r"\$\w+", code)}))
    }
    lines = re.sub(r"\$\w+", lambda found: names[found[0]], code).split("\n")
    comments = (
        f"  # {' '.join(chance.sample(words, 4))}" * (chance.random() < 0.15) for _ in lines
    )
    return "\n".join(line + comment for line, comment in zip(lines, comments, strict=True))


def a_class(size, copies=10, seed=0):
    """Each student's code by their name, and the pairs in which one copied from the other."""
    work = [independent(f"{seed} {number}") for number in range(size - copies)]
    sources = random.Random(seed).sample(range(len(work)), copies)
    planted = {frozenset((f"s{source}", f"s{len(work) + n}")) for n, source in enumerate(sources)}
    work += [work[source] for source in sources]
    return {f"s{n}": written_by(code, f"{seed} {n}") for n, code in enumerate(work)}, planted
