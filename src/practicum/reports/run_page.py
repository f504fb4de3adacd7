"""results/report.html, which stays on the student's machine."""

from practicum.grading.results import RunRecord
from practicum.reports import feedback
from practicum.reports.html import render_page


def run_page(record: RunRecord) -> str:
    return render_page("run.html", record=record, feedback=feedback)
