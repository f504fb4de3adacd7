"""The review of a check of the wording."""

from practicum.quiz.flaws import QuizCheck
from practicum.quiz.reports.review import (
    Entry,
    Review,
    counted,
    kind_facts,
    options_of,
    own_name,
    parts_of,
    usage_text,
)


def check_review(check: QuizCheck) -> Review:
    entries = []
    for checked in check.questions:
        question, grade = checked.question, checked.reading_grade
        facts = [f"Line {question.place.line}"] if question.place and question.place.line else []
        facts += kind_facts(question)
        facts += [] if grade is None else [f"Reads at about grade {max(grade, 1):.0f}"]
        name = own_name(question.id, checked.number)
        entries.append(
            Entry(
                checked.number,
                name,
                question.text,
                options_of(question),
                checked.findings,
                facts,
                parts_of(question),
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
