"""What a notebook gets for `IPython.display`: what it shows is printed, and so can be graded.

Outside Jupyter, the real one prints "<Markdown object>", and the grader may not have it at all.
"""

from typing import Any

__all__ = ["HTML", "JSON", "Image", "Markdown", "clear_output", "display", "update_display"]


class _Shown:
    def __init__(self, data: object = "", *arguments: object, **options: object) -> None:
        self.data = data

    def __str__(self) -> str:
        return "" if isinstance(self.data, bytes) else str(self.data)


class DisplayHandle:
    display_id = "display"

    def update(self, shown: object, **options: object) -> None:
        print(shown)

    display = update


def display(*shown: object, **options: object) -> DisplayHandle:
    print(*shown, sep="\n")
    return DisplayHandle()


def clear_output(wait: bool = False) -> None:
    """What was shown has been seen."""


def __getattr__(name: str) -> Any:
    """The rest are classes such as Latex, and functions such as display_markdown."""
    if name.startswith("_"):
        raise AttributeError(name)
    return _Shown if name[0].isupper() else display


HTML = JSON = Image = Markdown = _Shown
update_display = display
