"""Pages that may include the parts in this folder's templates."""

from pathlib import Path

from practicum.reports.timeline import timeline
from practicum.support.pages import render_template

_SHARED = Path(__file__).with_name("templates")


def render_page(template: str, folder: Path = _SHARED, /, **values: object) -> str:
    """Render a template that extends `page.html`. It may lie in a `folder` of its own."""
    return render_template(template, folder, _SHARED, timeline=timeline, **values)
