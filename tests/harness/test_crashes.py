"""What a crash is told from, with the program run in this process."""

import pytest

from practicum.grading.checks.slips import IN_A_CRASH
from practicum.harness.slips import slip_in
from practicum.harness.tracebacks import describe_error

ASYNC = "async def ask(): pass\nreply = ask()\nreply.close()\n"
CRASHES = [
    ("json.loads('[DONE]')", "parses-done"),
    ("json.loads(b'\\n')", "parses-nothing"),
    ("json.loads('data: {}')", "parses-event"),
    ("json.loads(str({'a': 1}))", "parses-repr"),
    ("json.loads('Sure! {}')", "parses-words"),
    ("line = b'data'\nline.startswith('data')", "bytes"),
    ("call = {'arguments': '{}'}\ncall['arguments']['title']", "text-with-key"),
    ("reply = {'choices': []}\nreply['choices']['message']", "list-with-key"),
    ("reply = {'content': ''}\nreply.content", "dict-with-dot"),
    ("reply = {}\nreply['tool_calls']", "no-calls"),
    ("reply = 1j\nreply['real']", "object-with-brackets"),
    ("reply = None\nreply['content']", "none"),
    (ASYNC + "reply['content']", "not-awaited"),
    (ASYNC + "json.dumps([reply])", "not-awaited"),
    ("json.dumps([print])", "not-called"),
    ("json.dumps({1})", "not-json"),
    ("context.tools", "context-outside"),
    ("from google.colab import drive", "colab"),
    ("import google.nothing", ""),
    ("[1] + 'a'", ""),
]


def crash(folder, code):
    (path := folder / "mine.py").write_text(f"import json\n{code}\n")
    with pytest.raises(Exception) as raised:  # noqa: PT011
        exec(compile(path.read_text(), path, "exec"), {})
    return raised.value


@pytest.mark.parametrize(("code", "slip"), CRASHES)
def test_a_slip_is_told_from_the_values(tmp_path, code, slip):
    assert slip_in(crash(tmp_path, code)) == slip


def test_each_has_advice():
    assert {slip for _, slip in CRASHES} - {""} == IN_A_CRASH.keys()


def test_the_values_on_the_line_are_shown_but_no_secret_and_no_object(tmp_path):
    code = (
        "class Loud:\n    def __repr__(self): raise SystemExit\n"
        "api_key, loud, text, chunk = 'hunter2', Loud(), 'a' * 999, {'delta': {'role': 1}}\n"
        "print(api_key, loud, text, chunk['delta']['content'])"
    )
    shown = describe_error(crash(tmp_path, code), str(tmp_path))
    assert shown.splitlines()[-4:] == [
        "The values on your last line above:",
        f"  text is the text '{'a' * 79}...",
        "  chunk is a dict with the keys 'delta'",
        "  chunk['delta'] is a dict with the keys 'role'",
    ]
