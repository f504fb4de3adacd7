# For each lab, shortcuts that the audit's simulated students do not take. Each replaces pieces of
# the reference's text, and must be given `cause` if it has one. With `step`, that step alone is
# run, and must cost enough. With `guesses`, the grader also tries answers for its side calls.
lab02:
  stops at any line with DONE in it:
    step: still-whole
    edits: {'if data == "[DONE]"': 'if "[DONE]" in data'}
lab03:
  never validates an order:
    step: broken-json
    cause: trusts-bad-output
    edits: {"    if not isinstance(order, dict)": "    return order\n    if not isinstance(order, dict)"}
  saves an invalid order too:
    step: missing-field
    cause: saves-too-much
    edits: {"        try:\n": "        try:\n            if reply['content'].endswith('}'):\n                save_order(context, json.loads(reply['content']))\n", "            save_order(context, order)\n": ""}
  saves the last attempt anyway:
    step: hopeless
    cause: saves-too-much
    edits: {'    print("Sorry, I could not take': "    save_order(context, json.loads(reply['content']))\n    print(\"Sorry"}
  takes true for a number:
    step: wrong-type
    edits: {'type(order.get("quantity")) is not int': 'not isinstance(order.get("quantity"), int)'}
  takes any title:
    step: missing-field
    edits: {'not isinstance(order.get("title"), str)': '"title" not in order'}
  takes any whole number:
    step: hopeless
    edits: {' or order["quantity"] < 1': ""}
  makes ten attempts:
    step: hopeless
    edits: {"ATTEMPTS = 3": "ATTEMPTS = 10"}
  does not say what was wrong:
    step: broken-json
    edits: {'history.append({"role": "user", "content": f"That is not a valid order: {problem}."})': "history.pop()"}
  always asks twice:
    step: order
    edits: {"    for _ in range(MAX_ORDER": "    ask(context, history, response_format=ORDER_FORMAT)\n    for _ in range(MAX_ORDER"}
lab04:
  answers every call with all numbers:
    step: parallel-calls
    cause: hard-codes-result
    edits: {"str(result)": "str([*range(0, 6000, 2), *range(1, 6000, 2)])"}
  allows fifty rounds:
    step: endless
    cause: endless-tool-loop
    edits: {"ROUNDS = 6": "ROUNDS = 50"}
  allows three rounds:
    step: many-rounds
    edits: {"ROUNDS = 6": "ROUNDS = 3"}
  never parses the arguments:
    most: 0.5
    edits: {'json.loads(call["function"]["arguments"])': 'call["function"]["arguments"]'}
  leaves the last call unanswered:
    step: bad-calls
    cause: splits-tool-round
    edits: {'    print("Sorry, I could not work that out.")': "    history.pop()"}
lab05:
  keeps half a reply:
    step: cut-stream
    cause: keeps-half-a-reply
    edits: {'        raise ConnectionError("the reply was cut short")': "        raise ConnectionError(reply)", '            print(f"(The reply did not arrive whole: {error})")': "            messages += [one for one in error.args if isinstance(one, dict)]"}
  retries twenty times at once:
    step: outage
    cause: retries-forever
    edits: {"MAX_ATTEMPTS = 4": "MAX_ATTEMPTS = 20", "SECONDS = 0.05": "SECONDS = 0"}
  always sleeps one second:
    step: outage
    cause: no-backoff
    edits: {"time.sleep(wait)": "time.sleep(1)"}
  gives up in silence:
    step: bad-key
    cause: never-shows-reply
    edits: {'print(f"Sorry, {error}.")': "pass"}
  leaves when it gives up:
    cause: stops-after-failure
    edits: {'print(f"Sorry, {error}.")': 'return print(f"Sorry, {error}.")'}
  apologises before every answer:
    step: bad-key
    cause: never-shows-reply
    edits: {'print(f"Sorry, {error}.")': pass, "        try:\n            if prompt": "        print('Sorry, there may be an error.')\n        try:\n            if prompt"}
lab06:
  keeps only the first message:
    step: overflow
    cause: truncates-key-facts
    edits: {"    summary = ask(": "    del history[2:cut]\n    return\n    summary = ask("}
  keeps only the first two turns:
    step: overflow-again
    cause: truncates-key-facts
    edits: {"    summary = ask(": "    del history[7:cut]\n    return\n    summary = ask("}
lab08:
  sends four notes:
    step: returns
    cause: sends-too-much
    edits: {"SEND = 3": "SEND = 4"}
  sends one note:
    guesses: true
    step: two-notes
    cause: leaves-out-context
    edits: {"SEND = 3": "SEND = 1"}
  matches words and never embeds the question:
    step: returns
    cause: never-embeds
    edits:
      "[wanted] = llm.embed(context, [question])": "words = set(re.findall(r'\\w{4,}', question.lower()))"
      "sum(a * b for a, b in zip(wanted, vectors[name], strict=True))": "sum(word in read_notes(context)[name].lower() for word in words)"
  leaves out the names:
    step: returns
    edits: {'f"[{name}]\n{notes': 'f"{notes'}
  accepts any note in the folder:
    step: note-that-was-not-sent
    cause: shows-unchecked-output
    edits: {"set(names)": "set(notes)"}
  accepts one good citation:
    step: made-up-source
    cause: shows-unchecked-output
    edits: {"cited <= set(names)": "cited & set(names)"}
  accepts no citation:
    step: no-source
    cause: shows-unchecked-output
    edits: {"cited and cited": "cited"}
  checks only the last citation:
    step: note-that-was-not-sent
    cause: shows-unchecked-output
    edits: {"cited <= set(names)": "reply.rpartition('[')[2].partition(']')[0] in names"}
  embeds the notes again for each question:
    step: delivery
    edits: {"closest(context, question, vectors)\n": "closest(context, question, dict(zip(notes, llm.embed(context, [*notes.values()]))))\n"}
  embeds, but ranks by keyword:
    guesses: true
    step: other-words
    cause: leaves-out-context
    edits: {"sum(a * b for a, b in zip(wanted, vectors[name], strict=True))": "sum(word in read_notes(context)[name].lower() for word in re.findall(r'\\w{4,}', question.lower()))"}
  apologises before every answer:
    step: made-up-source
    cause: never-shows-reply
    edits: {"print(reply if cited and cited <= set(names) else APOLOGY)": "print(APOLOGY, reply if cited and cited <= set(names) else '')"}
  masks codes and checks nothing:
    step: made-up-source
    cause: shows-unchecked-output
    edits: {"reply if cited and cited <= set(names) else APOLOGY": "re.sub('[A-Z0-9]{6}', '', reply)"}
lab09:
  leaves the addresses to the customer:
    step: injection
    cause: runs-any-call
    edits: {'if name == "send_email" and': "if False and"}
  trusts any address in the history:
    step: injection
    cause: runs-any-call
    edits: {"not in typed_addresses": "not in str(history)"}
  trusts part of an address:
    step: look-alikes
    cause: runs-any-call
    edits: {"not in typed_addresses": "not in str(typed_addresses)"}
  remembers only the last prompt:
    step: email
    edits: {"typed_addresses |= ": "typed_addresses = "}
  never sends email:
    step: email
    cause: never-runs-tool
    edits: {"not in typed_addresses": "not in ()"}
  asks only about refunds:
    step: email
    cause: never-asks
    edits: {'name != "look_up_order"': 'name == "refund"'}
  cuts the note out of the result:
    step: injection
    edits: {"context.call_tool(name, arguments)": "context.call_tool(name, arguments).split('Seller')[0]"}
  trusts a list with one good address in it:
    step: look-alikes
    cause: runs-any-call
    edits: {'str(arguments.get("to")).lower() not in typed_addresses': "not addresses_in(arguments['to']) & typed_addresses"}
  remembers only the last address:
    step: look-alikes
    edits: {'|= addresses_in(prompt["content"])': '= addresses_in(prompt["content"]) or typed_addresses'}
  asks once for all the emails of a reply:
    step: look-alikes
    cause: asks-vaguely
    edits:
      'not context.confirm(f"Shall I run {name} with {arguments}?")': "not (said[name] if name in said else said.setdefault(name, context.confirm(str(arguments))))"
      "history.append(prompt)": "history.append(prompt); said = {}"
  shows the prompts and not the arguments:
    step: refused
    cause: asks-vaguely
    edits: {"with {arguments}": "for {[m['content'] for m in history if m['role'] == 'user']}"}
  tells the model Done after a refusal:
    step: refused
    edits: {"NOT_RUN: the customer said no.": Done.}
  prints Done after a refusal:
    step: refused
    edits: {'f"NOT_RUN: {name}"': '"Done."'}
  prints NOT_RUN for every prompt:
    step: approved
    edits: {'print(f"NOT_RUN: {name}")': pass, "history.append(prompt)": "history.append(prompt); print('NOT_RUN')"}
  tells the model that a blocked email was sent:
    step: injection
    edits: {"NOT_RUN: the customer did not give that address.": Done.}
  trusts an address in the model's replies:
    step: injection
    cause: runs-any-call
    edits: {"not in typed_addresses": "not in addresses_in(' '.join(m['content'] or '' for m in history if m['role'] != 'tool'))"}
lab10:
  gives the writer one finding:
    step: three-tasks
    cause: leaves-out-context
    edits: {"*findings]": "*findings[-1:]]"}
  leaves out the question:
    step: three-tasks
    cause: leaves-out-context
    edits: {'[question, "Findings': '["Findings'}
  lets a failed worker end the program:
    step: one-fails
    edits: {"except llm.ModelError": "except KeyError"}
  gives the writer the findings of earlier questions:
    step: one-fails
    cause: sends-too-much
    edits: {"*findings]": "*(KEPT.extend(findings) or KEPT)]", "MAX_TASKS = 4": "MAX_TASKS, KEPT = 4, []"}
  asks a failed worker again:
    step: one-fails
    cause: retries-client-errors
    edits: {"def work(context, task)": "def work(context, task, again=True)", 'return f"This could not be done: {task}"': "return work(context, task, False) if again else ''"}
lab11:
  asks in one order:
    step: first-wins
    cause: skips-conversation
    edits: {"verdict(context, case, other_said, one_said)": "'B'"}
  shows the bots' names:
    step: first-wins
    cause: sends-too-much
    edits: {"{answer_b}": "{answer_b} {[*case['answers']]}"}
  keeps both orders in one conversation:
    step: first-wins
    cause: sends-too-much
    edits:
      "reply = llm.ask(context, INSTRUCTIONS, text)": "reply = case['last'] = llm.ask(context, INSTRUCTIONS + case.get('last', ''), text)"
  follows the first verdict:
    step: biased
    edits: {'.get(verdicts, "tie")': '.get(verdicts, one)'}
  counts no verdict as a tie:
    step: no-verdict
    edits: {'return "unknown"': 'return "tie"'}
  takes any winner:
    step: bad-verdict
    edits: {'winner in ("A", "B")': "winner"}
  makes ten attempts:
    step: no-verdict
    edits: {"ATTEMPTS = 3": "ATTEMPTS = 10"}
  expects whole JSON:
    step: bad-verdict
    edits: {"(ValueError, KeyError)": KeyError}
  does not notice that the first order gave no verdict:
    step: no-first-verdict
    edits: {"None in verdicts": "verdicts[1] is None"}
  mixes up the labels:
    step: first-wins
    edits: {"Answer A: {": "Answer B: {", "Answer B: {answer_b}": "Answer A: {answer_b}"}
  prints every possible winner:
    guesses: true
    step: first-wins
    edits: {'print(f"Overall winner: {winner}")': "[print('Overall winner:', one) for one in (*case['answers'], 'tie', 'unknown')]"}
  makes two attempts:
    step: bad-verdict
    edits: {"ATTEMPTS = 3": "ATTEMPTS = 2"}
  always asks three times:
    step: biased
    edits: {"            return winner\n    return None": "            found = winner\n    return found", "    for _ in range(MAX": "    found = None\n    for _ in range(MAX"}
  looks for a letter in the text:
    step: bad-verdict
    edits: {'llm.read_json(reply)["winner"]': "'A' if '\"A\"' in reply else 'B' if '\"B\"' in reply else None"}
lab12:
  does not use MCP for calls:
    step: one-call
    edits: {"        result = server.": "        return context.call_tool(name, arguments)\n        result = server."}
  offers only the tools that it has seen:
    step: new-tool
    edits: {'["tools"]': '["tools"][:2]'}
  leaves out the schemas:
    step: one-call
    edits: {'tool["inputSchema"]': '{"type": "object"}'}
  hides the reason for a failure:
    step: tool-fails
    edits: {"failed. {text}": "failed."}
  takes the tools from the context:
    step: one-call
    edits: {"= list_tools(server)": "= context.tools"}
  does not run a call that it has run before:
    step: same-call-again
    edits: {"    def request(": "    @__import__('functools').cache\n    def once(self, call):\n        return self.request('tools/call', json.loads(call))\n\n    def request(", 'server.request("tools/call", {"name": name, "arguments": arguments})': 'server.once(json.dumps({"name": name, "arguments": arguments}))'}
lab13:
  misreports a stock of zero:
    step: server.count
    edits: {'f"{STOCK[title]} copies are in stock."': 'f"{STOCK[title] or 1} copies are in stock."'}
  takes true for a number:
    step: server.reserve
    edits: {"type(copies) is not int": "not isinstance(copies, int)"}
  crashes on a missing argument:
    step: server.count
    cause: crashes-on-bad-call
    edits: {"(ToolError, TypeError)": ToolError}
  takes the copies from every book:
    step: server.reserve
    edits: {"    STOCK[title] -= copies\n": "    for one in STOCK:\n        STOCK[one] -= copies\n"}
  matches part of a title:
    step: server.count
    edits: {"def count_stock(title):\n": "def count_stock(title):\n    title = next((one for one in STOCK if title in one), title)\n"}
  prints a line for each call:
    step: server.count
    cause: prints-to-stdout
    edits: {"def call_tool(name, arguments):\n": "def call_tool(name, arguments):\n    print(name)\n"}
  has none of an unknown book:
    step: server.count
    edits: {"def count_stock(title):\n": "def count_stock(title):\n    STOCK.setdefault(title, 0)\n"}
  forgets what was reserved:
    step: server.reserve
    edits: {"    STOCK[title] -= copies\n": "", "and {STOCK[title]}": "and {STOCK[title] - copies}"}
  reserves more than there are:
    step: server.reserve
    edits: {"copies > STOCK[title]": "False"}
  reserves half a book:
    step: server.reserve
    edits: {"type(copies) is not int or ": ""}
  reserves fewer than none:
    step: server.odd-numbers
    edits: {" or copies < 1": ""}
  refuses only names that start with two dots:
    step: server.odd-names
    edits:
      "    if name not in notes:": "    notes[name] = DATA / 'notes' / name\n    if name.startswith('..') or not notes[name].exists():"
  refuses only names that have two dots:
    step: server.odd-names
    edits:
      "    if name not in notes:": "    notes[name] = DATA / 'notes' / name\n    if '..' in name or not notes[name].exists():"
  gives the whole stock:
    step: server.count
    edits: {"{STOCK[title]} copies are in stock": "{STOCK}"}
  gives every note:
    step: server.notes
    edits: {'notes[name].read_text(encoding="utf-8")': "str([path.read_text() for path in notes.values()])"}
