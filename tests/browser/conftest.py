import json

import pytest

from practicum.grading.browser.finding import installed_browsers, named_browser


@pytest.fixture(scope="session")
def chromium():
    pytest.importorskip("playwright", reason="needs the browser extra")
    if not (named_browser() or installed_browsers()):
        pytest.skip("needs Chromium, Chrome or Edge")


@pytest.fixture
def browser_lab(desk):
    """Makes lab01 from a client's files and from cases, each of which starts at its own page."""

    def make(files, timeout=20, **cases):
        for name, text in ({"index.html": "<p>Home</p>"} | files).items():
            desk.write(f"project/web/{name}", text)
        listed = [
            {
                "id": name,
                "title": name,
                "steps": [{"action": "open", "path": f"/{name}.html"}, *steps],
            }
            for name, steps in cases.items()
        ]
        browser = {"client_directory": "project/web", "cases": listed}
        lab = {"schema_version": 2, "id": "lab01", "timeout": timeout, "browser": browser}
        desk.write("labs/lab01/lab.json", json.dumps(lab))
        return desk

    return make
