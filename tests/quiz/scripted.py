"""Questions and model replies that the simulated-student tests share."""

import asyncio
import json

import pytest

from practicum.quiz import Model, simulate_quiz

VOTES = {
    "id": "votes",
    "text": "How many electoral votes win?",
    "options": ["218", "270", "300", "435"],
}
NOTES = {
    "A": "Thinks of the House majority",
    "C": "Picks a round number",
    "D": "Counts House seats",
}


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch, tmp_path):
    """Import this into a test module, so that the developer's own key and cache stay out."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("PRACTICUM_CACHE_DIR", str(tmp_path / "cache"))


def prediction(right=(25, 30, 40, 55, 65, 75), names="ABCD", familiarity=0.7):
    """A reply in which B is right, with its percentage in grades 2, 4, ... 12."""
    notes = [NOTES["A"], None, NOTES["C"], NOTES["D"]]
    grades = {}
    for grade, share in zip(range(2, 13, 2), right, strict=True):
        rest = 100 - share
        percent = [0.2 * rest, share, 0.1 * rest, 0.7 * rest]
        grades[str(grade)] = {
            "familiarity": familiarity,
            "percent": dict(zip(names, percent, strict=True)),
        }
    options = {
        name: {"misconception": note, "why_attractive": "It sounds familiar."}
        for name, note in zip(names, notes, strict=True)
    }
    return {"knowledge": ["A majority of 538 is 270"], "options": options, "grades": grades}


def reply(*args, **options):
    return json.dumps(prediction(*args, **options))


def numbered(count):
    return [
        VOTES | {"id": f"q{n}", "text": f"Question {n}: how many?", "key": "B"}
        for n in range(count)
    ]


def model_at(simulator, **options):
    return Model(simulator.api_key, simulator.base_url, **options)


def simulate(*args, **options):
    return asyncio.run(simulate_quiz(*args, **options))
