import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from practicum.quiz.formats import read_quiz
from practicum.support.tables import format_csv, read_table

MARKUP = '=1+1 [bold]\x1b[31m <script>alert(1)</script> <img src="x"> {{ 7*7 }} which is not'
GUIDE = Path(__file__).parents[2] / "docs" / "teacher-guide.md"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, command):
    """A check, a simulation and an analysis of one quiz, each in every form."""
    folder = tmp_path_factory.mktemp("review")
    quiz = [["ID", "Question", "A", "B", "C", "Answer", "Difficulty", "Misconception C"]]
    quiz += [
        [f"<i>{n}", f"{MARKUP} {n}?", "@x", "<b>y", "z" * 150, "A", "easy", MARKUP]
        for n in range(5)
    ]
    quiz += [["", MARKUP], ["", "Broken", "x", "y", "z", "<u>"]]
    answers = [
        ["B" if n > 9 else "C", *("A" if n > 6 * q else "C" for q in range(1, 5))]
        for n in range(60)
    ]
    header = [f"Q{n}" for n in range(1, 6)]
    (folder / "quiz.csv").write_bytes(format_csv(quiz).replace("'", "").encode())
    (folder / "class.csv").write_bytes(format_csv([header, *answers]).encode())
    (folder / "sim.json").write_text(
        command("quiz", "simulate", "quiz.csv", "--json", cwd=folder).stdout, "utf-8"
    )
    for name, *arguments in (
        ["check", "quiz.csv", "--grade", "5"],
        ["simulate", "quiz.csv"],
        ["analyze", "class.csv", "--quiz", "quiz.csv", "--predicted", "sim.json"],
    ):
        done = command(
            "quiz", name, *arguments, "--html", f"{name}.html", "--csv", f"{name}.csv", cwd=folder
        )
        assert "Wrote" in done.stderr, done.stderr
        (folder / f"{name}.txt").write_text(done.stdout, "utf-8")
    return folder


@pytest.fixture(scope="class")
def page():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (path := next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)):
        pytest.skip("needs Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser.new_page(viewport={"width": 380, "height": 800})


class TestInABrowser:
    """Playwright keeps an event loop running, so it ends before the other tests begin."""

    @pytest.mark.parametrize(
        ("name", "label"),
        [("check", "Wording check"), ("simulate", "Simulated class"), ("analyze", "Real answers")],
    )
    def test_the_page_in_a_browser(self, folder, page, name, label):
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / f"{name}.html").as_uri())
        assert len(requests) == 1
        assert page.locator(".kind").text_content() == label
        assert page.locator("#q1 .stem").text_content() == f"{MARKUP} 0?"
        assert page.locator("script, img, i, u").count() == 0
        assert page.locator("svg:not([aria-label])").count() == 0
        assert page.locator("article svg").count() == (0 if name == "check" else 5)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert page.locator("#unused + table tbody tr").count() == 2
        page.get_by_role("link", name="Question 1").click()
        assert page.locator("#q1:target").count() == 1

    def test_the_analysis_page_sets_predictions_beside_real_answers(self, folder, page):
        page.goto((folder / "analyze.html").as_uri())
        assert "The key may be B, not A" in page.locator(".first > li").first.inner_text()
        row = (
            page.get_by_role("region", name="Predicted against observed").locator("tbody tr").first
        )
        assert row.inner_text().split() == ["Q1", "82%", "0%", "worse"]
        assert page.get_by_text("prediction, by simulation from the author's notes").is_visible()
        track, bar = (
            page.locator(f"#q1 .rival .{part}").bounding_box() for part in ("track", "fill")
        )
        assert bar["width"] / track["width"] == pytest.approx(50 / 60, abs=0.01)
        assert page.pdf().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("check", "reading_grade"),
        ("simulate", "simulated_p_correct"),
        ("analyze", "observed_p_correct"),
    ],
)
def test_text_stays_text_in_the_csv_and_the_terminal(folder, name, figure):
    header, *rows = (row.cells for row in read_table(folder / f"{name}.csv").rows)
    first = dict(zip(header, rows[0], strict=True))
    assert (first["question"], first["option_1"]) == (f"'{MARKUP} 0?", "'@x")
    assert float(first[figure]) >= 0
    assert [row[header.index("status")] for row in rows[-2:]] == ["Skipped", "Not read"]
    assert r"[bold]\x1b[31m" in (folder / f"{name}.txt").read_text("utf-8")


def test_analysis_as_json(command, folder):
    found = json.loads(
        command("quiz", "analyze", "class.csv", "--key", "A,A,A,A,A", "--json", cwd=folder).stdout
    )
    assert 0 < found["alpha"] < 1
    assert [item["suggested_key"] for item in found["items"]] == ["B", None, None, None, None]
    assert found["items"][1]["p_correct"] == pytest.approx(53 / 60, abs=1e-4)
    assert found["items"][1]["item_rest_r"] > 0.5


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        ("check quiz.csv --strict", 1, ""),
        ("check quiz.csv --csv quiz.csv", 2, "would overwrite"),
        ("analyze class.csv", 2, "--quiz FILE or --key"),
        ("analyze class.csv --quiz quiz.csv --predicted class.csv", 2, "not a saved simulation"),
    ],
)
def test_exit_codes(command, folder, arguments, code, says):
    done = command("quiz", *arguments.split(), cwd=folder)
    assert done.returncode == code
    assert says in done.stderr


def test_heavy_libraries_load_only_when_used():
    program = """import sys, practicum.quiz.responses, practicum.reports.quiz_html
print(sorted({"numpy", "openpyxl", "wordfreq", "defusedxml"} & set(sys.modules)))
sys.modules["numpy"] = None
try: practicum.quiz.responses.analyze_answers("class.csv", key="A")
except ImportError as error: print(error)"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.startswith("[]\nThis needs Practicum's 'quiz' extra")


def save_guide_files(folder):
    guide = GUIDE.read_text("utf-8")
    for name, content in re.findall(r"`(\S+\.csv)`[^`]*```csv\n(.*?)```", guide, re.DOTALL):
        (folder / name).write_text(content, "utf-8")
    return guide


def test_the_teacher_guide(command, tmp_path):
    guide = save_guide_files(tmp_path)
    printed = ""
    for line in re.findall(r"^practicum (.*)", guide, re.MULTILINE):
        typed, _, target = line.partition(" > ")
        done = command(*shlex.split(typed), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        (tmp_path / (target or "printed")).write_text(done.stdout, "utf-8")
        printed += done.stdout
    for shown in re.findall(r"```text\n(.*?)```", guide, re.DOTALL):
        assert " ".join(shown.split()) in " ".join(printed.split())
    assert len(re.findall(r"\d%  answers and forecast ", done.stdout)) == 6


def test_the_references_examples(tmp_path, monkeypatch, capsys):
    save_guide_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    reference = GUIDE.with_name("quiz-reference.md").read_text("utf-8")
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", reference, re.DOTALL))
    exec(examples["python"], {})
    assert capsys.readouterr().out == "[None, None, None, 'C', None, None]\n"
    Path("fractions.yaml").write_text(examples["yaml"], "utf-8")
    assert read_quiz("fractions.yaml").questions[0].observed.rates[1] == 0.5
    Path("written.md").write_text(examples["markdown"], "utf-8")
    assert [question.kind for question in read_quiz("written.md").questions] == [
        "single answer",
        "multi-select",
        "numeric",
        "matching",
    ]
