"""What every agent is set up with."""

import secrets
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from practicum.client.defaults import DEFAULT_MODEL
from practicum.client.usage import Usage
from practicum.quiz.llm.model import Model, ModelOptions
from practicum.quiz.questions.make import question_from_mapping
from practicum.quiz.questions.model import LETTERS, InvalidValue, Kind, Question
from practicum.quiz.questions.options import find_option

QuestionLike = Question | Mapping[str, Any]


class Agent:
    """`api_key` and `base_url` default to OPENAI_API_KEY and OPENAI_BASE_URL.

    Without a `seed`, one is drawn and kept as the attribute of that name.
    """

    def __init__(
        self,
        api_key: str | None = None,
        base_url: str | None = None,
        model: str | Model = DEFAULT_MODEL,
        *,
        seed: int | None = None,
        **options: Unpack[ModelOptions],
    ) -> None:
        if not isinstance(model, Model):
            model = Model(api_key, base_url, model, **options)
        self._llm = model
        self.seed = secrets.randbits(32) if seed is None else seed
        self._asked: Counter[int] = Counter()

    @property
    def api_key(self) -> str | None:
        return self._llm.api_key

    @api_key.setter
    def api_key(self, key: str | None) -> None:
        self._llm.api_key = key

    @property
    def base_url(self) -> str | None:
        return self._llm.base_url

    @base_url.setter
    def base_url(self, url: str | None) -> None:
        self._llm.base_url = url

    @property
    def model(self) -> str:
        return self._llm.name

    @model.setter
    def model(self, name: str) -> None:
        self._llm.name = name

    @property
    def usage(self) -> Usage:
        return self._llm.usage

    def _next_student(self, question: Question, grade: int, archetype: str) -> str:
        """A repeated question goes to the next such student, and a new one to the first again."""
        asked = hash((question.text, question.options, grade, archetype))
        self._asked[asked] += 1
        return f"{archetype}-{grade}-{self._asked[asked]}"


def as_question(given: QuestionLike, correct_answer: object = None) -> Question:
    """`correct_answer` overrides a key that the question holds."""
    if isinstance(given, Question):
        if given.kind is not Kind.CHOICE:
            fix = "Only single-answer and true/false questions can be simulated."
            raise InvalidValue(f"The question's kind is {given.kind}.", fix, "options")
        if correct_answer is None:
            return given
        return replace(given, key=given.letters[find_option(correct_answer, given.options, "key")])
    if not isinstance(given, Mapping):
        fix = "Give a dict with 'text' and 'options'."
        raise InvalidValue(f"The question is a {type(given).__name__}.", fix, "text")
    return question_from_mapping(given, correct_answer)


def with_key(given: QuestionLike, key_index: int) -> Question:
    if isinstance(given, Mapping):
        return question_from_mapping(given, key_index=key_index)
    return replace(as_question(given), key=LETTERS[key_index])
