import json
import random
import string

import pytest

from practicum.support.errors import PracticumError

# Made up here, so that no scanner takes this file for a leak.
RANDOM = "".join(random.Random(5).choices(string.ascii_letters + string.digits, k=40))
SECRETS = [
    f'client = OpenAI(api_key="sk-proj-{RANDOM}")',
    f"# my key: sk-ant-api03-{RANDOM}",
    f"url = 'x?key=AIza{RANDOM[:35]}'",
    f"aws = 'AKIA{RANDOM[:16].upper()}'",
    f"ghp_{RANDOM}",
    f'os.environ["MISTRAL_API_KEY"] = "{RANDOM}"',
    f'key = os.getenv("API_KEY", "{RANDOM}")',
    f"token: {RANDOM}",
    f'{{"Authorization": "Bearer {RANDOM}"}}',
    f"postgres://me:{RANDOM[:20]}@localhost/db",
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}",
]
HARMLESS = """
api_key = os.environ["OPENAI_API_KEY"]
api_key = "sk-your-key-goes-here-1a2b3c4d"
api_key = "sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
api_key = "sk-no-key-required-for-llama-cpp"
token = tokenizer.convert_ids_to_tokens2(batch1)
password = "correct-horse-battery-staple"
css = "task-list-item-checkbox-1a2b3c4d5e6f"
digest = "9f56860b0acf6772102ae27ae9ea006c3712d5156a63d5d8b9d8eefce1cd329c"
header = "-----BEGIN PRIVATE KEY-----"
from_the_lab = "sk-Lab0wn9Prop7Key4Xy2Zq8Wm5"
"""


def test_source_is_taken_and_private_files_are_left_out(coder, tmp_path):
    private = [".env", "prod.env", "keys/id_rsa", "server.PEM", ".ssh/config", "old.zip"]
    for name in [*private, ".venv/lib/a.py", "my-env/pyvenv.cfg", "node_modules/a.js"]:
        coder.write(f"project/{name}", SECRETS[0])
    coder.write("project/data/città.csv", "a,b")
    coder.write("project/notes.py", HARMLESS)
    coder.write("project/.DS_Store", "litter")
    coder.test("lab01")
    (tmp_path / "outside.py").write_text("private")
    (coder.root / "project/link.py").symlink_to(tmp_path / "outside.py")
    (coder.root / "project/folder-link").symlink_to(tmp_path, target_is_directory=True)

    packaged, members = coder.package("lab01"), coder.members("lab01")
    taken = ["README.md", "SIM_AGENTS.md", "notes.py", "project_harness.py", "data/città.csv"]
    assert packaged.source_taken == [f"project/{name}" for name in taken]
    assert [name for name in members if name.startswith("project/")] == packaged.source_taken
    listed = json.loads(members["submission-manifest.json"])["files"]
    assert set(packaged.source_taken) < {item["name"] for item in listed}
    left_out = [*private, ".venv", "my-env", "node_modules", "link.py", "folder-link"]
    assert {item.path for item in packaged.source_left_out} == {f"project/{n}" for n in left_out}
    shown = coder.call("package", "1", "--student-name", "Sam").stdout
    assert "  project/notes.py\n" in shown
    assert "project/.env (may hold secrets)" in shown


def test_a_file_that_the_harness_names_but_the_zip_lacks_is_pointed_out(coder):
    coder.harness(
        f"""
        run_harness = converse
        # Not "secrets.json" any more.
        NAMES = [("project", ".prompts", "system.txt"), 'artifacts/index.json', "notes/facts.txt"]
        FINE = ["project/SIM_AGENTS.md", "SIM_AGENTS.md", "labs", "/usr/bin/env", "user", "."]
        FULL = {str(coder.root / "project" / "SIM_AGENTS.md")!r}
    """.replace("\\\\", "/")
    )
    for name in (
        ".prompts/system.txt",
        "artifacts/index.json",
        "secrets.json",
        "../notes/facts.txt",
    ):
        coder.write(f"project/{name}", "Words.")
    coder.test("lab01")
    warnings = [text for text in coder.package("lab01").warnings if "not in the ZIP" in text]
    named = [text.split(" names ")[1].split(", which")[0] for text in warnings]
    assert named[:3] == ["project/.prompts/system.txt", "project/artifacts", "notes/facts.txt"]
    assert [name.rpartition("/")[2] for name in named[3:]] == ["SIM_AGENTS.md"]
    assert warnings[0].startswith("project/project_harness.py:")


def test_marks_that_need_a_file_which_the_zip_lacks_are_pointed_out(coder):
    def warnings():
        coder.test("lab01")
        return [text for text in coder.package("lab01").warnings if "only the files" in text]

    coder.write("project/.env", "A=1")
    assert warnings() == []
    coder.harness("open('project/.e' + 'nv').close()\nrun_harness = converse")
    [said] = warnings()
    assert "scores 0.00 / 1.00 (0.00%). The harness crashed: FileNotFoundError" in said
    assert "will not have project/.env." in said


def test_credentials_stop_packaging_by_file_and_line_without_being_shown(coder):
    for number, secret in enumerate(SECRETS):
        coder.write(f"project/s{number}.txt", "\n" * number + secret)
    (coder.root / "project/powershell.txt").write_text(f"\n{SECRETS[0]}", encoding="utf-16")
    coder.test("lab01")
    result = coder.call("package", "1", "--student-name", "Sam")
    assert result.returncode == 2
    for number in range(len(SECRETS)):
        assert f"project/s{number}.txt:{number + 1}: This looks like" in result.stderr
    assert "project/powershell.txt:2:" in result.stderr
    assert RANDOM[:16] not in result.stderr
    assert not list(coder.root.rglob("*.zip"))


def test_key_in_the_evaluation_stops_any_lab(student):
    student.write("labs/lab05/evaluation.md", f"I used\n{SECRETS[0]}")
    with pytest.raises(PracticumError, match=r"evaluation.md:2: This looks like an API key"):
        student.package()


def test_too_much_source_names_the_largest_files(coder):
    for number in range(5):
        (coder.root / f"project/big{number}.bin").write_bytes(bytes(4_500_000 + number))
    coder.test("lab01")
    with pytest.raises(PracticumError, match=r"limit of 20 MiB. The largest: project/big4.bin"):
        coder.package("lab01")
