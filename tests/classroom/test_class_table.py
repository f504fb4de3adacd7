"""The class report in a real browser."""

import pytest
from classroom.stand_in import scoring

from practicum.grading.browser.finding import installed_browsers


def test_the_table_sorts_and_filters_and_leads_to_the_marking_pages(quick):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the browser extra")
    if not (browsers := list(installed_browsers())):
        pytest.skip("needs Chromium, Chrome or Edge")
    for name, score in {"zoë #1": 6, "Åsa": 0.5, "bo": 0.25}.items():
        quick.hand_in(f"{name}/project_harness.py", scoring(score) + "# </i><script>alert(1)")
    quick.hand_in("zoë #1/report.md", "# Why\n<script>alert(1)</script> It **works**.")
    quick.hand_in("cy/essay.pdf", "Words.")
    quick.grade()
    with playwright.sync_playwright() as driver:
        page, errors = driver.chromium.launch(executable_path=browsers[0]).new_page(), []
        page.on("console", lambda message: errors.append(message.text))
        page.goto((quick.out / "report.html").as_uri())
        shown = page.locator(".sortable tbody tr:visible td:first-child")
        assert shown.all_inner_texts() == ["Åsa", "bo", "cy", "zoë #1"]
        for order in (["bo", "Åsa", "zoë #1", "cy"], ["zoë #1", "Åsa", "bo", "cy"]):
            page.get_by_role("button", name="Mark").click()
            assert shown.all_inner_texts() == order
        page.select_option("select", "failed")
        assert shown.all_inner_texts() == ["Åsa", "bo"]
        page.select_option("select", "")
        page.fill("input", "ZOE")
        shown.get_by_role("link").click()
        assert page.inner_text(".write-up strong") == "works"
        assert page.inner_text(".source .comment") == "# </i><script>alert(1)"
        assert (page.locator("script").count(), errors) == (0, [])
