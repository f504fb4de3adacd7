"""From an answer sheet to its analysis, and from the analysis back into the quiz's estimates."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from practicum.quiz.flaws.findings import Flaw
from practicum.quiz.flaws.wording import wording_flaws
from practicum.quiz.formats import read_quiz, require_questions, saved_answers
from practicum.quiz.questions.model import Kind
from practicum.quiz.responses import expectations, intervals
from practicum.quiz.responses.diagnosis import MIN_STUDENTS, diagnose, likely_key, wrong_key
from practicum.quiz.responses.keys import parse_key
from practicum.quiz.responses.results import ItemResult, Prediction, QuizAnalysis
from practicum.quiz.responses.sheets.rows import Attempt
from practicum.support.errors import PracticumError, needs_extra

if TYPE_CHECKING:
    from practicum.quiz.responses.classical import Scores
    from practicum.quiz.responses.sheets.versions import Version

SMALL_CLASS = 50


def analyze_answers(
    responses: str | PathLike[str],
    *,
    quiz: str | PathLike[str] | None = None,
    key: str | Sequence[object] | None = None,
    omitted: Collection[str] = (),
    not_shown: Collection[str] = (),
    marks: bool = False,
    tab: str | None = None,
    version: str | None = None,
    attempt: Attempt | None = None,
    correct: Mapping[int | tuple[str, int], str | Sequence[str]] | None = None,
    drop: Collection[int] = (),
    predicted: str | PathLike[str] | None = None,
    with_scores: bool = False,
) -> QuizAnalysis:
    """Analyse a sheet with one row per student: by a quiz, a key such as `A,C,B`, or its own marks.

    `omitted` lists codes for a blank, and `not_shown` for a question that a student was not given.
    `marks` says that the cells are points. `tab`, `version` and `attempt` choose the rows.
    `correct` gives new keys by question number, or by version and number. `drop` leaves questions
    out. `predicted` is a saved simulation of the same quiz. `with_scores` adds each one's score.
    """
    with needs_extra("quiz"):
        from practicum.quiz.responses.classical import Scores
        from practicum.quiz.responses.models import credit_levels, fit_model
        from practicum.quiz.responses.reading import Reading, read_class
        from practicum.quiz.responses.student_scores import student_scores

    if quiz is not None and key is not None:
        raise PracticumError(
            "Give a quiz or a key, and not both.", "Use --quiz FILE or --key A,C,B."
        )
    if predicted and not quiz:
        raise PracticumError("A simulation is matched by the questions' text.", "Give --quiz too.")
    if attempt not in (None, *get_args(Attempt)):
        raise PracticumError(f"There is no attempt '{attempt}'.", "Give first, last, best or all.")
    source = require_questions(read_quiz(quiz, saved_answers=False)) if quiz else None
    keys = {n: [k] if isinstance(k, str) else list(k) for n, k in (correct or {}).items()}
    for_all = {n: answers for n, answers in keys.items() if not isinstance(n, tuple)}
    for_one = {n: answers for n, answers in keys.items() if isinstance(n, tuple)}
    for name, number in [n for n in for_one if version and n[0].upper() == version.upper()]:
        for_all[number] = for_one.pop((name, number))
    how = Reading(omitted, not_shown, marks, tab, version, attempt, for_all, for_one, drop)
    sheet = read_class(Path(responses), source or ([] if key is None else parse_key(key)), how)
    if with_scores and sheet.repeats and not attempt:
        message = "Some students have several attempts, and a score needs one of them."
        raise PracticumError(message, "Add --attempt first, last, best or all.")
    scores = Scores(sheet.columns)
    predictions = {}
    if quiz and source:
        asked = replace(source, questions=tuple(c.question for c in sheet.columns if c.question))
        predictions = expectations.predictions(Path(quiz), asked, scores.digest, predicted)
    levels = credit_levels(scores.credits)
    rasch, two_pl = fit_model(levels, rasch=True), fit_model(levels, rasch=False)
    items = [
        replace(scores.item(at), rasch=rasch.items.get(at), two_pl=two_pl.items.get(at))
        for at in range(scores.questions)
    ]
    in_versions = _wrong_keys_in((v, Scores(columns)) for v, columns in sheet.versions if columns)
    items = [_judged(item, predictions, in_versions[item.number]) for item in items]
    alpha = intervals.reliability(scores.alpha, scores.students, max(scores.usual_length, 2))
    spread = scores.spread
    return QuizAnalysis(
        title=source.title if source else Path(responses).stem,
        students=scores.students,
        out_of=scores.out_of,
        mean_total=float(scores.totals.mean()),
        sd_total=spread,
        alpha=alpha,
        sem=spread * math.sqrt(max(0, 1 - alpha.value)) if alpha and spread else None,
        score_counts=scores.score_counts,
        items=tuple(items),
        rasch=rasch.fit,
        two_pl=two_pl.fit,
        misconceptions=expectations.held_misconceptions(items, sheet.columns),
        cautions=tuple(filter(None, [*sheet.cautions, _size_caution(scores.students)])),
        notes=tuple(filter(None, [*sheet.notes, rasch.why_not, two_pl.why_not])),
        digest=scores.digest,
        skipped=source.skipped if source else (),
        problems=(*(source.problems if source else ()), *sheet.problems),
        scores=tuple(student_scores(sheet, scores, items)) if with_scores else (),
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
        if item.question and item.question.kind is Kind.CHOICE and item.options:
            tally = counts.setdefault(saved_answers.fingerprint(item.question), Counter())
            for option in item.options:
                tally[saved_answers.option_name(option.text)] += option.count
    if not counts:
        message = "Only choices among a single-answer question's options can be saved."
        raise PracticumError(message, "Give --quiz, and a sheet of choices rather than marks.")
    with saved_answers.editing_classes(Path(quiz)) as classes:
        others = [saved for saved in classes if saved.digest != analysis.digest]
        if not overwrite and any(saved.name == name for saved in others):
            raise PracticumError(
                f"Other answers are already saved as '{name}'.",
                f'Use --save-as "{name}" to replace them, or a new name to keep both.',
            )
        classes[:] = [saved for saved in others if saved.name != name]
        classes.append(saved_answers.SavedClass(name, analysis.digest, grade, counts, True))
    return saved_answers.saved_path(Path(quiz))


def _wrong_keys_in(versions: Iterable[tuple["Version", "Scores"]]) -> dict[int, list[Flaw]]:
    """By question number."""
    found: dict[int, list[Flaw]] = defaultdict(list)
    for version, scores in versions:
        for item in map(scores.item, range(scores.questions)):
            if rival := likely_key(item):
                flaw = wrong_key(item, rival, version.correction)
                message = f"In {version.name}: {flaw.message}"
                found[item.number].append(flaw._replace(message=message))
    return found


def _judged(
    item: ItemResult, predictions: Mapping[str, Prediction], in_versions: list[Flaw]
) -> ItemResult:
    prediction, rival = predictions.get(item.id) if item.question else None, likely_key(item)
    findings = list(diagnose(item, [wrong_key(item, rival)] if rival else in_versions))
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
