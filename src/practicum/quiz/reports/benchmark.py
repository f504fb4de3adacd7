"""A model's benchmark for the terminal."""

from collections.abc import Iterable

from click import style

from practicum.quiz.reports.review import usage_text
from practicum.quiz.simulation.benchmark import Benchmark
from practicum.quiz.simulation.measures import Measure
from practicum.support.terminal import printable

SHOWN = 8


def benchmark_text(benchmark: Benchmark) -> str:
    rows = [["Method", "Distance", "Gain on grade mean", "Top distractor", "Spearman"]]
    for score in benchmark.scores:
        gain = None if score is benchmark.scores[1] else score.gain
        cells = _cell(score.distance, 3), _cell(gain, 3), _cell(score.top_distractor, 2)
        rows.append([printable(score.method), *cells, _cell(score.spearman, 2)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    lines = [
        style(f"{printable(benchmark.title)}: {benchmark.scored:,} questions scored", bold=True),
        "Distance is from the real answer shares: lower is better. Intervals are 95%.",
        "",
        style(header, bold=True),
        *body,
        "",
        _conclusion(benchmark),
    ]
    if benchmark.without_rates:
        lines.append(f"{benchmark.without_rates:,} without real answers were left out.")
    failures = (f"Question {f.question.id} was not scored: {f.error}" for f in benchmark.failed)
    lines += _listed(failures) + _listed(map(str, benchmark.problems))
    return "\n".join([*lines, usage_text(benchmark.usage)])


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
    lines = [printable(message) for message in messages]
    more = [f"... and {len(lines) - SHOWN:,} more. --json lists them all."] * (len(lines) > SHOWN)
    return lines[:SHOWN] + more
