"""One self-contained page for a quiz's check, simulation or analysis."""

from pathlib import Path

from practicum.quiz.responses import QuizAnalysis
from practicum.quiz.simulation import QuizSimulation
from practicum.reports import quiz_charts, quiz_review
from practicum.reports.html import render_page
from practicum.support.files import write_atomic


def quiz_page(result: quiz_review.Result) -> str:
    return render_page(
        "quiz.html",
        review=quiz_review.review_of(result),
        analysis=result if isinstance(result, QuizAnalysis) else None,
        simulation=result if isinstance(result, QuizSimulation) else None,
        charts=quiz_charts,
        words=quiz_review,
    )


def write_quiz_html(path: Path, result: quiz_review.Result) -> None:
    write_atomic(path, quiz_page(result))
