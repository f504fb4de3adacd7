from practicum.server.sessions import Exchange


def describe_exchange(exchange: Exchange, verbose: bool = False) -> str:
    """One line about a model request. Like the evidence, it holds no prompt."""
    request, turn = exchange.request, exchange.turn
    asked = "request"
    if request is not None:
        asked = f"{request.api}, {len(request.messages)} message(s)"
        asked += f", {len(request.tools)} tool(s)" if request.tools else ""
        asked += ", streamed" if request.stream else ""
    if turn is None:
        refusal = exchange.refusal
        outcome = f"{refusal.status} {refusal.message}" if refusal else "no reply"
    elif (fault := turn.answer.fault) and fault.loses_reply:
        outcome = f"scripted fault: {fault.status if fault.kind == 'status' else fault.kind}"
    else:
        answer = turn.answer
        outcome = (
            f"{turn.transition.id} ({turn.before.state} -> {turn.after.state}), "
            f"{answer.prompt_tokens} + {answer.completion_tokens} simulated tokens, "
            f"{answer.reply.finish}"
        )
    fields = (
        f" [{exchange.session.id}: {', '.join(sorted(request.body))[:200]}]"
        if verbose and request
        else ""
    )
    return f"{asked} => {outcome}{fields}"
