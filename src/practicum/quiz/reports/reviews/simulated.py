"""The review of a simulated class."""

from practicum.quiz.flaws import Flaw, Priority
from practicum.quiz.flaws.wording import wording_flaws
from practicum.quiz.reports.review import (
    Entry,
    Review,
    counted,
    options_of,
    own_name,
)
from practicum.quiz.simulation.results import QuizSimulation, SimulatedQuestion, Source


def simulation_review(run: QuizSimulation) -> Review:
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
        for at, option in enumerate(options_of(question))
    ]
    findings = sorted([*_forecast(simulated), *wording_flaws(question)], key=lambda f: f.priority)
    facts = [
        f"Simulated: {simulated.p_correct:.0%} right",
        f"Estimate from {simulated.source.label}",
    ]
    return Entry(
        number, own_name(question.id, number), question.text, options, tuple(findings), facts
    )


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
