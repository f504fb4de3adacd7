"""From a check, a simulation or an analysis to its review."""

from practicum.quiz.flaws import QuizCheck
from practicum.quiz.reports.review import Review
from practicum.quiz.reports.reviews.checked import check_review
from practicum.quiz.reports.reviews.observed import analysis_review
from practicum.quiz.reports.reviews.simulated import simulation_review
from practicum.quiz.responses import QuizAnalysis
from practicum.quiz.simulation.results import QuizSimulation

Result = QuizCheck | QuizSimulation | QuizAnalysis


def review_of(result: Result) -> Review:
    if isinstance(result, QuizCheck):
        return check_review(result)
    if isinstance(result, QuizSimulation):
        return simulation_review(result)
    return analysis_review(result)
