"""Connect Live Model, with the simulator standing in for a real server."""

import asyncio
import socket

import httpx2
import pytest
from tui.driver import in_a_loop, workbench

from practicum import PracticumError, Simulator
from practicum.client.live import connect


@pytest.fixture
def closed_port():
    """Ours for the whole test, and never listened on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


async def reply_to(chat, prompt):
    return "".join([piece async for piece in chat.say(prompt)])


@in_a_loop
async def test_a_conversation_with_a_failure_and_a_cancel(desk, closed_port):
    stall = {"fault": {"kind": "stall", "seconds": 60}}
    with Simulator(["[b]One[/] \x1b[2J", {"fault": 503}, stall, "Two."]) as sim:
        async with workbench(desk) as student:
            await student.presses("f6", "enter", "ctrl+u", and_sees="server's address")
            await student.types(f"127.0.0.1:{closed_port}", and_sees="could not be reached")
            await student.presses("ctrl+u")
            await student.types(sim.base_url, and_sees="Enter Send")
            await student.presses(*"qt", "enter", and_sees=(r"[b]One[/] \x1b[2J", "Enter Send"))
            await student.types("Again", and_sees=("answered 503", "still be loading"))
            await student.presses("enter", and_sees="Stop the reply")
            await student.until(lambda: len(sim.requests) == 3)
            await student.presses("escape", and_sees="Stopped.")
            await student.types("Last", and_sees="Two.")
            await student.presses("left", and_sees="Evidence is")
            await student.presses("right", and_sees="Two.")
        assert [m.role for m in sim.requests[-1].messages] == ["user", "assistant", "user"]


@pytest.mark.parametrize(
    "fault",
    [
        *({"kind": kind} for kind in ("drop", "cut_stream", "stream_error", "malformed_json")),
        {"kind": "cut_stream", "clean": True},
        500,
    ],
)
@in_a_loop
async def test_a_broken_reply_is_an_error_and_is_forgotten(fault):
    with Simulator([{"fault": fault}, "Line\u2028two."]) as sim:
        chat = await connect(sim.url)
        with pytest.raises(PracticumError):
            await reply_to(chat, "First")
        assert await reply_to(chat, "Second") == "Line\u2028two."
        assert len(sim.requests[-1].messages) == 1


@in_a_loop
async def test_an_unknown_model_is_refused_with_the_list():
    with Simulator() as sim, pytest.raises(PracticumError, match=f"It has: {sim.model}"):
        await connect(sim.url, "other")


def test_only_this_computer_is_asked_for_its_models(monkeypatch):
    monkeypatch.setattr(httpx2, "AsyncClient", lambda **_: pytest.fail("a request was made"))
    with pytest.raises(PracticumError, match="only on this computer"):
        asyncio.run(connect("http://models.invalid"))
    assert asyncio.run(connect("http://models.invalid/v1/", "m")).url == "http://models.invalid"
    for address in ("", "ftp://x", "http://a:b@localhost", "localhost:port", "http://[::1"):
        with pytest.raises(PracticumError, match="not a model's address"):
            asyncio.run(connect(address))
