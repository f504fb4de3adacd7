"""Writes recordings as an editor extension does."""

import hashlib
import json


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Recorder:
    def __init__(self, session="one", lab="lab05", **start):
        self.session, self.events, self.texts = session, [], {}
        self.add("session_start", lab_id=lab, **start)

    def add(self, kind, **fields):
        number = len(self.events) + 1
        stamp = f"2026-03-01T10:{number // 60 % 60:02d}:{number % 60:02d}.000Z"
        head = {"schema_version": 1, "sequence": number, "session_id": self.session}
        self.events.append(head | {"timestamp": stamp, "type": kind} | fields)
        return self

    def snapshot(self, text, file="project/a.py", reason="baseline"):
        self.texts[file] = text
        return self.add("snapshot", file=file, text=text, after_sha256=sha(text), reason=reason)

    def replace(self, start, end, new, file="project/a.py"):
        """`start` and `end` count code points, as Python does."""
        old = self.texts[file]
        self.texts[file] = text = old[:start] + new + old[end:]
        change = {"offset": units(old[:start]), "length": units(old[start:end]), "text": new}
        hashes = {"before_sha256": sha(old), "after_sha256": sha(text)}
        return self.add("edit", file=file, changes=[change], inserted_characters=len(new), **hashes)

    def clipboard(self, operation, end, action, file="project/a.py"):
        text = self.texts[file]
        return self.add(
            "clipboard",
            file=file,
            document_sha256=sha(text),
            operation=operation,
            phase="requested",
            action_id=action,
            ranges=[{"offset": 0, "length": units(text[:end]), "text": text[:end]}],
            selected_characters=end,
        )

    def data(self):
        return "".join(json.dumps(e, ensure_ascii=False) + "\n" for e in self.events).encode()


def busy_session():
    """Every type of line."""
    made = Recorder().snapshot("🙂 = 1\n").replace(1, 1, "x").replace(2, 2, "ab")
    made.replace(0, 0, "m" * 100).replace(0, 100, "h" * 1000)
    text, file = made.texts["project/a.py"], "project/a.py"
    selection = {"anchor": 0, "active": units(text)}
    made.add("cursor", file=file, document_sha256=sha(text), selections=[selection])
    made.clipboard("copy", 1002, "c1").clipboard("cut", 2, "c2")
    made.add("clipboard_result", file=file, action_id="c2", outcome="failed").add("save", file=file)
    made.add("session_pause").add("session_resume").add("gap", file=file)
    made.snapshot("new", reason="external_change").add("file_deleted", file=file)
    return made.add("test_result_observed", attempt_id="run-1").add("session_end")
