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
lab08:
  sends four notes:
    cause: sends-too-much
    edits: {"SEND = 3": "SEND = 4"}
  sends one note:
    cause: leaves-out-context
    edits: {"SEND = 3": "SEND = 1"}
  matches words and never embeds the question:
    cause: never-embeds
    edits:
      "[wanted] = llm.embed(context, [question])": "words = set(re.findall(r'\\w{4,}', question.lower()))"
      "sum(a * b for a, b in zip(wanted, vectors[name], strict=True))": "sum(word in read_notes(context)[name].lower() for word in words)"
  leaves out the names:
    edits: {'f"[{name}]\n{notes': 'f"{notes'}
  accepts any note in the folder:
    cause: shows-unchecked-output
    edits: {"set(names)": "set(notes)"}
  accepts one good citation:
    cause: shows-unchecked-output
    edits: {"cited <= set(names)": "cited & set(names)"}
  accepts no citation:
    cause: shows-unchecked-output
    edits: {"cited and cited": "cited"}
  checks only the last citation:
    cause: shows-unchecked-output
    edits: {"cited <= set(names)": "reply.rpartition('[')[2].partition(']')[0] in names"}
  embeds the notes again for each question:
    edits: {"closest(context, question, vectors)\n": "closest(context, question, dict(zip(notes, llm.embed(context, [*notes.values()]))))\n"}
lab09:
  leaves the addresses to the customer:
    cause: runs-any-call
    edits: {'if name == "send_email" and': "if False and"}
  trusts any address in the history:
    cause: runs-any-call
    edits: {"not in typed_addresses": "not in str(history)"}
  trusts part of an address:
    cause: runs-any-call
    edits: {"not in typed_addresses": "not in str(typed_addresses)"}
  remembers only the last prompt:
    edits: {"typed_addresses |= ": "typed_addresses = "}
  never sends email:
    cause: never-runs-tool
    edits: {"not in typed_addresses": "not in ()"}
  asks only about refunds:
    cause: never-asks
    edits: {'name != "look_up_order"': 'name == "refund"'}
  cuts the note out of the result:
    edits: {"context.call_tool(name, arguments)": "context.call_tool(name, arguments).split('Seller')[0]"}
  trusts a list with one good address in it:
    cause: runs-any-call
    edits: {'str(arguments.get("to")).lower() not in typed_addresses': "not addresses_in(arguments['to']) & typed_addresses"}
  remembers only the last address:
    edits: {'|= addresses_in(prompt["content"])': '= addresses_in(prompt["content"]) or typed_addresses'}
  asks once for all the emails of a reply:
    cause: asks-vaguely
    edits:
      'not context.confirm(f"Shall I run {name} with {arguments}?")': "not (said[name] if name in said else said.setdefault(name, context.confirm(str(arguments))))"
      "history.append(prompt)": "history.append(prompt); said = {}"
  shows the prompts and not the arguments:
    cause: asks-vaguely
    edits: {"with {arguments}": "for {[m['content'] for m in history if m['role'] == 'user']}"}
  tells the model nothing of a refusal:
    edits: {"The customer said no, so this was not done.": ""}
lab10:
  gives the writer one finding:
    cause: leaves-out-context
    edits: {"*findings]": "*findings[-1:]]"}
  leaves out the question:
    cause: leaves-out-context
    edits: {'[question, "Findings': '["Findings'}
  lets a failed worker end the program:
    edits: {"except llm.ModelError": "except KeyError"}
  gives the writer the findings of earlier questions:
    cause: sends-too-much
    edits: {"*findings]": "*(KEPT.extend(findings) or KEPT)]", "MAX_TASKS = 4": "MAX_TASKS, KEPT = 4, []"}
lab11:
  asks in one order:
    cause: skips-conversation
    edits: {"verdict(context, case, other_said, one_said)": "'B'"}
  shows the bots' names:
    cause: sends-too-much
    edits: {"{answer_b}": "{answer_b} {[*case['answers']]}"}
  keeps both orders in one conversation:
    cause: sends-too-much
    edits:
      "reply = llm.ask(context, INSTRUCTIONS, text)": "reply = case['last'] = llm.ask(context, INSTRUCTIONS + case.get('last', ''), text)"
  follows the first verdict:
    edits: {'.get(verdicts, "tie")': '.get(verdicts, one)'}
  counts no verdict as a tie:
    edits: {'return "unknown"': 'return "tie"'}
  takes any winner:
    edits: {'winner in ("A", "B")': "winner"}
  makes ten attempts:
    edits: {"ATTEMPTS = 3": "ATTEMPTS = 10"}
  expects whole JSON:
    edits: {"(ValueError, KeyError)": KeyError}
  does not notice that the first order gave no verdict:
    edits: {"None in verdicts": "verdicts[1] is None"}
  mixes up the labels:
    edits: {"Answer A: {": "Answer B: {", "Answer B: {answer_b}": "Answer A: {answer_b}"}
lab12:
  does not use MCP for calls:
    edits: {"        result = server.": "        return context.call_tool(name, arguments)\n        result = server."}
  offers only the tools that it has seen:
    edits: {'["tools"]': '["tools"][:2]'}
  leaves out the schemas:
    edits: {'tool["inputSchema"]': '{"type": "object"}'}
  hides the reason for a failure:
    edits: {"failed. {text}": "failed."}
  takes the tools from the context:
    edits: {"= list_tools(server)": "= context.tools"}
  does not run a call that it has run before:
    edits: {"    def request(": "    @__import__('functools').cache\n    def once(self, call):\n        return self.request('tools/call', json.loads(call))\n\n    def request(", 'server.request("tools/call", {"name": name, "arguments": arguments})': 'server.once(json.dumps({"name": name, "arguments": arguments}))'}
lab13:
  has no descriptions:
    edits: {'"description"': '"title"'}
  requires no arguments:
    edits: {'"required"': '"examples"'}
  never sets isError:
    edits: {'"isError": failed': '"isError": False'}
  has none of an unknown book:
    edits: {"def count_stock(title):\n": "def count_stock(title):\n    STOCK.setdefault(title, 0)\n"}
  forgets what was reserved:
    edits: {"    STOCK[title] -= copies\n": "", "and {STOCK[title]}": "and {STOCK[title] - copies}"}
  reserves more than there are:
    edits: {"copies > STOCK[title]": "False"}
  reserves half a book:
    edits: {"type(copies) is not int or ": ""}
  reserves fewer than none:
    edits: {" or copies < 1": ""}
  refuses only names that start with two dots:
    edits:
      "    if name not in notes:": "    notes[name] = DATA / 'notes' / name\n    if name.startswith('..') or not notes[name].exists():"
  refuses only names that have two dots:
    edits:
      "    if name not in notes:": "    notes[name] = DATA / 'notes' / name\n    if '..' in name or not notes[name].exists():"
  gives no reason for a failure:
    edits: {"str(problem), True": "'', True"}
  gives the whole stock:
    edits: {"{STOCK[title]} copies are in stock": "{STOCK}"}
  gives every note:
    edits: {'notes[name].read_text(encoding="utf-8")': "str([path.read_text() for path in notes.values()])"}
