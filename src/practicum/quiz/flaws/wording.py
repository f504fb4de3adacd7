"""Classic flaws in one question's wording. Most let a student find the key without knowing it."""

import re
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction

from practicum.quiz.flaws.findings import Flaw, Priority, listed
from practicum.quiz.flaws.kinds import kind_flaws
from practicum.quiz.flaws.words import asking_sentence, meaningful
from practicum.quiz.questions.model import Kind, Question
from practicum.quiz.questions.text import (
    appearance,
    has_figure,
    has_unknown_picture,
    without_images,
)

_CATCH_ALL = re.compile(
    r"(all|none|both|neither|any) (?:of )?(?:the )?(?:above|below|these|those|them"
    r"|(?:other |previous )?(?:options|answers|choices))"
    r"(?: (?:options|answers|choices|above|are|is|correct|true))*\.?",
    re.IGNORECASE,
)
_BY_POSITION = re.compile(
    r"(both |options |answers )\(?[a-e]\)?(, \(?[a-e]\)?)* (and|&) \(?[a-e]\)?( only)?\.?", re.I
)
_ABSOLUTE = re.compile(
    r"\b(?<!almost )(?<!not )(always|never|completely|entirely|absolutely|totally|impossible"
    r"|invariably|without exception|all|only|every|none|everyone|nobody|no one|nothing)\b",
    re.IGNORECASE,
)
_EVERYDAY_ABSOLUTES = {"all", "only", "every", "none", "everyone", "nobody", "no one", "nothing"}
_BEFORE_THE_GAP = re.compile(r"\b(an?|are|are called|are known as)(?: ?_{2,}|[ :.…]{0,4}$)")
_VOWEL_SOUND = re.compile(
    r"(?!uni[^nm]|u[^aeiounp][aeiou]|eu|ew|on(c?e)\b)[aeiou]|h(our|onest|ono|eir)"
)
_NEGATIVE = re.compile(
    r"(?<![*_\"“'‘\w])(?<!at )(not(?! only)|except|least(?! (common|squares))|never|cannot"
    r"|[a-z]+n['’]t|(?:(?<=is )|(?<=are ))(?:false|incorrect|untrue))(?![*_\w])"
)
_SELECTS = re.compile(
    r"\b(which|select|choose|identify|(all|each) of)\b|^(what|who) (is|are|was|were) ",
    re.IGNORECASE,
)
_SUBORDINATE = re.compile(r"\b(why|because|if|when|that|who|although|but)\b")
_ABOUT_FORM = re.compile(
    r"capitali[sz]|capital letter|(upper|lower).?case|punctuat|written|simpl(est|if)|lowest terms"
    r"|significant|decimal|output|print|equivalent|equal",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?(\d{1,12}(\.\d{1,12})?|\.\d{1,12}|\d{1,6}/[1-9]\d{0,5})")


def wording_flaws(question: Question) -> list[Flaw]:
    rules = _RULES if question.has_one_key else _RULES_FOR_ANY_KEYS
    if question.kind not in (Kind.CHOICE, Kind.MULTI_SELECT):
        blanks = [part for part in question.parts if question.kind is Kind.BLANKS]
        found = (_duplicate_options(part) for part in blanks if not part.is_typed)
        return [*list(filter(None, found))[:1], *kind_flaws(question)]
    return [*(flaw for rule in rules if (flaw := rule(question))), *kind_flaws(question)]


def _distractors(question: Question) -> dict[str, str]:
    options = zip(question.letters, question.options, strict=True)
    return {letter: without_images(text) for letter, text in options if letter != question.key}


def _key_text(question: Question) -> str:
    return without_images(question.options[question.key_index])


def _duplicate_options(question: Question) -> Flaw | None:
    """Only options that look exactly alike are sure to be a fault: 1 and 1.0 may be the point."""
    if len(set(map(_meaning, question.options))) == len(question.options):
        return None
    credits = dict(zip(question.letters, question.option_credits, strict=True))
    if twins := _twins(question, appearance):
        splits_key = len({credits[letter] > 0 for letter in twins}) > 1
        return Flaw(
            "duplicate-options",
            Priority.HIGH if splits_key else Priority.MEDIUM,
            f"Options {listed(twins)} say the same{', and only one earns the mark' * splits_key}.",
            "Replace one with a different wrong answer, or remove it.",
        )
    if not (twins := _twins(question, _meaning)) or _ABOUT_FORM.search(question.text):
        return None
    if has_figure(question.text):
        return None
    return Flaw(
        "duplicate-options",
        Priority.MEDIUM,
        f"Options {listed(twins)} differ only in how they are written.",
        "Unless that is what you test, replace one with a different wrong answer.",
    )


def _twins(question: Question, reading: Callable[[str], object]) -> list[str]:
    """The letters of options that read alike. A set that holds a key comes first."""
    alike: dict[object, list[str]] = defaultdict(list)
    for letter, option in zip(question.letters, question.options, strict=True):
        alike[reading(option)].append(letter)
    keys = {question.letters[at] for at in question.right_options}
    found = [
        letters
        for letters in alike.values()
        if letters[1:]
        and not has_unknown_picture(question.options[question.letters.index(letters[0])])
    ]
    return min(found, key=keys.isdisjoint, default=[])


def _meaning(option: str) -> object:
    if (shape := appearance(option)) != option or "\n" in option:
        return shape
    if _NUMBER.fullmatch(option):
        return Fraction(option)
    # In a short option or in code, case is meaning: Co and CO.
    is_exact = len(option) <= 4 or not option.replace(" ", "").rstrip(".").isalpha()
    return option if is_exact else " ".join(option.casefold().rstrip(".").split())


def _longest_key(question: Question) -> Flaw | None:
    key, runner_up = len(_key_text(question)), max(map(len, _distractors(question).values()))
    if not runner_up or key < max(1.5 * runner_up, runner_up + 15):
        return None
    return Flaw(
        "longest-key",
        Priority.MEDIUM,
        f"The key, {question.key}, is {key / runner_up:.1f} times as long as any other option.",
        "Trim the key, or give the wrong options as much detail.",
    )


def _catch_all(question: Question) -> Flaw | None:
    if not (found := next(filter(None, map(_CATCH_ALL.fullmatch, question.options)), None)):
        return None
    why = (
        "can be right without the student knowing what is"
        if found[1].lower() in ("none", "neither")
        else "can be settled by knowing only some of the options"
    )
    return Flaw(
        "all-or-none",
        Priority.MEDIUM,
        f"'{found[0]}' {why}.",
        "Replace it with a specific answer, or drop it: three good options are enough.",
    )


def _absolutes(question: Question) -> Flaw | None:
    distractors = _distractors(question)
    if [text.casefold() for text in distractors.values()] == ["true"]:
        message = _absolute_statement(question.text)
    else:
        message = _absolute_options(distractors, _key_text(question))
    fix = "Students learn that absolutes are usually false. Soften the wording."
    return Flaw("absolute-terms", Priority.LOW, message, fix) if message else None


def _absolute_statement(stem: str) -> str:
    words = [word for word in _ABSOLUTE.findall(stem) if word.lower() not in _EVERYDAY_ABSOLUTES]
    return f"'{words[0]}' hints that the statement is false." if words else ""


def _absolute_options(distractors: dict[str, str], key: str) -> str:
    found = {
        letter: word[0].lower()
        for letter, text in distractors.items()
        if " " in text and not _CATCH_ALL.fullmatch(text) and (word := _ABSOLUTE.search(text))
    }
    # Words such as "all" are too ordinary to be a cue unless they mark several options.
    is_cue = len(found) > 1 or set(found.values()) - _EVERYDAY_ABSOLUTES
    if not is_cue or _ABSOLUTE.search(key):
        return ""
    words = [f"'{word}' in {letter}" for letter, word in found.items()]
    return f"Only wrong options are absolute: {listed(words)}."


def _grammar_cue(question: Question) -> Flaw | None:
    if not (lead := _BEFORE_THE_GAP.search(question.text)):
        return None
    word, key, distractors = lead[1], _key_text(question), _distractors(question)
    if word in ("a", "an"):
        misfits = [
            letter for letter, text in distractors.items() if _article(text) not in (word, "")
        ]
        is_cue, fix = _article(key) == word, "Write 'a(n)', or move the article into each option."
    else:
        misfits = [
            at for at, text in distractors.items() if re.fullmatch(r"(?i)an? \w+|\w+[^s\W]", text)
        ]
        is_cue = len(misfits) == len(distractors) and bool(re.fullmatch(r"[a-zA-Z]+[^su]s", key))
        fix = "Make every option plural."
    if not (is_cue and misfits):
        return None
    message = f"'{word}' before the gap fits the key but not {listed(misfits, 'or')}."
    return Flaw("grammar-cue", Priority.MEDIUM, message, fix)


def _article(text: str) -> str:
    """Empty for numbers and initials, whose sound the spelling does not give."""
    if not re.match(r"[A-Za-z][a-z]", text):
        return ""
    return "an" if _VOWEL_SOUND.match(text.lower()) else "a"


def _echo(question: Question) -> Flaw | None:
    asked = meaningful(asking_sentence(question.text))
    key = meaningful(_key_text(question))
    echoed = [word for root, word in key.items() if root in asked and len(word) > 4]
    if not echoed or len(question.options) < 3:
        return None
    others = [asked.keys() & meaningful(text).keys() for text in _distractors(question).values()]
    shared_by_all = set.intersection(*others)
    echoed = [key[root] for root in key if key[root] in echoed and root not in shared_by_all]
    if not echoed or any(echoes - shared_by_all for echoes in others):
        return None
    return Flaw(
        "stem-echo",
        Priority.LOW,
        f"Only the key repeats {listed([repr(word) for word in echoed[:3]])} from the question.",
        "Use another word in the key, or work it into a wrong option too.",
    )


def _negative(question: Question) -> Flaw | None:
    if not _NEGATIVE.search(question.text) or question.options[0].casefold() in ("true", "false"):
        return None
    sentence = asking_sentence(question.text)
    if not (found := _NEGATIVE.search(sentence)):
        return None
    selects = _SELECTS.search(sentence[: found.start()])
    # In "Which law applies when X is not Y?" the negative does not turn the choice round.
    turns_the_choice = selects and not _SUBORDINATE.search(sentence[selects.end() : found.start()])
    if found[0] != "except" and not turns_the_choice:
        return None
    return Flaw(
        "unmarked-negative",
        Priority.MEDIUM,
        f"'{found[0]}' turns the question round, and is easy to miss.",
        f"Ask it positively, or write {found[0].upper()} in capitals.",
    )


def _shuffled_reference(question: Question) -> Flaw | None:
    found = next(filter(None, map(_BY_POSITION.fullmatch, question.options)), None)
    if not (found and question.is_shuffled):
        return None
    return Flaw(
        "shuffled-reference",
        Priority.MEDIUM,
        f"'{found[0]}' names other options by their place, but the options are shuffled.",
        "Turn shuffling off for this question, or spell the options out.",
    )


_RULES_FOR_ANY_KEYS = (_duplicate_options, _negative, _catch_all, _shuffled_reference)
_RULES = (
    _duplicate_options,
    _longest_key,
    _grammar_cue,
    _negative,
    _catch_all,
    _absolutes,
    _echo,
    _shuffled_reference,
)
