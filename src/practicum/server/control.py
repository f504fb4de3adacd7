"""The simulator's own routes, under /sim/v1: information, sessions, menus and evidence."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

from practicum.chat.reply import ApiError
from practicum.providers.body import parse_body
from practicum.providers.delivery import Delivery, reply_json
from practicum.providers.provider import BACKEND, no_such_route
from practicum.scenario.graph import Scenario
from practicum.server.http import Request
from practicum.simulator.sessions import Session
from practicum.simulator.simulation import Simulation
from practicum.version import __version__

Json = dict[str, Any]

SIMULATED = {"accounting_mode": "approximate", "timing_kind": "simulated"}
_SESSION_ROUTE = re.compile(r"/sim/v1/sessions/([A-Za-z0-9._-]{1,128})(/[a-z-]+)?")


def identity(scenario: Scenario) -> Json:
    return BACKEND | {
        "scenario_id": scenario.id,
        "scenario_version": scenario.version,
        "scenario_digest": scenario.digest,
    }


def control(simulation: Simulation, call: Request, *, read_only: bool) -> Delivery:
    if (call.method, call.path) == ("GET", "/sim/v1/info"):
        return reply_json(_info(simulation))
    route = _SESSION_ROUTE.fullmatch(call.path)
    action = route[2] if route else None
    # A menu names the next step, which in a graded run may be a hidden one.
    is_secret = (
        read_only
        and action == "/options"
        and any(step.hidden for step in simulation.scenario.steps)
    )
    if route and call.method == "GET" and action in _VIEWS and not is_secret:
        return reply_json(_VIEWS[action](simulation, simulation.session(route[1])))
    creating = call.path == "/sim/v1/sessions"
    if read_only or call.method != "POST" or not (creating or action in ("/select", "/reset")):
        raise no_such_route(call)
    fields: Json = {}
    if call.body or action == "/select":
        call.require_json()
        fields = parse_body(call.body).fields
    if route is None:
        return _create(simulation, fields)
    session = simulation.session(route[1])
    if action == "/select":
        _select(simulation, session, fields.get("option_id"))
        return reply_json(session.user_input())
    simulation.reset(session)
    return reply_json(_summary(simulation, session))


def _info(simulation: Simulation) -> Json:
    scenario = simulation.scenario
    return (
        identity(scenario)
        | SIMULATED
        | {
            "simulator_version": __version__,
            "scenario_source_kind": "built-in"
            if scenario.source.startswith("built-in:")
            else "external",
            "model_alias": scenario.model,
            "visibility": scenario.visibility,
            "features": scenario.features,
            "tokens_per_second": scenario.timing.tokens_per_second,
            "session_count": len(simulation.sessions),
            "ready": simulation.ready,
            "acceleration_factor": simulation.settings.acceleration,
        }
    )


def _create(simulation: Simulation, fields: Json) -> Delivery:
    seed, attempt = fields.get("seed"), fields.get("attempt_number", 1)
    if seed is not None and (type(seed) is not int or not 0 <= seed < 10**100):
        raise ApiError(400, "invalid_seed", "'seed' must be a whole number, 0 or more.", "seed")
    if type(attempt) is not int or not 1 <= attempt <= 1_000_000:
        message = "'attempt_number' must be a whole number from 1 to 1000000."
        raise ApiError(400, "invalid_attempt_number", message, "attempt_number")
    session = simulation.open_session(seed, attempt)
    delivery = reply_json(_summary(simulation, session), 201)
    delivery.headers.append((b"x-cit-sim-session", session.id.encode()))
    return delivery


def _select(simulation: Simulation, session: Session, option_id: object) -> None:
    if not isinstance(option_id, str) or not option_id:
        raise ApiError(400, "invalid_option_id", "'option_id' must be an option's id.", "option_id")
    if session.cursors.pending:
        message = "An option is already selected, and no request for it has been accepted yet."
        raise ApiError(409, "user_input_pending", message)
    state = session.scenario.states[session.cursors.position.state]
    offered = {item.option.id: item for item in state.options if item.option}
    if option_id not in offered:
        message = f"The state '{state.name}' has no option '{option_id[:128]}'."
        details = {"state": state.name, "available_options": list(offered)}
        raise ApiError(404, "option_not_found", message, "option_id", details)
    entry = offered[option_id]
    simulation.select(session, entry, session.scenario.prompted.get(entry.id))


def _pending_id(session: Session) -> str | None:
    pending = session.cursors.pending
    return pending.option.id if pending and pending.option else None


def _summary(simulation: Simulation, session: Session) -> Json:
    position = session.cursors.position
    return identity(session.scenario) | {
        "session_id": session.id,
        "attempt_number": session.attempt,
        "seed": position.seed,
        "run_boundary": session.run_boundary,
        "current_state": position.state,
        "request_count": position.requests,
        "event_count": session.events,
        "assessment_count": session.assessments,
        "simulated_time_ms": round(position.clock_ms, 3),
        "interaction": {
            "status": "input_ready" if session.cursors.pending else "awaiting_selection",
            "pending_option_id": _pending_id(session),
            "available_option_count": len(session.scenario.states[position.state].options),
            "last_response_content": session.last_reply,
        },
    }


def _options(simulation: Simulation, session: Session) -> Json:
    state = session.scenario.states[session.cursors.position.state]
    options = [item.option for item in state.options if item.option]
    menu = BACKEND | {
        "session_id": session.id,
        "state": state.name,
        "terminal": not options,
        "pending_option_id": _pending_id(session),
        "options": [{"id": option.id, "label": option.label} for option in options],
    }
    return menu | {"awaiting_harness": True} if session.mid_step else menu


def _evidence(simulation: Simulation, session: Session) -> Json:
    return (
        identity(session.scenario)
        | SIMULATED
        | {
            "event_schema_version": 1,
            "simulator_version": __version__,
            "session_id": session.id,
            "attempt_number": session.attempt,
            "seed": session.cursors.position.seed,
            "events": [msgspec.Raw(line) for line in simulation.journal.read(session.log)],
        }
    )


_VIEWS: dict[str | None, Callable[[Simulation, Session], Json]] = {
    None: _summary,
    "/options": _options,
    "/evidence": _evidence,
    "/user-input": lambda simulation, session: session.user_input(),
}
