"""Self-contained HTML pages. Every value is escaped, and a page can load and run nothing."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from practicum.version import __version__


@cache
def _environment(*folders: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling the templates would take a sixth of a `test` run.
        bytecode_cache=FileSystemBytecodeCache(pattern=f"practicum-{__version__}-%s.cache"),
    )


def render_template(template: str, /, *folders: Path, **values: object) -> str:
    """Render a template that extends `page.html`. It and its parts are looked for in `folders`."""
    return _environment(*folders).get_template(template).render(version=__version__, **values)
