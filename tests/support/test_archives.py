import io
import struct
import zipfile

import pytest

from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError


def zipped(members, method=zipfile.ZIP_DEFLATED):
    target = io.BytesIO()
    with zipfile.ZipFile(target, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return target.getvalue()


def with_directory_field(data, offset, layout, value):
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def read_all(data):
    with open_zip(io.BytesIO(data), "in.zip", max_members=2, max_bytes=1000) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_reads_members():
    assert read_all(zipped({"a": "one", "b/c": ""})) == {"a": b"one", "b/c": b""}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"plain text", "not a ZIP"),
        (zipped({"a": "one"})[:-10], "damaged"),
        (zipped(dict.fromkeys("abc", "")), "holds 3 files"),
        (zipped({"a": "x" * 1001}), "expands to"),
        (zipped({"a": "x"}, zipfile.ZIP_BZIP2), "compression"),
        (with_directory_field(zipped({"a": "x"}), 8, "<H", 1), "encrypted"),
        (with_directory_field(zipped({"a": "x" * 100_000}), 24, "<I", 10), "damaged"),
    ],
    ids=["text", "cut", "many", "large", "bzip2", "encrypted", "false size"],
)
def test_refuses_with_the_cause(data, cause):
    with pytest.raises(PracticumError, match=f"in.zip .*{cause}"):
        read_all(data)
