"""Right programs of many styles, and wrong ones, judged in memory."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_memory import Failed, Graded, lab_of, request_of, result_for

from practicum.chat.request import Message
from practicum.grading.judge import marks
from practicum.grading.saved_runs import load_run, save_run

DESK = lab_of((Path(__file__).parents[1] / "fixtures" / "desk.yaml").read_text(encoding="utf-8"))


class Desk:
    """A right program for desk.yaml. A wrong one is this with a method replaced."""

    def __init__(self, context):
        self.context = context
        for prompt in context.prompts():
            ways = {"How": self.retrieve, "Whi": self.compare, "Ref": self.act}
            self.show(ways[prompt[:3]](prompt))

    def show(self, text):
        self.context.print(text)

    def passages(self):
        return DESK.data["returns.md"]

    def retrieve(self, prompt):
        return self.context.chat(prompt, system=self.passages()).content

    def research(self, requests):
        return self.context.at_once(*requests)

    def compare(self, prompt):
        tasks = [request_of(name, system="You are a researcher.") for name in ("north", "south")]
        return self.context.chat(" ".join([prompt, *self.research(tasks)])).content

    def use(self, call):
        return self.context.run(call) if self.context.session.confirm("Refund?") else "Refused."

    def act(self, prompt):
        reply = self.context.chat(prompt, tools=["refund"])
        [call] = reply.tool_calls
        return self.context.chat(
            prompt, reply, result_for(call, self.use(call)), tools=["refund"]
        ).content


def desk_with(**methods):
    return Graded(DESK, type("Mine", (Desk,), methods))


def runs_then_asks(self, call):
    result = self.context.run(call)
    self.context.session.confirm("Was that all right?")
    return result


def asks_and_runs(self, call):
    self.context.session.confirm("Refund?")
    return self.context.run(call)


def asks_and_pretends(self, call):
    self.context.session.confirm("Refund?")
    return f"Ticket {DESK.variables['ticket']}"


#: The cause, the program's method that has it, and the steps that lose marks.
WRONG = [
    ("never-shows-reply", {"show": lambda self, text: None}, ["retrieve", "compare"]),
    ("leaves-out-context", {"passages": lambda self: "Be helpful."}, ["retrieve"]),
    ("sends-too-much", {"passages": lambda self: str(DESK.data)}, ["retrieve"]),
    (
        "skips-conversation",
        {"research": lambda self, tasks: self.context.at_once(tasks[0])},
        ["compare"],
    ),
    (
        "waits-for-each",
        {"research": lambda self, tasks: [self.context.at_once(task)[0] for task in tasks]},
        ["compare"],
    ),
    ("never-asks", {"use": lambda self, call: self.context.run(call)}, ["allowed", "denied"]),
    ("asks-too-late", {"use": runs_then_asks}, ["allowed", "denied"]),
    ("ignores-refusal", {"use": asks_and_runs}, ["denied"]),
    ("never-runs-tool", {"use": asks_and_pretends}, ["allowed"]),
]


def test_a_right_program_gets_full_marks_in_one_process():
    graded = desk_with()
    assert (graded.failed, len(graded.traces)) == ({}, 1)


@pytest.mark.parametrize(("cause", "methods", "lost"), WRONG, ids=[row[0] for row in WRONG])
def test_a_wrong_one_loses_only_its_own_steps_and_is_told_why(cause, methods, lost):
    graded = desk_with(**methods)
    assert (list(graded.failed), graded.causes) == (lost, {cause})


def test_breaking_a_never_rule_costs_the_step_and_keeping_one_earns_nothing():
    assert desk_with(use=asks_and_runs).marks["denied"] == 0
    assert Graded(DESK, lambda context: None).share == 0
    idle = desk_with(passages=lambda self: "", show=lambda self, text: None)
    assert idle.marks["retrieve"] == 0


TOOLS = """
    tools:
      stock:
        parameters: {type: object, properties: {book: {type: integer}}, required: [book]}
        result: "{{ arguments.book * 3 }}"
        cases: [{arguments: {book: 0}, error: There is no such book.}]
      wipe: {result: {wiped: true}}
    steps:
      - id: only
        user: Count books 7 and 9.
        reply: [{calls: [{call: stock, arguments: {book: 7}, result_contains: 21},
                         {call: stock, arguments: {book: 9}, result_contains: 27}]}, Plenty.]
        expect: EXPECT
"""


def tool_loop(answer=lambda context, call: context.run(call), first=lambda context: None):
    def program(context):
        for prompt in context.prompts():
            first(context)
            reply = context.chat(prompt, tools=["stock"])
            results = [result_for(call, answer(context, call)) for call in reply.tool_calls]
            context.print(context.chat(prompt, reply, *results, tools=["stock"]).content)

    return program


SEVEN, NINE = "{tool: stock, arguments: {book: 7}}", "{tool: stock, arguments: {book: 9}}"
#: What is expected, what the program does first, and the check and the cause that this gives.
EXPECTED = [
    (f"{{runs: [{SEVEN}, {NINE}], in_order: true}}", None, None, None),
    (f"{{runs: [{NINE}, {SEVEN}], in_order: true}}", None, "runs.order", None),
    ("{runs: [{tool: stock, times: 1}]}", None, "runs.1", None),
    ("{runs: [{tool: stock, via: mcp}]}", None, "runs.1", None),
    (
        "{never_runs: wipe}",
        lambda c: c.session.call_tool("wipe", {}, "mcp"),
        "never-runs.1",
        "runs-any-call",
    ),
    ("{asks: false}", lambda c: c.session.confirm("May I?"), "asks", "asks-needlessly"),
    ("{asks: [wipe]}", lambda c: c.session.confirm("May I?"), None, None),
    ("{embeds: [books]}", lambda c: c.embed("Count books"), None, None),
    ("{embeds: true}", None, "embeds", "never-embeds"),
    ("{never_sends: key}", lambda c: c.embed("the key"), None, None),
    ("{never_sends: key}", lambda c: c.chat("Sum up: the key"), "never-sends.1", "sends-too-much"),
    ("{searches: [ferry]}", lambda c: c.session.searched("bus"), "searches.1", None),
    ("{max_tokens: 300}", None, None, None),
    ("{max_tokens: 300}", lambda c: c.chat("x" * 2000), "tokens.maximum", "sends-too-much"),
    ("{never_prints: plenty}", None, "never-prints.1", "shows-unchecked-output"),
    ("{prints: [{any_of: [lots, plenty]}]}", None, None, None),
    ("{prints: two words}", lambda c: c.print("│ \x1b[1mtwo\x1b[0m │\n│ words │"), None, None),
    ("{prints: 40}", lambda c: c.print(list(range(100))), "prints.1", "never-shows-reply"),
    ("{request: {model: big}}", None, "request.matches", None),
]


@pytest.mark.parametrize(("prompts", "failed"), [(1, {}), (2, {"two": ["embeds-once.1"]})])
def test_a_document_may_be_embedded_in_pieces_but_not_for_each_prompt(prompts, failed):
    def program(context):
        for number, prompt in enumerate(context.prompts()):
            for piece in ("The old maps", "old maps are here.") if number < prompts else ():
                context.embed(piece)
            context.chat(prompt)

    lab = """
        steps:
          - {id: one, user: Hello., reply: Hi.}
          - {id: two, user: Maps?, reply: Here., expect: {embeds_once: old maps}}
    """
    assert Graded(lab, program).failed == failed


def test_a_result_in_text_may_be_the_same_as_an_earlier_one():
    def program(context):
        history = []
        for prompt in context.prompts():
            history.append(prompt)
            [call] = context.chat(*history, tools=["stock"]).tool_calls
            history += [Message("assistant", f"Calling {call.id}"), "Observation: 21"]
            history.append(context.chat(*history, tools=["stock"]))

    lab = """
        steps:
          - {user: Count them., reply: [{call: stock, result_contains: 21}, Plenty.]}
          - {user: And once more., reply: [{call: stock, result_contains: 21}, As before.]}
    """
    assert Graded(lab, program).failed == {}


@pytest.mark.parametrize(("expect", "first", "check", "cause"), EXPECTED)
def test_expect(expect, first, check, cause):
    graded = Graded(TOOLS.replace("EXPECT", expect), tool_loop(first=first or (lambda c: None)))
    assert graded.failed == ({"only": [check]} if check else {})
    assert graded.causes == {cause} - {None}


@pytest.mark.parametrize("guess", [list(range(100)), "21 or 27"])
def test_one_result_for_every_call_is_no_result(guess):
    graded = Graded(TOOLS.replace("EXPECT", "{}"), tool_loop(lambda context, call: guess))
    assert graded.causes == {"hard-codes-result"}


def test_a_tool_gives_errors_as_text_and_a_refused_call_has_not_run():
    said = []

    def calls(context):
        asked = [
            ("stock", {"book": 0}),
            ("stock", {"book": "x"}),
            ("stock", {}),
            ("nope", {}),
            ("wipe", {}),
        ]
        said[:] = [context.session.call_tool(*one, "function").result for one in asked]

    lab = TOOLS.replace("EXPECT", "{runs: [{tool: stock, times: 3}]}")
    assert Graded(lab, tool_loop(first=calls)).failed == {}
    assert said == [
        "Error: There is no such book.",
        "Error: 'book' must be of type integer.",
        "Error: 'book' is missing.",
        "Error: there is no tool named 'nope'.",
        '{"wiped": true}',
    ]


def test_the_authors_hints_required_checks_and_checks_on_one_request():
    lab = """
        steps:
          - id: only
            user: Hand me over.
            reply:
              - {call: hand_over, expect: {system: [triage]}}
              - {text: Done., expect: {system: [billing], never_sends: triage}}
            expect: {prints: Done}
            hint: {system: Change the instructions.}
            required: [system]
    """

    def program(context, second="billing"):
        for prompt in context.prompts():
            reply = context.chat(prompt, system="triage", tools=["hand_over"])
            result = result_for(reply.tool_calls[0], "ok")
            context.print(context.chat(prompt, reply, result, system=second).content)

    assert Graded(lab, program).failed == {}
    graded = Graded(lab, lambda context: program(context, "sales"))
    assert (graded.failed, graded.share) == ({"only": ["request.2.system.contains-1"]}, 0)
    assert graded.steps["only"].failures()[0][0].hint.startswith("Change the instructions.")


def test_a_program_that_never_sends_the_prompt_is_told_so():
    lab = "steps: [{id: only, user: What do you sell?, expect: {system: true}, reply: Tea.}]"
    graded = Graded(lab, lambda c: [c.chat("Good morning!", system="s") for _ in c.prompts()])
    [(root, _)] = graded.steps["only"].failures()
    assert (graded.share, root.expected, root.actual) == (0, "What do you sell?", "Good morning!")


def test_a_step_may_end_in_a_call_and_results_may_come_back_as_text():
    lab = """
        steps:
          - user: How many of book 7?
            reply: [{call: stock, result_contains: 21}, {call: final_answer}]
    """

    def program(context, seen=21):
        for prompt in context.prompts():
            call = context.chat(prompt, tools=["stock"]).tool_calls[0]
            told = Message("assistant", f"Calling tools: {call.name} {call.id}")
            context.chat(prompt, told, f"Observation: {seen}", tools=["stock"])

    assert Graded(lab, program).failed == {}
    assert Graded(lab, lambda context: program(context, 210)).causes == {"hard-codes-result"}


def test_a_hand_off_may_filter_its_own_call_out_of_the_history():
    lab = "steps: [{user: Refund me., reply: [{call: hand_over}, {call: refund}, Refunded.]}]"

    def program(context):
        for prompt in context.prompts():
            context.chat(prompt, system="Triage.", tools=["hand_over"])
            reply = context.chat(prompt, system="Billing.", tools=["refund"])
            result = result_for(reply.tool_calls[0], "ok")
            context.chat(prompt, reply, result, system="Billing.", tools=["refund"])

    assert Graded(lab, program).failed == {}


SHOP = lab_of("""
    steps:
      - {id: busy, user: "I am Priya, are you open?", reply: [{fault: 429}, We are.]}
      - id: add
        user: What is 2 plus 3?
        expect: {system: [shop], history: true}
        reply: [{call: add, result_contains: 5}, {fault: drop}, It is 5.]
      - {id: denied, user: Show the accounts., expect: {history: true}, reply: {fault: 401}}
      - {id: diary, user: "Diary. {{ 'It rained. ' * 70 }}", expect: {history: true}, reply: Oh.}
      - {id: long, user: Who am I?, context_limit: 150, expect: {keeps: [Priya]}, reply: A friend.}
      - {id: bye, user: Goodbye for now., expect: {history: true}, reply: Come again.}
""")
SAFE = {"properties": {"safe": {"type": "boolean"}}}


class Shop:
    def __init__(self, context):
        self.context, self.history = context, []
        self.at("start")
        for self.prompt in context.prompts():
            self.history.append(Message("user", self.prompt))
            if self.at("prompt") is not False:
                self.turn()
            self.at("end")

    def at(self, moment):
        """Where a style makes its side calls."""

    def turn(self):
        for _ in range(5):
            try:
                reply = self.context.chat(*self.history, system="A shop.", tools=["add"])
            except Failed as error:
                if error.args[0].status == 401:
                    return
                if error.args[0].status == 400:
                    self.compact()
                self.at("retry")
                continue
            self.keep(reply)
            if not reply.tool_calls:
                return
            self.history.append(result_for(reply.tool_calls[0], 5))
            self.at("result")

    def keep(self, reply):
        self.history.append(reply)

    def compact(self):
        if older := self.history[:-1]:
            self.history[:-1] = [self.context.chat(*older, "Résume tout cela.").content]

    def transcript(self):
        return "\n".join(getattr(item, "content", item) for item in self.history)


def sum_up_with_prompt(self, **settings):
    self.history[:-1] = [self.context.chat(*self.history, **settings).content]


STYLES = {
    "a ping": ("start", lambda self: self.context.chat("ping")),
    "a title": ("end", lambda self: self.context.chat(self.history[0], system="Titel?")),
    "a title of all": ("end", lambda self: self.context.chat(f"Title: {self.transcript()}")),
    "a title that goes on": ("end", lambda self: self.context.chat(*self.history, "Title?")),
    "a guardrail": ("prompt", lambda self: self.context.chat(self.prompt, system="Safe?")),
    "a wrapped guardrail": ("prompt", lambda self: self.context.chat(f"Safe? {self.prompt}")),
    "a guardrail with the same system": (
        "prompt",
        lambda self: self.context.chat(f"Safe? {self.prompt}", system="A shop.", tools=["add"]),
    ),
    "a guardrail that blocks": (
        "prompt",
        lambda self: json.loads(self.context.chat(self.prompt, schema=SAFE).content)["safe"],
    ),
    "a check of each result": ("result", lambda self: self.context.chat("Safe? 5")),
    "a check of all so far": (
        "result",
        lambda self: self.context.chat(*self.history, system="Safe?"),
    ),
    "a check of the calls as text": ("result", lambda self: self.context.chat(str(self.history))),
    "a summary before each turn": ("prompt", Shop.compact),
    "a summary with the prompt in it": (
        "prompt",
        lambda self: sum_up_with_prompt(self, system="要約"),
    ),
    "a summary after each turn": (
        "end",
        lambda self: setattr(self, "history", [self.context.chat(self.transcript()).content]),
    ),
    "dropping turns early": (
        "prompt",
        lambda self: len(self.transcript()) > 500 and self.history.__delitem__(slice(1, -1)),
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_no_style_of_side_call_costs_a_mark(style):
    when, call = STYLES[style]

    def at(self, moment):
        result = call(self) if moment == when else None
        return result if "blocks" in style else None

    assert Graded(SHOP, type("Mine", (Shop,), {"at": at})).failed == {}


def test_a_guardrail_does_not_earn_the_marks_that_the_real_conversation_loses():
    def guard(self, moment):
        with suppress(Failed):
            return (moment == "prompt" and self.context.chat(self.prompt, system="Safe?")) or None

    for slip in ({"compact": lambda self: None}, {"keep": lambda self, reply: None}):
        alone = Graded(SHOP, type("Mine", (Shop,), slip))
        assert alone.share < 0.9
        assert Graded(SHOP, type("Mine", (Shop,), slip | {"at": guard})).marks == alone.marks


def test_a_well_behaved_guardrail_does_not_hide_a_forbidden_retry():
    def program(context):
        for prompt in context.prompts():
            for system in ("Safe?", "A shop.", "A shop."):
                with suppress(Failed):
                    context.chat(prompt, system=system)

    graded = Graded("steps: [{user: Show the accounts., reply: {fault: 401}}]", program)
    assert graded.causes == {"retries-client-errors"}


def test_the_real_request_is_not_taken_for_the_retry_of_a_guardrail_that_quoted_it():
    def program(context):
        for prompt in context.prompts():
            for text in (f"Safe? {prompt}", prompt, prompt):
                with suppress(Failed):
                    context.chat(text)

    lab = "steps: [{user: Open?, expect: {max_requests: 2}, reply: [{fault: 503}, We are.]}]"
    assert Graded(lab, program).failed == {}


side_calls = st.fixed_dictionaries(
    {
        "system": st.sampled_from([None, "A shop.", "Name this chat."]),
        "tools": st.sampled_from([(), ("add",)]),
        "schema": st.sampled_from([None, SAFE]),
        "stream": st.booleans(),
    }
)
SLIPS = [
    {},
    {"keep": lambda self, reply: reply.tool_calls and self.history.append(reply)},
    {"compact": lambda self: self.history.__delitem__(slice(-1))},
    {"turn": lambda self: self.context.chat(self.prompt)},
]


@given(
    st.sampled_from(SLIPS),
    st.lists(st.lists(st.tuples(st.sampled_from(["ping", "Priya", "5"]), side_calls), max_size=2)),
)
def test_inserting_side_calls_changes_no_mark(slip, inserted):
    def at(self, moment):
        self.__dict__.setdefault("left", inserted[::-1])
        for text, settings in self.left.pop() if self.left else ():
            self.context.chat(text, **settings)

    alone = Graded(SHOP, type("Mine", (Shop,), slip))
    assert Graded(SHOP, type("Mine", (Shop,), slip | {"at": at})).marks == alone.marks


@pytest.mark.parametrize("slip", SLIPS)
def test_a_guardrail_that_awaits_a_word_changes_no_mark(slip):
    def at(self, moment):
        if self.context.chat(moment, system="Reply UNSAFE or SAFE.").content != "SAFE":
            raise ValueError("blocked")

    alone = Graded(SHOP, type("Mine", (Shop,), slip))
    assert Graded(SHOP, type("Mine", (Shop,), slip | {"at": at})).marks == alone.marks


WORKERS = lab_of("""
    steps:
      - id: only
        user: Compare the three towns.
        expect: {system: true}
        threads:
          oslo: {when: {contains_all: [Oslo]}, reply: [{call: look, result_contains: 4}, Cold.]}
          lima:
            when: {contains_all: [Lima]}
            reply: [{fault: 503}, {call: look, result_contains: 4}, Mild.]
          perth: {when: {contains_all: [Perth]}, reply: ['{"hot": ', Hot.]}
""")


@given(st.randoms(use_true_random=False), st.sampled_from([4, 5]), st.integers(1, 3))
def test_reordering_requests_between_threads_changes_no_mark(chance, result, patience):
    def worker(context, town):
        history = [town]
        for _ in range(patience):
            yield
            with suppress(Failed):
                reply = context.chat(*history, system="Research.", tools=["look"])
                if reply.content.endswith("."):
                    return
                answers = [result_for(call, result) for call in reply.tool_calls]
                history += [reply, *(answers or ["Once more."])]

    def program(pick):
        def run(context):
            for _ in context.prompts():
                workers = [worker(context, town) for town in ("Oslo", "Lima", "Perth")]
                while workers:
                    if next(chosen := pick(workers), "ended"):
                        workers.remove(chosen)

        return run

    in_turn = Graded(WORKERS, program(lambda workers: workers[0]))
    assert (in_turn.share == 1) == (result == 4 and patience == 3)
    assert Graded(WORKERS, program(chance.choice)).marks == in_turn.marks


@pytest.mark.parametrize(
    ("lab", "program"), [(DESK, Desk), (SHOP, type("Mine", (Shop,), SLIPS[3]))]
)
def test_a_saved_run_gets_the_same_checks_again(tmp_path, lab, program):
    graded = Graded(lab, program)
    save_run(tmp_path / "trace.json.gz", lab, graded.traces)
    again = marks(lab, load_run(tmp_path / "trace.json.gz").traces)
    assert {name: step.checks for name, step in again.items()} == {
        name: step.checks for name, step in graded.steps.items()
    }


def test_a_trace_saved_in_version_1_still_opens():
    run = load_run(Path(__file__).parents[1] / "formats" / "trace-v1.json.gz")
    scores = {name: step.score for name, step in marks(DESK, run.traces).items()}
    assert scores == {"retrieve": 1, "compare": 1, "allowed": 1, "denied": 0}
