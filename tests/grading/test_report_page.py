"""results/report.html, in a real browser."""

import shutil

import pytest
from agent_desk import graded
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
    assert "Sends 4 messages again, and adds" in failed.locator(".exchange").last.inner_text()

    assert page.get_by_text("Scripted fault: 429").is_visible()
    retry = page.locator("#step-3 .exchange", has_text="retry after")
    assert not retry.get_by_text("system").is_visible()
    retry.locator("summary").click()
    assert retry.get_by_text("system").is_visible()
    assert page.locator("img, script").count() == 0
    assert fetched == [url]
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_threads_stand_side_by_side_and_a_passed_step_shows_all_that_it_did(desk, page):
    graded(desk)
    page.set_viewport_size({"width": 1000, "height": 800})
    page.goto((desk.root / "labs/lab01/results/report.html").as_uri())

    north, south, write = (
        page.locator("#step-2 .exchange").nth(n).bounding_box() for n in range(3)
    )
    assert north["y"] == south["y"] < write["y"]
    assert write["x"] == north["x"] < south["x"]
    assert write["width"] > north["width"] + south["width"]
    said = page.locator("#step-3 .said:visible > b").all_inner_texts()
    assert said[2:8] == ["← reply", "asked you", "ran", "+ assistant", "+ tool", "← reply"]
    assert page.locator("#step-3 .printed div").inner_text() == "Done."
