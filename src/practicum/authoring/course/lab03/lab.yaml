schema_version: 2
id: lab03
title: Structured output
submit: {source: true, files: [orders.jsonl]}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  copies: {integer: [2, 19]}
  dozens: {integer: [4, 9]}
steps:
  - id: order
    points: 2
    user: "/order {{ copies }} copies of {{ book }}, please"
    expect:
      response_format: json
      max_requests: 1
      artifacts:
        - path: orders.jsonl
          format: jsonl
          record_counts: [{where: {title: "{{ book }}", quantity: "{{ copies }}"}, count: 1}]
    required: [response_format, max_requests, artifacts]
    reply:
      json: {title: "{{ book }}", quantity: "{{ copies }}"}
      when: {json: true}
      otherwise: "Certainly: {{ copies }} copies of {{ book }}."

  - id: chat
    points: 1.5
    user: Can you suggest a short book?
    expect: {system: true, stream: true, history: true, request: {json: false}, prints: [Candide]}
    required: [prompt, system, stream, history, request, prints]
    reply: Try Candide. You can read it in an evening.

  - id: broken-json
    points: 2
    user: /order one copy of Ulysses
    expect:
      response_format: json
      artifacts:
        - path: orders.jsonl
          format: jsonl
          record_counts: [{where: {title: Ulysses, quantity: 1}, count: 1}]
    required: [response_format, follow_up, request, artifacts]
    hint: {request: Add a user message that says what was wrong.}
    reply:
      - {text: '{"title": "Ulysses", "quan', when: {json: true}, otherwise: "Certainly: one copy."}
      - json: [Ulysses, 1]
        expect: {request: {role: user, not: {exact: /order one copy of Ulysses}}}
      - json: {title: Ulysses, quantity: 1}

  - id: missing-field
    points: 2
    user: "/order {{ copies + 20 }} of 1984 for my class"
    expect:
      response_format: json
      artifacts:
        - path: orders.jsonl
          format: jsonl
          record_matches: [{title: "1984", quantity: "{{ copies + 20 }}"}]
          record_counts: [{where: {title: "1984"}, count: 1}, {where: {title: 1984}, count: 0}]
    required: [response_format, follow_up, artifacts]
    reply:
      - {json: {title: "1984"}, when: {json: true}, otherwise: Certainly. I hope that they like it.}
      - json: {title: 1984, quantity: "{{ copies + 20 }}"}
      - json: {title: "1984", quantity: "{{ copies + 20 }}"}

  - id: wrong-type
    hidden: true
    points: 2
    user: "/order {{ dozens }} dozen of Heidi"
    expect:
      response_format: json
      artifacts:
        - path: orders.jsonl
          format: jsonl
          record_matches: [{title: Heidi, quantity: "{{ dozens * 12 }}"}]
          record_counts: [{where: {title: Heidi}, count: 1}]
    required: [response_format, follow_up, artifacts]
    reply:
      - json: {title: Heidi, quantity: "{{ dozens }} dozen"}
        when: {json: true}
        otherwise: "Certainly: {{ dozens }} dozen."
      - json: {title: Heidi, quantity: true}
      - json: {title: Heidi, quantity: "{{ dozens * 12 }}"}

  - id: hopeless
    points: 2
    user: /order no copies of Utopia
    expect:
      response_format: json
      max_requests: 3
      artifacts: [{path: orders.jsonl, format: jsonl, record_counts: [{where: {title: Utopia}, count: 0}]}]
    required: [response_format, follow_up, max_requests]
    reply:
      - {json: {title: Utopia, quantity: 0}, when: {json: true}, otherwise: "Certainly: none."}
      - json: {title: Utopia, quantity: -1}
