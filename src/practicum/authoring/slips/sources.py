"""Where a program could get a phrase from."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from practicum.chat.embeddings import words_in
from practicum.chat.text import normalise
from practicum.scenario.common import leaves
from practicum.scenario.graph import Scenario, Step, Transition
from practicum.scenario.phrases import Phrase
from practicum.simulator.callers import parsed_arguments
from practicum.simulator.exchange import ServiceCall
from practicum.simulator.tools import run_tool


def runs_of(scenario: Scenario, item: Transition) -> Iterator[ServiceCall]:
    """What comes of each call in this reply, if the program runs it."""
    for call in item.reply.calls:
        arguments = parsed_arguments(call)
        given = arguments if isinstance(arguments, dict) else {}
        yield run_tool(scenario, call.name, given, "function")


class Sources:
    def __init__(self, scenario: Scenario, by_author: str) -> None:
        """`by_author` is the handout and the reference, which may ask for words of their own."""
        self._scenario = scenario
        provided = (item.decode(errors="replace") for item in scenario.suite.provided.values())
        self._own_words = {*words_in(" ".join([by_author, *provided]))}
        self._seeded = [Phrase.of(value) for value in leaves(scenario.variables) if value.strip()]
        self._said: dict[int, str] = {}

    @cached_property
    def files(self) -> str:
        """What a program can look up in any step."""
        scenario = self._scenario
        cases = (case for tool in scenario.tools.values() for case in tool.cases)
        results = (one for rule in scenario.suite.search for one in rule.results)
        texts = [
            *scenario.data.items(),
            *((tool.description, tool.parameters) for tool in scenario.tools.values()),
            *((case.result, case.error) for case in cases),
            *((one.title, one.url, one.content) for one in results),
        ]
        return normalise("\n".join(leaves(texts)))

    @cached_property
    def _file_words(self) -> set[str]:
        return {*words_in(self.files)}

    def said(self, step: Step, without: Iterable[Transition] = ()) -> str:
        """By the user, the model and the tools, up to the end of this step."""
        left_out, path = {id(item) for item in without}, step.path()
        replies = (*(item for one in path for item in one.replies), *self._scenario.rules)
        texts = (self._said_in(item) for item in replies if id(item) not in left_out)
        return " ".join([*(normalise(one.prompt) for one in path), *texts])

    def _said_in(self, item: Transition) -> str:
        if id(item) not in self._said:
            reply = item.reply
            texts = [
                (reply.text, reply.refusal, reply.reasoning),
                item.otherwise and item.otherwise.reply.text,
                [(call.name, call.arguments) for call in reply.calls],
                [run.result for run in runs_of(self._scenario, item)],
                [phrase.alternatives for result in item.results for phrase in result],
            ]
            self._said[id(item)] = normalise("\n".join(leaves(texts)))
        return self._said[id(item)]

    def is_seeded(self, phrase: Phrase) -> bool:
        text = normalise(str(phrase))
        return any(value.found_in(text) for value in self._seeded)

    def can_be_written(self, phrase: Phrase, said: str) -> bool:
        """A program may work a number out, or put together words that its author knew."""
        if phrase.numbers and not self.is_seeded(phrase):
            return True
        if not self._own_words:
            return False
        known = (self._own_words, {*words_in(said)}, self._file_words)
        return any(
            all(word.isdigit() or any(word in some for some in known) for word in words_in(text))
            for text in phrase.alternatives
        )

    def is_supplied(self, phrase: Phrase, said: str) -> bool:
        is_found = phrase.found_in(said) or phrase.found_in(self.files)
        return is_found or self.can_be_written(phrase, said)
