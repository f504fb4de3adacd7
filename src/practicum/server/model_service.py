"""The Model Simulator over HTTP: decode, answer, encode, send.

The requests that are ready go through each stage together. Running one stage for many of them,
while its code is still in the processor's cache, nearly doubles the rate.
"""

import re

from practicum.chat.reply import ApiError
from practicum.providers.api import Api
from practicum.providers.body import TOO_DEEP, Body
from practicum.providers.body_reader import BodyReader
from practicum.providers.delivery import Delivery, Frame, Headers, json_delivery
from practicum.providers.legacy.annotation import SESSION_HEADER, encode_annotated
from practicum.providers.legacy.routes import Legacy
from practicum.providers.pacing import encode
from practicum.providers.provider import Route, loading, no_such_route
from practicum.providers.router import Router
from practicum.server.gateway import Call, Gateway
from practicum.server.http import Request, Service, is_loopback, report_failure
from practicum.simulator.simulation import Simulation

_CONTROL = "/sim/"
_CONNECTED_HEADER = b"x-cit-sim-harness-connected"
_SESSION_ID = re.compile(rb"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


class ModelService(Service):
    def __init__(
        self, simulation: Simulation, *, graded: bool = False, gateway: Gateway | None = None
    ) -> None:
        self._gateway = gateway = gateway or Gateway(simulation, graded=graded)
        self._router = Router(gateway.dialect, gateway.model)
        self._bodies = BodyReader()
        self._dialect = self._router.dialect
        self.max_body_bytes = gateway.settings.max_request_bytes

    def serve(self, requests: list[Request]) -> None:
        calls = [self._routed(request) for request in requests]
        for stage in (self._decode, self._answer, self._encode):
            for call in calls:
                if call.delivery is None:
                    try:
                        stage(call)
                    except Exception as error:
                        call.delivery = self._refusal(call, _as_api_error(error))
        for call in calls:
            assert call.delivery is not None
            call.delivery.headers += self._dialect.headers
            if b"origin" in call.http.headers:
                call.delivery.headers += _cors_headers(call.http)
            self._gateway.send(call, call.delivery)

    def _routed(self, request: Request) -> Call:
        if found := self._router.find(request):
            call = Call(request, found[0].api, *found)
        elif request.path.startswith(_CONTROL):
            call = Call(request, Legacy.api)
        else:
            call = Call(request, self._router.error_format(request))
        if (named := request.headers.get(SESSION_HEADER)) and _SESSION_ID.fullmatch(named):
            call.session_id = named.decode()
        return call

    def _decode(self, call: Call) -> None:
        """Leaves a chat request to be answered, or the response to any other."""
        http, route, gateway = call.http, call.route, self._gateway
        is_control = route is None and http.path.startswith(_CONTROL)
        http.check(any_host=gateway.settings.any_host, pages=not is_control)
        if route is None:
            call.delivery = gateway.control(http) if is_control else _preflight(http)
            return
        body = self._body(call, route)
        if gateway.is_replay and http.method == "POST" and (known := gateway.replayed(call, body)):
            call.delivery = known
            return
        if (serve := route.serve or route.shortcut) and (served := serve(body)):
            call.delivery = gateway.served(call, served)
            return
        if SESSION_HEADER in http.headers and call.session_id is None:
            name = "X-CIT-Sim-Session"
            message = f"{name} must be a session's id, such as sim-00000001."
            raise ApiError(400, "invalid_session_id", message, name)
        if _CONNECTED_HEADER in http.headers:
            call.harness_connected = _is_connected(http)
        if self._dialect.checks_model_name:
            gateway.model.check_name(route.api.model_in(body))
        call.request = route.api.decode(body)
        call.request = route.api.expand(call.request)

    def _body(self, call: Call, route: Route) -> Body:
        http = call.http
        if http.method != "POST" or not (http.body or route.needs_body):
            return Body({}, "", call.from_url)
        if http.started < self._gateway.model.ready_at:
            raise loading()
        if not http.body:
            http.require_length()
        if self._dialect.checks_media_type and route.api.checks_media_type:
            http.require_json()
        return self._bodies.read(http.body, call.from_url)

    def _answer(self, call: Call) -> None:
        assert call.request is not None
        call.answer = self._gateway.answer(call, call.request)

    def _encode(self, call: Call) -> None:
        api, answer = call.api, call.answer
        assert answer is not None
        if not (answer.fault and answer.fault.loses_reply):
            api.keep(answer)
        if self._gateway.is_replay and (as_sent := self._gateway.as_sent(call)):
            call.delivery = as_sent
            return
        if account := self._gateway.account(call):
            call.delivery = encode_annotated(api, answer, account)
            return
        call.delivery = delivery = encode(api, answer, self._gateway.settings.acceleration)
        delivery.headers.append((api.id_header, b"req_" + answer.token.encode()))
        if call.session_id:
            delivery.headers.append((SESSION_HEADER, call.session_id.encode()))

    def _refusal(self, call: Call, error: ApiError) -> Delivery:
        return _error(call.api, error, self._gateway.refused(call, error))


def _as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, RecursionError):
        return ApiError(400, "invalid_json", TOO_DEEP)
    if isinstance(error, OSError):
        return ApiError(500, "infrastructure_error", f"The evidence folder cannot be used: {error}")
    report_failure(error)
    return ApiError(500, "infrastructure_error", "The simulator failed. See its terminal for why.")


def _error(api: Api, error: ApiError, correlation_id: str) -> Delivery:
    delivery = json_delivery(*api.error(error, correlation_id))
    delivery.headers.append((api.id_header, correlation_id.encode()))
    if error.status == 409:
        # The SDKs would send a 409 twice more, to the same answer.
        delivery.headers.append((b"x-should-retry", b"false"))
    return delivery


def _is_connected(request: Request) -> bool:
    value = request.headers[_CONNECTED_HEADER].strip().lower()
    if value not in (b"true", b"false"):
        name = "X-CIT-Sim-Harness-Connected"
        raise ApiError(400, "invalid_harness_status", f"{name} must be true or false.", name)
    return value == b"true"


def _cors_headers(request: Request) -> Headers:
    origin = request.headers[b"origin"]
    if request.path.startswith(_CONTROL) or not is_loopback(origin):
        return []
    return [
        (b"access-control-allow-origin", origin),
        (b"access-control-expose-headers", b"*"),
        (b"vary", b"Origin"),
    ]


def _preflight(request: Request) -> Delivery:
    """The only request that needs no route."""
    if request.method != "OPTIONS" or b"origin" not in request.headers:
        raise no_such_route(request)
    asked = request.headers.get(b"access-control-request-headers", b"*")
    headers = [
        (b"access-control-allow-methods", b"GET, POST, DELETE"),
        (b"access-control-allow-headers", asked),
        (b"access-control-max-age", b"600"),
    ]
    return Delivery(204, headers, [Frame(0.0, b"")])
