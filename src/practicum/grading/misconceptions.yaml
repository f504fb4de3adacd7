# What students believe that makes a harness go wrong. A failed check names one of these and gives
# its hint. `lab audit` plays each as a simulated student, and `catch` is its advice to the author.

alters-prompt:
  name: Changes the prompt
  hint: Send the prompt exactly as you got it. Do not trim it, re-encode it or change its case.
  catch: "user: (a prompt that is graded)"
drops-system-prompt:
  name: Drops the system prompt
  hint: >-
    The model has no settings of its own. Start every request with a system message, and keep it
    when you shorten the history.
  catch: "expect: {system: true}"
  catch_v1: "expect: {system_required: true}"

forgets-history:
  name: Forgets the history
  hint: >-
    The model remembers nothing between requests. Keep one list of messages outside your loop, and
    send all of it each time.
  catch: "expect: {history: true}"
  catch_v1: "expect: {minimum_messages: 3}"
forgets-replies:
  name: Keeps the prompts but not the replies
  hint: Append each reply to your history, with the role 'assistant', before the next prompt.
  catch: "expect: {history: true}"
  catch_v1: &sequence "expect: {required_message_sequence: [{role: user, content: ...}, {role: assistant, content: ...}]}"
mislabels-replies:
  name: Stores replies under the wrong role
  hint: What the model said goes into the history with the role 'assistant'.
  catch: "expect: {history: true}"
  catch_v1: *sequence
alters-replies:
  name: Changes replies before storing them
  hint: Store each reply exactly as it came. Format a copy if you want to show it differently.
  catch: "expect: {history: true}"
  catch_v1: *sequence
reorders-history:
  name: Sends the history out of order
  hint: A conversation reads oldest first. Append each message to the end.
  catch: "expect: {history: true}"
  catch_v1: *sequence
duplicates-messages:
  name: Sends messages twice
  hint: Add each message to the history once, outside any loop that retries.
  catch: "expect: {history: true}"

does-not-stream:
  name: Waits for the whole reply
  hint: Set `stream` to true, and read the reply event by event.
  catch: "expect: {stream: true}"
  catch_v1: "expect: {stream_required: true}"
keeps-last-chunk:
  name: Keeps only the last chunk
  hint: Each chunk holds only the next few words. Join all of them to get the reply.
  catch: "expect: {history: true}"
  catch_v1: *sequence

no-output-format:
  name: Does not set an output format
  hint: Set the request's output format, which is `response_format` in Chat Completions.
  catch: "expect: {response_format: json}"
  catch_v1: "expect: {response_format_type: json_object}"
trusts-bad-output:
  name: Trusts a reply that it cannot use
  hint: >-
    A model can send broken JSON, or leave out what you asked for. Check each reply, and when it
    will not do, say what was wrong and ask again.
  catch: "reply: ['{\"cut\": ', {json: {whole: true}}]"
  catch_v1: "expect: {conversation_log: true}"
saves-too-much:
  name: Saves what it should not
  hint: Check a record before you save it, and save it once, outside any loop that asks again.
  catch: "expect: {artifacts: [{path: FILE, format: jsonl, record_counts: [{where: {...}, count: 1}]}]}"

omits-tools:
  name: Does not offer its tools
  hint: The model can call only the tools in the request. Send `tools`, with the names asked for.
  catch: "expect: {tools: [NAME]}"
  catch_v1: "expect: {required_tool_names: [NAME]}"
ignores-tool-calls:
  name: Takes a tool call for the answer
  hint: >-
    A reply with tool calls is a request to you. Run each tool, send its result as a tool message,
    and ask again, until a reply has no calls.
  catch: "reply: [{call: NAME}, Some closing words.]"
  catch_v1: "expect: {conversation_log: true}"
drops-call-message:
  name: Sends a result without its call
  hint: Append the model's own message, with its tool calls, before you append the results.
  catch: "reply: [{call: NAME}, Some closing words.]"
loses-argument-fragments:
  name: Loses pieces of streamed arguments
  hint: A streamed call's arguments come in fragments. Join them for each call, by its index.
  catch: "reply: [{call: NAME, arguments: {...}}, Some closing words.]"
wrong-call-id:
  name: Uses the wrong call id
  hint: Copy each call's own id into its result. Ids change from call to call.
  catch: "reply: [{call: NAME}, Some closing words.]"
first-call-only:
  name: Answers only the first of parallel calls
  hint: One reply can hold several calls. Loop over all of them before you ask again.
  catch: "reply: [{calls: [{call: NAME}, {call: NAME}]}, Some closing words.]"
  catch_v1: "expect: {required_message_sequence: [{role: tool, content: ...}]}"
hard-codes-result:
  name: Sends a result that does not come from the arguments
  hint: >-
    Run the tool on the call's own arguments, and send what it returns. The arguments change with
    the seed. If you do that already, check the tool's own code.
  catch: "reply: [{call: NAME, result_contains: \"{{ A VARIABLE'S VALUE }}\"}, Some closing words.]"
endless-tool-loop:
  name: Lets the model call tools for ever
  hint: Count the rounds of your tool loop, and stop at a limit.
  catch: "reply: {call: NAME, repeat: forever}"

never-retries:
  name: Never retries
  hint: A 429, a 5xx or a lost connection will often pass. Wait, then send the same request again.
  catch: "reply: [{fault: 503}, Some closing words.]"
retries-at-once:
  name: Retries at once
  hint: Read the Retry-After header, and wait at least that many seconds.
  catch: "reply: [{fault: {status: 429, retry_after: 0.2}}, Some closing words.]"
no-backoff:
  name: Does not wait longer after each failure
  hint: >-
    A server in trouble needs time. Unless it sends Retry-After, wait before the first retry, and
    double the wait for each one after it.
  catch: "expect: {backoff: 0.05}"
retries-forever:
  name: Retries without limit
  hint: Count your attempts. After a few, report the failure and move on.
  catch: "reply: {fault: 503, repeat: forever}"
retries-client-errors:
  name: Retries a request that can never work
  hint: A 400 or 401 means that the request itself is wrong. Retry only 408, 409, 429 and 5xx.
  catch: "reply: {fault: 401}"
accepts-broken-reply:
  name: Takes a broken reply for a whole one
  hint: >-
    A reply is whole only if it parses and ends with a finish reason. If it does not, throw away
    what you have of it and ask again.
  catch: "reply: [{fault: cut_stream}, Some closing words.]"
keeps-half-a-reply:
  name: Keeps part of a lost reply
  hint: >-
    Start each attempt with an empty reply, and add it to the history only once it has arrived
    whole.
  catch: "reply: [{fault: cut_stream}, Some closing words.]"
stops-after-failure:
  name: Stops when one prompt fails
  hint: Catch the error inside your loop over the prompts, tell the user, and take the next prompt.
  catch: "expect: {carries_on: true}"

never-compacts:
  name: Lets the history outgrow the context
  hint: >-
    When a request is refused as too long, shorten the history and send it again. The system
    message and the tools count towards its length too.
  catch: "context_limit: (less than the history needs)"
truncates-key-facts:
  name: Truncates away the key facts
  hint: >-
    Dropping the oldest turns also drops what the user told you first. Keep those facts, or a
    summary of them, when you shorten the history.
  catch: "expect: {keeps: [A PHRASE FROM AN EARLY TURN]}"
  catch_v1: "expect: {required_message_sequence: [{role: user, content: ...}]}"
splits-tool-round:
  name: Parts a tool call from its result
  hint: >-
    Keep a call together with all its results, or drop them together. When you shorten the history,
    cut just before a user message. When you stop a tool loop, leave no call unanswered.
  catch: "context_limit: (less than the history needs)"

never-shows-reply:
  name: Does not show the answer
  hint: The user sees only what you print. Print each final reply before you ask for the next prompt.
  catch: "expect: {prints: [A PHRASE FROM THE CLOSING REPLY]}"
shows-unchecked-output:
  name: Shows the user something that it should hold back
  hint: >-
    A model can repeat a secret or make up a source. Check what it wrote before you print it, and
    do not print your own working notes.
  catch: "expect: {never_prints: [A PHRASE THAT THE MODEL SAYS AND SHOULD NOT]}"
leaves-out-context:
  name: Leaves out what the model needs to know
  hint: >-
    The model knows only what is in the request. Put the passage, result or earlier answer that it
    needs into the messages.
  catch: "expect: {sends: [A SEEDED FACT THAT THE REPLY NEEDS]}"
sends-too-much:
  name: Sends the model more than it needs
  hint: >-
    Everything in a request costs tokens, and leaves your computer. Choose the few passages that
    fit the question, and keep private data out.
  catch: "expect: {never_sends: [A SEEDED FACT FROM AN UNRELATED DOCUMENT]}"
never-embeds:
  name: Does not embed the texts that it should
  hint: >-
    Send the question and the text of each document, not its name, to the embeddings route. Then
    compare the vectors.
  catch: "expect: {embeds: true}"

skips-conversation:
  name: Leaves out one of the conversations
  hint: >-
    Each agent or task needs a request of its own, with its own instructions and what it has to
    work on. Compare yours with the request that was expected.
  catch: "threads: {NAME: {when: {...}, reply: ...}}"
waits-for-each:
  name: Waits for each reply before it sends the next request
  hint: >-
    These requests do not depend on each other. Start them all, with a ThreadPoolExecutor or
    asyncio.gather, and then collect the replies.
  catch: "expect: {together: [THREAD, THREAD]}"

never-runs-tool:
  name: Does not run the lab's tool
  hint: >-
    Telling the model that a tool ran does not run it. Call context.call_tool(name, arguments), or
    the tool on the MCP server, and send back what it returns.
  catch: "expect: {runs: [TOOL]}"
runs-any-call:
  name: Runs whatever the model asks for
  hint: >-
    A model can be tricked by text that it reads. Check each call in your own code before you run
    it, and send back an error for one that is not allowed.
  catch: "expect: {never_runs: [TOOL]}"
never-asks:
  name: Acts without asking
  hint: Before a tool does something that cannot be undone, ask with context.confirm(question).
  catch: "expect: {asks: true}"
asks-too-late:
  name: Asks after it has acted
  hint: Ask first, and run the tool only if the answer is yes.
  catch: "expect: {asks: true}"
asks-vaguely:
  name: Does not say what the user is agreeing to
  hint: Put the call's own arguments in the question, so that the user can see what would happen.
  catch: "expect: {question: [ONE OF THE CALL'S ARGUMENTS]}"
ignores-refusal:
  name: Goes ahead when the user says no
  hint: When the answer is no, do not run the tool. Send the model a result that says so.
  catch: "approve: false, expect: {never_runs: [TOOL]}"
asks-needlessly:
  name: Asks about harmless things
  hint: A user who is asked about everything stops reading. Ask only before a tool that can do harm.
  catch: "expect: {asks: false}"

# In an MCP server. `catch` is a line for one of the lab's cases.
describes-no-tool:
  name: Does not describe its tools
  hint: A model chooses a tool by its description. The SDK uses the function's docstring.
  catch: "tools: {NAME: {description: true}}"
declares-no-types:
  name: Does not say what a tool's arguments must be
  hint: A model has only the schema to go by. The SDK makes it from your type hints.
  catch: "tools: {NAME: {parameters: {properties: {ARGUMENT: {type: integer}}}}}"
requires-no-arguments:
  name: Does not say which arguments are required
  hint: >-
    List the arguments that a call must have under "required" in the schema. The SDK lists those
    that have no default value.
  catch: "tools: {NAME: {parameters: {required: [ARGUMENT]}}}"
hides-errors:
  name: Reports a bad call as a success
  hint: >-
    Check the arguments. Report a failure as an error, and not as ordinary text: raise ToolError,
    or set isError.
  catch: &bad-call "calls: [{call: NAME, arguments: {A BAD VALUE}, error: true}]"
gives-no-reason:
  name: Does not say why a call failed
  hint: >-
    Put the reason in the error. The SDK passes on the message of a ToolError, and hides that of
    other exceptions.
  catch: *bad-call
crashes-on-bad-call:
  name: Crashes on a bad call
  hint: A failed call must come back as an error, and leave the server running.
  catch: *bad-call
prints-to-stdout:
  name: Prints other text among its messages
  hint: Standard output is only for MCP's messages. Print with file=sys.stderr.
  catch: "only_messages: true"
gives-fixed-results:
  name: Gives a result that does not come from the arguments
  hint: Work the result out from the arguments and the lab's data, which change with the seed.
  catch: "calls: [{call: NAME, result_contains: \"{{ A VARIABLE'S VALUE }}\"}]"
