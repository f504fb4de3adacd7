"""For the terminal: why simulated students went wrong, what the model cost, and a benchmark."""

from collections import Counter
from collections.abc import Iterable

from click import style

from practicum.quiz.benchmark import Benchmark, Measure
from practicum.quiz.reasons import MISLED_BY
from practicum.quiz.simulation import QuizSimulation, Usage

SHOWN = 8


def reasons_text(run: QuizSimulation) -> str:
    """What follows the overview that a simulation shares with `check` and `analyze`."""
    misled = Counter(
        reason.removeprefix(MISLED_BY)
        for student in run.students
        for reason in dict.fromkeys(student.reasons)
        if reason.startswith(MISLED_BY)
    )
    heading = style("Misconceptions, by the share of simulated students misled", bold=True)
    lines = ["", heading] if misled else []
    for note, count in misled.most_common(SHOWN):
        lines.append(f"{count / len(run.students):>4.0%}  {_plain(note)}")
    return "\n".join([*lines, "", _usage(run.usage)])


def benchmark_text(benchmark: Benchmark) -> str:
    rows = [["Method", "Distance", "Gain on grade mean", "Top distractor", "Spearman"]]
    for score in benchmark.scores:
        gain = None if score is benchmark.scores[1] else score.gain
        cells = _cell(score.distance, 3), _cell(gain, 3), _cell(score.top_distractor, 2)
        rows.append([_plain(score.method), *cells, _cell(score.spearman, 2)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    unrated = f"{benchmark.without_rates:,} without real answers were left out."
    return "\n".join(
        [
            style(f"{_plain(benchmark.title)}: {benchmark.scored:,} questions scored", bold=True),
            "Distance is from the real answer shares: lower is better. Intervals are 95%.",
            "",
            style(header, bold=True),
            *body,
            "",
            _conclusion(benchmark),
            *[unrated] * bool(benchmark.without_rates),
            *_listed(
                f"Question {f.question.id} was not scored: {f.error}" for f in benchmark.failed
            ),
            *_listed(map(str, benchmark.problems)),
            _usage(benchmark.usage),
        ]
    )


def _conclusion(benchmark: Benchmark) -> str:
    gain = benchmark.scores[-1].gain
    finding = "closer than" if gain.low > 0 else "further than" if gain.high < 0 else "as close as"
    unsure = ", within the uncertainty" * (gain.low <= 0 <= gain.high)
    return f"These predictions are {finding} the grade mean{unsure}."


def _cell(measure: Measure | None, digits: int) -> str:
    if measure is None:
        return "-"
    value, low, high = (f"{number:z.{digits}f}" for number in vars(measure).values())
    return f"{value} ({low}, {high})"


def _listed(messages: Iterable[str]) -> list[str]:
    lines = [_plain(message) for message in messages]
    more = [f"... and {len(lines) - SHOWN:,} more. --json lists them all."] * (len(lines) > SHOWN)
    return lines[:SHOWN] + more


def _usage(usage: Usage) -> str:
    if not (usage.calls or usage.cached):
        return "No model was called."
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
    return f"Model calls: {usage.calls:,} ({tokens}). Replies from the cache: {usage.cached:,}."


def _plain(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
