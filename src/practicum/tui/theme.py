from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

ACCENTS = {
    "Cyan": "#5fc9e0",
    "Green": "#7ed09a",
    "Amber": "#eebb66",
    "Magenta": "#e88bc8",
    "Violet": "#ab9df2",
}
_BACKGROUND, _TEXT = "#14171c", "#dde2ea"
_RED, _GREEN, _YELLOW = "#f08585", "#7ed09a", "#eebb66"


def theme_for(accent: str) -> Theme:
    colour = ACCENTS.get(accent, ACCENTS["Cyan"])
    return Theme(
        name=f"practicum-{accent}",
        primary=colour,
        accent=colour,
        foreground=_TEXT,
        background=_BACKGROUND,
        surface="#1c2027",
        panel="#2b323d",
        success=_GREEN,
        warning=_YELLOW,
        error=_RED,
        variables={
            "text-muted": "#929cab",
            "scrollbar": "#46505f",
            "scrollbar-background": "#1c2027",
        },
    )


def feedback_colours() -> TerminalTheme:
    """Test feedback is the command line's own, whose eight colours become ours."""
    names = (_BACKGROUND, _RED, _GREEN, _YELLOW, "#7aa7f0", "#e88bc8", ACCENTS["Cyan"], _TEXT)
    colours = [Color.parse(name).rgb for name in names]
    return TerminalTheme(colours[0], colours[-1], colours)
