"""`lab new`: a lab's folder that passes its audit from the start."""

import re
import tempfile
from pathlib import Path

from practicum.authoring.bundle import check_lab_name
from practicum.authoring.lab_folder import COURSE, course_lab
from practicum.authoring.schema import schema_text
from practicum.support.errors import PracticumError
from practicum.workspace.inputs import project_files

SCHEMA_FILE = "lab.schema.json"
_BLANK = Path(__file__).with_name("blank_lab")
_SHARED = re.compile(r"\.\./(common/[\w.]+)")


def new_lab(folder: Path, example: str | None = None) -> None:
    """The lab is named after `folder`, which must not hold any of its files yet."""
    name = folder.resolve().name
    check_lab_name(name)
    source = course_lab(example or "lab01").file.parent
    files = {path.relative_to(source): path.read_bytes() for path in project_files(source)}
    for file in ("lab.yaml", "handout.md"):
        text = ((source if example else _BLANK) / file).read_text(encoding="utf-8")
        text = re.sub(rf"\b{source.name}\b", name, text)
        if file == "lab.yaml":
            # The copy stands alone, so it gets its own copy of what the course's labs share.
            files |= {Path(one): (COURSE / one).read_bytes() for one in _SHARED.findall(text)}
            text = _SHARED.sub(r"\1", text)
            text = f"# yaml-language-server: $schema={SCHEMA_FILE}\n{text}"
        files[Path(file)] = text.encode()
    files[Path(SCHEMA_FILE)] = schema_text().encode()

    entries = sorted({path.parts[0] for path in files})
    if taken := [entry for entry in entries if (folder / entry).exists()]:
        raise PracticumError(f"{folder / taken[0]} already exists.", "Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
        for path, content in files.items():
            Path(draft, path).parent.mkdir(parents=True, exist_ok=True)
            Path(draft, path).write_bytes(content)
        for entry in entries:
            Path(draft, entry).rename(folder / entry)
