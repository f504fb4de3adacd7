schema_version: 2
id: lab05
title: Faults and retries
submit: {source: true}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  status: {choice: [500, 502, 503]}
  copies: {integer: [3, 12]}
steps:
  - id: rate-limit
    points: 2
    user: "Can you put {{ book }} aside for me?"
    reply:
      - fault: {status: 429, retry_after: 1}
      - "Yes, {{ book }} is behind the counter."

  - id: cut-stream
    points: 2
    user: How long will you keep it?
    reply:
      - fault: {kind: cut_stream, clean: true}
      - We keep it for seven days, and then it goes back on the shelf.

  - id: bad-key
    user: Can I see my past orders?
    expect: {system: true, stream: true, history: true}
    reply: {fault: 401}

  - id: outage
    points: 2
    user: Is anybody there?
    reply: {fault: "{{ status }}", repeat: forever}

  - id: lost-in-tool-round
    hidden: true
    points: 2
    user: "What do {{ copies }} copies cost at 9 euros each?"
    expect: {history: true, tools: [total_price]}
    reply:
      - fault: "{{ status }}"
      - {call: total_price, arguments: {price: 9, quantity: "{{ copies }}"}, result_contains: "{{ 9 * copies }}"}
      - fault: drop
      - "They cost {{ 9 * copies }} euros."
