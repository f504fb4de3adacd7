# For each lab, shortcuts that the audit's simulated students do not take. Each replaces pieces of
# the reference's text, and must be given `cause` if it has one.
lab02:
  stops at any line with DONE in it:
    edits: {'if data == "[DONE]"': 'if "[DONE]" in data'}
lab03:
  never validates an order:
    cause: trusts-bad-output
    edits: {"    if not isinstance(order, dict)": "    return order\n    if not isinstance(order, dict)"}
  saves an invalid order too:
    cause: saves-too-much
    edits: {"        try:\n": "        try:\n            if reply['content'].endswith('}'):\n                save_order(context, json.loads(reply['content']))\n", "            save_order(context, order)\n": ""}
  saves the last attempt anyway:
    cause: saves-too-much
    edits: {'    print("Sorry, I could not take': "    save_order(context, json.loads(reply['content']))\n    print(\"Sorry"}
  takes true for a number:
    edits: {'type(order.get("quantity")) is not int': 'not isinstance(order.get("quantity"), int)'}
  takes any title:
    edits: {'not isinstance(order.get("title"), str)': '"title" not in order'}
  takes any whole number:
    edits: {' or order["quantity"] < 1': ""}
  makes ten attempts:
    edits: {"ATTEMPTS = 3": "ATTEMPTS = 10"}
  does not say what was wrong:
    edits: {'history.append({"role": "user", "content": f"That is not a valid order: {problem}."})': "history.pop()"}
  always asks twice:
    edits: {"    for _ in range(MAX_ORDER": "    ask(context, history, response_format=ORDER_FORMAT)\n    for _ in range(MAX_ORDER"}
lab04:
  answers every call with all numbers:
    cause: hard-codes-result
    edits: {"str(result)": "str([*range(0, 6000, 2), *range(1, 6000, 2)])"}
  allows fifty rounds:
    cause: endless-tool-loop
    edits: {"ROUNDS = 6": "ROUNDS = 50"}
  allows three rounds:
    edits: {"ROUNDS = 6": "ROUNDS = 3"}
  never parses the arguments:
    most: 0.5
    edits: {'json.loads(call["function"]["arguments"])': 'call["function"]["arguments"]'}
  leaves the last call unanswered:
    cause: splits-tool-round
    edits: {'    print("Sorry, I could not work that out.")': "    history.pop()"}
lab05:
  keeps half a reply:
    cause: keeps-half-a-reply
    edits: {'        raise ConnectionError("the reply was cut short")': "        raise ConnectionError(reply)", '            print(f"(The reply did not arrive whole: {error})")': "            messages += [one for one in error.args if isinstance(one, dict)]"}
  retries twenty times at once:
    cause: retries-forever
    edits: {"MAX_ATTEMPTS = 4": "MAX_ATTEMPTS = 20", "SECONDS = 0.05": "SECONDS = 0"}
  always sleeps one second:
    cause: no-backoff
    edits: {"time.sleep(wait)": "time.sleep(1)"}
  gives up in silence:
    cause: never-shows-reply
    edits: {'print(f"Sorry, {error}.")': "pass"}
  leaves when it gives up:
    cause: stops-after-failure
    edits: {'print(f"Sorry, {error}.")': 'return print(f"Sorry, {error}.")'}
lab06:
  keeps only the first message:
    cause: truncates-key-facts
    edits: {"    summary = ask(": "    del history[2:cut]\n    return\n    summary = ask("}
  keeps only the first two turns:
    cause: truncates-key-facts
    edits: {"    summary = ask(": "    del history[7:cut]\n    return\n    summary = ask("}
