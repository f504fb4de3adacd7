"""Scenario files as people really write and save them."""

import json
import unicodedata

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from workspaces import LABS

from practicum import InvalidFile, PracticumError, load_scenario
from practicum.scenario.load import parse_scenario

SMALL = """\
schema_version: 1
scenario: {id: small, version: 1.0.0, title: Café, seed: 1, model_alias: mini,
  visibility: practice, initial_state: start}
defaults:
  timing: {ttft_ms: 0, tokens_per_second: 10, chunk_tokens: 1}
  context: {limit: 128, reserved_completion: 8, accounting: approximate, overflow_policy: reject}
responses:
  hello:
    content: It costs 5 €, d’accord?
    finish_reason: stop
states:
  start:
    allow_self_loop: true
    transitions:
      - id: greet
        priority: 2
        match: {contains_any: [hi]}
        response: hello
        next_state: done
      - {id: other, priority: 1, match: {fallback: true}, response: hello, next_state: start}
  done: {terminal: true}
"""


def edited(*pairs):
    text = SMALL
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def problems(text):
    with pytest.raises(InvalidFile) as caught:
        parse_scenario(text, "lab.yaml")
    return [str(problem) for problem in caught.value.problems]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_usual_encoding_gives_the_same_lab(tmp_path, encoding, newline):
    path = tmp_path / "LAB.YML"
    path.write_bytes(SMALL.replace("\n", newline).encode(encoding))
    assert load_scenario(path).digest == parse_scenario(SMALL, "lab.yaml").digest


def test_bytes_that_are_not_text_get_advice_on_saving(tmp_path):
    (tmp_path / "lab.yaml").write_bytes(b"\x81\x8d\x8f\x90\x9d" * 5)
    with pytest.raises(PracticumError, match="Save it as UTF-8"):
        load_scenario(tmp_path / "lab.yaml")


def test_json_gives_the_digest_of_the_same_yaml(tmp_path):
    text = edited("Café", "Café 🚲")
    (tmp_path / "lab.json").write_text(json.dumps(yaml.safe_load(text), indent="\t"))
    assert load_scenario(tmp_path / "lab.json").digest == parse_scenario(text, "lab.yaml").digest


def test_words_and_numbers_that_yaml_would_convert_are_text():
    text = SMALL.replace("[hi]", "[no, yes, 404, 1.10, null]").replace("hello", "no")
    scenario = parse_scenario(text.replace("done", "404"), "lab.yaml")
    greet = scenario.states["start"].transitions[0]
    assert tuple(map(str, greet.match.any_of)) == ("no", "yes", "404", "1.10", "null")
    assert greet.next_state == "404"


def test_anchors_and_merge_keys_work():
    text = edited(
        "  hello:\n", "  hello: &usual\n", "states:", "  bye: {<<: *usual, content: Bye}\nstates:"
    )
    spelt_out = edited("states:", "  bye: {content: Bye, finish_reason: stop}\nstates:")
    assert parse_scenario(text, "a.yaml").digest == parse_scenario(spelt_out, "b.yaml").digest


def test_every_error_is_reported_in_one_pass_with_its_line_and_a_fix():
    text = edited(
        "    finish_reason: stop\n", "    finish_reason: stop\n    content: again\n",
        "priority: 2", "priorty: 2",
        "next_state: done", "next_state: dome",
        "ttft_ms: 0", "ttft_ms: soon",
    )  # fmt: skip
    assert problems(text) == [
        "lab.yaml:5: Expected a number for 'ttft_ms'. Write digits with no quotes or unit, "
        "and a point for decimals.",
        "lab.yaml:11: The key 'content' is here and on line 9. Keep one of them.",
        "lab.yaml:17: Unknown key 'priorty' in an item of 'transitions'. Did you mean 'priority'?",
        "lab.yaml:20: There is no state named 'dome'. Did you mean 'done'?",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "file is empty"),
        ("# only a comment\n", "file is empty"),
        ("just words", "not a scenario"),
        (edited("It costs", "Note: it costs"), "9: This is not valid YAML"),
        (edited("It costs", "Note: it costs"), "colon needs straight quotes"),
        (edited("[hi]", "[re: hi]"), "colon"),
        (edited("title: Café", "title: Café, open late"), "comma needs straight quotes"),
        (edited("    allow_self", "\tallow_self"), "not tabs"),
        (edited("finish_reason: stop", "finish_reason: “stop”"), "curly quotes"),
        (edited("version: 1.0.0", "version: 1.0"), "like 1.0.0"),
        (edited("schema_version: 1", "schema_version: 3"), "Use one of: 1"),
        (edited("[hi]", "hi"), "Expected a list"),
        (edited("    allow_self_loop: true\n", ""), "allow_self_loop"),
        (edited("priority: 2", "priority: 1"), "priority '1' is also used on line 16"),
        (edited("id: other", "id: greet"), "also used on line 15"),
        (edited("{fallback: true}", "{exact: x}"), "0 fallbacks"),
        (edited("next_state: done", "next_state: start"), "Nothing leads to the state 'done'"),
        (edited("initial_state: start", "initial_state: Start"), "Did you mean 'start'"),
        (
            edited(
                "        response:", "        expect: {required_tool_names: [a]}\n        response:"
            ),
            "when_harness_unavailable",
        ),
        (
            SMALL + "test_suite: {lab_id: a, title: b, submission_artifacts: [Evaluation.md]}",
            "every ZIP",
        ),
        (SMALL + "test_suite: {lab_id: a, title: b, submission_artifacts: [a/../b]}", "'..' part"),
    ],
)
def test_the_message_names_the_cause(text, cause):
    assert cause in "\n".join(problems(text))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[hi]", "[“hi”]", 17, "curly quotes"),
        ("{contains_any: [hi]}", "{role: user}", 17, "can never match"),
        ("priority: 2", "priority: 0", 17, "fallback has a higher priority"),
        (
            "        response:",
            "        expect: {minimum_messages: 2}\n        response:",
            18,
            "no effect",
        ),
        ("reserved_completion: 8", "reserved_completion: 128", 6, "no room"),
    ],
)
def test_dead_content_loads_with_a_warning(old, new, line, cause):
    [warning] = parse_scenario(edited(old, new), "lab.yaml").warnings
    assert warning.line == line
    assert cause in warning.message


def test_aliases_and_nesting_without_bound_are_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    assert "Aliases expand past the limit" in problems("\n".join(["a0: &a0 [x]", *levels]))[0]
    assert "refers to nothing complete" in problems("a: &a [*a]")[0]
    assert "Nesting passes 64 levels" in problems("a: " + "[" * 200 + "]" * 200)[0]
    chain = [f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 2000)]
    assert "Nesting passes 64 levels" in problems("\n".join(["a0: &a0 [x]", *chain]))[0]


def test_too_many_values_or_repeats_are_refused(monkeypatch):
    steps = "- {user: a, reply: {text: b, repeat: 100}}\n" * 1001
    assert "add up to over 100,000" in problems(f"schema_version: 2\nsteps:\n{steps}")[0]
    monkeypatch.setattr("practicum.support.yaml_document.MAX_VALUES", 100)
    assert "passes 100 values" in problems(f"a: [{'1, ' * 100}]")[0]


def test_json_is_read_as_json():
    text = '{"schema_version": 2, "timeout": 3e1, "fallback": "Hi"}'
    assert parse_scenario(text, "lab.json").suite.timeout_seconds == 30
    with pytest.raises(InvalidFile, match="not valid JSON"):
        parse_scenario(text[:-1], "lab.json")


def test_a_no_break_space_that_spoils_the_syntax_is_named():
    assert "no-break space" in problems(edited("schema_version: 1", "schema_version:\xa01"))[0]


def test_the_sample_labs_and_built_in_scenarios_have_no_warnings():
    names = ["built-in:interaction-guide", "built-in:harness-demo", *LABS.glob("*/lab0*")]
    assert [load_scenario(name).warnings for name in names] == [()] * 7


def test_a_large_graph_loads():
    data = yaml.safe_load(SMALL)
    step = data["states"]["start"]["transitions"][1]
    data["states"] = {
        f"s{n}": {"transitions": [step | {"id": f"t{n}", "next_state": f"s{n + 1}"}]}
        for n in range(5000)
    } | {"s5000": {"terminal": True}}
    data["scenario"]["initial_state"] = "s0"
    assert len(parse_scenario(json.dumps(data), "lab.json").states) == 5001


SOURCES = [
    yaml.safe_load(path.read_text(encoding="utf-8"))
    for path in (
        *sorted(LABS.glob("*/lab0[234].yaml")),
        *sorted(LABS.parents[2].glob("src/practicum/authoring/*/**/lab.yaml")),
    )
]
ODD_VALUES = st.sampled_from(
    [
        None,
        "",
        "x",
        -1,
        1.5,
        10**400,
        True,
        [],
        [None],
        [[]],
        {},
        {"x": None},
        "{{ x",
        "{{ 1/0 }}",
        "start",
    ]
)


def places(node, path=()):
    inner = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, value in inner:
        yield (*path, key)
        yield from places(value, (*path, key))


@pytest.mark.parametrize("source", SOURCES, ids=range(len(SOURCES)))
@settings(max_examples=20)
@given(data=st.data())
def test_a_spoilt_value_loads_or_is_reported_with_a_line(source, data):
    spoilt = holder = json.loads(json.dumps(source))
    *way, last = data.draw(st.sampled_from(list(places(source))))
    for key in way:
        holder = holder[key]
    holder[last] = data.draw(ODD_VALUES)
    try:
        lines = [
            warning.line
            for warning in parse_scenario(json.dumps(spoilt, indent=1), "a.json").warnings
        ]
    except InvalidFile as error:
        lines = [problem.line for problem in error.problems]
    assert all(lines)


@given(
    st.integers(0, len(SMALL)), st.integers(0, 12), st.text(":-[]{}&*!|>'\"#,%@ \t\n<?", max_size=4)
)
def test_a_slip_of_the_keyboard_loads_or_is_reported(at, removed, typed):
    try:
        assert parse_scenario(SMALL[:at] + typed + SMALL[at + removed :], "lab.yaml").states
    except InvalidFile as error:
        assert str(error).startswith("lab.yaml:")  # noqa: PT017


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=30))
def test_a_title_in_any_script_survives_the_file(tmp_path, title):
    title = unicodedata.normalize("NFC", title)
    path = tmp_path / "lab.yaml"
    path.write_text(edited("Café", json.dumps(title, ensure_ascii=False)), encoding="utf-8")
    assert load_scenario(path).title == title
