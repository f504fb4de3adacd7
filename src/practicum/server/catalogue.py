"""The model routes that hold no conversation: health, models, token counts and embeddings."""

from collections.abc import Callable

from practicum.chat.reply import Refusal
from practicum.engine import accounting
from practicum.engine.embeddings import embed
from practicum.engine.turns import EPOCH
from practicum.scenario.graph import Scenario
from practicum.server.call import Call, reply_json
from practicum.server.control import BACKEND
from practicum.server.simulation import Simulation
from practicum.version import __version__
from practicum.wire import anthropic, llama_routes
from practicum.wire.anthropic_requests import decode_messages
from practicum.wire.api import Delivery, json_delivery
from practicum.wire.body import Body
from practicum.wire.embeddings import decode_embeddings, encode_embeddings
from practicum.wire.legacy_chat import decode_for_counting
from practicum.wire.responses_requests import decode_responses

LOADING = ("model_loading", "The model is still loading. Try again shortly.")

Getter = Callable[[Simulation, Call], Delivery]
Poster = Callable[[Simulation, Body], Delivery]


def health(simulation: Simulation, call: Call) -> Delivery:
    scenario, ready = simulation.scenario, simulation.ready
    if scenario.dialect == "llama.cpp":
        if not ready:
            raise Refusal(503, *LOADING)
        return reply_json({"status": "ok"})
    report = BACKEND | {
        "status": "ok" if ready else "loading",
        "ready": ready,
        "simulator_version": __version__,
        "model": scenario.model,
        "scenario_id": scenario.id,
        "scenario_version": scenario.version,
    }
    return reply_json(report, 200 if ready else 503)


def models(simulation: Simulation, call: Call) -> Delivery:
    scenario = simulation.scenario
    if scenario.dialect == "llama.cpp":
        return json_delivery(
            200, llama_routes.models(scenario.model, scenario.context.limit, EPOCH)
        )
    if b"anthropic-version" in call.headers:
        return json_delivery(200, anthropic.models(scenario.model))
    return reply_json({"object": "list", "data": [_model(scenario, scenario.model)]})


def one_model(simulation: Simulation, call: Call) -> Delivery:
    scenario, name = simulation.scenario, call.path.removeprefix("/v1/models/")
    if not scenario.any_model:
        check_model(name, scenario)
    for_anthropic = b"anthropic-version" in call.headers
    return reply_json(anthropic.model(name) if for_anthropic else _model(scenario, name))


def check_model(sent: object, scenario: Scenario) -> None:
    """What is not a name at all is left for the format's own checks."""
    model = scenario.model
    if sent != model and sent and isinstance(sent, str) and sent not in scenario.other_names:
        message = f"The model `{sent[:128]}` does not exist. This scenario serves `{model}`."
        raise Refusal(404, "model_not_found", message, "model")


def _model(scenario: Scenario, name: str) -> dict[str, object]:
    return {
        **BACKEND,
        "id": name,
        "object": "model",
        "created": EPOCH,
        "owned_by": "cit-ai-model-simulator" if scenario.dialect == "legacy" else "practicum",
        "scenario_id": scenario.id,
        "scenario_version": scenario.version,
    }


def props(simulation: Simulation, call: Call) -> Delivery:
    scenario = simulation.scenario
    return json_delivery(200, llama_routes.props(scenario.model, scenario.context.limit))


def metrics(simulation: Simulation, call: Call) -> Delivery:
    raise Refusal(501, None, "This server does not support metrics endpoint.")


def input_tokens(simulation: Simulation, body: Body) -> Delivery:
    request, version = decode_for_counting(body), simulation.scenario.format_version
    counts = accounting.message_tokens(request.messages, version)
    breakdown: list[dict[str, object]] = [
        {"message_index": index, "role": message.role, "estimated_tokens": counts[index]}
        for index, message in enumerate(request.messages)
    ]
    breakdown += [{"field": name, "estimated_tokens": size} for name, size in request.field_tokens]
    report = {
        "object": "input_tokens",
        "input_tokens": accounting.prompt_tokens(request, version),
        "accounting_mode": "approximate",
        "formula": accounting.FORMULA,
        "breakdown": breakdown,
    }
    return reply_json(BACKEND | report)


def count_tokens(simulation: Simulation, body: Body) -> Delivery:
    request = decode_messages(body, counting=True)
    tokens = accounting.prompt_tokens(request, simulation.scenario.format_version)
    return reply_json({"input_tokens": tokens})


def response_tokens(simulation: Simulation, body: Body) -> Delivery:
    request = decode_responses(body)
    simulation.stored.expand(request)
    tokens = accounting.prompt_tokens(request, simulation.scenario.format_version)
    return reply_json({"object": "response.input_tokens", "input_tokens": tokens})


def embeddings(simulation: Simulation, body: Body) -> Delivery:
    if simulation.scenario.dialect == "llama.cpp":
        body.fields["model"] = simulation.scenario.model
    request = decode_embeddings(body)
    vectors = [embed(text, request.dimensions) for text in request.texts]
    return json_delivery(200, encode_embeddings(request, vectors))


GETTERS: dict[str, Getter] = {"/health": health, "/v1/health": health, "/v1/models": models}
POSTERS: dict[str, Poster] = {
    "/v1/chat/completions/input_tokens": input_tokens,
    "/v1/messages/count_tokens": count_tokens,
    "/v1/responses/input_tokens": response_tokens,
    "/v1/embeddings": embeddings,
}
LLAMA_GETTERS: dict[str, Getter] = {"/props": props, "/models": models, "/metrics": metrics}
LLAMA_POSTERS: dict[str, Poster] = {
    "/apply-template": lambda _, body: json_delivery(200, llama_routes.apply_template(body)),
    "/tokenize": lambda _, body: json_delivery(200, llama_routes.tokenize(body)),
    "/detokenize": lambda _, body: json_delivery(200, llama_routes.detokenize(body)),
}
