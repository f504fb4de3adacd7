"""A quiz's check, simulation or analysis for the terminal. Print it with `click.echo`."""

import textwrap
from collections.abc import Iterator

from click import style

from practicum.quiz.flaws import Flaw, Priority
from practicum.quiz.reports.review import (
    PRIORITY_NAMES,
    Review,
    counted,
    percent_range,
    usage_text,
    with_range,
)
from practicum.quiz.reports.reviews import Result, review_of
from practicum.quiz.responses import QuizAnalysis
from practicum.quiz.simulation.results import QuizSimulation
from practicum.support.terminal import printable

_SHOWN = 25
_ROWS_SHOWN = 100
_MISCONCEPTIONS_SHOWN = 5
_COLOURS = {Priority.HIGH: "red", Priority.MEDIUM: "yellow", Priority.LOW: "cyan"}


def quiz_text(result: Result, width: int = 100) -> str:
    review = review_of(result)
    view = _View(max(40, min(width, 110)))
    parts = [view.heading(review)]
    if isinstance(result, QuizAnalysis):
        parts += [view.table(result), view.to_fix(review), view.misconceptions(result)]
    elif isinstance(result, QuizSimulation):
        parts += [view.forecast(result), view.to_fix(review), view.misled(result)]
    else:
        parts.append(view.to_fix(review))
    blocks = ["\n".join(part) for part in (*parts, view.left_out(review))]
    if isinstance(result, QuizSimulation):
        blocks.append(usage_text(result.usage))
    return "\n\n".join(filter(None, blocks))


class _View:
    def __init__(self, width: int) -> None:
        self.width = width

    def heading(self, review: Review) -> Iterator[str]:
        yield style(self._wrap(review.title), bold=True)
        yield self._wrap(review.basis)
        for value, label in review.figures:
            yield f"  {style(f'{value:>11}', bold=True)}  {label}"
        yield from (style(self._wrap(caution), fg="yellow") for caution in review.cautions)
        yield from (self._wrap(note) for note in review.notes)

    def forecast(self, run: QuizSimulation) -> Iterator[str]:
        yield style(f"{'Q':>4}  Key  Simulated right  {'Estimate from':<22}Question", bold=True)
        for row in run.questions[:_ROWS_SHOWN]:
            figures = f"{row.number:>4}  {row.question.key:<3}  {row.p_correct:>15.0%}"
            yield self._line(f"{figures}  {row.source.label:<22}{row.question.text}")
        yield from self._more(len(run.questions), _ROWS_SHOWN)

    def table(self, analysis: QuizAnalysis) -> Iterator[str]:
        sources = dict.fromkeys(item.prediction.label for item in analysis.items if item.prediction)
        heading = f"{'Q':>4}  {'Key':<8} {'Right (95%)':<15} {'Item-rest r (95%)':<24}"
        yield style(f"{heading}{'Predicted' * bool(sources)}".rstrip(), bold=True)
        for item in analysis.items[:_ROWS_SHOWN]:
            key = f"{item.key} -> {item.suggested_key}?" if item.suggested_key else item.key
            key = key if len(key) <= 8 else f"{key[:7]}…"
            right = f"{item.p_correct.value:>4.0%} ({percent_range(item.p_correct)})"
            predicted = f"{item.prediction.p_correct:>4.0%}" if item.prediction else ""
            r = with_range(item.item_rest_r)
            row = f"{item.number:>4}  {key:<8} {right:<15} {r:<24}{predicted}"
            colour = _COLOURS[item.findings[0].priority] if item.findings else None
            yield style(self._line(row.rstrip()), fg=colour)
        yield from self._more(len(analysis.items), _ROWS_SHOWN)
        if sources:
            yield self._wrap(f"Predicted by {'; '.join(sources)}.")

    def to_fix(self, review: Review) -> Iterator[str]:
        entries = review.to_fix
        if not entries and not review.findings:
            yield "No question was flagged." if review.entries else "No question could be checked."
            return
        yield style("Fix first", bold=True, underline=True)
        if review.findings:
            yield style("The whole quiz", bold=True)
            yield from map(self._finding, review.findings)
        for entry in entries[:_SHOWN]:
            line = next((fact.lower() for fact in entry.facts if fact.startswith("Line ")), "")
            aside = ", ".join(filter(None, [entry.name, line]))
            title = f"Q{entry.number}{f' ({aside})' * bool(aside)}  {entry.text}"
            yield style(self._line(title.rstrip()), bold=True)
            yield from map(self._finding, entry.findings)
        yield from self._more(len(entries))

    def misconceptions(self, analysis: QuizAnalysis) -> Iterator[str]:
        if analysis.misconceptions:
            yield style("Commonest misconceptions", bold=True, underline=True)
        for held in analysis.misconceptions[:_MISCONCEPTIONS_SHOWN]:
            where = ", ".join(f"Q{number}" for number in held.questions)
            text = f"{held.share.value:>4.0%}  {held.text} ({where}; named by {held.named_by})"
            yield self._wrap(text, "", " " * 6)

    def misled(self, run: QuizSimulation) -> Iterator[str]:
        if commonest := run.misled.most_common(_MISCONCEPTIONS_SHOWN):
            yield style("Commonest misconceptions (simulated)", bold=True, underline=True)
        for text, students in commonest:
            yield self._wrap(f"{students / len(run.students):>4.0%}  {text}", "", " " * 6)

    def left_out(self, review: Review) -> Iterator[str]:
        if review.skipped:
            why = review.why_skipped
            yield style(f"Skipped {counted(len(review.skipped), 'item')}: {why}", bold=True)
        for item in review.skipped[:_SHOWN]:
            line = f"line {item.place.line}: " if item.place and item.place.line else ""
            yield self._line(f"  {line}({item.kind}) {item.text}")
        yield from self._more(len(review.skipped))
        if review.problems:
            problems = counted(len(review.problems), "problem")
            yield style(f"{problems} in the files", fg="red", bold=True)
        yield from (self._wrap(str(p), "  ", "    ") for p in review.problems[:_SHOWN])
        yield from self._more(len(review.problems))

    def _finding(self, finding: Flaw) -> str:
        name, indent = PRIORITY_NAMES[finding.priority], " " * 11
        message = self._wrap(finding.message, indent, indent)[len(indent) :]
        fix = style(self._wrap(finding.fix, indent, indent), dim=True)
        return f"  {style(f'{name:<9}', fg=_COLOURS[finding.priority])}{message}\n{fix}"

    def _more(self, total: int, shown: int = _SHOWN) -> Iterator[str]:
        if total > shown:
            yield f"... and {total - shown:,} more. --html and --csv list them all."

    def _line(self, text: str) -> str:
        text = printable(text).replace("\n", " ")
        return text if len(text) <= self.width else f"{text[: self.width - 3]}..."

    def _wrap(self, text: str, first: str = "", rest: str = "") -> str:
        return textwrap.fill(
            printable(text),
            self.width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )
