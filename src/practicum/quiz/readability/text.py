"""Splitting text into sentences and words."""
# ruff: noqa: SIM905

import re
import unicodedata
from typing import NamedTuple

from practicum.quiz.questions.model import InvalidValue, Question
from practicum.quiz.questions.options import strip_labels

MAX_CHARACTERS = 5_000_000

FUNCTION_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can
    could did do does down each for from had has have he her here him his how i if in into is it
    its just may me might more most much must my no nor not of off on one only or other our out
    over she should so some such than that the their them then there these they this those to too
    up us very was we were what when where which while who whom whose why will with would you
    your""".split()
)
_TITLES = frozenset("mr mrs ms dr prof st mt gen sen rev gov capt lt col vs e.g i.e cf v".split())
_BEFORE_NUMBERS = frozenset("no fig p pp vol ch jan feb aug sept oct nov dec approx c ca".split())

WORD = re.compile(
    r"""(?:https?://|www\.)\S*[\w/]
      | (?:[A-Za-z]\.){2,}
      | [$£€]?(?:[0-9]+|(?<![\w.])\.[0-9]+)(?:[.,:/][0-9]+)*(?:%|[^\W_]*)(?:-[^\W_]+)*
      | [^\W_]+(?:['’-][^\W_]+)*""",
    re.VERBOSE,
)
_END = re.compile(r"""(?<![.!?…])([.!?…]+)["'”’)\]]*\s+(?=["'“‘(\[]*(\S))""")
_LAST_WORD = re.compile(r"[A-Za-z.]*$")
_FIRST_WORD = re.compile(r"""["'“‘(\[]*([A-Za-z]*)(\.?)""")
_LIST_ITEM = re.compile(r"[-*•]|\(?\w[.)]\s")
_ITEM_LABEL = re.compile(r"^(?:\(?\w\)|\d{1,2}\.)\s")
_WRAP_WIDTH = 55


class Sentence(NamedTuple):
    text: str
    words: list[str]


def question_text(question: Question) -> str:
    """The stem and the options as one text, in which each option is a sentence of its own."""
    options = () if question.is_typed else strip_labels(question.options)
    return "\n\n".join((question.text, *options))


def split_sentences(text: str) -> list[Sentence]:
    if len(text) > MAX_CHARACTERS:
        message = f"The text is longer than the limit of {MAX_CHARACTERS:,} characters."
        raise InvalidValue(message, "Measure it in parts.", "text")
    text = unicodedata.normalize("NFC", text).replace("\u00ad", "")
    pieces = (piece for block in _blocks(text) for piece in _pieces(block))
    return [Sentence(piece, words) for piece in pieces if (words := WORD.findall(piece))]


def _blocks(text: str) -> list[str]:
    """Headings, list items and paragraphs, with hard-wrapped lines joined again."""
    blocks: list[list[str]] = []
    previous = ""
    for line in (" ".join(line.split()) for line in text.splitlines()):
        runs_on = line[:1].islower() or len(previous) >= _WRAP_WIDTH or previous.endswith(",")
        if line and previous and runs_on and not _LIST_ITEM.match(line):
            blocks[-1].append(line)
        elif line:
            blocks.append([_ITEM_LABEL.sub("", line)])
        previous = line
    return [" ".join(lines) for lines in blocks]


def _pieces(block: str) -> list[str]:
    cuts = [0, *(end.end() for end in _END.finditer(block) if _ends_sentence(block, end))]
    return [block[a:b].strip() for a, b in zip(cuts, [*cuts[1:], len(block)], strict=True)]


def _ends_sentence(block: str, end: re.Match[str]) -> bool:
    marks, following = end.groups()
    before = _LAST_WORD.search(block[max(end.start() - 12, 0) : end.start()])
    last = before[0] if before else ""
    if following.islower():  # a text typed without capitals still has sentences
        return not block[0].isupper() and end[0][1].isspace() and len(last) > 3 and "." not in last
    if marks != ".":
        return True
    if last.lower() in _TITLES or (last.lower() in _BEFORE_NUMBERS and following.isdigit()):
        return False
    if "." in last or (len(last) == 1 and last.isupper()):
        # "the U.S. Senate" and "John F. Kennedy" run on; "in the U.S. They left" does not.
        after = _FIRST_WORD.match(block, end.end())
        return bool(after and not after[2] and after[1].lower() in FUNCTION_WORDS)
    return True
