"""A program that runs away is stopped, and a saved run is judged only by a lab that it fits."""

import gzip
from itertools import count

import pytest
from in_memory import Graded, lab_of

from practicum.grading.judge import marks
from practicum.grading.saved_runs import check_fits, load_run, save_run
from practicum.support.errors import PracticumError

SHOP = """
    tools: {stock: {result: "{{ 12 / arguments.shelves }}"}}
    steps: [{id: open, user: Are you open, reply: We are.}]
"""
RUNAWAYS = {
    "read the same prompt": lambda context: context.session.is_complete(),
    "sent 501 requests": lambda context: context.chat("ping"),
    "called the lab's services": lambda context: context.embed("a text"),
}


@pytest.mark.parametrize("reason", RUNAWAYS)
def test_a_runaway_is_stopped_and_told_why(reason):
    def program(context):
        next(context.prompts())
        for _ in count():
            RUNAWAYS[reason](context)

    graded = Graded(SHOP, program)
    assert graded.share == 0
    assert reason in graded.traces[0].ending.message


@pytest.mark.parametrize(
    ("shelves", "result", "failed"), [(4, "3", False), (0, "no result", True), ("x", "no", True)]
)
def test_a_tool_that_cannot_work_out_its_result_gives_an_error(shelves, result, failed):
    calls = []

    def program(context):
        calls.append(context.session.call_tool("stock", {"shelves": shelves}, "function"))

    Graded(SHOP, program)
    assert (result in calls[0].result, calls[0].failed) == (True, failed)


@pytest.fixture
def saved(tmp_path):
    graded = Graded(SHOP, lambda context: [context.chat(prompt) for prompt in context.prompts()])
    save_run(path := tmp_path / "trace.json.gz", graded.scenario, graded.traces)
    return path


def test_a_saved_run_gets_the_same_mark(saved):
    assert marks(lab_of(SHOP), load_run(saved).traces)["open"].score == 1


def test_a_saved_run_holds_no_key(tmp_path):
    key = "sk-abcdefghijklmnop1234"
    graded = Graded(SHOP, lambda c: [c.chat(prompt, system=f"Use {key}") for prompt in c.prompts()])
    save_run(path := tmp_path / "trace.json.gz", graded.scenario, graded.traces)
    assert load_run(path).traces[0].exchanges[0].request.system == "Use [REDACTED]"
    assert key.encode() not in gzip.decompress(path.read_bytes())


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        gzip.decompress,
        lambda data: gzip.compress(b"[]"),
        lambda data: gzip.compress(gzip.decompress(data).replace(b'version": 1', b'version": 9')),
    ],
)
def test_a_damaged_run_is_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(PracticumError, match="cannot be read as a saved run"):
        load_run(saved)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("id: open", "id: shut", "has a step 'open'"),
        ("reply:", "expect: {artifacts: [{path: a.txt}]}, reply:", "did not keep a.txt"),
    ],
)
def test_a_lab_that_needs_more_than_the_run_shows_is_refused(saved, old, new, said):
    with pytest.raises(PracticumError, match=said):
        check_fits(load_run(saved), lab_of(SHOP.replace(old, new)))
