"""One self-contained page for a quiz's check, simulation or analysis."""

from pathlib import Path

from practicum.quiz.reports import charts, review
from practicum.quiz.reports.formatting import PageText
from practicum.quiz.reports.reviews import Result, review_of
from practicum.quiz.responses import QuizAnalysis
from practicum.quiz.simulation.results import QuizSimulation
from practicum.support.files import write_atomic
from practicum.support.pages import render_template


def quiz_page(result: Result) -> str:
    return render_template(
        "quiz.html",
        Path(__file__).with_name("templates"),
        review=review_of(result),
        analysis=result if isinstance(result, QuizAnalysis) else None,
        simulation=result if isinstance(result, QuizSimulation) else None,
        rich=PageText(),
        charts=charts,
        words=review,
    )


def write_quiz_html(path: Path, result: Result) -> None:
    write_atomic(path, quiz_page(result))
