"""Reusing a conversation's earlier turns never changes what a request is read as."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wire.kit import user
from wire.test_requests import CALLING, PICTURE, RESULT

from practicum.chat.reply import ApiError
from practicum.providers.body import parse_body
from practicum.providers.body_reader import MIN_BYTES, BodyReader
from practicum.providers.openai.chat import OpenAIChat

LONG = user("é" * MIN_BYTES)
GOOD = [user("Hi"), user('"}],'), CALLING, RESULT, user([PICTURE]), {"content": "", "role": "user"}]
BAD = [user(None), {"role": "robot"}, {"role": "tool", "content": ""}, user("\ud800"), 7, [], {}]
CHANGES = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.lists(st.sampled_from(GOOD * 6 + BAD), max_size=3),
        st.sampled_from(
            ["}"] * 8 + ["", ', "messages": []}', ', "messages": [{}, 1]}', ', "n": 0}']
        ),
    ),
    min_size=2,
    max_size=8,
)


def outcome(read, data):
    try:
        return OpenAIChat().decode(read(data, {}))
    except ApiError as error:
        return error.status, error.code, error.message, error.param


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("twin", [False, True], ids=["alone", "the same list twice"])
@settings(max_examples=30)
@given(changes=CHANGES)
def test_it_reads_what_a_fresh_reading_does(indent, twin, changes):
    reader, history = BodyReader(), [LONG, user("Hi")]
    for dropped, added, ending in changes:
        history = history[: max(1, len(history) - dropped)] + added
        fields = {"model": "m", "other": history if twin else None, "messages": history}
        data = (json.dumps(fields, indent=indent)[:-1] + ending).encode()
        assert outcome(reader.read, data) == outcome(parse_body, data)


def test_earlier_turns_are_read_once():
    reader, history, requests = BodyReader(), [LONG], []
    for _ in range(4):
        history += [CALLING, RESULT]
        requests.append(
            outcome(reader.read, json.dumps({"messages": history, "model": "m"}).encode())
        )
    assert requests[-1].messages[5] is requests[-2].messages[5]
    assert requests[-1].messages[0] is requests[0].messages[0]
