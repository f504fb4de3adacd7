"""One line about a request. Like the evidence, it holds no prompt."""

from practicum.simulator.exchange import Exchange, ServiceCall


def describe_exchange(exchange: Exchange, verbose: bool = False) -> str:
    request, answer = exchange.request, exchange.answer
    asked = "request"
    if request is not None:
        asked = f"{request.api}, {len(request.messages)} message(s)"
        asked += f", {len(request.tools)} tool(s)" if request.tools else ""
        asked += ", streamed" if request.stream else ""
    if answer is None:
        error = exchange.rejection
        outcome = f"{error.status} {error.message}" if error else "no reply"
    elif fault := exchange.lost_to:
        outcome = f"scripted fault: {fault.status if fault.kind == 'status' else fault.kind}"
    else:
        outcome = (
            f"{exchange.reply_id} ({exchange.before.state} -> {exchange.after.state}), "
            f"{answer.prompt_tokens} + {answer.completion_tokens} simulated tokens, "
            f"{answer.reply.finish}"
        )
    fields = (
        f" [{exchange.session}: {', '.join(sorted(request.body))[:200]}]"
        if verbose and request
        else ""
    )
    return f"{asked} => {outcome}{fields}"


def describe_call(call: ServiceCall) -> str:
    return f"{call.service}, {len(call.texts)} input(s)" if call.texts else call.name
