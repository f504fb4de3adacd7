schema_version: 2
id: lab05
title: Faults and retries
provides: [../common/shop.py]
submit: {source: true}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  status: {choice: [500, 502, 503]}
  copies: {integer: [3, 12]}
steps:
  # It shows what the program prints when all goes well, which is no message about a fault.
  - id: no-trouble
    points: 0
    user: Good morning.
    reply: Good morning, and welcome to Corner Books.

  - id: rate-limit
    points: 1.5
    user: "Is {{ book }} worth reading?"
    expect: {prints: ["{{ book }} is a classic"]}
    required: [retry]
    reply:
      - fault: {status: 429, retry_after: 0.2}
      - "Yes, {{ book }} is a classic."

  - id: cut-stream
    points: 1.5
    user: How should I look after a new book?
    expect: {prints: [never fold its pages]}
    required: [retry]
    reply:
      - fault: {kind: cut_stream, clean: true}
      - Keep it dry and out of the sun, and never fold its pages.

  - id: bad-key
    points: 1.5
    user: Can I see my past orders?
    expect: {system: true, stream: true, history: true, prints: true, carries_on: true}
    required: [prompt, system, stream, history, retry, prints, carries_on]
    reply: {fault: 401}

  - id: outage
    points: 1.5
    user: Is anybody there?
    expect: {max_requests: 4, backoff: 0.05, prints: true, carries_on: true}
    required: [max_requests, backoff, prints, carries_on]
    reply: {fault: "{{ status }}", repeat: forever}

  - id: busy-order
    points: 1.5
    user: "/order {{ copies }} copies of {{ book }}"
    expect: {response_format: json}
    required: [response_format, retry]
    reply:
      - fault: "{{ status }}"
      - json: {title: "{{ book }}", quantity: "{{ copies }}"}

  - id: lost-in-tool-round
    hidden: true
    points: 1.5
    user: "What do {{ copies }} copies cost at 19 euros each?"
    expect: {tools: [total_price], prints: ["{{ 19 * copies }} euros"]}
    required: [tools, retry, tool_calls, tool_results]
    reply:
      - fault: 408
      - {call: total_price, arguments: {price: 19, quantity: "{{ copies }}"}, result_contains: "{{ 19 * copies }}"}
      - fault: drop
      - text: "They cost {{ 19 * copies }} euros."
        when: {anywhere: ["{{ 19 * copies }}"]}
        otherwise: I cannot say, because the tool did not tell me.
