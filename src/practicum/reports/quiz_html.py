"""The documented address of the quiz page, which is made in `practicum.quiz.reports`."""

from practicum.quiz.reports.html import quiz_page

__all__ = ["quiz_page"]
