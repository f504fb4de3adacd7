schema_version: 2
id: lab03
title: Structured output
submit: {source: true, files: [orders.jsonl]}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  copies: {integer: [2, 19]}
  dozens: {integer: [4, 9]}
steps:
  - id: chat
    user: "Do you have {{ book }}?"
    expect: {system: true, stream: true}
    reply: We do. Type /order and tell me how many you would like.

  - id: order
    points: 2
    user: "/order {{ copies }} copies of {{ book }}, please"
    expect:
      response_format: json
      max_requests: 1
      artifacts: [{path: orders.jsonl, format: jsonl, record_matches: [{title: "{{ book }}", quantity: "{{ copies }}"}]}]
    reply: {json: {title: "{{ book }}", quantity: "{{ copies }}"}}

  - id: broken-json
    points: 2
    user: /order one copy of Ulysses
    expect: {response_format: json, history: true}
    reply:
      - '{"title": "Ulysses", "quan'
      - json: {title: Ulysses, quantity: 1}

  - id: missing-field
    points: 2
    user: "/order {{ copies + 20 }} of Beowulf for my class"
    expect:
      response_format: json
      artifacts: [{path: orders.jsonl, format: jsonl, required_keys: [title, quantity], record_matches: [{title: Beowulf}]}]
    reply:
      - json: {title: Beowulf}
      - json: {title: Beowulf, quantity: "{{ copies + 20 }}"}

  - id: wrong-type
    hidden: true
    points: 2
    user: "/order {{ dozens }} dozen of Heidi"
    expect: {response_format: json, history: true}
    reply:
      - json: {title: Heidi, quantity: "{{ dozens }} dozen"}
      - json: {title: Heidi, quantity: "{{ dozens * 12 }}"}
