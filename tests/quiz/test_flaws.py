import pytest

from practicum.quiz.flaws import Priority, check_quiz
from practicum.quiz.questions.make import make_question
from practicum.quiz.questions.model import Quiz

METALS = ["Iron", "Zinc", "Lead"]


def check(*questions, grade=None):
    return check_quiz(Quiz("T", tuple(make_question(*parts) for parts in questions)), grade)


def rules(checked):
    return [finding.rule for finding in checked.findings]


@pytest.mark.parametrize(
    ("rule", "text", "options"),
    [
        (
            "longest-key",
            "Why do we sweat?",
            ["To cool the body as water leaves the skin", "To grow", "To rest"],
        ),
        ("all-or-none", "Which is a gas?", ["Neon", "Iron", "None of the above."]),
        ("all-or-none", "Which is a metal?", ["All of these", "Iron", "Zinc"]),
        ("absolute-terms", "How do owls hunt?", ["Mostly at night", "Always in pairs", "By smell"]),
        ("absolute-terms", "Birds always fly.", ["False", "True"]),
        ("grammar-cue", "A mammal with a trunk is an", ["elephant", "tiger", "horse"]),
        ("grammar-cue", "A ring is a ____ shape.", ["uniform", "oval", "angular"]),
        ("grammar-cue", "Baby cats are called", ["kittens", "puppy", "a calf"]),
        (
            "stem-echo",
            "What does a condenser do?",
            ["Condenses steam", "Heats water", "Stores coal"],
        ),
        ("duplicate-options", "Where is the Louvre?", ["Paris", "Rome", "paris."]),
        ("duplicate-options", "What is 2 out of 4?", ["0.5", "1/2", "2"]),
        ("unmarked-negative", "Which of these is not a metal?", ["Neon", "Iron", "Zinc"]),
        ("unmarked-negative", "These are gases, except", ["Iron", "Neon", "Argon"]),
    ],
)
def test_each_flaw_is_found_and_says_how_to_fix_it(rule, text, options):
    (checked,) = check((text, options, "A")).questions
    assert rules(checked) == [rule]
    assert checked.findings[0].fix


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Which of these is NOT a gas?", ["Iron", "Neon", "Argon"]),
        ("Which of these is *not* a gas?", ["Iron", "Neon", "Argon"]),
        ("Gold does not rust. Which metal does?", METALS),
        ("Which metal is used when gold is not at hand?", METALS),
        ("Which has at least 26 protons?", METALS),
        ("What is the least common multiple of 2 and 3?", ["6", "5", "12"]),
        ("What is the symbol for cobalt?", ["Co", "CO", "Cb"]),
        ("Which is in simplest form?", ["1/2", "2/4", "3/6"]),
        ("Sixty minutes make an", ["hour", "age", "era"]),
        ("What does a condenser do?", ["Condenses steam", "Condenses air", "Stores coal"]),
        ("Which flag is it?", ["[IMAGE]", "[IMAGE]"]),
        ("Who may vote?", ["Adult citizens", "All residents", "Land owners"]),
    ],
)
def test_look_alikes_are_left_alone(text, options):
    assert rules(check((text, options, "A")).questions[0]) == []


def test_near_duplicates_but_not_variations():
    checked = check(
        ("Which metal rusts quickly in damp air?", METALS, "Iron"),
        ("In damp air, what metal rusts most quickly?", ["Tin", "Iron"], "Iron"),
        ("Which metal rusts quickly in damp air?", METALS, "Zinc"),
        ("Which metal shields people from radiation?", METALS, "Lead"),
        ("Add the two whole numbers 2 and 6 and write down the exact total.", ["8", "9"], "A"),
        ("Add the two whole numbers 3 and 5 and write down the exact total.", ["8", "9"], "A"),
    ).questions
    priorities = {
        q.number: [finding.priority for finding in q.findings] for q in checked if q.findings
    }
    assert priorities == {2: [Priority.MEDIUM], 3: [Priority.HIGH]}


@pytest.mark.parametrize(
    ("keys", "expected"), [("CCCCCCCCAB", ["key-position"]), ("ABCCABCACB", []), ("CC", [])]
)
def test_key_position(keys, expected):
    assert rules(check(*((f"Number {n}?", METALS, key) for n, key in enumerate(keys)))) == expected


def test_a_habit_of_long_keys():
    orders = [["Copper", "Tin", "Zinc"], ["Tin", "Copper", "Zinc"], ["Tin", "Zinc", "Copper"]]
    found = check(*((f"Number {n}?", orders[n % 3], "Copper") for n in range(9)))
    assert rules(found) == ["longest-key-habit"]


def test_reading_is_judged_only_against_a_grade():
    hard = (
        "Notwithstanding considerable ambiguity, ascertain the predominant constituent whereby "
        "metallurgists substantiate the durability of contemporary infrastructure.",
        METALS,
        "A",
    )
    easy = ("What do cows drink?", ["Water", "Milk", "Tea"], "A")
    assert [rules(q) for q in check(hard, easy, grade=4).questions] == [
        ["reading-level", "vocabulary"],
        [],
    ]
    assert rules(check(hard).questions[0]) == []
