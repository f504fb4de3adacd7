"""Which of a step's conversations a request belongs to, if any."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.chat.text import normalise
from practicum.scenario.graph import Scenario, Thread, Transition
from practicum.scenario.match import RequestText
from practicum.simulator.callers import StepRequest, resembles_prompt, takes_over, without
from practicum.simulator.cursors import Choice, Cursors, Turn

#: A thread takes so many callers, and so many conversations of each: nobody can try every answer.
MAX_CONVERSATIONS = 32
AGAIN = ":again"


class Threads:
    """The step's threads and the turns that they have had, facing one request."""

    def __init__(self, scenario: Scenario, cursors: Cursors, asked: StepRequest) -> None:
        self.scenario = scenario
        self.asked = asked
        self.step = asked.step
        self.turns = [turn for turn in cursors.turns if turn.step is asked.step]
        #: The user gave this prompt. Otherwise the request may be of another step, or another run.
        self.is_selected = cursors.step is asked.step
        self.samples = cursors.side_calls.samples
        self.carried = self._carried()

    def choose(self) -> Choice | None:
        if self.samples > 1 and (sample := self._sample()):
            return sample
        choice = self._first_fit()
        retried = self._retried(choice) if choice and self.is_selected else None
        return self._after(retried) if retried else choice

    def _sample(self) -> Choice | None:
        """Each copy of a request has a conversation of its own, and is no retry of another."""
        asking = self.asked.asking
        same = [turn for turn in self.turns if turn.asking == asking and self._same_agent(turn)]
        begun = [turn.thread for turn in same if turn.thread and not turn.parent]
        if 0 < len(begun) < self.samples:
            return Choice(begun[0].script[0], self.step, begun[0], None, self.asked.caller)
        return next(map(self._after, self._awaiting_retry(same)), None)

    def _retried(self, choice: Choice) -> Turn | None:
        """A retry may look like another agent's request, and must not meet the same fault again."""
        parent = choice.parent
        if choice.thread is None or (parent and parent.lost and self._same_agent(parent)):
            return None
        failed = (
            turn
            for turn in self._awaiting_retry(reversed(self.turns))
            if turn.thread is choice.thread and (parent is None or turn.descends_from(parent))
        )
        return next(filter(self.asked.is_edit_of, failed), None)

    def _awaiting_retry(self, turns: Iterable[Turn]) -> Iterator[Turn]:
        answered = {turn.parent for turn in self.turns}
        return (turn for turn in turns if turn not in answered and _calls_for_another_try(turn))

    def _first_fit(self) -> Choice | None:
        """The first of these wins, and the order is that of docs/lab-format.md."""
        carried = self.carried
        if carried and carried.upcoming and self._same_agent(carried):
            return self._after(carried)
        if thread := self._claimed_by_when():
            return self._enter(thread)
        if waiting := self._waiting_for_it():
            return self._after(waiting)
        if self.is_selected and (side_call := self.side_rule()):
            return side_call
        if carried and (carried.upcoming or self._answers_last_call(carried)):
            return self._after(carried)
        if earlier := self._quoted() or self._handed_over():
            return self._after(earlier)
        if carried and self.asked.caller.prompt in ("earlier", "absent"):
            # After the closing words comes a title, a summary or a critique. Only a program that
            # wants data, and goes on as it was, is asking for the reply again.
            asks_again = self._same_agent(carried) and self.asked.request.response_format
            return self._after(carried) if asks_again and self.is_selected else None
        return self._by_prompt()

    def _same_agent(self, turn: Turn) -> bool:
        return turn.caller.agent == self.asked.caller.agent

    def _furthest(self, turns: Iterable[Turn]) -> Turn | None:
        def rank(turn: Turn) -> tuple[int, bool, int]:
            return turn.depth, self._same_agent(turn), turn.number

        return max(turns, key=rank, default=None)

    def _carried(self) -> Turn | None:
        """The turn that the request goes on from, by the replies that it holds."""
        arrived = [turn for turn in self.turns if not turn.lost]
        by_id = self._furthest(filter(self.asked.carries_call_id, arrived))
        later = (turn for turn in arrived if by_id is None or turn.depth > by_id.depth)
        in_words = (turn for turn in later if by_id is None or not turn.reply.calls)
        turn = self._furthest(filter(self.asked.carries, in_words)) or by_id
        return turn and self._latest_since(turn)

    def _latest_since(self, turn: Turn) -> Turn:
        """An agent that has gone on from a turn cannot go back to it and try something else."""
        for later in reversed(self.turns):
            is_own = self._same_agent(later) and (self.is_selected or later.lost)
            if is_own and later.descends_from(turn):
                return later
        return turn

    def _answers_last_call(self, turn: Turn) -> bool:
        is_result = self.asked.text.message.role == "tool" or self._same_agent(turn)
        return turn.lost or (bool(turn.reply.calls) and is_result)

    def _claimed_by_when(self) -> Thread | None:
        """The first in the file, unless another waits for something that the model said later."""
        text = self.asked.text
        claiming = [one for one in self.step.threads if one.when and one.when.accepts(text)]
        if len(claiming) < 2:
            return next(iter(claiming), None)
        said = {turn.transition.id: turn for turn in reversed(self.turns) if turn.thread}

        def supplied_by(thread: Thread) -> int:
            phrases = thread.when.phrases if thread.when else ()
            others = (turn for turn in said.values() if turn.thread is not thread)
            suppliers = (
                turn.number
                for turn in others
                if any(phrase.found_in(normalise(turn.reply.text)) for phrase in phrases)
            )
            return max(suppliers, default=0)

        def rank(thread: Thread) -> tuple[int, bool]:
            """A worker may be told the whole question, which names the others' tasks too."""
            is_own = thread.when is not None and thread.when.accepts(self.asked.without_prompt)
            return supplied_by(thread), is_own

        return max(claiming, key=rank)

    def _waiting_for_it(self) -> Turn | None:
        """A turn whose next reply has a `when` that the request meets."""

        def waits(turn: Turn) -> bool:
            reply = turn.upcoming
            if not (reply and reply.guard and turn.thread) or reply is turn.thread.script[0]:
                return False
            return reply.guard.is_specific and reply.guard.accepts(self.asked.text)

        if self.carried and waits(self.carried):
            return self.carried
        # Once a conversation has had the reply, those of the same agent are no longer waiting.
        turn = self._furthest(filter(waits, self.turns))
        return turn and self._latest_since(turn)

    def side_rule(self) -> Choice | None:
        """The prompt's own words meet no rule."""
        rules = [rule for rule in self.scenario.rules if rule.match.is_specific]
        if not rules or not self.asked.request.messages:
            return None
        *earlier, last = self.asked.request.messages
        rest = without(self.step.prompt, last)
        text = RequestText(replace(self.asked.request, messages=[*earlier, rest]))
        rule = next((rule for rule in rules if rule.match.accepts(text)), None)
        return Choice(rule, self.step, None, None, self.asked.caller, True) if rule else None

    def _quoted(self) -> Turn | None:
        """A reply may be sent to be fixed in a new conversation, which asks for its format."""

        def is_followed_up(turn: Turn) -> bool:
            has_format = self.asked.request.response_format or not turn.asking.has_format
            is_open = turn.upcoming and turn.thread and not turn.lost
            return bool(is_open and has_format) and self.asked.quotes(turn)

        turn = self._furthest(filter(is_followed_up, self.turns))
        return turn and self._latest_since(turn)

    def _handed_over(self) -> Turn | None:
        """A hand-off may filter its own call out of the history."""
        if self.asked.caller.prompt == "absent":
            return None
        open_turns = (turn for turn in self.turns if turn.upcoming and not turn.lost)
        passed_on = (
            turn
            for turn in open_turns
            if takes_over(self.asked.request, turn.asking, turn.reply, turn.upcoming)
        )
        turn = self._furthest(turn for turn in passed_on if not self._same_agent(turn))
        return turn and self._latest_since(turn)

    def _by_prompt(self) -> Choice | None:
        thread = next((one for one in self.step.threads if one.when is None), None)
        place, last = self.asked.caller.prompt, self.asked.text.last
        if not self.is_selected:
            holds = place in ("last", "wrapped")
        elif place == "absent":
            holds = last not in self.scenario.openers and resembles_prompt(last, self.step)
        else:
            holds = place != "earlier" or not self.asked.has_only_an_old_prompt
        return self._enter(thread) if thread and holds else None

    def _enter(self, thread: Thread) -> Choice:
        carried = self.carried if self.carried and self.carried.thread is thread else None
        if carried and (carried.upcoming or self._answers_last_call(carried)):
            return self._after(carried)
        own = [turn for turn in self.turns if turn.thread is thread]
        last = next((turn for turn in reversed(own) if self._is_repeated(turn)), None)
        if self.is_selected and not last:
            last = self._last_if_too_many(own)
        if last:
            return self._after(last)
        return Choice(thread.script[0], self.step, thread, None, self.asked.caller)

    def _last_if_too_many(self, own: list[Turn]) -> Turn | None:
        """One caller's many requests, such as one for each document, leave room for the others."""
        caller = self.asked.caller
        begun = [turn.caller for turn in own if turn.parent is None]
        if begun.count(caller) >= MAX_CONVERSATIONS:
            return next(turn for turn in reversed(own) if turn.caller == caller)
        return own[-1] if len(set(begun)) >= MAX_CONVERSATIONS and caller not in begun else None

    def _is_repeated(self, turn: Turn) -> bool:
        """The request is the turn's own, sent again or with more, though without its reply."""
        asked, first = self.asked, turn.root.caller
        is_same_task = (turn.thread and turn.thread.when is None) or asked.has_opening_of(turn)
        if not (self._same_agent(turn) and is_same_task):
            return False
        if asked.caller.prompt == "last" and first.prompt != "last":
            return False  # that only quoted the prompt, as a guardrail does, and this asks it
        if turn.lost:
            return self._latest_since(turn) is turn
        if turn.upcoming is None and not turn.reply.calls:
            # A request that differs has a purpose of its own. It may begin again only if the
            # script has one reply, since no later play could keep a fault or a call from it.
            is_new = asked.asking != turn.asking and turn.thread and len(turn.thread.script) == 1
            return self.is_selected and asked.caller == first and not is_new
        is_from_start = asked.asking.digest == turn.asking.digest
        if turn.reply.calls and not turn.transition.fault and is_from_start:
            return False  # a second try from the start, which gets the same calls
        return self.is_selected and self._latest_since(turn) is turn

    def _after(self, turn: Turn) -> Choice:
        reply = turn.upcoming or _last_reply_again(turn)
        is_side_call = turn.thread is None
        return Choice(reply, self.step, turn.thread, turn, self.asked.caller, is_side_call)


def _calls_for_another_try(turn: Turn) -> bool:
    if turn.lost:
        return turn.transition.fault is None or turn.transition.fault.worth_retrying
    return turn.upcoming is not None and not turn.reply.calls


def _last_reply_again(turn: Turn) -> Transition:
    """What a request gets once the script has run out: the last reply, or the last fault."""
    last = turn.transition
    reply = Reply("Done.") if last.reply.calls and not last.fault else last.reply
    name = last.id.removesuffix(AGAIN) + AGAIN
    return replace(last, id=name, reply=reply, results=(), guard=None, held_in=None)
