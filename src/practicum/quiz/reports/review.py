"""What the page and the terminal show of a check, a simulation or an analysis, in one shape."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from practicum.client.usage import Usage
from practicum.quiz.flaws import Flaw, Priority, QuizCheck
from practicum.quiz.flaws.findings import urgency
from practicum.quiz.flaws.wording import wording_flaws
from practicum.quiz.questions.kinds import right_answer
from practicum.quiz.questions.model import FULL, Kind, Place, Question, Skipped
from practicum.quiz.responses import ItemResult, QuizAnalysis
from practicum.quiz.responses.expectations import misconception_notes
from practicum.quiz.responses.intervals import Interval
from practicum.quiz.responses.results import OptionResult
from practicum.quiz.simulation.results import QuizSimulation, SimulatedQuestion, Source
from practicum.support.errors import Problem

Result = QuizCheck | QuizSimulation | QuizAnalysis
PRIORITY_NAMES = {Priority.HIGH: "Fix now", Priority.MEDIUM: "Review", Priority.LOW: "Polish"}


class Option(NamedTuple):
    label: str
    text: str
    role: str
    """`key`, `rival` (the likely key) or `other`."""
    share: float | None = None
    by_ability: tuple[float, ...] = ()
    misconception: str = ""
    predicted: float | None = None


class Part(NamedTuple):
    text: str
    answer: str
    share: float | None = None
    """Of the class that got it right."""
    mistake: str = ""


class Entry(NamedTuple):
    number: int
    name: str
    """The question's id, unless that is only its number."""
    text: str
    options: list[Option]
    findings: tuple[Flaw, ...]
    facts: list[str]
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Review:
    kind: str
    """`check`, `simulated` or `observed`."""
    title: str
    basis: str
    figures: list[tuple[str, str]]
    entries: list[Entry]
    cautions: list[str]
    skipped: tuple[Skipped, ...]
    problems: tuple[Problem, ...]
    findings: tuple[Flaw, ...] = ()
    notes: tuple[str, ...] = ()
    score_counts: tuple[int, ...] = ()

    @property
    def why_skipped(self) -> str:
        if self.kind == "simulated":
            return "only single-answer and true/false questions are simulated"
        return "they have no key that a machine could mark by"

    @property
    def to_fix(self) -> list[Entry]:
        flagged = (entry for entry in self.entries if entry.findings)
        return sorted(flagged, key=lambda entry: urgency(entry.findings))


def review_of(result: Result) -> Review:
    if isinstance(result, QuizCheck):
        return _check(result)
    return _simulation(result) if isinstance(result, QuizSimulation) else _analysis(result)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def short_place(file: str, line: int | None) -> str:
    """Without the folders, since a report is passed around."""
    return str(Place(PurePath(file).name, line))


def percent_range(estimate: Interval) -> str:
    return f"{estimate.low * 100:.0f}–{estimate.high:.0%}"


def with_range(estimate: Interval | None) -> str:
    if estimate is None:
        return "–"
    return f"{estimate.value:z.2f} ({estimate.low:z.2f} to {estimate.high:z.2f})"


def usage_text(usage: Usage) -> str:
    if not (usage.calls or usage.cached):
        return "No model was called."
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
    return f"Model calls: {usage.calls:,} ({tokens}). Replies from the cache: {usage.cached:,}."


def _name(identifier: str, number: int) -> str:
    is_a_number = identifier.casefold().lstrip("questionmrp _#.0") == str(number)
    return (
        ""
        if is_a_number or re.match(rf"Q\.? ?{number} ?/|Stu{number}$", identifier)
        else identifier
    )


def _options(question: Question) -> list[Option]:
    """With what each earns, where that is only part of the points."""
    if question.parts:
        return []
    right, options = question.right_options, []
    for at, (text, credit) in enumerate(
        zip(question.options, question.option_credits, strict=True)
    ):
        is_partial = 0 < credit < FULL and question.kind is not Kind.MULTI_SELECT
        label = "•" if question.is_typed else question.letters[at]
        note = f"Earns {credit:.0%} of the points" * is_partial
        options.append(Option(label, text, "key" if at in right else "other", misconception=note))
    return options


def _parts(question: Question) -> tuple[Part, ...]:
    return tuple(Part(p.text, right_answer(p)) for p in question.parts)


def _kind_facts(question: Question | None) -> list[str]:
    return [question.kind.capitalize()] if question and question.kind is not Kind.CHOICE else []


def _check(check: QuizCheck) -> Review:
    entries = []
    for checked in check.questions:
        question, grade = checked.question, checked.reading_grade
        facts = [f"Line {question.place.line}"] if question.place and question.place.line else []
        facts += _kind_facts(question)
        facts += [] if grade is None else [f"Reads at about grade {max(grade, 1):.0f}"]
        name = _name(question.id, checked.number)
        entries.append(
            Entry(
                checked.number,
                name,
                question.text,
                _options(question),
                checked.findings,
                facts,
                _parts(question),
            )
        )
    ungraded = sum(checked.grade is None for checked in check.questions)
    unmeasured = sum(checked.reading_grade is None for checked in check.questions)
    notes = []
    if ungraded:
        some = counted(ungraded, "question")
        notes.append(f"Reading was not judged for {some} with no grade. Add --grade.")
    if unmeasured:
        some = counted(unmeasured, "question")
        notes.append(f"Reading cannot be measured for {some}: not English prose.")
    figures = [
        (f"{len(entries):,}", "questions checked"),
        (f"{sum(bool(entry.findings) for entry in entries):,}", "with something to fix"),
    ]
    if check.reading_grade is not None:
        figures.append((f"Grade {max(check.reading_grade, 1):.0f}", "typical reading level"))
    quiz, basis = check.quiz, "From the wording alone. No student, real or simulated, has answered."
    cautions = []
    if opinion := check.opinion:
        basis = (
            f"From the wording, and from the opinion of {opinion.model}. No student has answered."
        )
        notes.append(f"The model answered {counted(opinion.answered, 'question')} without the key.")
        if unasked := len(entries) - opinion.answered - len(opinion.failed):
            notes.append(f"It was not asked {unasked:,} that have pictures or are calculated.")
        notes.append(usage_text(opinion.usage))
        cautions = [
            f"The model did not answer question {n}: {why}" for n, why in opinion.failed.items()
        ][:10]
    return Review(
        "check", quiz.title, basis, figures, entries, cautions, quiz.skipped, quiz.problems,
        findings=check.findings, notes=tuple(notes),
    )  # fmt: skip


def _simulation(run: QuizSimulation) -> Review:
    total = len(run.questions)
    entries = [_simulated_entry(question) for question in run.questions]
    grades = ", ".join(map(str, run.grades))
    model = f", model {run.model}" if run.model else ""
    cautions = [f"Question {f.question.id} could not be simulated: {f.error}" for f in run.failed]
    if guessed := sum(question.source is Source.PRIOR for question in run.questions):
        cautions.append(
            f"{counted(guessed, 'question')} used a grade-level prior, which says nothing about "
            "which questions are hard or which wrong options tempt."
        )
    figures = [
        (f"{len(run.students):,}", "simulated students"),
        (f"{run.mean_score:.1f} of {total}", "simulated mean score"),
        (f"{sum(bool(entry.findings) for entry in entries)} of {total}", "questions to look at"),
    ]
    notes = _pooling_notes(run)
    if any(question.source is Source.AUTHOR for question in run.questions) and not run.model:
        notes.append("A difficulty gives only the share right: wrong options tempt equally here.")
    basis = f"Simulated students in grade {grades} (seed {run.seed}{model}), not real answers."
    return Review(
        "simulated", run.title, basis, figures, entries, cautions, run.skipped, run.problems,
        notes=tuple(notes), score_counts=tuple(run.score_counts),
    )  # fmt: skip


def _pooling_notes(run: QuizSimulation) -> list[str]:
    weights = {q.forecast_source: q.forecast_weight for q in run.questions if q.forecast_source}
    return [
        f"The forecast from {source.label} fits the real answers, and is combined with them as if "
        f"it were {counted(round(weight), 'more student')}."
        if weight
        else f"The forecast from {source.label} was not shown to fit the real answers, so they are "
        "used alone."
        for source, weight in weights.items()
    ]


def _simulated_entry(simulated: SimulatedQuestion) -> Entry:
    question, number = simulated.question, simulated.number
    options = [
        option._replace(
            share=simulated.rates[at],
            by_ability=tuple(group[at] for group in simulated.rates_by_ability),
            misconception=simulated.misconceptions[at] or "",
        )
        for at, option in enumerate(_options(question))
    ]
    findings = sorted([*_forecast(simulated), *wording_flaws(question)], key=lambda f: f.priority)
    facts = [
        f"Simulated: {simulated.p_correct:.0%} right",
        f"Estimate from {simulated.source.label}",
    ]
    return Entry(number, _name(question.id, number), question.text, options, tuple(findings), facts)


def _forecast(simulated: SimulatedQuestion) -> list[Flaw]:
    """From the estimate and not the drawn class, so that the seed cannot raise a flag."""
    rates, question = simulated.expected_rates, simulated.question
    right, top = rates[question.key_index], rates.index(max(rates))
    if simulated.source is Source.PRIOR or (right >= 0.35 and right == rates[top]):
        return []
    stands_out = rates[top] > sorted(rates)[-2] + 0.005  # not an even split of the wrong answers
    is_lure = stands_out and top != question.key_index
    lure = f", and {rates[top]:.0%} to choose {question.letters[top]}" if is_lure else ""
    message = f"From {simulated.source.label}, expect {right:.0%} to get it right{lure}."
    fix = "Check the key, and that this is taught before the quiz."
    return [Flaw("expected-hard", Priority.MEDIUM, message, fix)]


def _analysis(analysis: QuizAnalysis) -> Review:
    entries = [_observed_entry(item, analysis.students) for item in analysis.items]
    figures = [
        (f"{analysis.students:,}", "students"),
        (f"{analysis.mean_total:.1f} of {analysis.out_of:g}", "mean score"),
    ]
    if alpha := analysis.alpha:
        likely = f"{alpha.low:z.2f} to {alpha.high:z.2f}"
        figures.append((f"{alpha.value:z.2f}", f"reliability (alpha), likely {likely}"))
    if analysis.sem is not None:
        figures.append((f"±{analysis.sem:.1f}", "marks of error in a score (SEM)"))
    basis = f"From the real answers of {counted(analysis.students, 'student')}."
    return Review(
        "observed", analysis.title, basis, figures,
        entries, list(analysis.cautions), analysis.skipped, analysis.problems,
        notes=analysis.notes, score_counts=analysis.score_counts,
    )  # fmt: skip


def _observed_entry(item: ItemResult, students: int) -> Entry:
    question, share = item.question, item.p_correct
    options = [_observed_option(item, option) for option in item.options]
    marks = [Option("✓", "Points earned", "other", share.value, item.right_by_ability)]
    what = "of the points" if item.has_partial_credit else "right"
    facts = [f"{share.value:.0%} {what} ({percent_range(share)})", *_kind_facts(question)]
    facts += [f"Worth {item.points:g}"] * (item.points != 1)
    facts += [f"Shown to {item.shown:,} of {students:,}"] * (item.shown < students)
    facts += [f"Item-rest r {with_range(item.item_rest_r)}"] * bool(item.item_rest_r)
    facts += [f"{item.blank} blank"] * bool(item.blank)
    if expected := item.prediction:
        facts.append(f"Predicted: {expected.p_correct:.0%} right, by {expected.label}")
    name, text = _name(item.id, item.number), question.text if question else ""
    if not question and len(name.split()) > 2:  # the sheet's heading is the question
        name, text = "", name
    return Entry(
        item.number, name, text, options or marks, item.findings, facts, _observed_parts(item)
    )


def _observed_option(item: ItemResult, option: OptionResult) -> Option:
    at, predicted = option.option, item.prediction and item.prediction.rates
    note, author = misconception_notes(item).get(-1 if at is None else at, ("", ""))
    role = "key" if option.is_right else "rival" if option.label == item.suggested_key else "other"
    if not note and option.credit and not option.is_right:
        note = f"Earns {option.credit:.0%} of the points"
    return Option(
        option.label,
        option.text,
        role,
        option.share.value,
        option.by_ability,
        f"{note} (named by a model)" if author == "a model" else note,
        predicted[at] if predicted and at is not None else None,
    )


def _observed_parts(item: ItemResult) -> tuple[Part, ...]:
    if not (question := item.question):
        return ()
    known = _parts(question)
    if question.kind is Kind.MULTI_SELECT:
        known = tuple(
            Part(option.text, f"{option.label}: {'tick' if option.role == 'key' else 'leave'}")
            for option in _options(question)
        )
    if not item.parts:
        return known
    return tuple(
        part._replace(
            share=result.right.value,
            mistake=f"{result.commonest_wrong} ({result.wrong_share:.0%})"
            * bool(result.wrong_share),
        )
        for part, result in zip(known, item.parts, strict=True)
    )
