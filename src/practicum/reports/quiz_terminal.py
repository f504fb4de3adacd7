"""A quiz's check, simulation or analysis for the terminal. Print it with `click.echo`."""

import re
import textwrap
from collections.abc import Iterator

from click import style

from practicum.quiz.flaws import Finding, Priority
from practicum.quiz.responses import QuizAnalysis
from practicum.reports.quiz_review import (
    PRIORITY_NAMES,
    Result,
    Review,
    counted,
    percent_range,
    review_of,
    with_range,
)

SHOWN = 25
_COLOURS = {Priority.HIGH: "red", Priority.MEDIUM: "yellow", Priority.LOW: "cyan"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quiz_text(result: Result, width: int = 100, *, everything: bool = False) -> str:
    """Long lists stop at `SHOWN` entries unless `everything` is set."""
    review = review_of(result)
    view = _View(max(40, min(width, 110)), None if everything else SHOWN)
    parts = [
        view.heading(review),
        view.table(result) if isinstance(result, QuizAnalysis) else view.facts(review),
    ]
    parts += [
        view.to_fix(review),
        *([view.misconceptions(result)] if isinstance(result, QuizAnalysis) else []),
    ]
    blocks = ("\n".join(part) for part in (*parts, view.left_out(review)))
    return "\n\n".join(filter(None, blocks))


class _View:
    def __init__(self, width: int, limit: int | None) -> None:
        self.width = width
        self.limit = limit

    def heading(self, review: Review) -> Iterator[str]:
        yield style(self._wrap(review.title), bold=True)
        yield self._wrap(review.basis)
        yield from (
            f"  {style(f'{value:>11}', bold=True)}  {label}" for value, label in review.figures
        )
        yield from (style(self._wrap(caution), fg="yellow") for caution in review.cautions)
        yield from (self._wrap(note) for note in review.notes)

    def facts(self, review: Review) -> Iterator[str]:
        if review.kind == "simulated":
            for entry in review.entries[: self.limit]:
                yield self._line(f"{entry.number:>4}  {'. '.join(entry.facts)}.  {entry.text}")
            yield from self._more(len(review.entries))

    def table(self, analysis: QuizAnalysis) -> Iterator[str]:
        sources = dict.fromkeys(item.prediction.label for item in analysis.items if item.prediction)
        heading = f"{'Q':>4}  {'Key':<8} {'Right (95%)':<15} {'Item-rest r (95%)':<24}"
        yield style(f"{heading}{'Predicted' * bool(sources)}".rstrip(), bold=True)
        for item in analysis.items[: self.limit and 4 * self.limit]:
            key = f"{item.key} -> {item.suggested_key}?" if item.suggested_key else item.key
            right = f"{item.p_correct.value:>4.0%} ({percent_range(item.p_correct)})"
            predicted = f"{item.prediction.p_correct:>4.0%}" if item.prediction else ""
            r = with_range(item.item_rest_r)
            row = f"{item.number:>4}  {key[:8]:<8} {right:<15} {r:<24}{predicted}"
            colour = _COLOURS[item.findings[0].priority] if item.findings else None
            yield style(self._line(row.rstrip()), fg=colour)
        yield from self._more(len(analysis.items), 4)
        if sources:
            yield self._wrap(f"Predicted by {'; '.join(sources)}.")

    def to_fix(self, review: Review) -> Iterator[str]:
        entries = review.to_fix
        if not entries and not review.findings:
            yield "No question was flagged."
            return
        yield style("Fix first", bold=True, underline=True)
        if review.findings:
            yield style("The whole quiz", bold=True)
            yield from map(self._finding, review.findings)
        for entry in entries[: self.limit]:
            aside = ", ".join(
                filter(
                    None,
                    [entry.name, *(f.lower() for f in entry.facts[:1] if review.kind == "check")],
                )
            )
            title = f"Q{entry.number}{f' ({aside})' * bool(aside)}  {entry.text}"
            yield style(self._line(title.rstrip()), bold=True)
            yield from map(self._finding, entry.findings)
        yield from self._more(len(entries))

    def misconceptions(self, analysis: QuizAnalysis) -> Iterator[str]:
        if analysis.misconceptions:
            yield style("Misconceptions that the class showed", bold=True, underline=True)
        for held in analysis.misconceptions[: self.limit]:
            where = ", ".join(f"Q{number}" for number in held.questions)
            text = f"{held.share.value:>4.0%}  {held.text} ({where}; named by {held.named_by})"
            yield self._wrap(text, "", " " * 6)
        yield from self._more(len(analysis.misconceptions))

    def left_out(self, review: Review) -> Iterator[str]:
        if review.skipped:
            count = counted(len(review.skipped), "item")
            yield style(
                f"Skipped {count}: only single-answer and true/false are analysed", bold=True
            )
        for item in review.skipped[: self.limit]:
            line = f"line {item.place.line}: " if item.place and item.place.line else ""
            yield self._line(f"  {line}({item.kind}) {item.text}")
        yield from self._more(len(review.skipped))
        if review.problems:
            yield style(
                f"{counted(len(review.problems), 'problem')} in the files", fg="red", bold=True
            )
        yield from (self._wrap(str(p), "  ", "    ") for p in review.problems[: self.limit])
        yield from self._more(len(review.problems))

    def _finding(self, finding: Finding) -> str:
        name, indent = PRIORITY_NAMES[finding.priority], " " * 11
        message = self._wrap(finding.message, indent, indent)[len(indent) :]
        fix = style(self._wrap(finding.fix, indent, indent), dim=True)
        return f"  {style(f'{name:<9}', fg=_COLOURS[finding.priority])}{message}\n{fix}"

    def _more(self, total: int, times: int = 1) -> Iterator[str]:
        if self.limit and total > self.limit * times:
            yield f"... and {total - self.limit * times:,} more. --html and --csv list them all."

    def _line(self, text: str) -> str:
        text = _CONTROL.sub(" ", text)
        return text if len(text) <= self.width else f"{text[: self.width - 3]}..."

    def _wrap(self, text: str, first: str = "", rest: str = "") -> str:
        return textwrap.fill(
            _CONTROL.sub(" ", text),
            self.width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )
