"""The review of a class's real answers."""

from practicum.quiz.questions.model import Kind
from practicum.quiz.reports.review import (
    Entry,
    Option,
    Part,
    Review,
    counted,
    kind_facts,
    options_of,
    own_name,
    parts_of,
    percent_range,
    with_range,
)
from practicum.quiz.responses import ItemResult, QuizAnalysis
from practicum.quiz.responses.expectations import misconception_notes
from practicum.quiz.responses.results import OptionResult


def analysis_review(analysis: QuizAnalysis) -> Review:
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
    facts = [f"{share.value:.0%} {what} ({percent_range(share)})", *kind_facts(question)]
    facts += [f"Worth {item.points:g}"] * (item.points != 1)
    facts += [f"Shown to {item.shown:,} of {students:,}"] * (item.shown < students)
    facts += [f"Item-rest r {with_range(item.item_rest_r)}"] * bool(item.item_rest_r)
    facts += [f"{item.blank} blank"] * bool(item.blank)
    if expected := item.prediction:
        facts.append(f"Predicted: {expected.p_correct:.0%} right, by {expected.label}")
    name, text = own_name(item.id, item.number), question.text if question else ""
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
    known = parts_of(question)
    if question.kind is Kind.MULTI_SELECT:
        known = tuple(
            Part(option.text, f"{option.label}: {'tick' if option.role == 'key' else 'leave'}")
            for option in options_of(question)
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
