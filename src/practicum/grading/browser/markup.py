"""Finds text that a case typed, and that the page then turned into elements."""

from collections.abc import Sequence

from playwright.async_api import Page

# What a <template> holds is parsed, but neither loaded nor run.
_FIND = """typed => {
    const template = document.createElement("template");
    for (const text of typed) {
        template.innerHTML = text;
        for (const wanted of template.content.querySelectorAll("*")) {
            const alike = [...document.getElementsByTagName(wanted.tagName)];
            const made = alike.find(element => element.isEqualNode(wanted));
            if (made) return [made.outerHTML, made.parentElement.closest("[id]")?.id ?? ""];
        }
    }
}"""


async def injected_html(page: Page, typed: Sequence[str]) -> str:
    """A sentence about the first such element, or an empty string."""
    match await page.evaluate(_FIND, list(typed)):
        case [str(element), str(container)]:
            where = f", inside #{container[:60]}" if container else ""
            return f"The page turned typed text into HTML: {element[:200]}{where}."
    return ""
