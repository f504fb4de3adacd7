"""From an answer sheet to its analysis, and from the analysis back into the quiz's estimates."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from practicum.quiz.flaws.wording import wording_flaws
from practicum.quiz.formats import read_quiz, require_questions, saved_answers
from practicum.quiz.responses import expectations, intervals
from practicum.quiz.responses.answer_sheet import parse_key, read_answers
from practicum.quiz.responses.diagnosis import MIN_STUDENTS, diagnose, likely_key
from practicum.quiz.responses.results import ItemResult, Prediction, QuizAnalysis
from practicum.support.errors import PracticumError, needs_extra

SMALL_CLASS = 50


def analyze_answers(
    responses: str | PathLike[str],
    *,
    quiz: str | PathLike[str] | None = None,
    key: str | Sequence[object] | None = None,
    omitted: Collection[str] = (),
    predicted: str | PathLike[str] | None = None,
) -> QuizAnalysis:
    """Analyse a sheet with one row per student, against a quiz file or a key such as `A,C,B`.

    `omitted` lists codes for a blank. `predicted` is a saved simulation of the same quiz.
    """
    with needs_extra("quiz"):
        from practicum.quiz.responses.classical import Scores
        from practicum.quiz.responses.models import fit_model

    if (quiz is None) == (key is None):
        fix = "Use --quiz FILE or --key A,C,B."
        raise PracticumError("Give a quiz or a key, and not both.", fix)
    if predicted and not quiz:
        raise PracticumError("A simulation is matched by the questions' text.", "Give --quiz too.")
    source = require_questions(read_quiz(quiz, saved_answers=False)) if quiz else None
    sheet = read_answers(Path(responses), source or parse_key(key or ""), omitted)
    scores = Scores(sheet.columns)
    predictions = {}
    if quiz and source:
        predictions = expectations.predictions(Path(quiz), source, scores.digest, predicted)
    rasch, two_pl = fit_model(scores.marks, rasch=True), fit_model(scores.marks, rasch=False)
    items = [
        replace(scores.item(at), rasch=rasch.items.get(at), two_pl=two_pl.items.get(at))
        for at in range(scores.questions)
    ]
    items = [_judged(item, predictions.get(item.id), scores.students) for item in items]
    alpha = intervals.reliability(scores.alpha, scores.students, scores.questions)
    spread = scores.spread
    return QuizAnalysis(
        title=source.title if source else Path(responses).stem,
        students=scores.students,
        mean_total=float(scores.totals.mean()),
        sd_total=spread,
        alpha=alpha,
        sem=spread * math.sqrt(max(0, 1 - alpha.value)) if alpha and spread else None,
        score_counts=scores.score_counts,
        items=tuple(items),
        rasch=rasch.fit,
        two_pl=two_pl.fit,
        misconceptions=expectations.held_misconceptions(items, sheet.columns),
        cautions=tuple(filter(None, [_size_caution(scores.students)])),
        notes=tuple(filter(None, [*sheet.notes, rasch.why_not, two_pl.why_not])),
        digest=scores.digest,
        skipped=source.skipped if source else (),
        problems=(*(source.problems if source else ()), *sheet.problems),
    )


def save_answers(
    analysis: QuizAnalysis,
    quiz: str | PathLike[str],
    name: str,
    *,
    grade: int | None = None,
    overwrite: bool = False,
) -> Path:
    """Keep the class's counts beside the quiz, where `read_quiz` finds them. Returns that file.

    Classes add up. The same answers count once, and `overwrite` replaces a class of the same name.
    """
    counts: dict[str, dict[str, int]] = {}
    for item in analysis.items:
        if item.question is None or not item.options:
            message = "Only choices among a quiz's options can be saved."
            raise PracticumError(message, "Give --quiz, and a sheet of choices rather than marks.")
        tally: Counter[str] = Counter()
        for option in item.options:
            tally[option.text] += option.count
        counts[saved_answers.fingerprint(item.question)] = tally
    others = [s for s in saved_answers.read_classes(Path(quiz)) if s.digest != analysis.digest]
    if not overwrite and any(sitting.name == name for sitting in others):
        raise PracticumError(
            f"Other answers are already saved as '{name}'.",
            f'Use --save-as "{name}" to replace them, or --save-as with a new name to keep both.',
        )
    kept = [sitting for sitting in others if sitting.name != name]
    kept.append(saved_answers.SavedClass(name, analysis.digest, grade, counts))
    saved_answers.write_classes(Path(quiz), kept)
    return saved_answers.saved_path(Path(quiz))


def _judged(item: ItemResult, prediction: Prediction | None, students: int) -> ItemResult:
    rival = likely_key(item, students)
    findings = list(diagnose(item, rival, students))
    if findings and item.question:
        findings += wording_flaws(item.question)  # they may be the cause
    findings.sort(key=lambda finding: finding.priority)
    suggested = rival.label if rival else None
    return replace(item, suggested_key=suggested, prediction=prediction, findings=tuple(findings))


def _size_caution(students: int) -> str:
    if students < MIN_STUDENTS:
        return (
            f"This class is too small to judge questions by: with fewer than {MIN_STUDENTS} "
            "students any pattern could be chance, so none is flagged."
        )
    if students < SMALL_CLASS:
        half = intervals.share(students // 2, students)
        return (
            f"This class is too small for firm conclusions: with {students} students a share can "
            f"be off by {(half.high - half.low) * 50:.0f} points, and correlations are rough. "
            "Take a flag as a reason to reread the question."
        )
    return ""
