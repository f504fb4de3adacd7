"""Self-contained HTML pages. Every value is escaped, and a page can load and run nothing."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from practicum.version import __version__

_SHARED = Path(__file__).with_name("templates")


@cache
def _environment(folder: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader([folder, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def render_page(template: str, folder: Path = _SHARED, /, **values: object) -> str:
    """Render a template that extends `page.html`. It may lie in a `folder` of its own."""
    return _environment(folder).get_template(template).render(version=__version__, **values)
