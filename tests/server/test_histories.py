"""With no session header, a request carries on from wherever its own history leads."""

import random

import pytest
from wire.kit import APIS, KIOSK, LIMA, OSLO, Talk, always, ask, sdk, user

from practicum import ChatRequest, Message
from practicum.scenario.load import scenario_from_data
from practicum.simulator.states import follow_history
from practicum.support.recent import Recent

every_api = pytest.mark.parametrize("api", APIS)
BUSY = {"fault": {"status": 503, "retry_after": 0.001}}


@every_api
def test_two_conversations_interleave_and_a_repeated_prompt_moves_on(simulator, api):
    steps = [{"user": "Next", "reply": word} for word in ("One", "Two", "Three")]
    sim = simulator({"steps": steps})
    first, second = Talk(sim, api), Talk(sim, api, stream=True)
    said = [talk.say("Next").text for talk in (first, first, second, first, second)]
    assert said == ["One", "Two", "One", "Three", "Two"]


@every_api
@pytest.mark.parametrize("prompts", [("First", "Second"), ("Again", "Again")])
def test_across_faults_and_tool_rounds(simulator, api, prompts):
    steps = [
        {"user": prompts[0], "reply": [BUSY, OSLO, BUSY, BUSY, LIMA, BUSY, "Both mild."]},
        {"user": prompts[1], "reply": [BUSY, "Bye."]},
    ]
    sim = simulator({"steps": steps})
    for _ in range(2):
        talk = Talk(sim, api, max_retries=2)
        oslo = talk.say(prompts[0])
        lima = talk.answer(oslo)
        assert [oslo.calls[0][1], lima.calls[0][1]] == ['{"city": "Oslo"}', '{"city": "Lima"}']
        assert [talk.answer(lima).text, talk.say(prompts[1]).text] == ["Both mild.", "Bye."]
    assert len(sim.requests) == 2 * 9


@every_api
def test_a_rule_with_a_tool_round_can_be_used_again(simulator, api):
    rule = {"when": {"contains_any": ["weather"]}, "reply": [BUSY, OSLO, "Mild."]}
    talk = Talk(simulator(always("Pardon?", rules=[rule])), api, max_retries=1)
    for _ in range(2):
        assert talk.answer(talk.say("The weather?")).text == "Mild."
        assert talk.say("Hm").text == "Pardon?"


def test_a_version_1_history(simulator):
    talk = Talk(simulator(KIOSK), "chat")
    prompts = ("Water?", "Which walk has the best view?", "Water?")
    said = [talk.say(prompt, model="kiosk-small").text for prompt in prompts]
    assert [text[:9] for text in said] == ["Try the p", "The ridge", "Carry two"]


def test_a_trimmed_history_still_finds_its_step(simulator):
    sim = simulator({"steps": [{"user": word, "reply": word.upper()} for word in "abc"]})
    assert ask(sim, prompt="c").text == "C"


def test_a_branch_follows_the_history(simulator):
    steps = [
        {"id": "tea", "user": "Tea", "reply": "Green?"},
        {"user": "Yes", "reply": "One green tea."},
        {"id": "coffee", "after": "start", "user": "Coffee", "reply": "Black?"},
        {"user": "Yes", "reply": "One black coffee."},
    ]
    talk = Talk(simulator({"steps": steps}), "chat")
    assert [talk.say("Coffee").text, talk.say("Yes").text] == ["Black?", "One black coffee."]


def test_a_stored_reply_can_be_sent_back_by_reference(simulator):
    sim = simulator({"steps": [{"user": "Next", "reply": word} for word in ("One", "Two")]})
    create = sdk(sim).responses.create
    reference = {"type": "item_reference", "id": create(model="m", input="Next").output[0].id}
    assert create(model="m", input=[user("Next"), reference, user("Next")]).output_text == "Two"


def test_remembering_earlier_histories_changes_no_state():
    steps = [{"user": word, "reply": "So."} for word in ("Next", "Next", "Once", "Next", "Next")]
    scenario, draw = scenario_from_data({"steps": steps}), random.Random(1)
    turns = [Message("user", word) for word in ("Next", "Next", "Next", "Once", "Other")]
    turns += [Message("assistant", "So.")] * 5
    reached, history, states = Recent(10_000), [], set()
    for _ in range(2000):
        history = history[: draw.randint(0, 30)] + draw.choices(turns, k=draw.randint(1, 3))
        request = ChatRequest("chat", "m", history)
        states.add(fresh := follow_history(scenario, request, True, Recent(9)))
        assert follow_history(scenario, request, True, reached) == fresh
    assert len(states) >= 5
