"""results/report.html, in a real browser."""

import shutil

import pytest
from scripted_labs import EXAMPLE, grade

MARKUP = "<img src=http://127.0.0.1:9/x onerror=alert(1)></td></pre>" + "w" * 300


@pytest.fixture
def page():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser.new_page(viewport={"width": 380, "height": 800})


def test_it_shows_the_score_diffs_and_conversation_and_loads_nothing(desk, page):
    methods = f"""
        def join_text(self, pieces): return "".join(pieces[-1:])
        def work_out(self, call): return {MARKUP!r}
    """
    grade(desk, EXAMPLE, methods)
    url, fetched = (desk.root / "labs/lab01/results/report.html").as_uri(), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(url)

    assert page.locator(".figures strong").all_inner_texts() == ["4.20 / 5.00", "84.0%", "3 of 4"]
    failed = page.locator(".step.failed")
    assert failed.locator(".diff .good").inner_text() == '- assistant: "Pleased to meet you."'
    assert failed.locator(".diff .bad").inner_text() == '+ assistant: "you."'
    assert failed.locator(".pair dd").all_inner_texts() == ["a result that holds 922", MARKUP]
    assert "keeps only the last chunk" in failed.inner_text()
    assert "The same 4 messages as above" in failed.locator(".exchange").last.inner_text()

    fault = page.get_by_text("Scripted fault: 429")
    assert not fault.is_visible()
    page.locator("#step-3 .conversation summary").click()
    assert fault.is_visible()
    assert page.locator("img, script").count() == 0
    assert fetched == [url]
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
