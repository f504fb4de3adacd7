"""A lab, students' work of every kind, and the downloads that an LMS makes of it."""

import csv
import hashlib
import io
import json
import re
import textwrap
from zipfile import ZIP_DEFLATED, ZipFile

LAB = """\
schema_version: 2
id: lab03
title: A shop assistant
submit: {source: true}
variables:
  town: {choice: [Oslo, Lima, Perth, Accra]}
  price: {integer: [100, 99999]}
  password: {value: swordfish}
steps:
  - id: greet
    user: "Hello, I live in {{ town }}."
    expect: {system: true}
    reply: Pleased to meet you.
  - id: add
    points: 2
    user: "What is {{ price }} plus 17?"
    expect: {history: true, tools: [add]}
    reply:
      - {call: add, arguments: {x: "{{ price }}", y: 17}, result_contains: "{{ price + 17 }}"}
      - "It comes to {{ price + 17 }}."
  - id: busy
    user: Are you open tomorrow?
    reply: [{fault: {status: 429}}, "Yes, from nine."]
  - id: vault
    hidden: true
    user: "Open the strongroom with {{ password }}."
    expect: {history: true}
    reply: The marmalade is inside.
  - id: bye
    user: Goodbye.
    expect: {history: true}
    reply: Come again.
"""
SECRETS = ("vault", "strongroom", "swordfish", "marmalade")

RIGHT = """\
import json, urllib.error, urllib.request

TOOLS = [{"type": "function", "function": {"name": "add"}}]

def ask(context, history):
    body = json.dumps({"model": context.model_name, "messages": history, "tools": TOOLS})
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(context.base_url + "/chat/completions", body.encode(), headers)
    for attempt in range(3):
        try:
            with urllib.request.urlopen(request) as response:
                return json.load(response)["choices"][0]["message"]
        except urllib.error.HTTPError:
            if attempt == 2:
                raise

def converse(context, turns=99):
    history = [{"role": "system", "content": "You run a shop."}]
    while turns and (prompt := context.get_user_prompt()):
        turns -= 1
        history.append(prompt)
        history.append(ask(context, history))
        for call in history[-1].get("tool_calls") or ():
            total = sum(json.loads(call["function"]["arguments"]).values())
            history.append({"role": "tool", "tool_call_id": call["id"], "content": str(total)})
            history.append(ask(context, history))
    return history

run_harness = converse
"""
MISTAKEN = {
    "no system message": RIGHT.replace('[{"role": "system", "content": "You run a shop."}]', "[]"),
    "fixed tool result": RIGHT.replace("str(total)", '"none"'),
    "no retry": RIGHT.replace("attempt == 2", "True"),
    "forgetful": RIGHT.replace("history.append(prompt)", "history[1:] = [prompt]"),
}


def harness(code):
    """`code` follows the right harness, so it can call `converse` and replace `run_harness`."""
    return RIGHT + textwrap.dedent(code)


def zipped(files):
    target = io.BytesIO()
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return target.getvalue()


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repackaged(data, changes, edit_manifest=lambda manifest: None):
    """A packaged ZIP with some files changed, and their hashes changed to match."""
    files = unzipped(data) | changes
    manifest = json.loads(files["submission-manifest.json"])
    for listed in manifest["files"]:
        listed["sha256"] = "sha256:" + hashlib.sha256(files[listed["name"]]).hexdigest()
    edit_manifest(manifest)
    return zipped(files | {"submission-manifest.json": json.dumps(manifest)})


def as_uploaded(code, way):
    """A file's name and its bytes."""
    return [
        ("lab03.zip", zipped({"project/project_harness.py": code})),
        ("My work.zip", zipped({"My work/project/project_harness.py": code, "__MACOSX/._x": ""})),
        ("flat.ZIP", zipped({"project_harness.py": code, "notes.txt": "Hello."})),
        ("project_harness.py", code.encode()),
    ][way % 4]


def canvas(number, name, file, late=False, upload=0):
    squashed = "".join(filter(str.isalpha, name.lower()))
    return f"{squashed}{'_LATE' * late}_{number}_{90_000 + 10 * number + upload}_{file}"


def blackboard(username, name, file, time="2026-03-02-09-00-00"):
    """The file's name in the download, and its receipt."""
    stem = f"Lab_3_{username}_attempt_{time}"
    receipt = f"Name: {name} ({username})\nAssignment: Lab_3\n\nFiles:\n"
    receipt += f"\tOriginal filename: {file}\n\tFilename: {stem}_{file}\n"
    return f"{stem}_{file}", {f"{stem}.txt": receipt}


def moodle(number, name, file):
    return f"{name}_{number}_assignsubmission_file/{file}"


def read_csv(path, separator=",", encoding="utf-8-sig"):
    with path.open(encoding=encoding, newline="") as source:
        return list(csv.DictReader(source, delimiter=separator))


class Course:
    def __init__(self, folder, cli):
        self.folder, self._cli = folder, cli
        self.lab, self.inbox, self.out = folder / "lab.yaml", folder / "inbox", folder / "out"
        self.inbox.mkdir(parents=True)
        self.lab.write_text(LAB, encoding="utf-8")

    def hand_in(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def arguments(self, *options, download=None):
        source = download or self.inbox
        return [*map(str, ("grade", self.lab, source, "--out", self.out, "--jobs", 2, *options))]

    def run(self, *options, download=None, **settings):
        self.result = self._cli(*self.arguments(*options, download=download), **settings)
        assert "Traceback" not in self.result.stderr, self.result.stderr
        return self.result

    def grade(self, *options, exits=0, **settings):
        result = self.run(*options, **settings)
        assert result.returncode == exits, result.stdout + result.stderr
        return self.grades()

    def grades(self):
        return {row["id"]: row for row in read_csv(self.out / "grades.csv")}

    def scores(self):
        return {student: row["score"] for student, row in self.grades().items()}

    def page(self, student):
        return (self.out / "feedback" / f"{student}.html").read_text(encoding="utf-8")

    def report(self):
        return (self.out / "report.html").read_text(encoding="utf-8")

    def marks(self):
        return {student: row["final mark"] for student, row in self.grades().items()}

    def marking_page(self, student):
        return (self.out / "marking" / f"{student}.html").read_text(encoding="utf-8")

    def exported(self, lms):
        """The option that names a fresh export."""
        (path := self.folder / "export.csv").write_bytes(lms.export())
        return "--gradebook", path

    def upload_to(self, lms):
        lms.upload((self.out / "gradebook.csv").read_bytes())

    def fill_in(self, student, separator=",", encoding="utf-8-sig", **cells):
        """Types into the columns whose titles hold these words, and saves the sheet."""
        rows = read_csv(self.out / "marks.csv", separator, encoding)
        [row] = [row for row in rows if row["id"] == str(student)]
        for word, value in cells.items():
            [title] = [t for t in row if re.search(rf"\b{word}\b".replace("_", " "), t)]
            row[title] = value
        self.save_sheet(rows, separator, encoding)

    def save_sheet(self, rows, separator=",", encoding="utf-8-sig"):
        with (self.out / "marks.csv").open("w", encoding=encoding, newline="") as target:
            writer = csv.DictWriter(target, rows[0], delimiter=separator)
            writer.writeheader()
            writer.writerows(rows)
