"""What was expected of each question before the class sat it, and why students went wrong."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from practicum.quiz.formats.saved_answers import read_classes, with_classes
from practicum.quiz.questions.model import Question, Quiz
from practicum.quiz.responses import intervals
from practicum.quiz.responses.results import HeldMisconception, ItemResult, Prediction
from practicum.quiz.simulation.results import FORMAT_VERSION, Source
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_text

if TYPE_CHECKING:
    from practicum.quiz.responses.columns import Column


class _SimulatedQuestion(msgspec.Struct):
    text: str
    options: list[str]
    source: Source
    expected_rates: list[float]
    misconceptions: list[str | None]


class _Simulation(msgspec.Struct):
    format_version: int
    questions: list[_SimulatedQuestion]


def predictions(
    path: Path, quiz: Quiz, digest: str, simulation: str | PathLike[str] | None
) -> dict[str, Prediction]:
    """By question id. The class with this `digest`, if it was saved, does not predict itself."""
    earlier = [sitting for sitting in read_classes(path) if sitting.digest != digest]
    questions = [
        with_classes(question, earlier) for question in quiz.questions if question.has_one_key
    ]
    own = {question.id: found for question in questions if (found := _own_prediction(question))}
    return own | _simulated(Path(simulation), questions) if simulation else own


def _simulated(path: Path, questions: Sequence[Question]) -> dict[str, Prediction]:
    """From what `practicum quiz simulate --json` printed."""
    fix = "Make it with 'practicum quiz simulate QUIZ --json', from the same quiz."
    try:
        saved = msgspec.json.decode(read_text(path, 200 * MIB), type=_Simulation)
    except (msgspec.DecodeError, RecursionError) as error:
        raise PracticumError(f"{path} is not a saved simulation ({error}).", fix) from error
    if saved.format_version != FORMAT_VERSION:
        raise PracticumError(f"{path} was saved by another version of Practicum.", fix)
    by_wording = {
        (q.text, *q.options): q for q in saved.questions if len(q.expected_rates) == len(q.options)
    }
    matched = {
        question.id: Prediction(
            "simulation",
            f"simulation from {found.source.label}",
            found.expected_rates[question.key_index],
            tuple(found.expected_rates),
            tuple(found.misconceptions),
        )
        for question in questions
        if (found := by_wording.get((question.text, *question.options)))
    }
    if not matched:
        raise PracticumError(f"{path} simulates none of this quiz's questions.", fix)
    return matched


def _own_prediction(question: Question) -> Prediction | None:
    if earlier := question.observed:
        size = f" ({earlier.sample_size} students)" if earlier.sample_size else ""
        right = earlier.rates[question.key_index]
        return Prediction("earlier answers", f"earlier real answers{size}", right, earlier.rates)
    if question.difficulty is not None:
        return Prediction("author", "the author's estimate", 1 - question.difficulty)
    return None


def misconception_notes(item: ItemResult) -> dict[int, tuple[str, str]]:
    """For each wrong option that has one, its misconception and who named it."""
    if item.question is None or not item.options:
        return {}
    by_model = item.prediction.misconceptions if item.prediction else ()
    notes = {at: (text, "a model") for at, text in enumerate(by_model) if text}
    notes |= {
        at: (text, "the author") for at, text in enumerate(item.question.misconceptions) if text
    }
    # Choosing what may be the true key is no evidence of a misconception.
    suspected = [o.option for o in item.options if o.label == item.suggested_key]
    keys = {*item.question.right_options, *suspected}
    return {at: note for at, note in sorted(notes.items()) if at not in keys}


def held_misconceptions(
    items: Sequence[ItemResult], columns: Sequence["Column"]
) -> tuple[HeldMisconception, ...]:
    """Commonest first. Notes worded alike are one misconception, whichever question they are on."""
    probes: dict[str, tuple[tuple[str, str], set[int], Counter[int], set[int]]] = {}
    for item, column in zip(items, columns, strict=True):
        for option, note in misconception_notes(item).items():
            wording = " ".join(note[0].casefold().rstrip(".").split())
            _, numbers, picks, asked = probes.setdefault(wording, (note, set(), Counter(), set()))
            numbers.add(item.number)
            picks.update(column.chose(option).nonzero()[0].tolist())
            asked.update(column.shown.nonzero()[0].tolist())
    held = [
        HeldMisconception(
            *note,
            questions=tuple(sorted(numbers)),
            students=len(picks),
            share=intervals.share(len(picks), len(asked)),
            repeatedly=sum(times > 1 for times in picks.values()) if len(numbers) > 1 else None,
        )
        for note, numbers, picks, asked in probes.values()
        if picks
    ]
    return tuple(sorted(held, key=lambda misconception: -misconception.students))
