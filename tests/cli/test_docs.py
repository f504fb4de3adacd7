"""The docs stay true: generated pages are current, links lead somewhere, and examples run."""

import re
import runpy
from pathlib import Path

import pytest

from practicum.scenario.load import parse_scenario

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/command_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    "page", ["lab-format.md", "agent-labs.md", "lab-files.md", "mcp-server-labs.md"]
)
def test_the_example_labs_load_without_a_warning(page):
    scenarios = [parse_scenario(text, "lab.yaml") for text in examples(page, "yaml")]
    assert {scenario.warnings for scenario in scenarios} == {()}


def test_the_harness_example_passes_a_lab(desk):
    desk.write("project/project_harness.py", "\n".join(examples("harness.md", "python")))
    desk.write(
        "labs/lab01/lab.yaml",
        """
        schema_version: 2
        steps:
          - {user: Hi, reply: Hello.}
          - {user: Bye, reply: Goodbye., expect: {system: true, history: true}}
        """,
    )
    assert "Score: 2.00 / 2.00" in desk.call("test", "lab01").stdout


def test_the_server_example_passes_its_lab(desk):
    desk.write("labs/lab01/lab.yaml", *examples("mcp-server-labs.md", "yaml"))
    desk.write("project/server.py", *examples("mcp-server-labs.md", "python"))
    assert "Score: 4.00 / 4.00" in desk.call("test", "lab01").stdout


def test_the_readme_shows_what_its_lab_really_prints(desk):
    desk.write("labs/lab01/lab.yaml", *examples("../README.md", "yaml"))
    desk.harness("""
        def run_harness(context):
            while prompt := context.get_user_prompt():
                reply = ask(context, [prompt], tools=context.tools)
                context.confirm("Refund?")
                result = {"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"]}
                result["content"] = context.call_tool("refund", {})
                ask(context, [prompt, reply, result], tools=context.tools)
    """)
    [shown] = examples("../README.md", "text")
    assert set(shown.splitlines()) <= set(desk.run("test", "lab01").stdout.splitlines())
