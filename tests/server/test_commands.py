"""`serve`, `run` and `sim`."""

import json
import os
import re
import time

import pytest
from wire.kit import CHAT, KIOSK, OSLO, Talk, ask, body_for, open_session, send, user

TOUR = {
    "steps": [
        {
            "user": "Weather?",
            "reply": [{"fault": {"status": 429, "retry_after": 0.001}}, OSLO, "Mild."],
        },
        {"user": "Thanks", "reply": "Bye \x1b[2J\u2028now."},
    ]
}


def test_serve_shows_activity_without_prompts_and_stops_cleanly(spawn):
    server = spawn("serve", KIOSK)
    assert "simulated" in server.banner
    ask(server, prompt="my secret dog", model="kiosk-small")
    ask(server, prompt="dog", model="kiosk-small", headers={"X-CIT-Sim-Internal": "user-simulator"})
    send(server, "/chat/completions", {})
    output, errors = server.stop()
    answered, misdirected = output.splitlines()
    assert "ask-dogs" in answered
    assert "secret" not in answered
    assert "Did you mean /v1/chat/completions?" in misdirected
    assert errors == ""
    assert server.process.returncode == 0 or os.name == "nt"  # Windows has no gentle terminate


def test_a_loading_server_asks_for_a_retry(spawn):
    server = spawn("sim", "serve", "--startup-delay-ms", 60_000)
    health, chat = send(server, "/health"), ask(server)
    assert (health.status, health.json["status"], health.json["ready"]) == (503, "loading", False)
    assert (chat.status, chat.error["retryable"]) == (503, True)


def test_dialect_and_context_policy_override_the_file(spawn):
    server = spawn("serve", KIOSK, "--dialect", "openai", "--context-policy", "shift")
    history = [user("x" * 4000), {"role": "assistant", "content": "?"}, user("dog")]
    reply = ask(server, prompt=history, model="kiosk-small")
    assert reply.json["choices"][0]["message"]["refusal"] is None


def test_other_machines_are_served_only_when_asked_for(invoke):
    done = invoke("sim", "serve", "--host", "0.0.0.0", "--port", 0)
    assert done.returncode == 1
    assert "--allow-non-loopback" in done.stderr


def test_run_in_a_workspace(spawn, invoke, tmp_path):
    invoke("init", tmp_path)
    assert "practicum serve" in invoke("run").stderr
    spawn("serve", "--acceleration", "inf")
    assert "already has a simulator" in invoke("serve", "--port", 0).stderr
    done = invoke("run", "--port", 0, input="99\n1\n")
    assert done.returncode == 0
    assert re.search("not on the menu.*You: .*Model: .*Goodbye", done.stdout, re.DOTALL)
    assert (tmp_path / "labs/lab00/logs/model-simulator/sim-00000001.jsonl").stat().st_size


def test_run_directly_by_number_and_id(simulator, invoke):
    url = simulator(KIOSK).url
    done = invoke(
        "sim", "run", "--model-url", url, "--port", 0, "--show-details", input="1\nCAFE\n"
    )
    assert "Model: Le café du col ferme à 16 h. ☕" in done.stdout
    assert "reply: ridge-cafe (ridge -> gone)" in done.stdout
    assert done.stdout.endswith("The conversation is complete.\n")


def test_run_directly_skips_what_needs_a_harness_and_prints_replies_as_text(simulator, invoke):
    url = simulator(TOUR | {"faults": [{"status": 500, "rate": 1}]}).url
    done = invoke("sim", "run", "--model-url", url, "--port", 0, input="1\n1\n")
    assert "Model: Mild." in done.stdout
    assert "Model: Bye \\x1b[2J\u2028now." in done.stdout


def test_run_hands_each_prompt_to_a_harness(simulator, spawn):
    sim = simulator(TOUR)
    users = spawn("sim", "run", "--model-url", sim.url, "--harness", until="Prompts:")
    info = send(users, "/health")
    assert info.headers["x-cit-component"] == info.json["component"] == "user-simulator"
    assert (info.json["status"], info.json["model_url"]) == ("ok", sim.url)
    session = send(users, "/sim/v1/info").json["session_id"]
    assert send(users, "/sim/v1/sessions/other/user-input").error["code"] == "session_not_found"
    assert send(users, "/health", {}).error["code"] == "unsupported_endpoint"

    users.process.stdin.write("1\n1\n")
    users.process.stdin.flush()
    talk = Talk(sim, "chat", max_retries=1, default_headers={"X-CIT-Sim-Session": session})
    while (read := send(users, f"/sim/v1/sessions/{session}/user-input").json)[
        "status"
    ] != "complete":
        if read["status"] == "ready" and (said := talk.say(read["message"]["content"])).calls:
            talk.answer(said)
        time.sleep(0.01)
    output = users.process.stdout.read()
    assert re.search(
        "fault: 429.*Model: Mild.*You: Thanks.*Model: Bye.*complete", output, re.DOTALL
    )
    assert users.process.wait() == 0


def test_the_user_service_says_when_the_model_has_gone(spawn):
    model = spawn("sim", "serve")
    users = spawn("sim", "run", "--model-url", model.url, "--harness", until="  1. ")
    model.stop()
    reply = send(users, "/sim/v1/sessions/sim-00000001/user-input")
    assert (reply.status, reply.error["code"]) == (502, "model_simulator_unavailable")


def test_reset_and_evidence(simulator, invoke, tmp_path):
    sim = simulator(KIOSK)
    header, _ = open_session(sim)
    send(sim, CHAT, body_for("chat", "dog", model=sim.model), header)
    where = ("--session", "sim-00000001", "--base-url", sim.url)
    assert json.loads(invoke("sim", "reset", *where).stdout)["run_boundary"] == 2
    save = ("sim", "evidence", *where, "--output", tmp_path / "out.json")
    assert [
        invoke(*save).returncode,
        invoke(*save).returncode,
        invoke(*save, "--force").returncode,
    ] == [
        0,
        1,
        0,
    ]
    assert len(json.loads((tmp_path / "out.json").read_text())["events"]) == 5
    missing = invoke("sim", "reset", "--session", "gone", "--base-url", sim.url)
    assert (missing.returncode, "no session 'gone'" in missing.stderr) == (1, True)


@pytest.mark.parametrize(
    ("command", "shown"),
    [("validate", "sha256:46ddb7e8"), ("preview", "pick-ridge -> ridge"), ("test", "15 replies")],
)
def test_checking_a_scenario(invoke, command, shown):
    done = invoke("sim", command, KIOSK)
    assert (done.returncode, shown in done.stdout) == (0, True), done.stdout


def test_the_self_check_plays_a_version_2_file(invoke, tmp_path):
    (tmp_path / "tour.json").write_text(json.dumps({"schema_version": 2, **TOUR}))
    assert "passed" in invoke("sim", "test", tmp_path / "tour.json").stdout
