"""Puts the measures of a text together into one verdict."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from practicum.client.defaults import DEFAULT_MODEL
from practicum.client.errors import ModelNeeded
from practicum.quiz.accessibility import judgements, readers
from practicum.quiz.accessibility.advice import recommend
from practicum.quiz.accessibility.results import AccessibilityResult
from practicum.quiz.agents.base import Agent, QuestionLike
from practicum.quiz.llm.model import Model, ModelOptions
from practicum.quiz.questions.model import InvalidValue, Question, parse_grade
from practicum.quiz.questions.options import strip_labels
from practicum.quiz.readability import AccessibilityVerdict as Verdict
from practicum.quiz.readability import reading_level, vocabulary
from practicum.quiz.simulation.archetypes import known_name
from practicum.quiz.simulation.roster import DEFAULT_GRADE

_STATIC_KEYS = ("target_grade", "accessibility_score", "verdict", "reading_level", "vocabulary")
_COST = {Verdict.TOO_ADVANCED: 0.2, Verdict.SLIGHTLY_ADVANCED: 0.08}


class AccessibilityAnalyzer(Agent):
    """Offline unless `api_key`, `base_url` or `model` is passed: the environment never opts in."""

    def __init__(
        self,
        api_key: str | None = None,
        base_url: str | None = None,
        model: str | Model | None = None,
        **options: Unpack[ModelOptions],
    ) -> None:
        super().__init__(api_key, base_url, model or DEFAULT_MODEL, **options)
        self._may_ask = bool(api_key or base_url or model) and not self._llm.is_offline

    async def analyze(
        self,
        content: QuestionLike | str,
        target_grade: int | str | None = None,
        include_archetypes: Iterable[str] | bool | None = None,
        include_prior_knowledge: bool = True,
        include_cognitive_load: bool = True,
        include_rewrite: bool = False,
    ) -> AccessibilityResult:
        names = _reader_names(include_archetypes)
        result = _measure(content, target_grade)
        text, grade = result.content_text, result.target_grade
        wants_demands = self._may_ask and (include_prior_knowledge or include_cognitive_load)
        if (wants_demands or include_rewrite) and not (self._may_ask and self._llm.is_available):
            fix = "Pass api_key, or base_url for a local server, to AccessibilityAnalyzer."
            raise ModelNeeded("This analysis needs a model.", fix)
        if wants_demands and text:
            knowledge, load = await judgements.judge_demands(self._llm, text, grade)
            result.prior_knowledge = knowledge if include_prior_knowledge else None
            result.cognitive_load = load if include_cognitive_load else None
        if include_rewrite and text:
            result.rewritten_version = await judgements.rewrite(self._llm, text, grade)
        return _conclude(result, names)

    def analyze_sync(
        self, content: QuestionLike | str, target_grade: int | str | None = None
    ) -> dict[str, Any]:
        """The offline part, as a dict. Never calls a model."""
        whole = _conclude(_measure(content, target_grade), []).to_dict()
        advice = whole["recommendations"][:5]
        return {key: whole[key] for key in _STATIC_KEYS} | {"recommendations": advice}


def _reader_names(given: Iterable[str] | bool | None) -> list[str]:
    if given is None or given is True:
        return list(readers.READERS)
    names = [given] if isinstance(given, str) else given or ()
    return [known_name(name, list(readers.ALL_READERS)) for name in names]


def _measure(content: QuestionLike | str, target_grade: object) -> AccessibilityResult:
    fields = {"text": content} if isinstance(content, str) else content
    fields = vars(fields) if isinstance(fields, Question) else fields
    if not isinstance(fields, Mapping):
        fix = "Give a text, or a dict with 'text' and 'options'."
        raise InvalidValue(f"The content is a {type(content).__name__}.", fix, "text")
    stated = (target_grade, fields.get("grade"), DEFAULT_GRADE)
    grade = parse_grade(next(given for given in stated if given not in (None, "")), clamp=True)
    text = _whole_text(fields)
    reading, words = reading_level(text, grade), vocabulary(text, grade)
    return AccessibilityResult(grade, text, None, reading.verdict, reading, words)


def _whole_text(fields: Mapping[str, Any]) -> str:
    options = fields.get("options") or ()
    if isinstance(options, Mapping | str):
        options = [options] if isinstance(options, str) else options.values()
    texts = [str(o.get("text", "") if isinstance(o, Mapping) else o) for o in options]
    stem = str(fields.get("text") or fields.get("question") or "")
    return "\n\n".join((stem, *strip_labels(texts))).strip()


def _conclude(result: AccessibilityResult, names: list[str]) -> AccessibilityResult:
    reading, words = result.reading_level, result.vocabulary
    result.recommendations = recommend(result)
    if reading.reason:
        return result
    judged = [result.prior_knowledge.verdict] if result.prior_knowledge else []
    judged += [result.cognitive_load.overall_verdict] if result.cognitive_load else []
    cost = sum(_COST.get(verdict, 0) for verdict in judged)
    result.score = max(readers.ease(reading, words) - cost, 0)
    verdicts = [reading.verdict, words.verdict, *judged]
    result.verdict = next((worst for worst in _COST if worst in verdicts), reading.verdict)
    result.by_archetype = readers.views(names, result.content_text, reading, words, cost)
    result.archetype_summary = readers.summarize(result.by_archetype)
    return result
