"""The scenario that a test gave, in any of its forms, and the replies added to it since."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from practicum.scenario import SUFFIXES
from practicum.scenario.graph import Scenario
from practicum.scenario.load import load_scenario, scenario_from_data
from practicum.scenario.v2.compiler import SCRIPT_ENDED
from practicum.scenario.v2.lint import START
from practicum.support.errors import PracticumError

Source = str | os.PathLike[str] | Sequence[Any] | Mapping[str, Any] | Scenario

_NO_MORE = {"status": 400, "code": "script_ended", "message": "Every scripted reply has been used."}
_LIST = {"fallback": {"fault": _NO_MORE}, "templates": False}


class Script:
    def __init__(self, source: Source, seed: int | None, embedding_faults: Sequence[Any]) -> None:
        #: What its functions have raised.
        self.errors: list[BaseException] = []
        self._seed = seed
        self._is_list = isinstance(source, Sequence) and not isinstance(source, str)
        scenario = self._load(source)
        if embedding_faults:
            extra = self._compile({"embedding_faults": embedding_faults, **_LIST})
            scenario = replace(scenario, embedding_faults=extra.embedding_faults)
        self.scenario = replace(scenario, policy=replace(scenario.policy, needs_prompts=True))
        self._added = 0

    @property
    def in_order(self) -> bool:
        """Its replies go out one after another, whichever conversation asks."""
        return self._is_list and bool(self.scenario.steps)

    @property
    def has_own_fallback(self) -> bool:
        return not self._is_list and self.scenario.fallback is not SCRIPT_ENDED

    def add(self, replies: Sequence[Any], when: Any) -> None:
        """Only the new replies are compiled, so a test can add one before each request."""
        scenario = self.scenario
        if scenario.policy.refuses_mismatches:
            message = "Replies cannot be added to a version 1 scenario, such as the built-in one."
            raise PracticumError(message, "Start with an empty script: Simulator([]).")
        if when is None and (scenario.rules or not self._is_list):
            fix = "Say which requests they answer, as in when={'contains_any': ['refund']}."
            raise PracticumError("Replies that are added to a scenario need `when`.", fix)
        if when is not None and self.in_order:
            fix = "Leave out `when`, or write the script as a mapping with `steps` and `rules`."
            raise PracticumError("A list's replies are sent in order, whatever is asked.", fix)
        self._added += 1
        step = {"id": f"added-{self._added}", "reply": replies}
        rule = {} if when is None else {"rules": [{"when": when, "reply": ""}]}
        part = self._compile({"steps": [step | {"then": START} if rule else step], **rule, **_LIST})
        entry = part.steps[0].threads[0].script[0]
        states = part.states | scenario.states
        if rule:
            stays = entry.next_state == START and not entry.guard
            entry = replace(entry, match=part.rules[0].match)
            rules = (replace(entry, next_state=None) if stays else entry, *scenario.rules)
            self.scenario = replace(scenario, states=states, rules=rules, redraw=None)
        else:
            end = scenario.steps[-1].id if scenario.steps else START
            states[end] = replace(states[end], default=entry)
            steps = (*scenario.steps, *part.steps)
            self.scenario = replace(scenario, states=states, steps=steps, redraw=None)

    def _compile(self, data: Mapping[str, Any]) -> Scenario:
        return scenario_from_data(data, self._seed, self.errors.append)

    def _load(self, source: Source) -> Scenario:
        if isinstance(source, Scenario):
            return source.with_seed(self._seed)
        if isinstance(source, Mapping):
            return self._compile(source)
        if self._is_list:
            return self._compile({"steps": [{"reply": source}] if source else [], **_LIST})
        if isinstance(source, os.PathLike):
            return load_scenario(os.fspath(source), self._seed)
        if isinstance(source, str) and (
            source.startswith("built-in:") or source.lower().endswith(SUFFIXES)
        ):
            return load_scenario(source, self._seed)
        fix = "Give a list of replies, such as ['Hello.'], or the name of a YAML or JSON file."
        raise PracticumError(f"{repr(source)[:80]} is not a scenario.", fix)
